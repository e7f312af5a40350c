#include "linalg/multigrid/near_null.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

size_t cg_near_null_bytes(const cg_near_null *modes)
{
    return (size_t)modes->n * (size_t)modes->count * sizeof(double) + (size_t)modes->node_count * sizeof(int32_t);
}

cg_status cg_near_null_allot(int n, int count, int node_count, cg_task *task, cg_near_null *out, cg_error *err)
{
    *out = (cg_near_null){.n = n, .count = count, .node_count = node_count};
    CG_TRY(cg_task_reserve(task, cg_near_null_bytes(out), err));
    out->vectors = calloc((size_t)n * (size_t)count + 1, sizeof *out->vectors);
    out->node_start = calloc((size_t)node_count + 1, sizeof *out->node_start);
    return out->vectors && out->node_start ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the near null space");
}

void cg_near_null_free(cg_near_null *modes)
{
    free(modes->vectors);
    free(modes->node_start);
    *modes = (cg_near_null){0};
}

cg_status cg_near_null_copy(const cg_near_null *from, cg_task *task, cg_near_null *out, cg_error *err)
{
    if (from->count == 0)
        return CG_OK;
    CG_TRY(cg_near_null_allot(from->n, from->count, from->node_count, task, out, err));
    memcpy(out->vectors, from->vectors, (size_t)from->n * (size_t)from->count * sizeof(double));
    memcpy(out->node_start, from->node_start, ((size_t)from->node_count + 1) * sizeof(int32_t));
    return CG_OK;
}

// Also brings each vector's largest element to 1, so that no square overflows.
static void finish(cg_near_null *modes)
{
    for (int node = 0; node <= modes->node_count; node++)
        modes->node_start[node] = node * (modes->n / modes->node_count);
    size_t count = (size_t)modes->count, all = (size_t)modes->n * count;
    for (size_t k = 0; k < count; k++) {
        double largest = DBL_MIN;
        for (size_t at = k; at < all; at += count)
            largest = fabs(modes->vectors[at]) > largest ? fabs(modes->vectors[at]) : largest;
        for (size_t at = k; at < all; at += count)
            modes->vectors[at] /= largest;
    }
}

// Whether the first vectors are the translations of nodes with this many unknowns.
static bool starts_with_translations(const double *vectors, int n, int count, int size)
{
    bool fits = size <= count && n % size == 0;
    for (int row = 0; fits && row < n; row++)
        for (int k = 0; k < size; k++)
            fits &= k == row % size || vectors[(size_t)row * (size_t)count + (size_t)k] == 0;
    return fits;
}

cg_status cg_near_null_of_vectors(const double *vectors, int n, int count, cg_task *task, cg_near_null *out,
                                  cg_error *err)
{
    int size = 3;
    while (size > 1 && !starts_with_translations(vectors, n, count, size))
        size--;
    CG_TRY(cg_near_null_allot(n, count, n / size, task, out, err));
    memcpy(out->vectors, vectors, (size_t)n * (size_t)count * sizeof *vectors);
    finish(out);
    return CG_OK;
}

cg_status cg_near_null_of_coordinates(const double *coordinates, int nodes, int dimensions, int n, cg_task *task,
                                      cg_near_null *out, cg_error *err)
{
    size_t size = (size_t)(n / nodes), count = size * (size + 1) / 2;
    CG_TRY(cg_near_null_allot(n, (int)count, nodes, task, out, err));
    for (size_t node = 0; node < (size_t)nodes; node++) {
        // Rotations are about the first node, since the origin may be far away. Halves cannot overflow.
        const double *point = coordinates + node * (size_t)dimensions;
        double *block = out->vectors + node * size * count;
        for (size_t i = 0, rotation = size; i < size; i++) {
            block[i * count + i] = 1;
            for (size_t j = i + 1; j < size; j++, rotation++) {
                block[i * count + rotation] = coordinates[j] / 2 - point[j] / 2;
                block[j * count + rotation] = point[i] / 2 - coordinates[i] / 2;
            }
        }
    }
    finish(out);
    return CG_OK;
}
