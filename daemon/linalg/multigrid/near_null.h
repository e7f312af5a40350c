// The vectors that a matrix nearly annihilates, such as the rigid motions of an elastic body, which multigrid must
// carry down to its coarse levels.
#pragma once
#include "base/task.h"

#include <stdint.h>

enum { CG_MOST_MODES = 12 };

// Starts zeroed, which stands for none.
typedef struct cg_near_null {
    int n, count;
    double *vectors; // [n][count]
    int node_count;
    int32_t *node_start; // [node_count + 1]; the unknowns of a node follow each other, and are never parted
} cg_near_null;

// The caller frees *out even when these fail. `allot` leaves the vectors as zeros and the nodes to be set.
cg_status cg_near_null_allot(int n, int count, int node_count, cg_task *task, cg_near_null *out, cg_error *err);
cg_status cg_near_null_of_vectors(const double *vectors, int n, int count, cg_task *task, cg_near_null *out,
                                  cg_error *err);
// The translations and rotations of nodes whose displacements follow each other, from coordinates as
// [nodes][dimensions]. With one unknown to a node, a constant.
cg_status cg_near_null_of_coordinates(const double *coordinates, int nodes, int dimensions, int n, cg_task *task,
                                      cg_near_null *out, cg_error *err);
cg_status cg_near_null_copy(const cg_near_null *from, cg_task *task, cg_near_null *out, cg_error *err);
void cg_near_null_free(cg_near_null *modes);
size_t cg_near_null_bytes(const cg_near_null *modes);
