#include "linalg/sparse/operator.h"

#include "linalg/sparse/vector.h"

enum { SPARSE_BLOCK_ROWS = CG_MATRIX_BLOCK_ROWS, DENSE_BLOCK_ROWS = 8 };
// With less work than this, handing it out takes as long as doing it.
enum { LEAST_SHARED_COST = 80000, COST_PER_THREAD = 20000 };

static void multiply_sparse(const cg_matrix *matrix, size_t first, size_t end, const double *x, double *product)
{
    const int32_t *start = matrix->row_start, *columns = matrix->columns;
    const double *values = matrix->values;
    for (size_t row = first; row < end; row++)
        product[row - first] = cg_sparse_dot(values, columns, start[row], start[row + 1], x);
}

void cg_matrix_multiply_rows(const cg_matrix *matrix, size_t first, size_t end, const double *x, double *product)
{
    size_t n = (size_t)matrix->n;
    if (matrix->columns)
        multiply_sparse(matrix, first, end, x, product);
    for (size_t row = first; !matrix->columns && row < end; row++)
        product[row - first] = cg_vector_dot(matrix->values + row * n, x, n);
}

static void multiply(const void *context, size_t first, size_t end, const double *x, double *y)
{
    cg_matrix_multiply_rows(context, first, end, x, y + first);
}

cg_operator cg_operator_of_matrix(const cg_matrix *matrix)
{
    // A dense product is vectorised and reads no indices, so each of its entries counts a third.
    size_t n = (size_t)matrix->n;
    if (matrix->columns)
        return (cg_operator){n, matrix->entry_count, SPARSE_BLOCK_ROWS, multiply, matrix};
    return (cg_operator){n, matrix->entry_count / 3, DENSE_BLOCK_ROWS, multiply, matrix};
}

size_t cg_operator_blocks(const cg_operator *op)
{
    return (op->n + op->block_rows - 1) / op->block_rows;
}

int cg_operator_threads(const cg_operator *op, const cg_pool *pool)
{
    size_t useful = op->cost / COST_PER_THREAD;
    if (op->cost < LEAST_SHARED_COST)
        return 1;
    return useful < (size_t)cg_pool_threads(pool) ? (int)useful : cg_pool_threads(pool);
}

typedef struct sweep {
    const cg_operator *op;
    size_t shares;
    cg_block_step step;
    void *context;
} sweep;

static void sweep_share(void *context, int index)
{
    const sweep *job = context;
    size_t blocks = cg_operator_blocks(job->op), rows = job->op->block_rows, share = (size_t)index;
    size_t stop = blocks * (share + 1) / job->shares;
    for (size_t block = blocks * share / job->shares; block < stop; block++) {
        size_t first = block * rows;
        job->step(job->context, block, first, first + rows < job->op->n ? first + rows : job->op->n);
    }
}

void cg_operator_sweep(const cg_operator *op, cg_pool *pool, cg_block_step step, void *context)
{
    int threads = cg_operator_threads(op, pool);
    sweep job = {op, (size_t)threads, step, context};
    cg_pool_run(threads > 1 ? pool : NULL, threads, sweep_share, &job);
}

typedef struct product {
    const cg_operator *op;
    const double *x;
    double *y;
} product;

static void apply_block(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    const product *job = context;
    job->op->multiply(job->op->context, first, end, job->x, job->y);
}

void cg_operator_apply(const cg_operator *op, cg_pool *pool, const double *x, double *y)
{
    product job = {.op = op, .x = x};
    job.y = y;
    cg_operator_sweep(op, pool, apply_block, &job);
}
