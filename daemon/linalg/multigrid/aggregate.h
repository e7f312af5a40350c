// One level of smoothed aggregation, after Vanek, Mandel and Brezina. Neighbouring nodes are gathered into aggregates,
// and the next level has an unknown for each vector of the near null space on each. The result does not depend on the
// number of threads.
#pragma once
#include "linalg/multigrid/near_null.h"
#include "linalg/sparse/rows.h"

// Sets 1 / (the diagonal times the largest eigenvalue of the matrix over its diagonal), for each row.
cg_status cg_aggregate_weigh(const cg_matrix *a, cg_pool *pool, cg_task *task, double *weights, cg_error *err);

// The interpolation from the next level, and that level's near null space. `weights` are as above. The caller frees
// *out and *coarse even on failure.
cg_status cg_aggregate_interpolate(const cg_matrix *a, const cg_near_null *fine, const double *weights, cg_pool *pool,
                                   cg_task *task, cg_matrix **out, cg_near_null *coarse, cg_error *err);
