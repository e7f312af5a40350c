// Cholesky factorisation on the CPU, through a library (cholesky_library.h). Orderings and factors never change once
// made, and any thread may use them.
#pragma once
#include "linalg/sparse/matrix.h"

extern const double cg_direct_flop_ns; // roughly, with this build's library

// A factorisation cannot be interrupted, so this bounds how long a cancelled job runs on: 20 s.
#define CG_DIRECT_MOST_FLOPS (20e9 / cg_direct_flop_ns)

typedef struct cg_direct {
    void *factor;                    // the library's: the ordering alone, or with the numbers too
    double flops;                    // of the factorisation
    size_t size_bytes, factor_bytes; // as it is, and with the numbers
} cg_direct;

// These add their times to the task. Each fails with CG_ERR_UNAVAILABLE if CHOLMOD is not installed.
cg_status cg_direct_order(const cg_matrix *matrix, cg_task *task, cg_direct **out, cg_error *err);
// `ordering` is of a matrix with the same pattern. Fails with CG_ERR_INPUT if the matrix is not positive definite, and
// with CG_ERR_LIMIT if the work or the memory would be too much.
cg_status cg_direct_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_task *task, cg_direct **out,
                           cg_error *err);

cg_direct *cg_direct_copy(const cg_direct *direct); // NULL for NULL, or without memory
void cg_direct_destroy(cg_direct *direct);          // accepts NULL

// Fits cg_exact_solver, with a factor as its context.
cg_status cg_direct_solve(const void *direct, const double *b, double *x, int width, cg_task *task, cg_error *err);
