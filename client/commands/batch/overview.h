// What people are told of a batch: how its scenarios ended, and the worst of them.
#pragma once
#include "client/formats/batch/results.h"

enum { CG_OVERVIEW_ROWS = 12, CG_OVERVIEW_VALUES = 5, CG_OVERVIEW_RANKS = 5, CG_OVERVIEW_CELL_BYTES = 41 };

typedef char cg_overview_cell[CG_OVERVIEW_CELL_BYTES];

typedef struct cg_overview_row {
    double badness[CG_OVERVIEW_RANKS]; // compared in turn
    cg_overview_cell cells[CG_BATCH_MAX_COLUMNS];
} cg_overview_row;

// Starts zeroed.
typedef struct cg_overview {
    size_t total, verdict_counts[CG_VERDICT_WORDS], failing_count, departed_count;
    size_t row_count, cell_count;
    cg_overview_row header, rows[CG_OVERVIEW_ROWS];
    bool hides_values, has_quality;
    char layout[512]; // the fields along a row of values
    cJSON *timing;    // summed over the requests
    cJSON *said;      // {"warnings": [...]} of all the requests, but for those that each scenario's row counts
} cg_overview;

void cg_overview_free(cg_overview *overview);

// With `shows_values` the table has the first few selected values too.
void cg_overview_observe(cg_overview *overview, const cg_batch_results *results, bool shows_values);

// Takes the timing and the warnings of the request that solved this part.
cg_status cg_overview_add_result(cg_overview *overview, const cJSON *result, const cg_part *part, cg_error *err);

// `result` is that of the last request.
void cg_overview_print(const cg_overview *overview, const cg_batch_results *results, const char *subject,
                       const cJSON *result, const cg_arguments *arguments);
