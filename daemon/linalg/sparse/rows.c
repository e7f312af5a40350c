#include "linalg/sparse/rows.h"

#include "linalg/sparse/vector.h"

enum { COST_PER_SHARE = 30000, COST_PER_WAVE = 4000000 };

typedef struct wave {
    size_t count, ranges, first_range;
    cg_rows_step step;
    void *context;
} wave;

int cg_rows_shares(const cg_pool *pool, size_t cost)
{
    size_t useful = cost / COST_PER_SHARE;
    return useful < 2 ? 1 : useful < (size_t)cg_pool_threads(pool) ? (int)useful : cg_pool_threads(pool);
}

static void run_share(void *context, int share)
{
    const wave *job = context;
    size_t range = job->first_range + (size_t)share;
    job->step(job->context, share, (int)(job->count * range / job->ranges),
              (int)(job->count * (range + 1) / job->ranges));
}

void cg_rows_share(cg_pool *pool, int count, size_t cost, cg_rows_step step, void *context)
{
    int shares = cg_rows_shares(pool, cost);
    cg_pool_run(pool, shares, run_share, &(wave){(size_t)count, (size_t)shares, 0, step, context});
}

cg_status cg_rows_share_polled(cg_pool *pool, int count, size_t cost, cg_rows_step step, void *context, cg_task *task,
                               cg_error *err)
{
    size_t shares = (size_t)cg_rows_shares(pool, cost);
    wave job = {(size_t)count, shares * (1 + cost / shares / COST_PER_WAVE), 0, step, context};
    for (; job.first_range < job.ranges; job.first_range += shares) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        cg_pool_run(pool, (int)shares, run_share, &job);
    }
    return CG_OK;
}

static inline void store(const cg_rows_job *job, size_t row, size_t at, double sum)
{
    switch (job->operation) {
    case CG_ROWS_RESIDUAL:
        sum = job->b[at] - sum;
        break;
    case CG_ROWS_ADD:
        sum += job->y[at];
        break;
    case CG_ROWS_SMOOTH:
        sum = job->x[at] + job->weights[row] * (job->b[at] - sum);
        break;
    case CG_ROWS_RESTRICT:
        job->b[at] = sum;
        sum *= job->weights[row];
        break;
    default:
        break;
    }
    job->y[at] = sum;
}

// Inlined for a constant `lanes`, so that the sums stay in registers.
static inline void multiply_lanes(const cg_rows_job *job, size_t row, size_t first_vector, size_t lanes, double *out)
{
    const cg_matrix *a = job->matrix;
    size_t width = (size_t)job->width, n = (size_t)a->n;
    size_t first = a->columns ? (size_t)a->row_start[row] : row * n;
    size_t end = a->columns ? (size_t)a->row_start[row + 1] : first + n;
    double sums[8] = {0};
    for (size_t at = first; at < end; at++) {
        const double *x = job->x + (a->columns ? (size_t)a->columns[at] : at - first) * width + first_vector;
#pragma GCC unroll 8
        for (size_t k = 0; k < lanes; k++)
            sums[k] += a->values[at] * x[k];
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < lanes; k++)
        out[first_vector + k] = sums[k];
}

void cg_rows_multiply_one(const cg_rows_job *job, size_t row, double *product)
{
    size_t k = 0, width = (size_t)job->width;
    for (; k + 8 <= width; k += 8)
        multiply_lanes(job, row, k, 8, product);
    for (; k + 2 <= width; k += 2)
        multiply_lanes(job, row, k, 2, product);
    if (k < width)
        multiply_lanes(job, row, k, 1, product);
}

static void apply_range(void *context, int share, int first, int end)
{
    (void)share;
    const cg_rows_job job = *(const cg_rows_job *)context;
    size_t width = (size_t)job.width;
    for (size_t row = (size_t)first; row < (size_t)end; row++) {
        double product[CG_MAX_VECTORS];
        cg_rows_multiply_one(&job, row, product);
        for (size_t k = 0; k < width; k++)
            store(&job, row, row * width + k, product[k]);
    }
}

static void apply_range_to_one(void *context, int share, int first, int end)
{
    (void)share;
    const cg_rows_job job = *(const cg_rows_job *)context;
    const int32_t *start = job.matrix->row_start, *columns = job.matrix->columns;
    const double *values = job.matrix->values;
    for (size_t row = (size_t)first; row < (size_t)end; row++) {
        store(&job, row, row, cg_sparse_dot(values, columns, start[row], start[row + 1], job.x));
    }
}

static void scale_range(void *context, int share, int first, int end)
{
    (void)share;
    const cg_rows_job *job = context;
    size_t width = (size_t)job->width;
    for (size_t row = (size_t)first; row < (size_t)end; row++)
        for (size_t at = row * width; at < (row + 1) * width; at++)
            job->y[at] = job->weights[row] * job->b[at];
}

void cg_rows_apply(const cg_rows_job *job, cg_pool *pool)
{
    cg_rows_job copy = *job;
    const cg_matrix *matrix = job->matrix;
    if (job->operation == CG_ROWS_SCALE)
        cg_rows_share(pool, matrix->n, (size_t)matrix->n * (size_t)job->width, scale_range, &copy);
    else
        cg_rows_share(pool, matrix->n, matrix->entry_count * (size_t)job->width,
                      job->width == 1 && matrix->columns ? apply_range_to_one : apply_range, &copy);
}
