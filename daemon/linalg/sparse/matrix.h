// A square matrix in host memory, sparse or dense. Once checked it never changes, and any thread may read it.
#pragma once
#include "base/task.h"

#include <stdbool.h>
#include <stdint.h>

// Assembling the two triangles in different orders leaves differences near 1e-15 of the diagonal; a matrix that is
// really unsymmetric is far above this.
#define CG_SYMMETRY_TOLERANCE 1e-10
// An x that rounding alone keeps this far from solving the system says nothing about it.
#define CG_SINGULAR_RESIDUAL 1e-2

// CG_MATRIX_POSITIVE is symmetric, with positive 1 x 1 and 2 x 2 principal minors, so it may be positive definite.
typedef enum cg_matrix_kind { CG_MATRIX_POSITIVE, CG_MATRIX_SYMMETRIC, CG_MATRIX_GENERAL } cg_matrix_kind;

typedef struct cg_matrix {
    int n;
    size_t entry_count;
    int32_t *row_start; // [n + 1]; NULL for a dense matrix
    int32_t *columns;   // [entry_count], rising along each row; NULL for a dense matrix
    double *values;     // [entry_count], by rows, both triangles; none is 0 in a sparse matrix
    size_t summed;      // entries that repeated a position and were added to it

    // Set by cg_matrix_check.
    double *inverse_diagonal; // [n]
    bool uniform_diagonal;
    double norm; // the largest sum of magnitudes in a row
    cg_matrix_kind kind;

    // Set by cg_matrix_admit, for the other kinds than CG_MATRIX_POSITIVE.
    cg_error *refusal; // what cg_matrix_check said
    bool positive_diagonal, triangular;
} cg_matrix;

// Where a row starts among the values, and the column of one of them, whether the matrix is sparse or dense.
static inline size_t cg_matrix_row_start(const cg_matrix *matrix, int row)
{
    return matrix->columns ? (size_t)matrix->row_start[row] : (size_t)row * (size_t)matrix->n;
}

static inline int cg_matrix_column(const cg_matrix *matrix, int row, size_t at)
{
    return matrix->columns ? matrix->columns[at] : (int)(at - (size_t)row * (size_t)matrix->n);
}

typedef struct cg_position {
    int row, column; // from 0
} cg_position;

// These reserve their memory with the task, and leave *out NULL on failure. The values start as zeros.
cg_status cg_matrix_create_dense(size_t n, cg_task *task, cg_matrix **out, cg_error *err);
cg_status cg_matrix_create_sparse(size_t n, size_t entry_count, cg_task *task, cg_matrix **out, cg_error *err);
void cg_matrix_destroy(cg_matrix *matrix); // accepts NULL
size_t cg_matrix_bytes(const cg_matrix *matrix);

// Puts a newly filled sparse matrix in order: sorts each row, adds up repeated entries and drops zeros.
cg_status cg_matrix_tidy(cg_matrix *matrix, cg_task *task, cg_error *err);

// Gives a copy of a dense matrix's struct index arrays, in one block at row_start that the caller frees.
cg_status cg_matrix_add_indices(cg_matrix *matrix, cg_error *err);

bool cg_matrix_same_pattern(const cg_matrix *a, const cg_matrix *b);
double cg_matrix_at(const cg_matrix *matrix, int row, int column);

// Refuses, with CG_ERR_INPUT, a matrix that has a value that is not finite, is not symmetric to rounding, or shows
// in a 1 x 1 or 2 x 2 principal minor that it is not positive definite. *fault is then the entry to blame, which the
// message counts from `base`.
cg_status cg_matrix_check(cg_matrix *matrix, int base, cg_task *task, cg_position *fault, cg_error *err);

// The same, but of finite matrices it refuses only one with an empty row. Where the diagonal is too small for Jacobi's
// preconditioner, inverse_diagonal has a stand-in; for a symmetric matrix it is always positive.
cg_status cg_matrix_admit(cg_matrix *matrix, int base, cg_task *task, cg_position *fault, cg_error *err);
