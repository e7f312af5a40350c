// What a matrix that is not plainly positive definite needs before it can be solved.
#include "linalg/sparse/matrix.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const double LEAST_DIAGONAL = 1e-3; // of its row's largest entry; a smaller one is no guide to the row's size

// Sets each row's diagonal entry, or 0 if that is no guide. Returns an empty row, or -1.
static int survey(cg_matrix *matrix, double *diagonal)
{
    bool lower = false, upper = false;
    matrix->positive_diagonal = true;
    for (int row = 0; row < matrix->n; row++) {
        double largest = 0, entry = cg_matrix_at(matrix, row, row);
        for (size_t at = cg_matrix_row_start(matrix, row), end = cg_matrix_row_start(matrix, row + 1); at < end; at++) {
            double size = fabs(matrix->values[at]);
            largest = size > largest ? size : largest;
            lower |= size > 0 && cg_matrix_column(matrix, row, at) < row;
            upper |= size > 0 && cg_matrix_column(matrix, row, at) > row;
        }
        if (largest == 0)
            return row;
        diagonal[row] = fabs(entry) >= LEAST_DIAGONAL * largest ? entry : 0;
        matrix->positive_diagonal &= entry > 0;
    }
    matrix->triangular = lower != upper;
    return -1;
}

// For a constraint of a symmetric matrix, the diagonal entry that eliminating its neighbours would leave it.
// Otherwise, the row's largest entry.
static double stand_in_for_diagonal(const cg_matrix *matrix, const double *diagonal, int row)
{
    double largest = 0, complement = 0;
    for (size_t at = cg_matrix_row_start(matrix, row), end = cg_matrix_row_start(matrix, row + 1); at < end; at++) {
        double size = fabs(matrix->values[at]), other = fabs(diagonal[cg_matrix_column(matrix, row, at)]);
        largest = size > largest ? size : largest;
        complement += other > 0 ? size * (size / other) : 0;
    }
    return matrix->kind == CG_MATRIX_SYMMETRIC && isnormal(complement) ? complement : largest;
}

static cg_status equip(cg_matrix *matrix, double *diagonal, int base, cg_position *fault, cg_error *err)
{
    int empty = survey(matrix, diagonal);
    if (empty >= 0) {
        *fault = (cg_position){empty, empty};
        return cg_fail(err, CG_ERR_INPUT,
                       "the matrix is not positive definite: the diagonal entry of row %d is 0, and so is the rest of "
                       "that row, which makes it singular",
                       empty + base);
    }
    for (int row = 0; row < matrix->n; row++) {
        double entry = diagonal[row] != 0 ? diagonal[row] : stand_in_for_diagonal(matrix, diagonal, row);
        matrix->inverse_diagonal[row] =
            copysign(1 / fmax(fabs(entry), DBL_MIN), matrix->kind == CG_MATRIX_SYMMETRIC ? 1 : entry);
    }
    matrix->uniform_diagonal = false;
    return CG_OK;
}

cg_status cg_matrix_admit(cg_matrix *matrix, int base, cg_task *task, cg_position *fault, cg_error *err)
{
    cg_status status = cg_matrix_check(matrix, base, task, fault, err);
    if (status != CG_ERR_INPUT || matrix->kind == CG_MATRIX_POSITIVE)
        return status;
    const cg_error refusal = *err;
    CG_TRY(cg_task_reserve(task, (size_t)matrix->n * sizeof(double), err));
    matrix->refusal = malloc(sizeof refusal);
    double *diagonal = calloc((size_t)matrix->n, sizeof *diagonal);
    if (matrix->refusal && diagonal) {
        *matrix->refusal = refusal;
        status = equip(matrix, diagonal, base, fault, err);
    } else {
        status = cg_fail(err, CG_ERR_MEMORY, "no memory to examine the matrix");
    }
    free(diagonal);
    return status;
}
