// One level of classical algebraic multigrid, after Ruge and Stueben: which unknowns go on to the next level, and how
// the others follow from them. The result does not depend on the number of threads.
#pragma once
#include "linalg/sparse/rows.h"

enum { CG_POINT_OPEN, CG_POINT_FINE, CG_POINT_COARSE };
// A row longer than this is not searched on a neighbour's behalf, which keeps the work in proportion to the entries.
enum { CG_LONGEST_SEARCH = 256 };

typedef struct cg_coarsening {
    const cg_matrix *a; // sparse; its rows need not be sorted
    const double *pull; // [n], the largest of -a[i][j] off the diagonal of each row, or 0
    uint8_t *points;    // [n]
    cg_pool *pool;
} cg_coarsening;

// Whether `row` depends strongly on an unknown, given their entry. Never true of a diagonal that is positive.
static inline bool cg_is_strong(const cg_coarsening *level, int row, double value)
{
    return value < 0 && -value >= 0.25 * level->pull[row];
}

cg_status cg_coarsen_split(const cg_coarsening *level, cg_task *task, cg_error *err); // sets the points

// Whether points that were chosen for other values still leave every fine one well tied to a coarse one.
bool cg_coarsen_holds(const cg_coarsening *level);

// The interpolation from the coarse points, in their order. The caller destroys *out even on failure.
cg_status cg_coarsen_interpolate(const cg_coarsening *level, cg_task *task, cg_matrix **out, int *coarse_count,
                                 cg_error *err);
