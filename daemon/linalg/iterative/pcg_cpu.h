// Conjugate gradients on the CPU. The result has the same bits for any number of threads.
#pragma once
#include "linalg/iterative/pcg.h"
#include "linalg/sparse/operator.h"

// At most one of the two is set; with neither there is no preconditioner.
typedef struct cg_preconditioner {
    const double *inverse_diagonal; // [n]; applied inside the pass that updates r
    void (*apply)(void *context, cg_pool *pool, const double *r, double *z);
    void *context;
} cg_preconditioner;

typedef struct cg_pcg_cpu {
    cg_operator op;
    cg_preconditioner preconditioner;
    cg_pool *pool;     // may be NULL
    double *workspace; // [cg_pcg_cpu_workspace(&op)]
} cg_pcg_cpu;

size_t cg_pcg_cpu_workspace(const cg_operator *op);

// Sets x, leaves the iteration's own residual in r, and appends to the history. Fails only as the task does, or for
// lack of memory for the history.
cg_status cg_pcg_cpu_solve(const cg_pcg_cpu *solver, const cg_pcg_goal *goal, double *r, double *x,
                           cg_pcg_history *history, cg_task *task, cg_error *err);
