// What the methods of all studies share: their common params, and the one shape of their results.
//
//     {"study": "fireflow", "units": {"flow": "GPM", ...},
//      "conditions": {"time": 68400, "at": "peak", "duration": 0, "demand_multiplier": 1, "total_demand": 1768.9,
//                     "pressure_limit": 20},
//      "table": {"node": ["J1", "J2"], "available_flow": [1510.2, null], "limiting_node": ["J7", null]},
//      "unit_of": {"total_demand": "GPM", "pressure_limit": "psi", "available_flow": "GPM"},
//      "rank": {"column": "available_flow", "worst": "low"},
//      "summary": [{"label": "Lowest", "text": "1510 GPM at J1"}]}
//
// The first column of `table` is "node" or "link". `include` adds the network's "nodes" and "links", as in
// network.load. "failing" and "missing" list the rows that fail, worst first, and those without a result. The map marks
// the elements in "marked": {"label", "nodes" or "links"}, which are those rows unless the method writes its own.
#pragma once
#include "methods/network/params.h"
#include "water/study/study.h"

// Reads the common params, and `duration` (0 if absent) where the method allows it. The method may then change the
// request, such as its at_s when `at` is absent, before cg_study_start.
cg_status cg_study_param(cg_call *call, cg_study_request *out, cg_error *err);

// Two parts of that: the network with its `scenario` and the backend; and `at`, which is CG_AT_PEAK if absent.
cg_status cg_study_network_param(cg_call *call, cg_study_request *out, cg_error *err);
cg_status cg_study_time_param(const cg_params *params, int *at_s, cg_error *err);

// `min_pressure`, in the file's unit of pressure; 20 psi or 14 m if absent.
cg_status cg_study_pressure_limit_param(cg_call *call, const cg_model *model, double *limit, cg_error *err);

// `required`: each junction's fire flow in cfs, NaN for none; and in the file's unit the one flow for all, or NaN.
cg_status cg_study_required_param(cg_call *call, const cg_model *model, double *for_all, const double **out,
                                  cg_error *err);

// Fails on the field `name` unless the node is a junction.
cg_status cg_study_refuse_tank(const cg_params *params, const char *name, const cg_model *model, int node,
                               cg_error *err);

// For a study whose rows are independent: narrows its list of elements to those of `shard`, {"index", "count"}, if the
// request has one.
cg_status cg_study_shard_param(const cg_params *params, const int **elements, int *count, cg_error *err);

typedef enum cg_column_kind {
    CG_COLUMN_NUMBER, // doubles, written times `scale`; NaN is null
    CG_COLUMN_COUNT,  // ints; CG_NONE is null
    CG_COLUMN_NODE,   // ints, written as IDs; CG_NONE is null
    CG_COLUMN_LINK,   // likewise
    CG_COLUMN_WORD,   // ints that index `words`; CG_NONE is null
    CG_COLUMN_TEXT,   // const char pointers; NULL is null
} cg_column_kind;

typedef struct cg_study_column {
    const char *name;
    cg_column_kind kind;
    const void *first;   // the value of row 0; NULL leaves the column out
    size_t stride_bytes; // from row to row
    const char *unit;    // or NULL
    double scale;
    const char *const *words;
} cg_study_column;

// A threshold or setting, in the file's units. CSV repeats it in every row, so no column may have its name.
typedef struct cg_study_condition {
    const char *name;
    double value; // NaN leaves it out
    const char *unit;
} cg_study_condition;

enum { CG_STUDY_LINES = 10 };

typedef enum cg_standing { CG_ROW_SOUND, CG_ROW_FAILS, CG_ROW_MISSING } cg_standing;

typedef struct cg_study_report {
    const char *study;
    int row_count;
    const cg_study_column *columns;       // ends with a NULL name; the first is "node" or "link"
    const cg_study_condition *conditions; // ends with a NULL name; may be NULL
    int rank_column;                      // of numbers: the one that colours the map and tells the worst rows
    bool worst_is_high;
    const double *rank_limit; // NULL, or the value beyond which a row fails, in the file's units
    int limit_column;         // 0, or the column that holds such a value for each row
    cg_standing *standings;   // [row_count] from cg_study_standings, or NULL if all rows are sound
    bool has_own_marks;       // the method writes "marked"
    bool has_own_table;       // and also "table" and "summary"; the columns only give their units
    bool sorts;               // write the rows worst first, with nulls last and ties in their order
    long long failed_count;   // results that are missing because a solve did not converge

    int line_count;
    struct {
        const char *label;
        char text[240];
    } lines[CG_STUDY_LINES];
} cg_study_report;

// Without the last bits that a change of units leaves, so that 20 psi reads 20.
double cg_study_tidied(double value);

// Gives the report standings, all sound, for the method to fill in.
cg_status cg_study_standings(cg_study *study, cg_study_report *report, cg_error *err);

// Adds a line to the summary. The label has at most 11 characters.
void cg_study_say(cg_study_report *report, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Follows the lines that count rows. A shard leaves those out, since they would not hold once it is merged.
void cg_study_end_tallies(const cg_call *call, cg_study_report *report);

// Adds the warnings of the run-up, the file's notices, and what the study's own scenarios met.
cg_status cg_study_warn(cg_call *call, const cg_study *study, cg_error *err);

// Writes all of the result that studies share, with its status, backend, iterations and warnings.
cg_status cg_study_write(cg_call *call, const cg_study *study, const cg_study_report *report, cg_error *err);
