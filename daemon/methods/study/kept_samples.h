// The samples that a Monte Carlo study is asked to keep, as one matrix: in chunks if the call streams, else in the
// result's "samples".
#pragma once
#include "rpc/call.h"
#include "water/study/montecarlo/montecarlo.h"

typedef struct cg_kept_samples {
    cg_call *call;
    const cg_model *model;
    const cg_montecarlo_request *request;
    bool has_factors;
    double *values, *factors;
    size_t width, capacity, count, sent_count; // capacity and counts are in rows
} cg_kept_samples;

// Given the first four fields, allocates the rest. The request's `keep` is then cg_kept_samples_add.
cg_status cg_kept_samples_start(cg_kept_samples *kept, cg_error *err);
cg_status cg_kept_samples_add(void *context, const cg_variation *variation, int sample, bool converged,
                              const double *pressure_ft, cg_error *err);
void cg_kept_samples_finish(const cg_kept_samples *kept);
