#include "linalg/iterative/pcg_cpu.h"

#include "base/clock.h"
#include "linalg/sparse/vector.h"

#include <math.h>
#include <string.h>

static const double POLL_US = 2000;

typedef struct iteration {
    const cg_pcg_cpu *solver;
    double *x, *r, *z, *p, *q; // [n]; z is r without a preconditioner
    double *rr, *rz, *pq;      // [blocks], each block's part of a dot product
    double alpha, beta;
} iteration;

size_t cg_pcg_cpu_workspace(const cg_operator *op)
{
    return 3 * (op->n + cg_operator_blocks(op));
}

static void measure_block(void *context, size_t block, size_t first, size_t end)
{
    iteration *it = context;
    const double *inverse_diagonal = it->solver->preconditioner.inverse_diagonal;
    double *r = it->r + first, *z = it->z + first;
    if (inverse_diagonal)
        cg_vector_multiply(z, inverse_diagonal + first, r, end - first);
    it->rr[block] = cg_vector_dot(r, r, end - first);
    it->rz[block] = z == r ? it->rr[block] : cg_vector_dot(r, z, end - first);
}

static void direction_block(void *context, size_t block, size_t first, size_t end)
{
    (void)block;
    iteration *it = context;
    cg_vector_scale_add(it->p + first, it->beta, it->z + first, end - first);
}

static void product_block(void *context, size_t block, size_t first, size_t end)
{
    iteration *it = context;
    const cg_operator *op = &it->solver->op;
    op->multiply(op->context, first, end, it->p, it->q);
    it->pq[block] = cg_vector_dot(it->p + first, it->q + first, end - first);
}

static void update_block(void *context, size_t block, size_t first, size_t end)
{
    iteration *it = context;
    cg_vector_add_scaled(it->x + first, it->alpha, it->p + first, end - first);
    cg_vector_add_scaled(it->r + first, -it->alpha, it->q + first, end - first);
    if (it->solver->preconditioner.apply)
        it->rr[block] = cg_vector_dot(it->r + first, it->r + first, end - first);
    else
        measure_block(context, block, first, end);
}

static void sweep(iteration *it, cg_block_step step)
{
    cg_operator_sweep(&it->solver->op, it->solver->pool, step, it);
}

static double total(const iteration *it, const double *parts)
{
    double sum = 0;
    for (size_t block = 0, blocks = cg_operator_blocks(&it->solver->op); block < blocks; block++)
        sum += parts[block];
    return sum;
}

static void precondition_and_measure(iteration *it)
{
    const cg_preconditioner *preconditioner = &it->solver->preconditioner;
    if (preconditioner->apply)
        preconditioner->apply(preconditioner->context, it->solver->pool, it->r, it->z);
    sweep(it, measure_block);
}

static int judge(double rr, const cg_pcg_goal *goal)
{
    if (!isfinite(rr))
        return CG_PCG_OVERFLOW;
    return rr <= goal->residual * goal->residual ? CG_PCG_CONVERGED : CG_PCG_RUNNING;
}

// Returns CG_PCG_RUNNING if the step could be taken.
static int step(iteration *it, const cg_pcg_goal *goal, double *rz)
{
    sweep(it, direction_block);
    sweep(it, product_block);
    double pq = total(it, it->pq);
    if (!isfinite(pq))
        return CG_PCG_OVERFLOW;
    if (pq <= 0)
        return CG_PCG_INDEFINITE;
    it->alpha = *rz / pq;
    sweep(it, update_block);
    if (it->solver->preconditioner.apply && judge(total(it, it->rr), goal) == CG_PCG_RUNNING)
        precondition_and_measure(it);
    double next_rz = total(it, it->rz);
    it->beta = next_rz / *rz;
    *rz = next_rz;
    return CG_PCG_RUNNING;
}

static iteration begin(const cg_pcg_cpu *solver, double *r, double *x)
{
    size_t n = solver->op.n, blocks = cg_operator_blocks(&solver->op);
    bool preconditioned = solver->preconditioner.inverse_diagonal || solver->preconditioner.apply;
    iteration it = {.solver = solver, .x = x, .p = solver->workspace};
    it.r = r;
    it.q = it.p + n;
    it.z = preconditioned ? it.q + n : r;
    it.rr = it.q + 2 * n;
    it.rz = it.rr + blocks;
    it.pq = it.rz + blocks;
    memset(x, 0, n * sizeof *x);
    memset(it.p, 0, n * sizeof *it.p);
    precondition_and_measure(&it);
    return it;
}

cg_status cg_pcg_cpu_solve(const cg_pcg_cpu *solver, const cg_pcg_goal *goal, double *r, double *x,
                           cg_pcg_history *history, cg_task *task, cg_error *err)
{
    double polled_us = cg_clock_us();
    iteration it = begin(solver, r, x);
    double rz = total(&it, it.rz);
    history->verdict = judge(total(&it, it.rr), goal);
    while (history->verdict == CG_PCG_RUNNING && !cg_pcg_gives_up(history, goal)) {
        CG_TRY(cg_pcg_history_reserve(history, 1, task, err));
        double start_us = cg_clock_us();
        history->verdict = step(&it, goal, &rz);
        if (history->verdict != CG_PCG_RUNNING)
            break;
        double rr = total(&it, it.rr);
        history->verdict = judge(rr, goal);
        double end_us = cg_clock_us();
        cg_pcg_history_add(history, goal, rr, end_us - start_us);
        if (end_us - polled_us > POLL_US) {
            CG_TRY(cg_pcg_poll(history, goal, task, err));
            polled_us = end_us;
        }
    }
    return CG_OK;
}
