// How far across the graph of a sparse matrix is, judged from how balls around a few rows grow.
#pragma once
#include "linalg/sparse/matrix.h"

typedef struct cg_graph_extent {
    double radius;    // of a ball that would hold every row, in steps along entries
    double dimension; // about 2 for a plane mesh, 3 for a solid one, and more for a random graph
} cg_graph_extent;

// `queue` is [n] of scratch.
cg_status cg_graph_extent_find(const cg_matrix *matrix, int32_t *queue, cg_graph_extent *out, cg_error *err);
