// What happened in how many scenarios of a batch or a step.
#pragma once
#include "methods/batch/result_columns.h"
#include "water/report/quirks.h"

typedef struct cg_batch_totals {
    int verdict_counts[CG_VERDICT_WORDS];
    int departure_counts[CG_DEPARTURE_COUNT];
    int quirk_counts[CG_QUIRK_BITS], overridden_count, invalid_count;
    int64_t trial_count;
} cg_batch_totals;

void cg_batch_totals_add(cg_batch_totals *totals, const cg_batch_rows *rows);
void cg_batch_totals_warn(cg_call *call, const cg_batch_totals *totals, int scenario_count);
