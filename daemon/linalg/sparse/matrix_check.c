// The tests that a matrix must pass before conjugate gradients may be used on it.
#include "linalg/sparse/matrix.h"

#include <math.h>

enum { TILE = 64, POLL_ROWS = 1024 };

typedef struct checker {
    cg_matrix *matrix;
    const double *diagonal;
    int base;
    cg_task *task;
    cg_position *fault;
    bool has_weak_pair; // some 2 x 2 minor is not positive
    cg_position weak_pair;
    cg_error *err;
} checker;

// Fills the norm, and leaves the diagonal itself in inverse_diagonal.
static cg_status check_values(checker *check)
{
    cg_matrix *matrix = check->matrix;
    size_t n = (size_t)matrix->n;
    for (size_t row = 0; row < n; row++) {
        size_t first = matrix->columns ? (size_t)matrix->row_start[row] : row * n;
        size_t end = matrix->columns ? (size_t)matrix->row_start[row + 1] : first + n;
        double sum = 0;
        for (size_t at = first; at < end; at++) {
            sum += fabs(matrix->values[at]);
            if (isfinite(sum))
                continue;
            *check->fault = (cg_position){(int)row, matrix->columns ? matrix->columns[at] : (int)(at - first)};
            double value = matrix->values[at];
            const char *flaw = isinf(value) ? "infinite" : "too large for double precision to multiply";
            return cg_fail(check->err, CG_ERR_INPUT, "the matrix entry at row %d, column %d is %s",
                           check->fault->row + check->base, check->fault->column + check->base,
                           isnan(value) ? "NaN" : flaw);
        }
        if (sum > matrix->norm)
            matrix->norm = sum;
        matrix->inverse_diagonal[row] = cg_matrix_at(matrix, (int)row, (int)row);
    }
    return CG_OK;
}

static inline cg_status check_pair(checker *check, int row, int column, double value, double mirror)
{
    double a = check->diagonal[row], b = check->diagonal[column];
    if (value != mirror) {
        double scale = fmax(sqrt(fabs(a)) * sqrt(fabs(b)), fabs(value));
        if (fabs(value - mirror) > CG_SYMMETRY_TOLERANCE * scale) {
            *check->fault = (cg_position){row, column};
            check->matrix->kind = CG_MATRIX_GENERAL;
            int i = row + check->base, j = column + check->base;
            return cg_fail(check->err, CG_ERR_INPUT,
                           "the matrix is not symmetric: row %d, column %d is %.15g but row %d, column %d is %.15g", i,
                           j, value, j, i, mirror);
        }
    }
    bool dominated = fabs(value) < a && fabs(value) < b;
    if (!dominated && !check->has_weak_pair && (value / a) * (value / b) >= 1) {
        check->has_weak_pair = true;
        check->weak_pair = (cg_position){row, column};
    }
    return CG_OK;
}

static cg_status check_sparse_pairs(checker *check)
{
    const cg_matrix *matrix = check->matrix;
    for (int row = 0; row < matrix->n; row++) {
        for (int32_t at = matrix->row_start[row]; at < matrix->row_start[row + 1]; at++) {
            int other = matrix->columns[at];
            if (other != row)
                CG_TRY(check_pair(check, row, other, matrix->values[at], cg_matrix_at(matrix, other, row)));
        }
        if (row % POLL_ROWS == POLL_ROWS - 1)
            CG_TRY(cg_task_poll(check->task, 0, 1, check->err));
    }
    return CG_OK;
}

// In bands of rows, so that both an entry and its mirror come from the cache.
static cg_status check_dense_pairs(checker *check)
{
    const double *values = check->matrix->values;
    size_t n = (size_t)check->matrix->n;
    for (size_t band = 0; band < n; band += TILE) {
        size_t end = band + TILE < n ? band + TILE : n;
        for (size_t j = 0; j < end; j++)
            for (size_t i = j < band ? band : j + 1; i < end; i++)
                CG_TRY(check_pair(check, (int)i, (int)j, values[i * n + j], values[j * n + i]));
        CG_TRY(cg_task_poll(check->task, 0, 1, check->err));
    }
    return CG_OK;
}

static cg_status check_minors(const checker *check)
{
    for (int row = 0; row < check->matrix->n; row++) {
        if (check->diagonal[row] > 0)
            continue;
        *check->fault = (cg_position){row, row};
        return cg_fail(check->err, CG_ERR_INPUT,
                       "the matrix is not positive definite: the diagonal entry of row %d is %.15g", row + check->base,
                       check->diagonal[row]);
    }
    if (!check->has_weak_pair)
        return CG_OK;
    cg_position at = *check->fault = check->weak_pair;
    return cg_fail(check->err, CG_ERR_INPUT,
                   "the matrix is not positive definite: row %d, column %d is %.15g, whose square is not below the "
                   "product of the diagonal entries %.15g and %.15g",
                   at.row + check->base, at.column + check->base, cg_matrix_at(check->matrix, at.row, at.column),
                   check->diagonal[at.row], check->diagonal[at.column]);
}

cg_status cg_matrix_check(cg_matrix *matrix, int base, cg_task *task, cg_position *fault, cg_error *err)
{
    double *diagonal = matrix->inverse_diagonal;
    checker check = {.matrix = matrix, .diagonal = diagonal, .base = base, .task = task, .fault = fault, .err = err};
    CG_TRY(check_values(&check));
    CG_TRY(matrix->columns ? check_sparse_pairs(&check) : check_dense_pairs(&check));
    matrix->kind = CG_MATRIX_SYMMETRIC;
    CG_TRY(check_minors(&check));
    matrix->kind = CG_MATRIX_POSITIVE;
    matrix->uniform_diagonal = true;
    for (int row = 0; row < matrix->n; row++) {
        diagonal[row] = 1 / diagonal[row];
        matrix->uniform_diagonal &= diagonal[row] == diagonal[0];
    }
    return CG_OK;
}
