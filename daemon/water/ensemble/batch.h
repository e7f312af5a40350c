// A batch whose scenarios differ only in their sources and initial qualities: one hydraulic run, on the CPU, and an
// ensemble of events.
#pragma once
#include "water/ensemble/ensemble.h"
#include "water/ensemble/variations.h"
#include "water/simulation/batch.h"

typedef struct cg_shared_batch cg_shared_batch;

// Solves the hydraulics and makes the plan. The options must have `quality`, and no states, observations or
// derivatives; their picks may be of water quality. They are borrowed, and options->gpu becomes NULL if the GPU need
// not be used and would not pay. The caller destroys *out, also after a failure.
cg_status cg_shared_batch_create(const cg_network *network, const cg_scenarios *scenarios, cg_batch_options *options,
                                 bool must_use_gpu, size_t memory_bytes, cg_task *task, cg_shared_batch **out,
                                 cg_error *err);
void cg_shared_batch_destroy(cg_shared_batch *batch); // accepts NULL

// As cg_batch_run. Every scenario has the same hydraulic values and outcome.
cg_status cg_shared_batch_run(cg_shared_batch *batch, cg_batch_sink sink, void *context, cg_error *err);
