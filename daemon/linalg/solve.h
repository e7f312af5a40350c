// Solves A x = b for a checked matrix on either backend, and judges the answer by a residual recomputed on the CPU.
#pragma once
#include "base/pool.h"
#include "linalg/device_matrix.h"

typedef struct cg_solve_options {
    double tolerance; // on |b - A x| / |b|
    int max_iterations;
    bool jacobi;
    const cg_device_matrix *device; // the matrix's copy on the GPU, or NULL to solve on the CPU
    cg_pool *pool;                  // may be NULL
} cg_solve_options;

typedef struct cg_solution {
    bool solved;
    double residual;       // |b - A x| / |b|
    double backward_error; // |b - A x| / (|A| |x| + |b|)
    cg_pcg_history history;
} cg_solution;

cg_solve_options cg_solve_defaults(const cg_matrix *matrix);

// Whether an iteration is likely to be faster on a hardware GPU than on the CPU.
bool cg_solve_suits_gpu(const cg_matrix *matrix);

// x holds the first guess on entry; it and b are finite. The caller frees out->history even on failure. Fails with
// CG_ERR_INPUT if the matrix turns out not to be positive definite, or the numbers overflow.
cg_status cg_solve(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x,
                   cg_solution *out, cg_task *task, cg_error *err);
