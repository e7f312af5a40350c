#include "linalg/choice/judge.h"

#include "linalg/sparse/vector.h"

#include <stdlib.h>

cg_status cg_judge_create(const cg_system *system, cg_task *task, cg_judge *out, cg_error *err)
{
    *out = (cg_judge){.matrix = cg_resident_matrix(system->resident), .system = system};
    size_t n = (size_t)out->matrix->n, width = (size_t)system->width;
    CG_TRY(cg_task_reserve(task, n * (width + 2) * sizeof(double) + width * sizeof(cg_measure), err));
    out->sizes = malloc(n * (width + 2) * sizeof(double));
    out->measures = calloc(width, sizeof *out->measures);
    if (!out->sizes || !out->measures)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to check the solution");
    out->column = out->sizes + n;
    out->r = out->column + n;
    return CG_OK;
}

void cg_judge_free(cg_judge *judge)
{
    free(judge->sizes);
    free(judge->measures);
}

static void find_residuals(void *context, int share, int first, int end)
{
    (void)share;
    const cg_judge *judge = context;
    const cg_matrix *a = judge->matrix;
    size_t width = (size_t)judge->system->width;
    for (int row = first; row < end; row++) {
        size_t start = cg_matrix_row_start(a, row), stop = cg_matrix_row_start(a, row + 1);
        for (size_t k = 0; k < width; k++) {
            double sum = 0, size = 0;
            for (size_t at = start; at < stop; at++) {
                sum += a->values[at] * judge->system->x[(size_t)cg_matrix_column(a, row, at) * width + k];
                size += fabs(a->values[at]);
            }
            judge->r[(size_t)row * width + k] = judge->system->b[(size_t)row * width + k] - sum;
            judge->sizes[row] = size;
        }
    }
}

double cg_judge_norm(const cg_judge *judge, const double *vectors, int column)
{
    size_t n = (size_t)judge->matrix->n, width = (size_t)judge->system->width;
    for (size_t row = 0; row < n; row++)
        judge->column[row] = vectors[row * width + (size_t)column];
    return cg_vector_norm(judge->column, n);
}

// Of the vector that cg_judge_norm last took.
static double even_norm(const cg_judge *judge)
{
    for (int row = 0; row < judge->matrix->n; row++)
        judge->column[row] /= judge->sizes[row];
    return cg_vector_norm(judge->column, (size_t)judge->matrix->n);
}

static double share_of(double part, double whole)
{
    return part == 0 ? 0 : part / whole;
}

void cg_judge_measure(const cg_judge *judge)
{
    const cg_system *system = judge->system;
    cg_rows_share(system->pool, judge->matrix->n, judge->matrix->entry_count * (size_t)system->width, find_residuals,
                  (void *)judge);
    for (int k = 0; k < system->width; k++) {
        double x = cg_judge_norm(judge, system->x, k);
        double b = cg_judge_norm(judge, system->b, k), even_b = even_norm(judge);
        double r = cg_judge_norm(judge, judge->r, k), even_r = even_norm(judge);
        judge->measures[k] = (cg_measure){b, share_of(r, b), share_of(r, judge->matrix->norm * x + b),
                                          share_of(even_r, even_b), share_of(even_r, x + even_b)};
    }
}
