#include "linalg/sparse/symmetrise.h"

#include "linalg/sparse/rows.h"

#include <math.h>
#include <stdlib.h>

// Of the geometric mean of two diagonal entries: a hundred roundings in single precision.
static const double SINGLE_ROUNDING = 1e-5;

// Gives an entry of the new matrix from the old one and its mirror. It may set `refused`, which ends the work.
typedef struct combiner {
    double (*rule)(struct combiner *job, cg_position at, double value, double mirror);
    bool refused;
    cg_position fault;

    cg_triangle triangle;
    cg_reduction reduction;
    const double *scales; // [n], the root of each diagonal entry's size, or -1 for a fixed row
} combiner;

// Merges a row with the same row of the transpose, and returns how many entries it has. `out` is NULL to count them.
static int32_t merge_row(combiner *job, const cg_matrix *a, const cg_matrix *transpose, int row, cg_matrix *out)
{
    int32_t at = a->row_start[row], other = transpose->row_start[row], count = 0;
    while (at < a->row_start[row + 1] || other < transpose->row_start[row + 1]) {
        int32_t left = at < a->row_start[row + 1] ? a->columns[at] : a->n;
        int32_t right = other < transpose->row_start[row + 1] ? transpose->columns[other] : a->n;
        int32_t column = left < right ? left : right;
        double value = left == column ? a->values[at++] : 0, mirror = right == column ? transpose->values[other++] : 0;
        value = job->rule(job, (cg_position){row, column}, value, mirror);
        if (out && value != 0) {
            out->columns[out->row_start[row] + count] = column;
            out->values[out->row_start[row] + count] = value;
        }
        count += value != 0;
    }
    return count;
}

static cg_status merge(combiner *job, const cg_matrix *a, const cg_matrix *transpose, cg_task *task, cg_matrix **out,
                       cg_error *err)
{
    size_t count = 0;
    for (int row = 0; row < a->n && !job->refused; row++)
        count += (size_t)merge_row(job, a, transpose, row, NULL);
    if (job->refused)
        return CG_OK;
    CG_TRY(cg_task_poll(task, 0, 1, err));
    CG_TRY(cg_matrix_create_sparse((size_t)a->n, count, task, out, err));
    for (int row = 0; row < a->n; row++)
        (*out)->row_start[row + 1] = (*out)->row_start[row] + merge_row(job, a, transpose, row, *out);
    return CG_OK;
}

// The caller destroys *out even on failure or refusal.
static cg_status combine(combiner *job, const cg_matrix *a, cg_task *task, cg_matrix **out, cg_error *err)
{
    if (a->columns) {
        cg_matrix *transpose = NULL;
        cg_status status = cg_rows_transpose(a, a->n, NULL, task, &transpose, err);
        if (status == CG_OK)
            status = merge(job, a, transpose, task, out, err);
        cg_matrix_destroy(transpose);
        return status;
    }
    size_t n = (size_t)a->n;
    CG_TRY(cg_matrix_create_dense(n, task, out, err));
    for (size_t i = 0; i < n && !job->refused; i++) {
        for (size_t j = 0; j < n; j++)
            (*out)->values[i * n + j] =
                job->rule(job, (cg_position){(int)i, (int)j}, a->values[i * n + j], a->values[j * n + i]);
        CG_TRY(cg_task_poll(task, 0, 1, err));
    }
    return CG_OK;
}

static double take_triangle(combiner *job, cg_position at, double value, double mirror)
{
    if (at.row == at.column || (at.row > at.column) == (job->triangle == CG_TRIANGLE_LOWER))
        return value;
    if (value != 0 && !(fabs(value - mirror) <= SINGLE_ROUNDING * fabs(mirror)) && !job->refused) {
        job->refused = true;
        job->fault = at;
    }
    return mirror;
}

cg_status cg_matrix_mirror(cg_matrix **matrix, cg_triangle triangle, int base, cg_task *task, cg_error *err)
{
    if (triangle == CG_TRIANGLE_BOTH)
        return CG_OK;
    combiner job = {.rule = take_triangle, .triangle = triangle};
    cg_matrix *whole = NULL;
    cg_status status = combine(&job, *matrix, task, &whole, err);
    if (status == CG_OK && job.refused)
        status =
            cg_fail(err, CG_ERR_INPUT,
                    "the matrix is said to be stored as its %s triangle, but row %d, column %d is in the other, "
                    "and is neither 0 nor the same as its mirror",
                    triangle == CG_TRIANGLE_LOWER ? "lower" : "upper", job.fault.row + base, job.fault.column + base);
    if (status != CG_OK || !whole) {
        cg_matrix_destroy(whole);
        return status;
    }
    whole->summed = (*matrix)->summed;
    cg_matrix_destroy(*matrix);
    *matrix = whole;
    return CG_OK;
}

bool cg_row_is_fixed(const cg_matrix *matrix, int row)
{
    for (size_t at = cg_matrix_row_start(matrix, row), end = cg_matrix_row_start(matrix, row + 1); at < end; at++)
        if ((matrix->values[at] != 0) != (cg_matrix_column(matrix, row, at) == row))
            return false;
    return true;
}

static double stand_in(combiner *job, cg_position at, double value, double mirror)
{
    double a = job->scales[at.row], b = job->scales[at.column];
    if (at.row == at.column)
        return a < 0 ? fabs(value) : job->reduction.sign * value;
    if (a < 0 || b < 0) {
        job->reduction.drops_columns |= value != 0;
        return 0;
    }
    double difference = fabs(value - mirror), scale = fmax(a * b, fabs(value));
    job->refused |= difference > SINGLE_ROUNDING * scale;
    job->reduction.averages |= difference > CG_SYMMETRY_TOLERANCE * scale;
    return job->reduction.sign * (value / 2 + mirror / 2);
}

// Returns -1 if every row that is not fixed has a negative diagonal entry, and otherwise 1.
static double find_scales(const cg_matrix *matrix, double *scales)
{
    bool negative = true;
    for (int row = 0; row < matrix->n; row++) {
        double diagonal = cg_matrix_at(matrix, row, row);
        scales[row] = cg_row_is_fixed(matrix, row) ? -1 : sqrt(fabs(diagonal));
        negative &= scales[row] < 0 || diagonal < 0;
    }
    return negative ? -1 : 1;
}

cg_status cg_matrix_reduce(const cg_matrix *matrix, cg_task *task, cg_reduction *out, cg_error *err)
{
    *out = (cg_reduction){0};
    if (matrix->kind == CG_MATRIX_POSITIVE)
        return CG_OK;
    CG_TRY(cg_task_reserve(task, (size_t)matrix->n * sizeof(double), err));
    double *scales = malloc((size_t)matrix->n * sizeof *scales);
    if (!scales)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to examine the matrix");
    combiner job = {.rule = stand_in, .reduction.sign = find_scales(matrix, scales), .scales = scales};
    cg_matrix *reduced = NULL;
    cg_status status = combine(&job, matrix, task, &reduced, err);
    free(scales);
    bool exists = status == CG_OK && !job.refused;
    if (exists)
        status = cg_matrix_admit(reduced, 0, task, &(cg_position){0}, err);
    if (exists && status == CG_OK && reduced->kind != matrix->kind) {
        *out = job.reduction;
        out->matrix = reduced;
        return CG_OK;
    }
    cg_matrix_destroy(reduced);
    return status == CG_ERR_INPUT ? CG_OK : status; // a stand-in with an empty row is of no use
}
