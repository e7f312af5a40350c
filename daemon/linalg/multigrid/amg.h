// Algebraic multigrid as a preconditioner: a hierarchy built on the CPU's threads, and one V-cycle through it, with
// weighted Jacobi sweeps on the way down and on the way up. It is classical (coarsen.h), which suits a matrix like a
// Laplacian, or given a near null space, smoothed aggregation (aggregate.h). The cycle is symmetric and positive
// definite if the matrix is. Once built, a hierarchy never changes and any thread may use it.
#pragma once
#include "linalg/multigrid/near_null.h"
#include "linalg/sparse/rows.h"

enum { CG_AMG_LEVELS = 32, CG_AMG_SWEEPS = 2, CG_AMG_STEPS = 6 * CG_AMG_LEVELS };

// The choice of coarse points, which is what a matrix with other values on the same pattern can use again.
typedef struct cg_amg_splits {
    int sizes[CG_AMG_LEVELS];
    uint8_t *points[CG_AMG_LEVELS]; // [sizes[level]], or NULL
} cg_amg_splits;

// A level's matrices and vectors. Vector v of level l is number l * CG_AMG_VECTORS + v. On level 0, b is the cycle's
// input and z its output.
enum { CG_AMG_A, CG_AMG_UP, CG_AMG_DOWN, CG_AMG_INVERSE, CG_AMG_MATRICES };
enum { CG_AMG_B, CG_AMG_Z, CG_AMG_X, CG_AMG_VECTORS };

typedef struct cg_amg_level {
    const cg_matrix *matrices[CG_AMG_MATRICES]; // NULL where the cycle needs none; level 0 borrows its A
    double *weights;                            // [sweeps][rows of A]
} cg_amg_level;

// The cycle is a list of the operations of shaders/linalg/row_operations.h, which both backends follow.
typedef struct cg_amg_step {
    int operation, level, matrix, weights_level, sweep;
    int x, b, y; // vectors
} cg_amg_step;

typedef struct cg_amg {
    int level_count, step_count;
    int sweeps; // each way on each level
    cg_amg_level levels[CG_AMG_LEVELS];
    cg_amg_step steps[CG_AMG_STEPS];
    cg_amg_splits splits;
    int kept_levels;   // whose split came from `kept`
    double complexity; // the entries of every level's A, over those of the first
    size_t size_bytes;
} cg_amg;

static inline const double *cg_amg_weights(const cg_amg *amg, int level, int sweep)
{
    return amg->levels[level].weights + (size_t)sweep * (size_t)amg->levels[level].matrices[CG_AMG_A]->n;
}

// `matrix` is sparse with a positive diagonal, and must outlive the hierarchy and keep its values. `modes` may be NULL.
// `kept` is NULL, or the splits of an earlier
// hierarchy, which are used down to the first level where they no longer suit the values. Adds its time to the task.
cg_status cg_amg_create(const cg_matrix *matrix, const cg_near_null *modes, const cg_amg_splits *kept, cg_pool *pool,
                        cg_task *task, cg_amg **out, cg_error *err);
void cg_amg_destroy(cg_amg *amg); // accepts NULL

void cg_amg_splits_copy(cg_amg_splits *to, const cg_amg_splits *from); // into an empty one, as far as memory lasts
void cg_amg_splits_free(cg_amg_splits *splits);

// One solve's use of a hierarchy on the CPU, for `width` interleaved vectors.
typedef struct cg_amg_cycle {
    const cg_amg *amg;
    int width;
    double *workspace; // [width * cg_amg_workspace(amg)]
} cg_amg_cycle;

size_t cg_amg_workspace(const cg_amg *amg);
void cg_amg_apply(void *cycle, cg_pool *pool, const double *r, double *z); // fits cg_preconditioner
