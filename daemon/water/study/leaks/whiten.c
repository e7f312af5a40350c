#include "water/study/leaks/whiten.h"

#include <math.h>

enum { CALLS_PER_THREAD = 32, PROGRESS_STEPS = 1000 };

// Separate sums, so that the additions overlap.
double cg_dot(const double *a, const double *b, int n)
{
    double sums[8] = {0};
    int i = 0;
    for (; i + 8 <= n; i += 8) {
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            sums[k] += a[i + k] * b[i + k];
    }
    double sum = sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7];
    for (; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

typedef struct part {
    void (*work)(void *context, int index);
    void *context;
    int first;
} part;

static void run_part(void *context, int index)
{
    const part *p = context;
    p->work(p->context, p->first + index);
}

cg_status cg_shift_poll(const cg_shift *shift, cg_error *err)
{
    return cg_task_poll(shift->task, floor(shift->progress * PROGRESS_STEPS), PROGRESS_STEPS, err);
}

cg_status cg_shift_run(const cg_shift *shift, int count, void (*work)(void *context, int index), void *context,
                       cg_error *err)
{
    const int most = CALLS_PER_THREAD * cg_pool_threads(shift->pool);
    for (part p = {work, context, 0}; p.first < count; p.first += most) {
        cg_pool_run(shift->pool, count - p.first < most ? count - p.first : most, run_part, &p);
        CG_TRY(cg_shift_poll(shift, err));
    }
    return CG_OK;
}

typedef struct update {
    double *c;
    const double *vectors, *variances;
    int n, count;
} update;

static void add_scaled(double *restrict row, const double *restrict v, double scale, int n)
{
    int j = 0;
    for (; j + 4 <= n; j += 4) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            row[j + k] += scale * v[j + k];
    }
    for (; j < n; j++)
        row[j] += scale * v[j];
}

static void update_row(void *context, int i)
{
    const update *u = context;
    for (int k = 0; k < u->count; k++) {
        const double *v = u->vectors + (size_t)k * (size_t)u->n;
        if (v[i] != 0.0)
            add_scaled(u->c + (size_t)i * (size_t)u->n, v, v[i] * (u->variances ? u->variances[k] : 1.0), i + 1);
    }
}

cg_status cg_covariance_add(const cg_shift *shift, double *c, int n, const double *vectors, const double *variances,
                            int count, cg_error *err)
{
    const int block = 128; // vectors that stay in the cache together
    for (int k = 0; k < count; k += block) {
        update u = {.vectors = vectors + (size_t)k * (size_t)n, .variances = variances ? variances + k : NULL, .n = n};
        u.c = c;
        u.count = count - k < block ? count - k : block;
        CG_TRY(cg_shift_run(shift, n, update_row, &u, err));
    }
    return CG_OK;
}

static void substitute(const double *l, int n, int count, double *x)
{
    for (int i = 0; i < count; i++, l += n)
        x[i] = (x[i] - cg_dot(l, x, i)) / l[i];
}

cg_status cg_covariance_factor(const cg_shift *shift, double *c, int n, cg_error *err)
{
    for (int i = 0; i < n; i++) {
        double *row = c + (size_t)i * (size_t)n;
        substitute(c, n, i, row);
        row[i] = sqrt(1.0 + fmax(row[i] - cg_dot(row, row, i), 0.0)); // no pivot of I + C is below 1, but by rounding
        CG_TRY(cg_shift_poll(shift, err));
    }
    return CG_OK;
}

void cg_whiten(const double *l, int n, double *x)
{
    substitute(l, n, n, x);
}
