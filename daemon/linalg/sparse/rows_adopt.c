// The quick way in for a sparse matrix that is plainly in order. Anything else is left to cg_matrix_tidy and
// cg_matrix_check, which know what to mend and whom to blame.
#include "linalg/sparse/rows.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

typedef struct adoption {
    cg_matrix *matrix;
    const int32_t *columns;
    const double *values;
    atomic_bool doubtful, varies;
    _Atomic double norm;
} adoption;

// Leaves the diagonal itself in inverse_diagonal.
static void copy_rows(void *context, int share, int first, int end)
{
    (void)share;
    adoption *job = context;
    const cg_matrix a = *job->matrix;
    size_t start = (size_t)a.row_start[first], count = (size_t)a.row_start[end] - start;
    if (job->values != a.values) {
        memcpy(a.columns + start, job->columns + start, count * sizeof *a.columns);
        memcpy(a.values + start, job->values + start, count * sizeof *a.values);
    }
    bool plain = true;
    double norm = 0;
    for (int row = first; row < end; row++) {
        double sum = 0, diagonal = 0;
        for (int32_t at = a.row_start[row], last = -1; at < a.row_start[row + 1]; last = a.columns[at++]) {
            plain &= a.columns[at] > last && a.columns[at] < a.n && a.values[at] != 0;
            diagonal = a.columns[at] == row ? a.values[at] : diagonal;
            sum += fabs(a.values[at]);
        }
        plain &= diagonal > 0 && isfinite(sum);
        a.inverse_diagonal[row] = diagonal;
        norm = sum > norm ? sum : norm;
    }
    if (!plain)
        job->doubtful = true;
    for (double seen = job->norm; norm > seen && !atomic_compare_exchange_weak(&job->norm, &seen, norm);)
        continue;
}

static void compare_mirrors(void *context, int share, int first, int end)
{
    (void)share;
    adoption *job = context;
    const cg_matrix *a = job->matrix;
    const double *diagonal = a->inverse_diagonal;
    bool plain = true, varies = false;
    for (int row = first; row < end && plain; row++) {
        varies |= diagonal[row] != diagonal[0];
        for (int32_t at = a->row_start[row]; at < a->row_start[row + 1]; at++) {
            int other = a->columns[at];
            double value = a->values[at];
            if (other == row)
                continue;
            double difference = fabs(value - cg_matrix_at(a, other, row));
            plain &=
                difference == 0 || difference <= CG_SYMMETRY_TOLERANCE * sqrt(diagonal[row]) * sqrt(diagonal[other]);
            plain &= (value / diagonal[row]) * (value / diagonal[other]) < 1;
        }
    }
    if (!plain)
        job->doubtful = true;
    if (varies)
        job->varies = true;
}

static void invert_diagonal(void *context, int share, int first, int end)
{
    (void)share;
    double *diagonal = context;
    for (int row = first; row < end; row++)
        diagonal[row] = 1 / diagonal[row];
}

bool cg_rows_adopt(cg_matrix *matrix, const int32_t *columns, const double *values, cg_pool *pool)
{
    if (matrix->entry_count == 0)
        return false;
    adoption job = {.matrix = matrix, .columns = columns, .values = values};
    cg_rows_share(pool, matrix->n, matrix->entry_count, copy_rows, &job);
    if (!job.doubtful)
        cg_rows_share(pool, matrix->n, matrix->entry_count, compare_mirrors, &job);
    if (job.doubtful)
        return false;
    cg_rows_share(pool, matrix->n, (size_t)matrix->n, invert_diagonal, matrix->inverse_diagonal);
    matrix->norm = job.norm;
    matrix->uniform_diagonal = !job.varies;
    return true;
}
