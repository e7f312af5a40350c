#include "linalg/choice/chooser.h"

#include <stdio.h>
#include <string.h>

enum { SHORTEST_TRIAL = 30 };
static const double SHARED_PASS = 0.5; // what one of several right-hand sides costs, against one alone

void cg_choice_explain(cg_choice *choice, const char *reason)
{
    size_t used = strlen(choice->reason);
    snprintf(choice->reason + used, sizeof choice->reason - used, "%s%s", used > 0 ? "; " : "", reason);
}

cg_status cg_chooser_attempt(const cg_chooser *c, cg_way way, cg_aid aid, int trial)
{
    const cg_system *system = c->system;
    cg_solve_options options = {.tolerance = system->tolerance,
                                .max_iterations = trial ? trial : system->max_iterations,
                                .impatient = trial > 0,
                                .from_zero = !system->x0,
                                .jacobi = aid == CG_AID_JACOBI,
                                .method = way == CG_WAY_MINRES     ? &cg_minres
                                          : way == CG_WAY_BICGSTAB ? &cg_bicgstab
                                                                   : NULL,
                                .pool = system->pool};
    c->choice->way = way;
    c->choice->aid = aid;
    c->choice->pivots = c->way != CG_WAY_CG;
    c->choice->gpu = way == CG_WAY_DIRECT ? NULL : c->gpu;
    cg_pcg_history_free(&c->out->history);
    if (way != CG_WAY_DIRECT)
        CG_TRY(cg_resident_equip_cg(system->resident, aid == CG_AID_AMG, c->gpu, c->task, &options, c->err));
    else
        CG_TRY((c->choice->pivots ? cg_resident_equip_lu : cg_resident_equip_direct)(system->resident, c->task,
                                                                                     &options, c->err));
    c->choice->levels = options.amg ? options.amg->level_count : 0;
    c->choice->complexity = options.amg ? options.amg->complexity : 0;
    if (system->x0)
        memcpy(system->x, system->x0, (size_t)c->matrix->n * (size_t)system->width * sizeof(double));
    if (system->width == 1)
        return cg_solve(c->matrix, &options, system->b, system->x, c->out, c->task, c->err);
    return cg_solve_many(c->matrix, &options, system->b, system->x, system->width, system->verdicts, c->out, c->task,
                         c->err);
}

static cg_status iterate(cg_chooser *c, cg_aid aid, int trial)
{
    cg_status status = cg_chooser_attempt(c, c->way, aid, trial);
    bool did_not_fit = (status == CG_ERR_UNAVAILABLE || status == CG_ERR_MEMORY) && c->out->history.count == 0;
    if (!did_not_fit || !c->gpu || c->system->gpu_forced)
        return status;
    cg_choice_explain(c->choice, "the GPU has no room for it");
    c->gpu = NULL;
    return cg_chooser_attempt(c, c->way, aid, trial);
}

cg_status cg_chooser_settle(cg_chooser *c, cg_aid aid, const char *reason)
{
    cg_choice_explain(c->choice, reason);
    return iterate(c, aid, 0);
}

cg_status cg_chooser_try(cg_chooser *c, cg_aid aid, double iterations, const char *reason)
{
    int trial = (int)fmin(fmax(iterations, SHORTEST_TRIAL), c->system->max_iterations);
    if (trial == 0)
        return CG_OK;
    cg_status status = iterate(c, aid, trial);
    c->done = status == CG_OK && c->out->solved;
    if (c->done)
        cg_choice_explain(c->choice, reason);
    // A breakdown of conjugate gradients says something of the matrix, and one of the others only of themselves.
    return status == CG_ERR_INPUT && c->way != CG_WAY_CG ? CG_OK : status;
}

cg_status cg_chooser_try_plain(cg_chooser *c, double rival_ns)
{
    return cg_chooser_try(c, c->plain, rival_ns / c->solves / c->costs.iteration_ns,
                          "it converged sooner than a factor or multigrid would repay its set-up");
}

// Lack of CHOLMOD, of time or of memory only rules the factor out.
static cg_status excuse(cg_chooser *c, cg_status status)
{
    if (status != CG_ERR_UNAVAILABLE && status != CG_ERR_LIMIT && status != CG_ERR_MEMORY)
        return status;
    c->may_factor = false;
    return cg_task_poll(c->task, 0, 1, c->err);
}

cg_status cg_chooser_price_factor(cg_chooser *c, double *factor_ns)
{
    const cg_direct *cholesky = NULL;
    const cg_lu *lu = NULL;
    cg_resident *resident = c->system->resident;
    if (c->may_factor)
        CG_TRY(excuse(c, c->way == CG_WAY_CG ? cg_resident_ordering(resident, c->task, &cholesky, c->err)
                                             : cg_resident_lu_ordering(resident, c->task, &lu, c->err)));
    c->may_factor = (cholesky && cholesky->flops <= CG_DIRECT_MOST_FLOPS) || (lu && lu->flops <= CG_LU_MOST_FLOPS);
    *factor_ns = INFINITY;
    if (c->may_factor)
        *factor_ns = cholesky ? cholesky->flops * cg_direct_flop_ns : lu->flops * CG_LU_FLOP_NS;
    return CG_OK;
}

cg_status cg_chooser_try_factor(cg_chooser *c, double most_ns, const char *reason)
{
    double factor_ns = 0;
    CG_TRY(cg_chooser_price_factor(c, &factor_ns));
    if (!c->may_factor || factor_ns > most_ns)
        return CG_OK;
    cg_status status = cg_chooser_attempt(c, CG_WAY_DIRECT, CG_AID_NONE, 0);
    c->done = status == CG_OK;
    if (c->done)
        cg_choice_explain(c->choice, reason);
    return excuse(c, status);
}

static cg_status run(cg_chooser *c)
{
    const cg_system *system = c->system;
    CG_TRY(cg_resident_structure(system->resident, system->pool, c->task, &c->structure, c->err));
    const cg_structure *structure = c->structure;
    if (!system->is_correction)
        CG_TRY(cg_structure_check_b(structure, c->matrix->n, system->b, system->width, system->tolerance, c->task,
                                    c->err));
    c->choice->floating_row = structure->floating_row;
    c->choice->floating_size = structure->floating_size;
    if (system->way == CG_WAY_DIRECT && structure->floating_count > 0)
        return cg_fail_field(c->err, "matrix",
                             "the matrix is singular, so not positive definite: the %d rows connected to row %d, "
                             "counting from 0, each add up to 0. Ground one of them, or use the method auto",
                             structure->floating_size, structure->floating_row);
    bool aggregates = cg_resident_modes(system->resident)->count > 0 && c->matrix->columns;
    c->costs = cg_forecast_costs(c->matrix, structure, aggregates, system->tolerance, c->gpu);
    c->may_coarsen = (structure->like_laplacian || aggregates) && c->matrix->n >= CG_LEAST_FOR_AMG;
    c->may_factor &= structure->floating_count == 0;
    if (c->matrix->kind != CG_MATRIX_POSITIVE || system->way == CG_WAY_MINRES || system->way == CG_WAY_BICGSTAB)
        return cg_choose_general(c);
    cg_chooser definite = *c;
    cg_status status = cg_choose_definite(&definite);
    if (status != CG_ERR_INPUT || system->way == CG_WAY_CG)
        return status;
    *c->choice->reason = '\0';
    c->may_coarsen = false;
    return cg_choose_general(c);
}

cg_status cg_choose_once(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task, cg_error *err)
{
    const cg_matrix *matrix = cg_resident_matrix(system->resident);
    cg_matrix work = *matrix; // a wide panel counts as a matrix that much fuller
    if (matrix->kind == CG_MATRIX_POSITIVE)
        work.entry_count *= (size_t)(system->width < CG_MAX_VECTORS ? system->width : CG_MAX_VECTORS);
    cg_chooser c = {.system = system,
                    .matrix = matrix,
                    .solves = fmax(1, system->expected_solves) * fmax(1, SHARED_PASS * system->width),
                    .gpu = system->gpu_forced || cg_solve_suits_gpu(&work, system->gpu) ? system->gpu : NULL,
                    .way = CG_WAY_CG,
                    .plain = cg_solve_defaults(matrix).jacobi ? CG_AID_JACOBI : CG_AID_NONE,
                    .may_factor = system->way == CG_WAY_AUTO && !system->gpu_forced && !system->must_iterate,
                    .choice = choice,
                    .out = out,
                    .task = task,
                    .err = err};
    *choice = (cg_choice){0};
    *out = (cg_solution){0};
    cg_resident_enter(system->resident);
    cg_status status = run(&c);
    cg_resident_leave(system->resident);
    if (system->gpu && !system->gpu_forced && choice->way != CG_WAY_DIRECT &&
        (choice->gpu || !cg_solve_suits_gpu(&work, system->gpu)))
        cg_choice_explain(choice, choice->gpu ? "an iteration is large enough for the GPU"
                                              : "an iteration is too small for the GPU, or quicker on the CPU");
    return status;
}
