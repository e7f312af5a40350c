// Dense covariance matrices, for weighing residuals whose errors go together. A matrix is n by n, by rows, and only
// its lower triangle is used.
#pragma once
#include "base/pool.h"
#include "base/task.h"

double cg_dot(const double *a, const double *b, int n);

// Who does the arithmetic, and whom to ask whether to go on.
typedef struct cg_shift {
    cg_pool *pool;
    cg_task *task;
    double progress; // to report, from 0 to 1
} cg_shift;

cg_status cg_shift_poll(const cg_shift *shift, cg_error *err);

// Calls work(context, i) for i in [0, count) on the pool, a few at a time, and polls in between.
cg_status cg_shift_run(const cg_shift *shift, int count, void (*work)(void *context, int index), void *context,
                       cg_error *err);

// C += the sum of variances[k] v v' over vectors[count * n]. Without variances each is 1.
cg_status cg_covariance_add(const cg_shift *shift, double *c, int n, const double *vectors, const double *variances,
                            int count, cg_error *err);

// In place, I + C = L L'.
cg_status cg_covariance_factor(const cg_shift *shift, double *c, int n, cg_error *err);

// x = L^-1 x, after which its errors are independent and of variance 1.
void cg_whiten(const double *l, int n, double *x);
