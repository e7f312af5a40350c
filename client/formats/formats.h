// Every format that cgctl writes results in. A new one is a file in its subject's folder and a row in CG_FORMATS.
#pragma once
#include "client/cli/output/output.h"

// What is written, by the name in the first column of CG_FORMATS; what its writers take; and how messages call it.
#define CG_FORMAT_SUBJECTS(SUBJECT)                               \
    SUBJECT(run, struct cg_results, " for a network")             \
    SUBJECT(batch, const struct cg_batch_results, " for a batch") \
    SUBJECT(study, const struct cg_study_table, " for a study")   \
    SUBJECT(review, const struct cg_review, "")                   \
    SUBJECT(search, const struct cg_study_table, "")              \
    SUBJECT(schedule, const struct cg_study_table, "")            \
    SUBJECT(front, const struct cg_study_table, "")               \
    SUBJECT(calibration, const struct cg_study_table, "")         \
    SUBJECT(samples, const struct cg_sample_chunk, "")            \
    SUBJECT(matrix, const struct cg_reply, " for a matrix")       \
    SUBJECT(flow, struct cg_movie, "")                            \
    SUBJECT(tracks, const struct cg_tracks, "")                   \
    SUBJECT(wavelet, const struct cg_reply, "")

// What a format needs. The daemon is asked for no more than the outputs need together.
enum {
    CG_NEEDS_STEPS = 1 << 0,         // a run's hydraulic steps
    CG_NEEDS_EVENTS = 1 << 1,        // a run's events
    CG_NEEDS_EVERYTHING = 1 << 2,    // every value of a run, and the network's topology and values
    CG_NEEDS_MAP = 1 << 3,           // the network with CG_MAP_INCLUDE
    CG_NEEDS_STATISTIC = 1 << 4,     // a run reduced to the file's STATISTIC; such a format is written last
    CG_NEEDS_VALUES = 1 << 5,        // a batch's values at nodes and links, even if none were chosen
    CG_NEEDS_TEXT = 1 << 6,          // a matrix's reply as JSON, not in binary
    CG_NEEDS_EACH_FRAME = 1 << 7,    // a call for each frame of a flow or of tracks, not one after the last
    CG_NEEDS_NEW_FILE = 1 << 8,      // the network's file with a search's answer written into it
    CG_NEEDS_RETURNED_FILE = 1 << 9, // the calibrated file, in the result
};

// Subject, extension, writer and needs.
#define CG_FORMATS(ROW)                                                              \
    ROW(run, ".json", cg_results_write_json, CG_NEEDS_STEPS | CG_NEEDS_EVENTS)       \
    ROW(run, ".csv", cg_results_write_csv, 0)                                        \
    ROW(run, ".html", cg_results_write_html, CG_NEEDS_STEPS | CG_NEEDS_MAP)          \
    ROW(run, ".geojson", cg_results_write_geojson, CG_NEEDS_MAP)                     \
    ROW(run, ".gpkg", cg_results_write_geopackage, CG_NEEDS_MAP)                     \
    ROW(run, ".rpt", cg_results_write_rpt, CG_NEEDS_EVENTS | CG_NEEDS_STATISTIC)     \
    ROW(run, ".out", cg_results_write_out, CG_NEEDS_EVERYTHING | CG_NEEDS_STATISTIC) \
    ROW(batch, ".csv", cg_batch_write_csv, 0)                                        \
    ROW(batch, ".npy", cg_batch_write_npy, CG_NEEDS_VALUES)                          \
    ROW(batch, ".jsonl", cg_batch_write_json, CG_NEEDS_VALUES)                       \
    ROW(study, ".csv", cg_study_write_csv, 0)                                        \
    ROW(study, ".json", cg_study_write_json, 0)                                      \
    ROW(study, ".geojson", cg_study_write_geojson, CG_NEEDS_MAP)                     \
    ROW(study, ".gpkg", cg_study_write_geopackage, CG_NEEDS_MAP)                     \
    ROW(study, ".html", cg_study_write_html, CG_NEEDS_MAP)                           \
    ROW(review, ".html", cg_review_write_html, CG_NEEDS_MAP)                         \
    ROW(review, ".json", cg_review_write_json, 0)                                    \
    ROW(review, ".csv", cg_review_write_csv, 0)                                      \
    ROW(review, ".geojson", cg_review_write_geojson, CG_NEEDS_MAP)                   \
    ROW(review, ".gpkg", cg_review_write_geopackage, CG_NEEDS_MAP)                   \
    ROW(search, ".inp", cg_search_write_inp, CG_NEEDS_NEW_FILE)                      \
    ROW(search, ".csv", cg_study_write_csv, 0)                                       \
    ROW(search, ".json", cg_study_write_json, 0)                                     \
    ROW(search, ".geojson", cg_study_write_geojson, CG_NEEDS_MAP)                    \
    ROW(search, ".gpkg", cg_study_write_geopackage, CG_NEEDS_MAP)                    \
    ROW(search, ".html", cg_study_write_html, CG_NEEDS_MAP)                          \
    ROW(schedule, ".inp", cg_search_write_inp, CG_NEEDS_NEW_FILE)                    \
    ROW(schedule, ".csv", cg_study_write_csv, 0)                                     \
    ROW(schedule, ".json", cg_study_write_json, 0)                                   \
    ROW(schedule, ".html", cg_schedule_write_html, 0)                                \
    ROW(front, ".html", cg_front_write_html, 0)                                      \
    ROW(front, ".csv", cg_front_write_csv, 0)                                        \
    ROW(calibration, ".inp", cg_calibration_write_inp, CG_NEEDS_RETURNED_FILE)       \
    ROW(calibration, ".html", cg_calibration_write_html, 0)                          \
    ROW(calibration, ".json", cg_study_write_json, 0)                                \
    ROW(calibration, ".csv", cg_study_write_csv, 0)                                  \
    ROW(samples, ".csv", cg_sample_chunk_write_csv, 0)                               \
    ROW(matrix, ".mtx", cg_solution_write_market, 0)                                 \
    ROW(matrix, ".txt", cg_solution_write_column, 0)                                 \
    ROW(matrix, ".csv", cg_solution_write_column, 0)                                 \
    ROW(matrix, ".npy", cg_solution_write_npy, 0)                                    \
    ROW(matrix, ".json", cg_solution_write_json, CG_NEEDS_TEXT)                      \
    ROW(flow, ".gif", cg_movie_write_gif, CG_NEEDS_EACH_FRAME)                       \
    ROW(flow, ".png", cg_movie_write_png, 0)                                         \
    ROW(tracks, ".csv", cg_tracks_write_csv, CG_NEEDS_EACH_FRAME)                    \
    ROW(tracks, ".png", cg_tracks_write_png, 0)                                      \
    ROW(wavelet, ".npy", cg_coefficients_write_npy, 0)                               \
    ROW(wavelet, ".npz", cg_coefficients_write_npz, 0)                               \
    ROW(wavelet, ".png", cg_coefficients_write_png, 0)

// A writer leaves errors of the stream in it, for its owner to find. Those of a batch and of samples are called for
// each chunk, and begin the file at the first.
#define CG_WRITER_TYPE(subject, type, words)  \
    typedef type cg_##subject##_format_input; \
    typedef cg_status cg_##subject##_format_writer(cg_##subject##_format_input *input, FILE *stream, cg_error *err);
#define CG_WRITER_DECLARATION(subject, extension, writer, needs) cg_##subject##_format_writer writer;
#define CG_WRITER_MEMBER(subject, type, words) cg_##subject##_format_writer *subject;
#define CG_SUBJECT_CODE(subject, type, words) CG_SUBJECT_##subject,

CG_FORMAT_SUBJECTS(CG_WRITER_TYPE)
CG_FORMATS(CG_WRITER_DECLARATION) // NOLINT(readability-redundant-declaration): two rows may share a writer

typedef enum cg_format_subject { CG_FORMAT_SUBJECTS(CG_SUBJECT_CODE) } cg_format_subject;

typedef struct cg_format {
    cg_format_subject subject;
    const char *extension;
    union {
        CG_FORMAT_SUBJECTS(CG_WRITER_MEMBER)
    } write;
    unsigned needs;
} cg_format;

const cg_format *cg_format_find(cg_format_subject subject, const char *path); // NULL if its extension has none

// Like cg_output_add and cg_output_add_given, but each file gets its `format`. A path that has none is refused with a
// list of the subject's extensions. "-" is taken as the extension `standard`, unless that is NULL.
cg_status cg_format_add_output(cg_output *output, const cg_arguments *arguments, cg_format_subject subject,
                               const char *option, const char *path, const char *standard, cg_error *err);
cg_status cg_format_add_outputs(cg_output *output, const cg_arguments *arguments, cg_format_subject subject,
                                const char *standard, cg_error *err);

unsigned cg_format_needs(const cg_arguments *arguments, cg_format_subject subject); // of every --output together
