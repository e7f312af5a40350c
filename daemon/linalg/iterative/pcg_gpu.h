// Conjugate gradients on the GPU: two kernels an iteration, with every scalar and the test for convergence on the
// device. Iterations are queued in bursts, and those that follow convergence do nothing.
#pragma once
#include "linalg/iterative/pcg.h"
#include "linalg/sparse/gpu_operator.h"

// At most one of the two is set; with neither there is no preconditioner.
typedef struct cg_gpu_preconditioner {
    const cg_buffer *inverse_diagonal; // [n]; applied inside the kernel that updates r
    void (*apply)(cg_gl *gl, void *context, const cg_buffer *r, cg_buffer *z); // may change any binding
    void *context;
} cg_gpu_preconditioner;

// The caller zeroes it and sets the first three fields.
typedef struct cg_pcg_gpu {
    cg_gpu_operator op;
    cg_gpu_preconditioner preconditioner;
    cg_pool *pool;    // shares the copying of long vectors; may be NULL
    cg_buffer *x, *r; // [n]
    cg_buffer *control, *z, *p, *q;
    int vector_groups;
    int iteration;       // of the present solve
    double iteration_us; // as the CPU last saw it
} cg_pcg_gpu;

void cg_pcg_gpu_release(cg_pcg_gpu *solver, cg_gpu *gpu); // also after a failure

// From the job's own thread, with vectors in host memory: sets x, which may be r, and appends to the history. Adds
// the transfers' times to the task.
cg_status cg_pcg_gpu_solve(cg_pcg_gpu *solver, cg_gpu *gpu, const cg_pcg_goal *goal, const double *r, double *x,
                           cg_pcg_history *history, cg_task *task, cg_error *err);

// Its steps, for use inside slices when the vectors stay on the device: acquire once, then for each solve fill r,
// start, and advance until cg_pcg_gpu_done. One advance suits one slice, and needs room in the history for
// CG_PCG_HISTORY iterations.
cg_status cg_pcg_gpu_acquire(cg_pcg_gpu *solver, cg_gl *gl, const cg_device *device, cg_error *err);
void cg_pcg_gpu_start(cg_pcg_gpu *solver, cg_gl *gl, const cg_pcg_goal *goal, cg_pcg_history *history);
cg_status cg_pcg_gpu_advance(cg_pcg_gpu *solver, cg_gl *gl, const cg_pcg_goal *goal, cg_pcg_history *history,
                             cg_error *err);
bool cg_pcg_gpu_done(const cg_pcg_goal *goal, const cg_pcg_history *history);
