#include "linalg/sparse/extent.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_SAMPLE = 1000, SAMPLED_SHARE = 100 };

// The first row with neighbours, from this share of the way through.
static int pick_centre(const cg_matrix *matrix, double share)
{
    int row = (int)(share * matrix->n);
    while (row + 1 < matrix->n && matrix->row_start[row + 1] - matrix->row_start[row] < 2)
        row++;
    return row;
}

// Adds the rows next to those in queue[first, end), and returns the queue's length.
static int grow(const cg_matrix *matrix, bool *seen, int32_t *queue, int first, int end)
{
    int length = end;
    for (int k = first; k < end; k++) {
        for (int32_t at = matrix->row_start[queue[k]]; at < matrix->row_start[queue[k] + 1]; at++) {
            if (!seen[matrix->columns[at]])
                queue[length++] = matrix->columns[at];
            seen[matrix->columns[at]] = true;
        }
    }
    return length;
}

// Leaves `seen` as it was. The radius is 0 if the centre's part of the graph is too small to tell anything.
static cg_graph_extent measure_ball(const cg_matrix *matrix, int centre, bool *seen, int32_t *queue)
{
    seen[queue[0] = centre] = true;
    int inner = 0, volume = 1, wanted = matrix->n / SAMPLED_SHARE + (int)fmin(LEAST_SAMPLE, matrix->n / 2.0), steps = 0;
    for (int grown = 0; volume < wanted && (grown = grow(matrix, seen, queue, inner, volume)) > volume; steps++) {
        inner = volume;
        volume = grown;
    }
    for (int k = 0; k < volume; k++)
        seen[queue[k]] = false;
    if (volume < wanted || steps == 0)
        return (cg_graph_extent){0, 1};
    // A ball of radius r, counted to the middle of its last step, holds a constant times r to the dimension.
    double radius = steps + 0.5, dimension = fmax(1, log((double)volume / inner) / log(radius / (radius - 1)));
    return (cg_graph_extent){radius * pow((double)matrix->n / volume, 1 / fmax(dimension, 1.5)), dimension};
}

// A ball that meets an edge of the mesh grows too slowly, so the best of a few counts.
cg_status cg_graph_extent_find(const cg_matrix *matrix, int32_t *queue, cg_graph_extent *out, cg_error *err)
{
    static const double centres[] = {0.5453545, 0.381966, 0.4142136};
    bool *seen = calloc((size_t)matrix->n, sizeof *seen);
    if (!seen)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to examine the matrix");
    *out = (cg_graph_extent){INFINITY, 2};
    for (size_t k = 0; k < sizeof centres / sizeof *centres; k++) {
        cg_graph_extent ball = measure_ball(matrix, pick_centre(matrix, centres[k]), seen, queue);
        *out = ball.radius > 0 && ball.radius < out->radius ? ball : *out;
    }
    free(seen);
    if (isinf(out->radius))
        out->radius = sqrt((double)matrix->n / SAMPLED_SHARE); // it falls into many parts
    return CG_OK;
}
