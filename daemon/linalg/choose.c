#include "linalg/choose.h"

#include "linalg/sparse/operator.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

// In unknowns.
enum { TINY = 200, LEAST_FOR_AMG = 2000, LARGE = 50000, LARGEST_TREE_BESIDE_GPU = 200000, LARGEST_KEPT_DENSE = 2000 };
enum { FEW_ITERATIONS = 16 };
static const double STRONG_DOMINANCE = 0.9; // which bounds Jacobi's condition number by 19
static const double TREE_ROW_LENGTH = 4.5;  // below which a graph has so few loops that it barely fills in

// Rough costs, in nanoseconds.
static const double CPU_ENTRY_NS = 1.3;
static const double ORDERING_ENTRY_NS = 200, AMG_ENTRY_NS = 400;
static const double MESH_NS = 45; // to order and factor a mesh, times its unknowns to the power 1.5

typedef struct chooser {
    const cg_system *system;
    const cg_matrix *matrix;
    const cg_structure *structure;
    cg_gpu *gpu;  // for conjugate gradients
    cg_aid plain; // Jacobi, or none where that is the same
    bool may_factor, may_coarsen;
    bool done;
    cg_choice *choice;
    cg_solution *out;
    cg_task *task;
    cg_error *err;
} chooser;

__attribute__((format(printf, 2, 3))) static void explain(const chooser *c, const char *format, ...)
{
    char *reason = c->choice->reason;
    size_t used = strlen(reason);
    if (used > 0 && used + 3 < sizeof c->choice->reason)
        used += (size_t)snprintf(reason + used, 3, "; ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason + used, sizeof c->choice->reason - used, format, arguments);
    va_end(arguments);
}

// `trial` is 0, or the iterations after which to give up.
static cg_status attempt(const chooser *c, cg_way way, cg_aid aid, int trial)
{
    const cg_system *system = c->system;
    cg_solve_options options = {.tolerance = system->tolerance,
                                .max_iterations = trial ? trial : system->max_iterations,
                                .impatient = trial > 0,
                                .from_zero = !system->x0,
                                .jacobi = aid == CG_AID_JACOBI,
                                .pool = system->pool};
    c->choice->way = way;
    c->choice->aid = aid;
    c->choice->gpu = way == CG_WAY_CG ? c->gpu : NULL;
    cg_pcg_history_free(&c->out->history);
    if (way == CG_WAY_DIRECT)
        CG_TRY(cg_resident_equip_direct(system->resident, c->task, &options, c->err));
    else
        CG_TRY(cg_resident_equip_cg(system->resident, aid == CG_AID_AMG, c->gpu, c->task, &options, c->err));
    c->choice->levels = options.amg ? options.amg->level_count : 0;
    c->choice->complexity = options.amg ? options.amg->complexity : 0;
    if (system->x0)
        memcpy(system->x, system->x0, (size_t)c->matrix->n * (size_t)system->width * sizeof(double));
    if (system->width == 1)
        return cg_solve(c->matrix, &options, system->b, system->x, c->out, c->task, c->err);
    return cg_solve_many(c->matrix, &options, system->b, system->x, system->width, system->verdicts, c->out, c->task,
                         c->err);
}

static cg_status iterate(chooser *c, cg_aid aid, int trial)
{
    cg_status status = attempt(c, CG_WAY_CG, aid, trial);
    bool did_not_fit = (status == CG_ERR_UNAVAILABLE || status == CG_ERR_MEMORY) && c->out->history.count == 0;
    if (!did_not_fit || !c->gpu || c->system->gpu_forced)
        return status;
    explain(c, "the GPU has no room for it");
    c->gpu = NULL;
    return attempt(c, CG_WAY_CG, aid, trial);
}

static cg_status settle_for(chooser *c, cg_aid aid, const char *reason)
{
    explain(c, "%s", reason);
    return iterate(c, aid, 0);
}

// Jacobi needs no set-up, so it gets as long as the next choice would take at the least.
static cg_status try_plain(chooser *c, double rival_ns)
{
    const cg_system *system = c->system;
    double cost = (double)cg_operator_of_matrix(c->matrix).cost;
    double iteration_ns = c->gpu ? 1e3 * cg_gpu_work_us(&cg_gpu_device(c->gpu)->speeds, CG_WORK_ITERATION, cost)
                                 : CPU_ENTRY_NS * cost + 1;
    int trial = (int)fmin(fmax(rival_ns / iteration_ns, 30), system->max_iterations);
    size_t size_bytes = (size_t)c->matrix->n * sizeof(double);
    uint64_t job = XXH3_64bits_withSeed(&system->tolerance, sizeof(double), c->gpu != NULL);
    job =
        XXH3_64bits_withSeed(system->x0, system->x0 ? size_bytes : 0, XXH3_64bits_withSeed(system->b, size_bytes, job));
    if (trial == 0 || cg_resident_failed_trial(system->resident, job) >= trial)
        return CG_OK;
    CG_TRY(iterate(c, c->plain, trial));
    c->done = c->out->solved;
    if (c->done)
        explain(c, "it converged sooner than a factor or multigrid could be set up");
    else
        cg_resident_note_trial(system->resident, job, trial);
    return CG_OK;
}

// A matrix that is solved once, in a few iterations, does not repay its upload.
static cg_status try_before_upload(chooser *c)
{
    const cg_system *system = c->system;
    if (!c->gpu || system->gpu_forced || system->again || system->width > 1 || system->way != CG_WAY_AUTO)
        return CG_OK;
    chooser on_cpu = *c;
    on_cpu.gpu = NULL;
    CG_TRY(attempt(&on_cpu, CG_WAY_CG, c->plain, FEW_ITERATIONS));
    c->done = c->out->solved;
    if (c->done)
        explain(c, "it converged on the CPU sooner than it could be sent to the GPU");
    return CG_OK;
}

// Lack of CHOLMOD, of time or of memory only rules the factor out.
static cg_status excuse(chooser *c, cg_status status)
{
    if (status != CG_ERR_UNAVAILABLE && status != CG_ERR_LIMIT && status != CG_ERR_MEMORY)
        return status;
    c->may_factor = false;
    return cg_task_poll(c->task, 0, 1, c->err);
}

static cg_status price_factor(chooser *c, double *factor_ns)
{
    const cg_direct *ordering = NULL;
    if (c->may_factor)
        CG_TRY(excuse(c, cg_resident_ordering(c->system->resident, c->task, &ordering, c->err)));
    c->may_factor = ordering && ordering->flops <= CG_DIRECT_MOST_FLOPS;
    *factor_ns = c->may_factor ? ordering->flops * cg_direct_flop_ns : INFINITY;
    return CG_OK;
}

static cg_status try_factor(chooser *c, double most_ns, const char *reason)
{
    double factor_ns = 0;
    CG_TRY(price_factor(c, &factor_ns));
    if (!c->may_factor || factor_ns > most_ns)
        return CG_OK;
    cg_status status = attempt(c, CG_WAY_DIRECT, CG_AID_NONE, 0);
    c->done = status == CG_OK;
    if (c->done)
        explain(c, "%s", reason);
    return excuse(c, status);
}

// The cases in which a factor is worth pricing before anything else is tried.
static const char *reason_to_factor(const chooser *c)
{
    int n = c->matrix->n;
    bool repeats = c->system->again || c->system->width > 1, sparse = c->matrix->columns != NULL;
    if (n <= TINY)
        return "the matrix is so small that its factor costs next to nothing";
    if (repeats && n <= (sparse ? LARGE : LARGEST_KEPT_DENSE) && !(c->gpu && c->system->width > 1 && c->may_coarsen))
        return "its factor is cheap, and serves every right-hand side and later solve";
    if (sparse && (double)c->matrix->entry_count < TREE_ROW_LENGTH * n && c->structure->dominance > STRONG_DOMINANCE &&
        (!c->gpu || n <= LARGEST_TREE_BESIDE_GPU))
        return "the matrix has few loops, so its factor is cheap";
    return NULL;
}

static cg_status choose_after_trial(chooser *c)
{
    double entries = (double)c->matrix->entry_count, factor_ns = 0;
    const char *slow = "Jacobi converges slowly, and the factor is affordable";
    CG_TRY(try_factor(c, (c->may_coarsen ? 1 : 2) * AMG_ENTRY_NS * entries, slow));
    if (c->done)
        return CG_OK;
    if (c->may_coarsen)
        return settle_for(c, CG_AID_AMG, "Jacobi converges slowly, and the matrix is like a Laplacian");
    CG_TRY(price_factor(c, &factor_ns));
    if (c->may_factor && c->system->width == 1)
        CG_TRY(try_plain(c, factor_ns + ORDERING_ENTRY_NS * entries));
    if (!c->done)
        CG_TRY(try_factor(c, INFINITY, slow));
    return c->done ? CG_OK : settle_for(c, c->plain, "no factor is to be had, and multigrid does not suit the matrix");
}

// What the next choice might take, from the size alone. A GPU has a fair chance of finishing within a whole
// factorisation, which is priced as a plane mesh's; but only up to a point, since a long thin structure has a cheap
// factor and defeats Jacobi.
static double guess_rival_ns(const chooser *c)
{
    double n = c->matrix->n, entries = (double)c->matrix->entry_count;
    if (!c->matrix->columns)
        return 10 * entries + cg_direct_flop_ns * n * n * n / 3;
    if (c->may_coarsen || !c->gpu)
        return ORDERING_ENTRY_NS * entries;
    return fmin(MESH_NS * n * sqrt(n), 3 * ORDERING_ENTRY_NS * entries);
}

static cg_status choose(chooser *c)
{
    const cg_system *system = c->system;
    double n = c->matrix->n, entries = (double)c->matrix->entry_count;
    if (c->structure->floating_count > 0)
        return settle_for(c, c->plain, "the matrix is singular, which rules out a factor");
    const char *reason = c->structure->dominance > 1e-9 ? reason_to_factor(c) : NULL;
    if (reason)
        CG_TRY(try_factor(c, 4 * AMG_ENTRY_NS * entries, reason));
    // On a random graph Jacobi is quick, and the levels of multigrid fill in.
    bool large_mesh = n >= LARGE && (system->again || !c->structure->scattered);
    if (!c->done && (c->structure->dominance <= STRONG_DOMINANCE || !(c->may_coarsen && large_mesh)))
        CG_TRY(try_before_upload(c));
    if (c->done)
        return CG_OK;
    if (c->structure->dominance <= STRONG_DOMINANCE)
        return settle_for(c, c->plain, "the diagonal dominates, so few iterations are needed");
    if (c->may_coarsen && (large_mesh || system->width > 1 || (system->again && !c->gpu)))
        return settle_for(c, CG_AID_AMG, "the matrix is like a Laplacian, and large enough to repay multigrid");
    if (!c->may_factor && !c->may_coarsen)
        return settle_for(c, c->plain, "no factor is to be had, and multigrid does not suit the matrix");
    if (system->width == 1)
        CG_TRY(try_plain(c, guess_rival_ns(c)));
    return c->done ? CG_OK : choose_after_trial(c);
}

static cg_status run(chooser *c)
{
    const cg_system *system = c->system;
    CG_TRY(cg_resident_structure(system->resident, system->pool, c->task, &c->structure, c->err));
    const cg_structure *structure = c->structure;
    CG_TRY(cg_structure_check_b(structure, c->matrix->n, system->b, system->width, system->tolerance, c->task, c->err));
    c->choice->floating_row = structure->floating_row;
    c->choice->floating_size = structure->floating_size;
    c->may_coarsen = structure->like_laplacian && c->matrix->n >= LEAST_FOR_AMG;
    if (system->way != CG_WAY_DIRECT)
        return system->aid == CG_AID_AUTO ? choose(c) : settle_for(c, system->aid, "the preconditioner is as asked");
    if (structure->floating_count > 0)
        return cg_fail_field(c->err, "matrix",
                             "the matrix is singular, so not positive definite: the %d rows connected to row %d, "
                             "counting from 0, each add up to 0. Ground one of them, or use the method cg",
                             structure->floating_size, structure->floating_row);
    explain(c, "the method is as asked");
    return attempt(c, CG_WAY_DIRECT, CG_AID_NONE, 0);
}

cg_status cg_choose_and_solve(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task,
                              cg_error *err)
{
    const cg_matrix *matrix = cg_resident_matrix(system->resident);
    cg_matrix work = *matrix; // a wide panel counts as a matrix that much fuller
    work.entry_count *= (size_t)(system->width < CG_MAX_VECTORS ? system->width : CG_MAX_VECTORS);
    chooser c = {.system = system,
                 .matrix = matrix,
                 .gpu = system->gpu_forced || cg_solve_suits_gpu(&work, system->gpu) ? system->gpu : NULL,
                 .plain = cg_solve_defaults(matrix).jacobi ? CG_AID_JACOBI : CG_AID_NONE,
                 .may_factor = system->way == CG_WAY_AUTO && !system->gpu_forced,
                 .choice = choice,
                 .out = out,
                 .task = task,
                 .err = err};
    *choice = (cg_choice){0};
    *out = (cg_solution){0};
    cg_resident_enter(system->resident);
    cg_status status = run(&c);
    cg_resident_leave(system->resident);
    if (system->gpu && !system->gpu_forced && choice->way == CG_WAY_CG &&
        (choice->gpu || !cg_solve_suits_gpu(&work, system->gpu)))
        explain(&c, "an iteration is %s",
                choice->gpu ? "large enough for the GPU" : "too small for the GPU, or quicker on the CPU");
    return status;
}
