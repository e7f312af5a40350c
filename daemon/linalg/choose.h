// Solves a system with a resident matrix, choosing whatever the caller has left open. The choice follows from the job
// and from counts of operations, never from a clock or from earlier jobs, so the same job is solved the same way.
#pragma once
#include "linalg/iterative/solve_many.h"
#include "linalg/resident.h"

typedef enum cg_way { CG_WAY_AUTO, CG_WAY_CG, CG_WAY_DIRECT, CG_WAY_MINRES, CG_WAY_BICGSTAB } cg_way;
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
    int expected_solves; // like this one, over which a set-up is repaid; 0 counts as 1
    bool must_iterate;   // so CG_WAY_AUTO takes no factor
    bool is_correction;  // b is a residual, which may be inconsistent by its rounding
    cg_gpu *gpu;         // that may be used, or NULL
    bool gpu_forced;     // and must be, so the way is not CG_WAY_DIRECT
    cg_pool *pool;
} cg_system;

typedef struct cg_choice {
    cg_way way;
    cg_aid aid;
    cg_gpu *gpu; // NULL for the CPU
    char reason[480];
    bool pivots; // a factor is LU, not Cholesky's
    int levels;  // of multigrid
    double complexity;
    int floating_row, floating_size; // as in cg_structure; the size is 0 unless the matrix is plainly singular
    bool is_singular;                // as its factorisation showed
    double even_residual;            // that of the equilibrated system, if it alone denies the status solved; else 0
} cg_choice;

// Fails as cg_solve does, or with the matrix's refusal if the way that is asked for cannot take it. The caller frees
// out->history even on failure.
cg_status cg_choose_and_solve(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task,
                              cg_error *err);
