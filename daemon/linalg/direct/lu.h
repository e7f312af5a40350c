// LU factorisation with pivoting on the CPU, through SuiteSparse's KLU, for any square matrix. Orderings and factors
// never change once made, and any thread may use them.
#pragma once
#include "linalg/sparse/matrix.h"

#define CG_LU_FLOP_NS 0.7                       // roughly
#define CG_LU_MOST_FLOPS (20e9 / CG_LU_FLOP_NS) // it cannot be interrupted, and this takes 20 s

typedef struct cg_lu {
    void *symbolic, *numeric; // KLU's. An ordering has only the first, and a factor borrows that from its ordering
    double flops, entries;    // of the factorisation, if its pivots stay on the diagonal
    size_t size_bytes;
} cg_lu;

// These add their times to the task. They fail with CG_ERR_INPUT if the matrix is singular, and with CG_ERR_LIMIT if
// the work or the memory would be too much. A factor's ordering must outlive it.
cg_status cg_lu_order(const cg_matrix *matrix, cg_task *task, cg_lu **out, cg_error *err);
cg_status cg_lu_factor(const cg_matrix *matrix, const cg_lu *ordering, cg_task *task, cg_lu **out, cg_error *err);
void cg_lu_destroy(cg_lu *lu); // accepts NULL

// Fits cg_exact_solver, with a factor as its context.
cg_status cg_lu_solve(const void *factor, const double *b, double *x, int width, cg_task *task, cg_error *err);
