#include "linalg/multigrid/coarsest.h"

#include "linalg/sparse/vector.h"

static const double LEAST_PIVOT = 1e-13; // of its diagonal entry; a smaller one is the rounding of a zero

// One step of Gauss and Jordan's elimination, in place. After every pivot, the matrix is its inverse.
static void eliminate(double *m, size_t n, size_t k)
{
    double pivot = m[k * n + k], *row = m + k * n;
    row[k] = 1;
    for (size_t j = 0; j < n; j++)
        row[j] /= pivot;
    for (size_t i = 0; i < n; i++) {
        double factor = m[i * n + k];
        if (i == k || factor == 0)
            continue;
        m[i * n + k] = 0;
        cg_vector_add_scaled(m + i * n, -factor, row, n);
    }
}

static void average_triangles(double *m, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            m[i * n + j] = m[j * n + i] = m[i * n + j] / 2 + m[j * n + i] / 2;
}

cg_status cg_coarsest_invert(const cg_matrix *a, const double *weights, bool symmetric, cg_task *task, cg_matrix **out,
                             cg_error *err)
{
    size_t n = (size_t)a->n;
    CG_TRY(cg_matrix_create_dense(n, task, out, err));
    double *m = (*out)->values;
    for (size_t row = 0; row < n; row++)
        for (int32_t at = a->row_start[row]; at < a->row_start[row + 1]; at++)
            m[row * n + (size_t)a->columns[at]] = a->values[at];
    for (size_t k = 0; k < n; k++) {
        if (m[k * n + k] * weights[k] > LEAST_PIVOT) {
            eliminate(m, n, k);
            continue;
        }
        for (size_t i = 0; i < n; i++)
            m[i * n + k] = m[k * n + i] = 0;
        m[k * n + k] = weights[k];
    }
    if (symmetric)
        average_triangles(m, n);
    return CG_OK;
}
