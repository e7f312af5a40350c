// Iterative refinement around the chosen solver. It lets a stand-in (sparse/symmetrise.h) serve for the matrix, and
// goes on where the plain residual is small only because a few rows are huge. Either way, x is judged by the matrix as
// sent.
#include "linalg/choice/chooser.h"
#include "linalg/choice/judge.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 16, MOST_SETBACKS = 2 };
// Stiffness matrices that are solved well leave an equilibrated residual of up to a hundred times the tolerance.
static const double EVEN_SLACK = 300;
static const double ROUNDING_ERROR = 1e-14;  // a backward error that no method could better by much
static const double LEAST_TOLERANCE = 1e-13; // of one pass
static const double PENALTY_SHARE = 1e-6;    // of a row's magnitudes, at most, that lies off a penalised diagonal

typedef struct refiner {
    const cg_system *system;
    const cg_reduction *reduction; // NULL to solve with the matrix itself
    cg_judge judge;
    cg_system inner;      // for a correction
    cg_verdict *verdicts; // [width]; until the end, `solved` says only that every pass converged
    int passes;
    cg_choice *choice;
    cg_solution *out;
    cg_task *task;
    cg_error *err;
} refiner;

static double even_limit(double tolerance)
{
    return fmin(EVEN_SLACK * tolerance, sqrt(tolerance));
}

static bool is_even(const refiner *job, const cg_measure *measure, double backward_error)
{
    return measure->even_residual <= even_limit(job->system->tolerance) ||
           measure->even_backward_error <= backward_error;
}

static bool wants_more(const refiner *job, int column)
{
    const cg_measure *measure = &job->judge.measures[column];
    bool is_exact = job->passes > 0 && !(job->reduction && job->reduction->averages);
    bool is_close =
        measure->residual <= job->system->tolerance || is_exact || measure->even_backward_error <= ROUNDING_ERROR / 10;
    return job->verdicts[column].solved && !(is_close && is_even(job, measure, ROUNDING_ERROR / 10));
}

// Solves the rows that are fixed or penalised, each for its own unknown.
static void relax(const refiner *job)
{
    const cg_judge *judge = &job->judge;
    size_t width = (size_t)job->system->width;
    for (int row = 0; row < judge->matrix->n; row++) {
        double diagonal = cg_matrix_at(judge->matrix, row, row);
        if (fabs(diagonal) < (1 - PENALTY_SHARE) * judge->sizes[row])
            continue;
        for (size_t at = (size_t)row * width; at < (size_t)(row + 1) * width; at++)
            job->system->x[at] += judge->r[at] / diagonal;
    }
    cg_judge_measure(judge);
}

// Turns the residual into the right-hand side of a correction, without what is only the rounding of b, which in a
// penalised row would drown the rest. Returns the largest norm of one, over that of its b.
static double pose(refiner *job)
{
    const cg_system *system = job->system;
    size_t width = (size_t)system->width, count = (size_t)job->judge.matrix->n * width;
    double sign = job->reduction ? job->reduction->sign : 1, tolerance = 0.5, largest = 0;
    for (int k = 0; k < system->width; k++) {
        const cg_measure *measure = &job->judge.measures[k];
        double *r = job->judge.r, factor = wants_more(job, k) ? sign : 0;
        for (size_t at = (size_t)k; at < count; at += width)
            r[at] *= fabs(r[at]) <= 4 * DBL_EPSILON * fabs(system->b[at]) ? 0 : factor;
        double norm = cg_judge_norm(&job->judge, r, k);
        if (norm == 0)
            continue;
        largest = fmax(largest, norm / measure->b_norm);
        tolerance = fmin(tolerance, (job->passes > 0 ? 0.5 : 1) * system->tolerance * measure->b_norm / norm);
        if (!is_even(job, measure, 0))
            tolerance = fmin(tolerance, system->tolerance / measure->even_residual);
    }
    job->inner.tolerance = fmax(tolerance, fmin(system->tolerance, LEAST_TOLERANCE));
    return largest;
}

static void tally(refiner *job, const cg_solution *pass, const cg_verdict *verdicts)
{
    const cg_verdict only = {pass->solved, pass->history.count, pass->residual, pass->backward_error};
    int most = 0;
    for (int k = 0; k < job->system->width; k++) {
        const cg_verdict *verdict = job->system->width > 1 ? &verdicts[k] : &only;
        job->verdicts[k].solved &= verdict->solved || verdict->backward_error <= ROUNDING_ERROR;
        job->verdicts[k].iterations += verdict->iterations;
        most = job->verdicts[k].iterations > most ? job->verdicts[k].iterations : most;
    }
    job->inner.max_iterations = job->system->max_iterations - most;
    job->inner.is_correction = true;
    job->passes++;
}

static void add_correction(const refiner *job)
{
    size_t width = (size_t)job->system->width;
    for (int row = 0; row < job->judge.matrix->n; row++) {
        if (cg_row_is_fixed(job->judge.matrix, row))
            continue;
        for (size_t at = (size_t)row * width; at < (size_t)(row + 1) * width; at++)
            job->system->x[at] += job->inner.x[at];
    }
}

static cg_status correct(refiner *job)
{
    relax(job);
    double share = pose(job);
    // A set-up that has been paid for is kept to.
    bool is_settled = job->passes > 0 && (job->choice->way == CG_WAY_DIRECT || job->choice->aid == CG_AID_AMG);
    if (is_settled) {
        job->inner.way = job->choice->way;
        job->inner.aid = job->choice->aid;
    }
    cg_choice choice;
    cg_solution pass;
    cg_status status = cg_choose_once(&job->inner, &choice, &pass, job->task, job->err);
    if (status == CG_OK)
        status = cg_pcg_history_extend(&job->out->history, &pass.history, share, job->task, job->err);
    if (status == CG_OK) {
        *job->choice = is_settled ? *job->choice : choice;
        tally(job, &pass, job->inner.verdicts);
        add_correction(job);
        cg_judge_measure(&job->judge);
    }
    cg_pcg_history_free(&pass.history);
    return status;
}

static double worst_wanting(const refiner *job)
{
    double worst = 0;
    for (int k = 0; k < job->system->width; k++)
        if (wants_more(job, k))
            worst = fmax(worst, fmax(job->judge.measures[k].residual, job->judge.measures[k].even_residual));
    return worst;
}

static void conclude(const refiner *job)
{
    const cg_system *system = job->system;
    cg_solution *out = job->out;
    double tolerance = system->tolerance;
    double backward_error = job->reduction && job->reduction->averages ? fmin(tolerance, ROUNDING_ERROR) : tolerance;
    *out = (cg_solution){.solved = true, .history = out->history};
    for (int k = 0; k < system->width; k++) {
        const cg_measure *measure = &job->judge.measures[k];
        double excused = job->verdicts[k].solved ? backward_error : 0;
        bool is_close = measure->residual <= tolerance || measure->backward_error <= excused;
        const cg_verdict verdict = {is_close && is_even(job, measure, excused), job->verdicts[k].iterations,
                                    measure->residual, measure->backward_error};
        if (system->width > 1)
            system->verdicts[k] = verdict;
        if (is_close && !verdict.solved)
            job->choice->even_residual = fmax(job->choice->even_residual, measure->even_residual);
        out->solved &= verdict.solved;
        out->residual = fmax(out->residual, verdict.residual);
        out->backward_error = fmax(out->backward_error, verdict.backward_error);
    }
}

static void start_from_guess(const refiner *job)
{
    const cg_system *system = job->system;
    size_t width = (size_t)system->width, count = (size_t)job->judge.matrix->n * width;
    for (int k = 0; k < system->width; k++) {
        bool is_guessed = system->x0 && cg_judge_norm(&job->judge, system->b, k) > 0;
        for (size_t at = (size_t)k; at < count; at += width)
            system->x[at] = is_guessed ? system->x0[at] : 0;
    }
}

static cg_status run_passes(refiner *job)
{
    for (int k = 0; k < job->system->width; k++)
        job->verdicts[k].solved = true;
    if (job->reduction)
        start_from_guess(job);
    else
        tally(job, job->out, job->system->verdicts);
    cg_judge_measure(&job->judge);
    double worst = worst_wanting(job);
    for (int setbacks = 0; job->passes == 0 || (worst > 0 && job->inner.max_iterations > 0 &&
                                                job->passes < MOST_PASSES && setbacks < MOST_SETBACKS);) {
        CG_TRY(correct(job));
        double before = worst;
        worst = worst_wanting(job);
        setbacks += worst > before / 2;
    }
    for (int k = 0; k < job->system->width; k++)
        if (!isfinite(job->judge.measures[k].residual))
            return cg_fail_field(job->err, "matrix", "the numbers overflowed: the system needs scaling");
    conclude(job);
    return CG_OK;
}

// Without a reduction, `out` and x hold a first solve already.
static cg_status refine(refiner job)
{
    const cg_system *system = job.system;
    size_t width = (size_t)system->width, count = (size_t)cg_resident_matrix(system->resident)->n * width;
    CG_TRY(cg_task_reserve(job.task, count * sizeof(double) + 2 * width * sizeof(cg_verdict), job.err));
    cg_status status = cg_judge_create(system, job.task, &job.judge, job.err);
    job.verdicts = calloc(2 * width, sizeof *job.verdicts);
    job.inner = *system;
    job.inner.resident = job.reduction ? cg_resident_stand_in(system->resident) : system->resident;
    job.inner.b = job.judge.r;
    job.inner.x0 = NULL;
    job.inner.x = malloc(count * sizeof(double));
    if (status == CG_OK && job.verdicts && job.inner.x) {
        job.inner.verdicts = job.verdicts + width;
        status = run_passes(&job);
    } else if (status == CG_OK) {
        status = cg_fail(job.err, CG_ERR_MEMORY, "no memory to refine the solution");
    }
    if (!job.reduction && job.passes > 1)
        cg_choice_explain(job.choice, "a few huge rows hid the residual of the others, so the solve went on");
    free(job.inner.x);
    free(job.verdicts);
    cg_judge_free(&job.judge);
    return status;
}

static cg_status solve_as_it_stands(refiner job)
{
    const cg_system *system = job.system;
    const cg_structure *structure = NULL;
    CG_TRY(cg_choose_once(system, job.choice, job.out, job.task, job.err));
    CG_TRY(cg_resident_structure(system->resident, system->pool, job.task, &structure, job.err));
    bool may_hide = structure->spread * fmax(system->tolerance, job.out->residual) > even_limit(system->tolerance);
    return may_hide ? refine(job) : CG_OK;
}

static cg_status solve_by_stand_in(refiner job)
{
    job.reduction = cg_resident_reduction(job.system->resident);
    CG_TRY(refine(job));
    if (job.reduction->drops_columns)
        cg_choice_explain(job.choice, "the unknowns that identity rows fix were eliminated");
    if (job.reduction->sign < 0)
        cg_choice_explain(job.choice, "the diagonal is negative, so the system was negated");
    if (job.reduction->averages)
        cg_choice_explain(job.choice, "the matrix is symmetric but for rounding, which refinement made up for");
    return CG_OK;
}

cg_status cg_choose_and_solve(const cg_system *system, cg_choice *choice, cg_solution *out, cg_task *task,
                              cg_error *err)
{
    const cg_matrix *matrix = cg_resident_matrix(system->resident);
    const refiner job = {.system = system, .choice = choice, .out = out, .task = task, .err = err};
    *choice = (cg_choice){0};
    *out = (cg_solution){0};
    bool reduces = cg_resident_stand_in(system->resident) && system->way != CG_WAY_BICGSTAB;
    if ((system->way == CG_WAY_CG && matrix->refusal) ||
        (system->way == CG_WAY_MINRES && matrix->kind == CG_MATRIX_GENERAL && !reduces)) {
        cg_fail_line(err, matrix->refusal->line, "%s. The method auto takes such a matrix", matrix->refusal->message);
        memcpy(err->field, matrix->refusal->field, sizeof err->field);
        return CG_ERR_INPUT;
    }
    if (!reduces)
        return solve_as_it_stands(job);
    CG_TRY(solve_by_stand_in(job));
    bool may_do_better = cg_resident_reduction(system->resident)->averages && system->way != CG_WAY_MINRES &&
                         out->history.count < system->max_iterations;
    if (out->solved || !may_do_better)
        return CG_OK;
    cg_pcg_history_free(&out->history);
    return solve_as_it_stands(job);
}
