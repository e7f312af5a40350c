// MINRES and BiCGSTAB on either backend, with the operators, preconditioners, goal and history of conjugate gradients.
// A method is a list of steps that both backends follow; shaders/linalg/krylov.h has the algebra.
#pragma once
#include "linalg/iterative/pcg_cpu.h"
#include "linalg/iterative/pcg_gpu.h"
#include "shaders/linalg/krylov.h"

typedef enum cg_krylov_action { CG_STEP_END, CG_STEP_STAGE, CG_STEP_PRODUCT, CG_STEP_PRECONDITION } cg_krylov_action;

typedef struct cg_krylov_step {
    cg_krylov_action action;
    int stage;
    int from, to; // vectors. Preconditioning sets z, and is skipped where the stage before it has done so
} cg_krylov_step;

typedef struct cg_krylov_method {
    const cg_krylov_step *start, *iteration; // each runs to a CG_STEP_END
} cg_krylov_method;

extern const cg_krylov_method cg_minres, cg_bicgstab;

// As cg_pcg_cpu_solve, but for the size of the workspace.
size_t cg_krylov_cpu_workspace(const cg_operator *op);
cg_status cg_krylov_cpu_solve(const cg_krylov_method *method, const cg_pcg_cpu *solver, const cg_pcg_goal *goal,
                              double *r, double *x, cg_pcg_history *history, cg_task *task, cg_error *err);

// As cg_pcg_gpu_solve. Of the solver it uses the operator, the preconditioner and the pool.
cg_status cg_krylov_gpu_solve(const cg_krylov_method *method, const cg_pcg_gpu *solver, cg_gpu *gpu,
                              const cg_pcg_goal *goal, const double *r, double *x, cg_pcg_history *history,
                              cg_task *task, cg_error *err);
