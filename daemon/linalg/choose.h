// Solves a system with a resident matrix, choosing whatever the caller has left open. The choice follows from the job
// and from counts of operations, never from a clock or from earlier jobs, so the same job is solved the same way.
#pragma once
#include "linalg/iterative/solve_many.h"
#include "linalg/resident.h"

typedef enum cg_way { CG_WAY_AUTO, CG_WAY_CG, CG_WAY_DIRECT } cg_way;
typedef enum cg_aid { CG_AID_AUTO, CG_AID_NONE, CG_AID_JACOBI, CG_AID_AMG } cg_aid; // the preconditioner

typedef struct cg_system {
    cg_resident *resident;
    int width;            // the number of right-hand sides
    const double *b, *x0; // [n][width]; x0 may be NULL
    double *x;            // [n][width]
    cg_verdict *verdicts; // [width], for a width above 1

    cg_way way;
    cg_aid aid; // not CG_AID_AMG for a dense matrix
    double tolerance;
    int max_iterations;
    bool again;      // more solves are likely to follow, so set-up matters less
    cg_gpu *gpu;     // that may be used, or NULL
    bool gpu_forced; // and must be, so the way is not CG_WAY_DIRECT
    cg_pool *pool;
} cg_system;

typedef struct cg_choice {
    cg_way way;
    cg_aid aid;
    cg_gpu *gpu; // NULL for the CPU
    char reason[320];
    int levels; // of multigrid
    double complexity;
    int floating_row, floating_size; // as in cg_structure; the size is 0 unless the matrix is plainly singular
} cg_choice;

// Fails as cg_solve does. The caller frees out->history even on failure.
cg_status cg_choose_and_solve(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task,
                              cg_error *err);
