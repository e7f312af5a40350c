// Solves A x = b for a checked matrix on either backend, and judges the answer by a residual recomputed on the CPU.
#pragma once
#include "base/pool.h"
#include "linalg/iterative/krylov.h"
#include "linalg/multigrid/device_amg.h"

// A solver that is exact but for rounding. x and b are [n][width], and may be the same for a width of 1.
typedef struct cg_exact_solver {
    cg_status (*solve)(const void *context, const double *b, double *x, int width, cg_task *task, cg_error *err);
    const void *context;
} cg_exact_solver;

typedef struct cg_solve_options {
    double tolerance; // on |b - A x| / |b|
    int max_iterations;
    bool impatient;                  // as in cg_pcg_goal
    bool from_zero;                  // x holds no first guess
    bool jacobi;                     // unless there is a hierarchy
    const cg_amg *amg;               // the matrix's hierarchy, to precondition with, or NULL
    const cg_device_matrix *device;  // the matrix's copy on the GPU, or NULL to solve on the CPU
    const cg_device_amg *device_amg; // the hierarchy's copy, if there are both
    const cg_krylov_method *method;  // NULL for conjugate gradients
    cg_exact_solver exact;           // if set, takes the place of the iteration
    cg_pool *pool;                   // may be NULL
} cg_solve_options;

typedef struct cg_solution {
    bool solved;
    double residual;       // |b - A x| / |b|
    double backward_error; // |b - A x| / (|A| |x| + |b|)
    cg_pcg_history history;
} cg_solution;

cg_solve_options cg_solve_defaults(const cg_matrix *matrix);

// Whether an iteration is likely to be faster on this GPU, which may be NULL, than on the CPU.
bool cg_solve_suits_gpu(const cg_matrix *matrix, const cg_gpu *gpu);

// x holds the first guess on entry; it and b are finite. The caller frees out->history even on failure. Fails with
// CG_ERR_INPUT if the matrix turns out to be singular or not positive definite, or the numbers overflow.
cg_status cg_solve(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x,
                   cg_solution *out, cg_task *task, cg_error *err);

// A power of two by which to scale a residual of this norm, so that r'r, r'z and p'Ap stay within the range of a
// double whatever the units. It is 1 where they do anyway.
double cg_solve_scale(const cg_matrix *matrix, const cg_solve_options *options, double r_norm);
