// Work along the rows of a matrix on the CPU's threads. The matrix need not be square here: n counts its rows.
#pragma once
#include "base/pool.h"
#include "linalg/sparse/matrix.h"
#include "shaders/linalg/row_operations.h"

// Calls step on ranges that cover [0, count), for work of about `cost` multiplications in all. Calls that run at the
// same time differ in `share`, which is below cg_rows_shares, and a share's ranges come in rising order.
typedef void (*cg_rows_step)(void *context, int share, int first, int end);
int cg_rows_shares(const cg_pool *pool, size_t cost);
void cg_rows_share(cg_pool *pool, int count, size_t cost, cg_rows_step step, void *context);
// The same, in waves with a poll of the task before each.
cg_status cg_rows_share_polled(cg_pool *pool, int count, size_t cost, cg_rows_step step, void *context, cg_task *task,
                               cg_error *err);

// One of the operations of shaders/linalg/row_operations.h on `width` vectors, at most CG_MAX_VECTORS, whose elements
// are interleaved. What the operation does not use may be NULL.
typedef struct cg_rows_job {
    int operation, width;
    const cg_matrix *matrix;
    const double *weights, *x;
    double *b, *y;
} cg_rows_job;
void cg_rows_apply(const cg_rows_job *job, cg_pool *pool);
void cg_rows_multiply_one(const cg_rows_job *job, size_t row, double *product); // that row of A x, as [width]

// A sparse matrix is built in two passes. `begin` makes one with only row_start, the caller sets row_start[i + 1] to
// the length of row i, and `allot` turns those into starts and allocates the entries. The caller destroys *out even
// on failure.
cg_status cg_rows_begin(int n, cg_task *task, cg_matrix **out, cg_error *err);
cg_status cg_rows_allot(cg_matrix *matrix, cg_task *task, cg_error *err);

// For sparse matrices. `column_count` is that of the last factor. The product's rows are not sorted.
cg_status cg_rows_transpose(const cg_matrix *a, int column_count, cg_pool *pool, cg_task *task, cg_matrix **out,
                            cg_error *err);
cg_status cg_rows_multiply(const cg_matrix *a, const cg_matrix *b, int column_count, cg_pool *pool, cg_task *task,
                           cg_matrix **out, cg_error *err);

// Copies the entries, unless they are its own, into a new square matrix whose row_start is set. Returns true if it then
// needs neither cg_matrix_tidy nor cg_matrix_check; otherwise even its columns may be out of range.
bool cg_rows_adopt(cg_matrix *matrix, const int32_t *columns, const double *values, cg_pool *pool);
