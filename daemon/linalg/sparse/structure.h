// What one pass over a checked matrix tells about how to solve it, and whether it is plainly singular.
#pragma once
#include "base/pool.h"
#include "linalg/sparse/extent.h"

typedef struct cg_structure {
    double dominance;       // the largest ratio of a row's other magnitudes to its diagonal entry
    bool like_laplacian;    // sparse, nearly diagonally dominant, and nearly without positive entries off the diagonal
    double least_excess;    // the least ratio of a row's sum to its diagonal entry
    double spread;          // the largest sum of a row's magnitudes, over the least
    cg_graph_extent extent; // of a sparse matrix

    // A floating part is a connected set of rows that each add up to 0: a constant on it is in the null space.
    int floating_count;
    int floating_row, floating_size; // the first row of the first such part, and how many it has
    int32_t *parts;                  // [n], the floating part of each row or -1; NULL if there is none
} cg_structure;

cg_status cg_structure_find(const cg_matrix *matrix, cg_pool *pool, cg_task *task, cg_structure *out, cg_error *err);
void cg_structure_free(cg_structure *structure);

// Fails with CG_ERR_INPUT if a floating part puts the tolerance out of reach for a column of b, which is [n][width].
cg_status cg_structure_check_b(const cg_structure *structure, int n, const double *b, int width, double tolerance,
                               cg_task *task, cg_error *err);
