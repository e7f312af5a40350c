// What people are told of a batch: how its scenarios ended, and the worst of them.
#pragma once
#include "client/batch/sheet.h"

enum { CG_OVERVIEW_ROWS = 12, CG_OVERVIEW_VALUES = 5, CG_OVERVIEW_CELL_BYTES = 41 };

typedef char cg_overview_cell[CG_OVERVIEW_CELL_BYTES];

typedef struct cg_overview_row {
    double badness[3]; // compared in turn
    cg_overview_cell cells[CG_SHEET_MAX_COLUMNS];
} cg_overview_row;

// Starts zeroed.
typedef struct cg_overview {
    size_t verdict_counts[3], failing_count, departed_count;
    size_t row_count, cell_count;
    cg_overview_row header, rows[CG_OVERVIEW_ROWS];
    bool hides_values;
    char layout[512]; // the fields along a row of values
    cJSON *timing;    // summed over the requests
} cg_overview;

void cg_overview_free(cg_overview *overview);

// With `shows_values` the table has the first few selected values too.
void cg_overview_observe(cg_overview *overview, const cg_sheet *sheet, bool shows_values);
void cg_overview_add_timing(cg_overview *overview, const cJSON *result);

// `result` is that of the last request, and `network` that of network.load. `output` may be NULL.
void cg_overview_print(const cg_overview *overview, const cg_sheet *sheet, const char *subject, const cJSON *result,
                       const cJSON *network, const char *output);
