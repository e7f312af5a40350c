// The last level of multigrid, which is small enough to invert.
#pragma once
#include "linalg/sparse/matrix.h"

// The dense inverse of a sparse matrix. An unknown whose pivot is lost to rounding keeps only its Jacobi weight, so the
// inverse of a symmetric matrix is always definite. The caller destroys *out even on failure.
cg_status cg_coarsest_invert(const cg_matrix *a, const double *weights, bool symmetric, cg_task *task, cg_matrix **out,
                             cg_error *err);
