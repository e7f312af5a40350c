// What the commands of all studies share: the network file, the common options, the summary and the output files.
#pragma once
#include "client/cli/client.h"
#include "client/formats/formats.h"
#include "client/formats/input/tables/known_network.h"

extern const cg_option cg_shared_study_options[];  // --scenario, --demand-multiplier, --at, --output
extern const cg_option cg_shared_search_options[]; // --seconds, --evaluations, --seed, --scenario; not --output

typedef struct cg_study_job {
    const char *method, *title; // "network.fireflow", "Fire flow"
    void *context;
    cg_known_network *network; // unless NULL, is loaded before write_params, for reading tables; the caller releases it
    // Each may be NULL. The first adds the params that no option's `param` covers, setting client->blamed_path while
    // it reads a file. The second sees the result, which is binary, before anything is printed or written.
    cg_status (*write_params)(void *context, cg_client *client, cg_writer *params);
    cg_status (*read_result)(void *context, cg_client *client, const cg_reply *reply);
    void (*print_more)(const cg_reply *reply); // or NULL: between the summary and the worst rows
    cg_status (*edit_scenario)(void *context, cg_client *client, cJSON **scenario); // or NULL; --scenario may be too
    const cg_chunk_reader *chunks;
    // An input error in one of these params, with spaces between them, is blamed on the file that the option of the
    // same name gives.
    const char *file_param;
    bool can_shard;         // the method takes `shard`, and the command's groups hold cg_shard_options
    bool shards_are_chunks; // a shard's work comes as chunks, and its result has no table

    // A search (daemon/methods/search/search.h) shows its best so far, writes that on Ctrl-C, and exits 1 if it is not
    // feasible. Its --output has the formats of `subject`: CG_SUBJECT_search, or another whose writers take a study.
    bool is_search;
    cg_format_subject subject;
    const char *more_outputs; // or NULL: another option that names files, which have the formats of `more_subject`
    cg_format_subject more_subject;
} cg_study_job;

// Runs the study on the command's first operand, and does all the printing. The command's groups must hold
// cg_shared_study_options or cg_shared_search_options, cg_job_options and cg_connection_options.
cg_status cg_study_submit(cg_client *client, const cg_study_job *job);

// Writes --output and prints, for a result from elsewhere. `source` is the network's path; `scenario` may be NULL.
cg_status cg_study_present(cg_client *client, const char *title, const char *source, const cJSON *scenario,
                           const cg_reply *result);
bool cg_study_needs_network(const cg_arguments *arguments); // whether --output is a map

cg_status cg_study_write_time(const char *at, cg_writer *params, cg_error *err); // the value of --at

void cg_print_sensor_curve(const cg_reply *reply); // nothing for the result of another study
