// The choice for a matrix that may be positive definite.
#include "linalg/choice/chooser.h"

// In unknowns.
enum { FORECAST_FROM = 26000, LARGEST_TREE_BESIDE_GPU = 200000, LARGEST_KEPT_DENSE = 2000 };
enum { FEW_ITERATIONS = 16, ORDERING_ITERATIONS = 150 };
static const double TREE_ROW_LENGTH = 4.5; // below which a graph has so few loops that it barely fills in

// Rough costs, in nanoseconds.
static const double ORDERING_ENTRY_NS = 200, AMG_ENTRY_NS = 400;
static const double MESH_NS = 45; // to order and factor a mesh, times its unknowns to the power 1.5

static const char SLOW[] = "Jacobi converges slowly, and the factor is affordable";
static const char ONLY_JACOBI[] = "no factor is to be had, and multigrid does not suit the matrix";

// A matrix that is solved once, in a few iterations, does not repay its upload.
static cg_status try_before_upload(cg_chooser *c)
{
    const cg_system *system = c->system;
    if (!c->gpu || system->gpu_forced || c->solves > 1 || system->width > 1 || system->way != CG_WAY_AUTO ||
        system->must_iterate)
        return CG_OK;
    cg_chooser on_cpu = *c;
    on_cpu.gpu = NULL;
    CG_TRY(cg_chooser_attempt(&on_cpu, CG_WAY_CG, c->plain, FEW_ITERATIONS));
    c->done = c->out->solved;
    if (c->done)
        cg_choice_explain(c->choice, "it converged on the CPU sooner than it could be sent to the GPU");
    return CG_OK;
}

// The cases in which a factor is worth pricing before anything else is tried.
static const char *reason_to_factor(const cg_chooser *c)
{
    int n = c->matrix->n;
    bool sparse = c->matrix->columns != NULL;
    if (n <= CG_TINY_UNKNOWNS)
        return "the matrix is so small that its factor costs next to nothing";
    if ((c->solves > 1 || c->system->width > 1) && n <= (sparse ? CG_LEAST_FOR_AMG : LARGEST_KEPT_DENSE))
        return "its factor is cheap, and serves every right-hand side and later solve";
    if (sparse && (double)c->matrix->entry_count < TREE_ROW_LENGTH * n &&
        c->structure->dominance > CG_STRONG_DOMINANCE && (!c->gpu || n <= LARGEST_TREE_BESIDE_GPU))
        return "the matrix has few loops, so its factor is cheap";
    return NULL;
}

// Once multigrid is ruled out: Jacobi for as long as the factor would take, unless it has had about that, and then the
// factor.
static cg_status factor_at_last(cg_chooser *c, double tried_ns)
{
    double factor_ns = 0;
    CG_TRY(cg_chooser_price_factor(c, &factor_ns));
    if (c->may_factor && factor_ns > 2 * tried_ns)
        CG_TRY(cg_chooser_try_plain(c, factor_ns + c->costs.ordering_ns));
    if (!c->done)
        CG_TRY(cg_chooser_try_factor(c, INFINITY, SLOW));
    return c->done ? CG_OK : cg_chooser_settle(c, c->plain, ONLY_JACOBI);
}

// What the next choice might take, from the size alone. A GPU has a fair chance of finishing within a whole
// factorisation, which is priced as a plane mesh's; but only up to a point, since a long thin structure has a cheap
// factor and defeats Jacobi.
static double guess_rival_ns(const cg_chooser *c)
{
    double n = c->matrix->n, entries = (double)c->matrix->entry_count;
    if (!c->matrix->columns)
        return c->costs.ordering_ns + cg_direct_flop_ns * c->costs.factor_flops;
    if (!c->gpu)
        return ORDERING_ITERATIONS * c->costs.iteration_ns;
    if (c->may_coarsen)
        return ORDERING_ENTRY_NS * entries;
    return fmin(MESH_NS * n * sqrt(n), 3 * ORDERING_ENTRY_NS * entries);
}

// For a matrix too small for the forecast to be worth much. Jacobi needs no set-up, so it goes first.
static cg_status choose_by_trial(cg_chooser *c)
{
    double entries = (double)c->matrix->entry_count, rival_ns = guess_rival_ns(c);
    CG_TRY(cg_chooser_try_plain(c, rival_ns));
    if (!c->done)
        CG_TRY(cg_chooser_try_factor(c, (c->may_coarsen ? 1 : 2) * AMG_ENTRY_NS * entries, SLOW));
    if (c->done)
        return CG_OK;
    if (c->may_coarsen)
        return cg_chooser_settle(c, CG_AID_AMG, "Jacobi converges slowly, and multigrid suits the matrix");
    return factor_at_last(c, rival_ns);
}

// Takes the least forecast. That of Jacobi is the least sure, so it gets only a trial.
static cg_status choose_by_forecast(cg_chooser *c)
{
    const cg_forecast *costs = &c->costs;
    double plain_ns = c->solves * costs->iterations * costs->iteration_ns;
    double amg_ns = c->may_coarsen ? costs->amg_setup_ns + c->solves * costs->amg_solve_ns : INFINITY;
    double substitutions_ns = c->solves * costs->substitution_ns;
    double direct_ns =
        c->may_factor ? costs->ordering_ns + cg_direct_flop_ns * costs->factor_flops + substitutions_ns : INFINITY;
    double rival_ns = fmin(amg_ns, direct_ns), tried_ns = plain_ns < rival_ns ? fmax(rival_ns, 2 * plain_ns) : 0;
    if (tried_ns > 0)
        CG_TRY(cg_chooser_try_plain(c, tried_ns));
    if (!c->done && direct_ns < amg_ns)
        CG_TRY(cg_chooser_try_factor(c, c->may_coarsen ? amg_ns - substitutions_ns : 2 * fmax(plain_ns, direct_ns),
                                     "a factor is forecast to cost least over the expected solves"));
    if (c->done)
        return CG_OK;
    if (c->may_coarsen)
        return cg_chooser_settle(c, CG_AID_AMG, "multigrid suits the matrix, and is forecast to repay its set-up");
    return factor_at_last(c, tried_ns);
}

static cg_status choose(cg_chooser *c)
{
    const cg_structure *structure = c->structure;
    const char *reason = structure->dominance > 1e-9 ? reason_to_factor(c) : NULL;
    if (reason)
        CG_TRY(cg_chooser_try_factor(c, 4 * AMG_ENTRY_NS * (double)c->matrix->entry_count, reason));
    bool repeats = c->solves > 1 || c->system->width > 1;
    bool forecasts = c->matrix->columns &&
                     (repeats || c->matrix->n >= FORECAST_FROM || cg_resident_modes(c->system->resident)->count > 0);
    if (!c->done && (!forecasts || structure->dominance <= CG_STRONG_DOMINANCE))
        CG_TRY(try_before_upload(c));
    if (c->done)
        return CG_OK;
    if (structure->dominance <= (forecasts && repeats ? 1e-9 : CG_STRONG_DOMINANCE))
        return cg_chooser_settle(c, c->plain, "the diagonal dominates, so few iterations are needed");
    if (!c->may_factor && !c->may_coarsen)
        return cg_chooser_settle(c, c->plain, ONLY_JACOBI);
    return forecasts ? choose_by_forecast(c) : choose_by_trial(c);
}

cg_status cg_choose_definite(cg_chooser *c)
{
    const cg_system *system = c->system;
    if (system->way == CG_WAY_DIRECT) {
        cg_choice_explain(c->choice, "the method is as asked");
        return cg_chooser_attempt(c, CG_WAY_DIRECT, CG_AID_NONE, 0);
    }
    if (system->aid != CG_AID_AUTO)
        return cg_chooser_settle(c, system->aid, "the preconditioner is as asked");
    if (c->structure->floating_count == 0)
        return choose(c);
    cg_choice_explain(c->choice, "the matrix is singular, which rules out a factor");
    cg_status status = choose(c);
    // Rounding can blur the null space on multigrid's coarse levels.
    if (c->choice->aid == CG_AID_AMG && (status == CG_ERR_INPUT || (status == CG_OK && !c->out->solved)))
        return cg_chooser_settle(c, c->plain, "multigrid did not converge");
    return status;
}
