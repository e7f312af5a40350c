// The fields of water quality, which the batch engine does not have: from a single run of each scenario, on the CPU's
// pool.
#pragma once
#include "methods/batch/result_columns.h"

// Fills those fields for the rows that converged. *reserved_bytes is what earlier calls claimed of the budget.
// The quirks of water quality go to the rows' column, and are counted by bit in `quirk_counts`.
cg_status cg_batch_run_quality(cg_call *call, const cg_result_columns *result, const cg_batch_rows *rows,
                               size_t *reserved_bytes, int *quirk_counts, cg_error *err);
