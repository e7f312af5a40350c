// The largest eigenvalue of S A S, where S is the inverse root of the diagonal, by a few of Lanczos's steps.
#include "linalg/multigrid/aggregate.h"
#include "linalg/sparse/operator.h"
#include "linalg/sparse/vector.h"
#include "shaders/linalg/krylov.h"

#include <stdlib.h>

enum { STEPS = 10, HALVINGS = 30 };

// Of a tridiagonal matrix, by bisection: all the pivots of (bound - T) are positive if the bound is above them all.
static double largest_eigenvalue(const double *diagonal, const double *beside, int size)
{
    double low = 0, high = 0;
    for (int k = 0; k < size; k++)
        high = fmax(high, diagonal[k] + beside[k] + beside[k + 1]);
    for (int halving = 0; halving < HALVINGS; halving++) {
        double bound = (low + high) / 2, pivot = 1;
        for (int k = 0; k < size && pivot > 0; k++)
            pivot = bound - diagonal[k] - beside[k] * beside[k] / pivot;
        *(pivot > 0 ? &high : &low) = bound;
    }
    return high;
}

// `work` is four vectors of zeros.
static cg_status estimate(const cg_matrix *a, const double *scales, double *work, cg_pool *pool, cg_task *task,
                          double *largest, cg_error *err)
{
    size_t n = (size_t)a->n;
    const cg_operator op = cg_operator_of_matrix(a);
    double *v = work, *old = v + n, *scaled = old + n, *product = scaled + n;
    double diagonal[STEPS], beside[STEPS + 1] = {0};
    for (int row = 0; row < a->n; row++)
        v[row] = cg_krylov_scatter(row);
    int size = 0;
    for (double length = cg_vector_norm(v, n); size < STEPS && length > 1e-8; size++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        for (size_t row = 0; row < n; row++)
            scaled[row] = scales[row] * (v[row] /= length);
        cg_operator_apply(&op, pool, scaled, product);
        diagonal[size] = cg_vector_dot(scaled, product, n);
        for (size_t row = 0; row < n; row++) {
            double next = scales[row] * product[row] - diagonal[size] * v[row] - beside[size] * old[row];
            old[row] = v[row];
            v[row] = next;
        }
        length = beside[size + 1] = cg_vector_norm(v, n);
    }
    *largest = fmax(1, largest_eigenvalue(diagonal, beside, size));
    return CG_OK;
}

cg_status cg_aggregate_weigh(const cg_matrix *a, cg_pool *pool, cg_task *task, double *weights, cg_error *err)
{
    size_t n = (size_t)a->n;
    CG_TRY(cg_task_reserve(task, 4 * n * sizeof(double), err));
    double *work = calloc(4 * n, sizeof *work), largest = 1;
    if (!work)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a level of %d unknowns", a->n);
    for (int row = 0; row < a->n; row++) {
        int32_t at = a->row_start[row], end = a->row_start[row + 1];
        while (at < end && a->columns[at] != row)
            at++;
        weights[row] = at < end && a->values[at] > 0 ? 1 / sqrt(a->values[at]) : 0;
    }
    cg_status status = estimate(a, weights, work, pool, task, &largest, err);
    free(work);
    for (size_t row = 0; row < n; row++)
        weights[row] *= weights[row] / largest;
    return status;
}
