// The result has the same bits for any number of threads.
#include "base/clock.h"
#include "linalg/iterative/krylov.h"

static const double POLL_US = 2000;

typedef struct iteration {
    const cg_pcg_cpu *solver;
    cg_krylov_state state;
    int stage;
    double *vectors[CG_KRYLOV_VECTORS];
    double (*sums)[2]; // [blocks]
} iteration;

size_t cg_krylov_cpu_workspace(const cg_operator *op)
{
    return (CG_KRYLOV_VECTORS - 2) * op->n + 2 * cg_operator_blocks(op);
}

#define CG_EACH_ROW for (int row = (int)first_row; row < (int)end_row; row++)

// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity): a branch for each stage
static void stage_block(void *context, size_t block, size_t first_row, size_t end_row)
{
    iteration *it = context;
    double *const *all = it->vectors;
    double *x = all[CG_KRYLOV_X], *r = all[CG_KRYLOV_R], *z = all[CG_KRYLOV_Z], *p = all[CG_KRYLOV_P];
    double *v = all[CG_KRYLOV_V], *u = all[CG_KRYLOV_U], *w = all[CG_KRYLOV_W], *old_w = all[CG_KRYLOV_OLD_W];
    const double *q = all[CG_KRYLOV_Q], *inverse_diagonal = it->solver->preconditioner.inverse_diagonal;
    const cg_krylov_state k = it->state;
    const int stage = it->stage;
    double first = 0, second = 0;
#include "shaders/linalg/krylov_rows.h"
    it->sums[block][0] = first;
    it->sums[block][1] = second;
}

static void run_stage(iteration *it, int stage)
{
    const cg_operator *op = &it->solver->op;
    it->stage = stage;
    cg_operator_sweep(op, it->solver->pool, stage_block, it);
    if (!CG_KRYLOV_SUMS(stage))
        return;
    double first = 0, second = 0;
    for (size_t block = 0, blocks = cg_operator_blocks(op); block < blocks; block++) {
        first += it->sums[block][0];
        second += it->sums[block][1];
    }
    it->state = cg_krylov_advance(it->state, stage, first, second);
}

static void follow(iteration *it, const cg_krylov_step *step)
{
    const cg_pcg_cpu *solver = it->solver;
    for (; step->action != CG_STEP_END && it->state.verdict == CG_PCG_RUNNING; step++) {
        double *from = it->vectors[step->from], *to = it->vectors[step->to];
        if (step->action == CG_STEP_STAGE)
            run_stage(it, step->stage);
        else if (step->action == CG_STEP_PRODUCT)
            cg_operator_apply(&solver->op, solver->pool, from, to);
        else if (solver->preconditioner.apply)
            solver->preconditioner.apply(solver->preconditioner.context, solver->pool, from, to);
    }
}

cg_status cg_krylov_cpu_solve(const cg_krylov_method *method, const cg_pcg_cpu *solver, const cg_pcg_goal *goal,
                              double *r, double *x, cg_pcg_history *history, cg_task *task, cg_error *err)
{
    iteration it = {.solver = solver,
                    .state = {.target_rr = goal->residual * goal->residual,
                              .jacobi = solver->preconditioner.inverse_diagonal != NULL,
                              .makes_own_z = !solver->preconditioner.apply}};
    it.vectors[CG_KRYLOV_X] = x;
    it.vectors[CG_KRYLOV_R] = r;
    double *next = solver->workspace, polled_us = cg_clock_us();
    for (int v = CG_KRYLOV_Z; v < CG_KRYLOV_VECTORS; v++, next += solver->op.n)
        it.vectors[v] = next;
    it.sums = (double(*)[2])next;
    follow(&it, method->start);
    for (history->verdict = it.state.verdict; !cg_pcg_is_over(history, goal); history->verdict = it.state.verdict) {
        CG_TRY(cg_pcg_history_reserve(history, 1, task, err));
        int done = it.state.iteration;
        double start_us = cg_clock_us();
        follow(&it, method->iteration);
        double end_us = cg_clock_us();
        if (it.state.iteration > done)
            cg_pcg_history_add(history, goal, it.state.rr, end_us - start_us);
        if (end_us - polled_us > POLL_US) {
            CG_TRY(cg_pcg_poll(history, goal, task, err));
            polled_us = end_us;
        }
    }
    return CG_OK;
}
