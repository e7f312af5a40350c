// What people are told of a batch: how its scenarios ended, and the worst of them.
#pragma once
#include "client/batch/sheet.h"

enum { CG_DIGEST_ROWS = 12, CG_DIGEST_VALUES = 5, CG_DIGEST_CELL_BYTES = 41 };

typedef char cg_digest_cell[CG_DIGEST_CELL_BYTES];

typedef struct cg_digest_row {
    double badness[3]; // compared in turn
    cg_digest_cell cells[CG_SHEET_MAX_COLUMNS];
} cg_digest_row;

// Starts zeroed.
typedef struct cg_digest {
    size_t verdict_counts[3], failing_count, departed_count;
    size_t row_count, cell_count;
    cg_digest_row header, rows[CG_DIGEST_ROWS];
    bool hides_values;
    char layout[512]; // the fields along a row of values
    cJSON *timing;    // summed over the requests
} cg_digest;

void cg_digest_free(cg_digest *digest);

// With `shows_values` the table has the first few selected values too.
void cg_digest_observe(cg_digest *digest, const cg_sheet *sheet, bool shows_values);
void cg_digest_add_timing(cg_digest *digest, const cJSON *result);

// `result` is that of the last request, and `network` that of network.load. `output` may be NULL.
void cg_digest_print(const cg_digest *digest, const cg_sheet *sheet, const char *subject, const cJSON *result,
                     const cJSON *network, const char *output);
