// Conjugate gradients on the GPU for a system so small that launching kernels would cost more than running them. One
// dispatch takes hundreds of iterations, and its time is shared out among them by the shader's own clock, or evenly
// where the driver has none.
#pragma once
#include "linalg/iterative/pcg.h"
#include "linalg/sparse/device_matrix.h"

bool cg_pcg_whole_fits(const cg_device_matrix *matrix);

// As cg_pcg_gpu_solve, with Jacobi or no preconditioner.
cg_status cg_pcg_whole_solve(const cg_device_matrix *matrix, bool jacobi, const cg_pcg_goal *goal, const double *r,
                             double *x, cg_pcg_history *history, cg_task *task, cg_error *err);
