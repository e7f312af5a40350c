// The heads of one trial by conjugate gradients, in place of the elimination of shaders/water/factor/factor.h.
#pragma once
#include "base/pool.h"
#include "gpu/gpu.h"
#include "water/simulation/cpu/engine.h"

typedef struct cg_iterate cg_iterate;

// The lane, the device (NULL for the CPU), the pool (may be NULL) and the task are borrowed.
cg_status cg_iterate_create(const cg_view *lane, cg_gpu *gpu, cg_pool *pool, cg_task *task, cg_iterate **out,
                            cg_error *err);
void cg_iterate_destroy(cg_iterate *solver); // accepts NULL

// From the lane's linearised laws, sets its junctions' head_ft, and an `inverse` of 0 where only closed links tie a
// junction to a fixed head. Fails with CG_ERR_LIMIT if the flows cannot be balanced.
cg_status cg_iterate_heads(cg_iterate *solver, cg_error *err);

size_t cg_iterate_count(const cg_iterate *solver); // of iterations, in all trials so far
