// An operator as the CPU solvers see it: something that multiplies a range of rows.
#pragma once
#include "base/pool.h"
#include "linalg/sparse/matrix.h"

typedef struct cg_operator {
    size_t n;
    size_t cost;       // multiplications in one product
    size_t block_rows; // rows are shared among threads, and summed, in blocks of this many
    // Sets y[first..end) to those rows of A x. Called from several threads at once.
    void (*multiply)(const void *context, size_t first, size_t end, const double *x, double *y);
    const void *context;
} cg_operator;

enum { CG_MATRIX_BLOCK_ROWS = 256 };                        // the most block_rows of a matrix
cg_operator cg_operator_of_matrix(const cg_matrix *matrix); // borrows it

// Sets product[0..end - first) to the rows [first, end) of A x.
void cg_matrix_multiply_rows(const cg_matrix *matrix, size_t first, size_t end, const double *x, double *product);

size_t cg_operator_blocks(const cg_operator *op);
int cg_operator_threads(const cg_operator *op, const cg_pool *pool); // as many as its size repays

// Calls step for every block of rows, on those threads.
typedef void (*cg_block_step)(void *context, size_t block, size_t first, size_t end);
void cg_operator_sweep(const cg_operator *op, cg_pool *pool, cg_block_step step, void *context);

void cg_operator_apply(const cg_operator *op, cg_pool *pool, const double *x, double *y); // y = A x
