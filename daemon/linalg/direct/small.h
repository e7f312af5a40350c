// Many small systems with one pattern, solved side by side by L D L': in vector lanes on the CPU's threads, or one to
// an invocation on the GPU. Each is checked and judged by itself on the CPU, and its bits do not depend on the others.
#pragma once
#include "base/pool.h"
#include "base/task.h"
#include "gpu/gpu.h"

typedef enum cg_small_verdict {
    CG_SMALL_SOLVED,
    CG_SMALL_NOT_CONVERGED,
    // With the rest, x and the residual are NaN.
    CG_SMALL_SINGULAR,
    CG_SMALL_INDEFINITE,
    CG_SMALL_UNSYMMETRIC,
    CG_SMALL_NOT_FINITE,
} cg_small_verdict;

typedef struct cg_small_batch {
    int n, count;
    const int32_t *row_start, *columns; // both triangles, in any order and with any repeats; indices in range
    const double *values;               // [count][row_start[n]]
    const double *b;                    // system k's starts at k * b_stride
    size_t b_stride;
    double tolerance;

    double *x;                         // [count][n]
    uint8_t *verdicts;                 // [count]
    double *residual, *backward_error; // [count]
} cg_small_batch;

// `gpu` is NULL for the CPU. Adds its times to the task. Fails as cg_small_plan_make does.
cg_status cg_small_solve(const cg_small_batch *batch, cg_gpu *gpu, cg_pool *pool, cg_task *task, cg_error *err);
