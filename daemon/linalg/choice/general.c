// The choice for a matrix that is indefinite or not symmetric. An iteration may never converge on one, so each gets
// only a trial while a factor is to be had.
#include "linalg/choice/chooser.h"

enum { MOST_CYCLES = 60 };
static const double LU_WORK = 2;    // against Cholesky's
static const double SLOWNESS = 2.5; // of these iterations, against conjugate gradients

static cg_status try_multigrid(cg_chooser *c)
{
    if (c->done || !c->may_coarsen)
        return CG_OK;
    c->may_coarsen = false;
    return cg_chooser_try(c, CG_AID_AMG, MOST_CYCLES, "multigrid suits it, and converged");
}

static cg_status try_iterations(cg_chooser *c)
{
    const cg_forecast *costs = &c->costs;
    double iterations = c->matrix->columns ? costs->iterations : 0;
    double plain_ns = c->solves * SLOWNESS * iterations * costs->iteration_ns;
    double amg_ns = c->may_coarsen ? costs->amg_setup_ns + c->solves * SLOWNESS * costs->amg_solve_ns : INFINITY;
    double direct_ns =
        c->may_factor
            ? costs->ordering_ns + LU_WORK * (CG_LU_FLOP_NS * costs->factor_flops + c->solves * costs->substitution_ns)
            : INFINITY;
    double rival_ns = fmin(amg_ns, direct_ns);
    if (plain_ns < rival_ns && isfinite(rival_ns))
        CG_TRY(cg_chooser_try_plain(c, rival_ns / SLOWNESS));
    return amg_ns < direct_ns ? try_multigrid(c) : CG_OK;
}

static cg_status choose(cg_chooser *c)
{
    if (c->matrix->n > CG_TINY_UNKNOWNS)
        CG_TRY(try_iterations(c));
    if (c->done)
        return CG_OK;
    cg_status factored = cg_chooser_try_factor(c, INFINITY, "its LU factor is affordable, and surer than an iteration");
    if (c->done || (factored != CG_OK && factored != CG_ERR_INPUT))
        return factored;
    // A singular system may still have solutions.
    const cg_error singular = *c->err;
    CG_TRY(try_multigrid(c));
    if (c->done)
        return CG_OK;
    cg_status status = cg_chooser_settle(c, c->plain, factored ? "it is singular" : "no factor is to be had");
    c->choice->is_singular = factored != CG_OK;
    if (factored == CG_OK || (status == CG_OK ? c->out->solved : status != CG_ERR_INPUT))
        return status;
    *c->err = singular;
    return factored;
}

cg_status cg_choose_general(cg_chooser *c)
{
    const cg_system *system = c->system;
    const cg_matrix *matrix = c->matrix;
    bool symmetric = matrix->kind != CG_MATRIX_GENERAL;
    bool has_positive_diagonal = matrix->kind == CG_MATRIX_POSITIVE || matrix->positive_diagonal;
    bool is_asked = system->way == CG_WAY_MINRES || system->way == CG_WAY_BICGSTAB;
    c->way = is_asked ? system->way : symmetric ? CG_WAY_MINRES : CG_WAY_BICGSTAB;
    c->may_coarsen &= has_positive_diagonal;
    cg_choice_explain(c->choice, system->way != CG_WAY_AUTO ? "the method is as asked"
                                 : symmetric                ? "the matrix is symmetric, but not positive definite"
                                                            : "the matrix is not symmetric");
    if (system->way == CG_WAY_DIRECT)
        return cg_chooser_attempt(c, CG_WAY_DIRECT, CG_AID_NONE, 0);
    if (system->aid == CG_AID_AMG && !has_positive_diagonal)
        return cg_fail_field(c->err, "preconditioner", "preconditioner 'amg' needs a matrix with a positive diagonal");
    return system->aid == CG_AID_AUTO ? choose(c) : cg_chooser_settle(c, system->aid, "the preconditioner is as asked");
}
