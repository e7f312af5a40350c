// matrix.load, matrix.update and matrix.solve.
#include "base/clock.h"
#include "linalg/choose.h"
#include "linalg/sparse/operator.h"
#include "methods/matrix/input.h"
#include "methods/matrix/vectors.h"
#include "methods/table.h"
#include "rpc/handles.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const WAYS[] = {"auto", "cg", "direct", "minres", "bicgstab"};
static const char *const AIDS[] = {"auto", "none", "jacobi", "amg"};
enum { SOLVES_BY_HANDLE = 20 };             // expected of a matrix that has been loaded, unless the request says
static const double ROUNDING_ERROR = 1e-13; // a backward error that rounding alone may leave

typedef struct job {
    cg_loaded_matrix *loaded;
    const cg_matrix *matrix;
    cg_system system;
    cg_vectors b;
    bool summary;       // leave x out
    bool has_written_x; // it lies in the result
    bool aims_for_ones; // b is A * ones
    cg_choice choice;
    cg_solution solution;
} job;

static cg_status write_handle(cg_call *call, const cg_loaded_matrix *loaded, cg_error *err)
{
    CG_TRY(cg_model_write_handle(call, loaded, err));
    cg_matrix_describe(call->result, cg_resident_matrix(cg_loaded_resident(loaded)));
    return CG_OK;
}

cg_status cg_method_matrix_load(cg_call *call, cg_error *err)
{
    cg_loaded_matrix *loaded = NULL;
    CG_TRY(cg_matrix_param(call, &loaded, err));
    return write_handle(call, loaded, err);
}

cg_status cg_method_matrix_update(cg_call *call, cg_error *err)
{
    cg_loaded_matrix *loaded = NULL;
    bool keep = false, reused = false;
    CG_TRY(cg_params_bool(&call->params, "keep", &keep, err));
    CG_TRY(cg_matrix_revise(call, !keep, &loaded, &reused, err));
    CG_TRY(write_handle(call, loaded, err));
    cg_write_bool(call->result, "reused", reused);
    if (!keep)
        cg_model_release(&call->params);
    return CG_OK;
}

static cg_status read_options(cg_call *call, job *solve, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_system *system = &solve->system;
    int way = CG_WAY_AUTO, aid = CG_AID_AUTO;
    CG_TRY(cg_params_one_of(params, "method", &way, err));
    CG_TRY(cg_params_one_of(params, "preconditioner", &aid, err));
    if (way == CG_WAY_DIRECT && aid > CG_AID_NONE)
        return cg_params_fail(params, "preconditioner", err, "'%s' is for an iterative method, not 'direct'",
                              AIDS[aid]);
    if (way == CG_WAY_DIRECT && call->backend == CG_BACKEND_GPU)
        return cg_params_fail(params, "method", err, "'direct' runs only on the CPU: use the backend cpu or auto");
    if (aid == CG_AID_AMG && !solve->matrix->columns)
        return cg_params_fail(params, "preconditioner", err, "'amg' needs a sparse matrix, and this one is dense");
    system->must_iterate = cg_params_get(params, "max_iterations") != NULL;
    system->way = (cg_way)way;
    system->aid = (cg_aid)aid;
    CG_TRY(cg_params_number(params, "tolerance", &system->tolerance, err));
    CG_TRY(cg_params_whole(params, "max_iterations", &system->max_iterations, err));
    CG_TRY(cg_params_whole(params, "expected_solves", &system->expected_solves, err));
    return cg_params_bool(params, "summary", &solve->summary, err);
}

static cg_status read_b(cg_call *call, job *solve, cg_error *err)
{
    size_t n = (size_t)solve->matrix->n;
    const char *name = cJSON_GetStringValue(cg_params_get(&call->params, "b"));
    if (!name)
        return cg_vectors_param(call, "b", n, &solve->b, err);
    if (strcmp(name, "A*ones") != 0)
        return cg_params_fail(&call->params, "b", err, "must be an array, {\"file\": text} or \"A*ones\"");
    double *b = cg_call_alloc(call, 2 * n, sizeof *b, err);
    if (!b)
        return err->status;
    for (size_t i = 0; i < n; i++)
        b[n + i] = 1;
    cg_operator op = cg_operator_of_matrix(solve->matrix);
    cg_operator_apply(&op, call->pool, b + n, b);
    solve->b = (cg_vectors){.values = b, .n = n, .width = 1};
    solve->aims_for_ones = true;
    size_t zeros = 0;
    while (zeros < n && b[zeros] == 0)
        zeros++;
    if (zeros == n)
        return cg_fail_field(err, "matrix", "the matrix is singular, so not positive definite: every row adds up to 0");
    return CG_OK;
}

static cg_status read_vectors(cg_call *call, job *solve, cg_error *err)
{
    cg_system *system = &solve->system;
    CG_TRY(read_b(call, solve, err));
    size_t n = solve->b.n, width = solve->b.width;
    system->b = solve->b.values;
    system->width = (int)width;
    if (cg_params_get(&call->params, "x0")) {
        cg_vectors x0;
        CG_TRY(cg_vectors_param(call, "x0", n, &x0, err));
        if (x0.width != width)
            return cg_params_fail(&call->params, "x0", err, "has %zu vectors, but b has %zu", x0.width, width);
        system->x0 = x0.values;
    }
    CG_TRY(cg_vectors_expect(call, solve->summary ? 0 : n * width, err));
    system->x = cg_vectors_place(call, &solve->b, !solve->summary, &solve->has_written_x, err);
    system->verdicts = system->x ? cg_call_alloc(call, width, sizeof *system->verdicts, err) : NULL;
    return system->verdicts ? CG_OK : err->status;
}

static cg_status read_job(cg_call *call, job *solve, cg_error *err)
{
    CG_TRY(cg_matrix_param(call, &solve->loaded, err));
    cg_resident *resident = cg_loaded_resident(solve->loaded);
    solve->matrix = cg_resident_matrix(resident);
    cg_solve_options defaults = cg_solve_defaults(solve->matrix);
    const cJSON *handle = cJSON_GetObjectItemCaseSensitive(cg_params_get(&call->params, "matrix"), "handle");
    solve->system = (cg_system){
        .resident = resident,
        .max_iterations = defaults.max_iterations,
        .expected_solves = cJSON_IsString(handle) ? SOLVES_BY_HANDLE : 1,
        .gpu_forced = call->backend == CG_BACKEND_GPU,
        .pool = call->pool,
    };
    CG_TRY(read_options(call, solve, err));
    return read_vectors(call, solve, err);
}

__attribute__((format(printf, 3, 4))) static void warn(cg_call *call, const char *code, const char *format, ...)
{
    char message[240];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cg_call_warn(call, &(cg_call_warning){.code = code, .message = message});
}

static void write_warnings(cg_call *call, const job *solve)
{
    const cg_solution *solution = &solve->solution;
    const cg_choice *choice = &solve->choice;
    if (solve->matrix->summed > 0)
        warn(call, "repeated_entries", "entries that repeat a position were added together");
    if (solve->matrix->triangular)
        warn(
            call, "triangular",
            "the matrix is triangular, and was solved as such: if it is one half of a symmetric matrix, say which with "
            "'triangle'");
    if (choice->floating_size > 0)
        warn(call, "singular",
             "the matrix is singular: the %d rows connected to row %d, counting from 0, each add up to 0, so any "
             "constant may be added to x on them",
             choice->floating_size, choice->floating_row);
    else if (choice->is_singular)
        warn(call, "singular", "the matrix is singular, so x is not the only solution");
    bool stalled = !solution->solved && solution->history.count < solve->system.max_iterations;
    bool may_break = choice->way == CG_WAY_MINRES || choice->way == CG_WAY_BICGSTAB;
    if (choice->even_residual > 0)
        warn(call, "uneven_rows", "a few huge rows hide the others: with each row at one size, the residual is %.2g",
             choice->even_residual);
    else if (stalled && may_break && solution->backward_error > ROUNDING_ERROR)
        warn(call, "breakdown", "%s broke down at a residual of %.2g: try another preconditioner, or the method direct",
             WAYS[choice->way], solution->residual);
    else if (stalled || (solution->solved && solution->residual > solve->system.tolerance))
        warn(call, "rounding_limit",
             "rounding holds the residual at %.2g, above the tolerance of %.2g; the backward error is %.2g",
             solution->residual, solve->system.tolerance, solution->backward_error);
}

static void write_choice(cg_writer *result, const cg_choice *choice)
{
    cg_write_string(result, "method", WAYS[choice->way]);
    cg_write_string(result, "preconditioner", AIDS[choice->aid]);
    cg_write_string(result, "reason", choice->reason);
    if (choice->way == CG_WAY_DIRECT)
        cg_write_string(result, "factor", choice->pivots ? "lu" : "cholesky");
    if (choice->aid != CG_AID_AMG)
        return;
    cg_write_object(result, "multigrid");
    cg_write_int(result, "levels", choice->levels);
    cg_write_double(result, "complexity", choice->complexity);
    cg_write_end(result);
}

static void write_verdicts(cg_writer *result, const cg_verdict *verdicts, size_t count)
{
    enum { STATUS, RESIDUAL, BACKWARD_ERROR, ITERATIONS, COLUMNS };
    static const char *const names[] = {"status", "residual", "backward_error", "iterations"};
    cg_write_object(result, "systems");
    for (int column = 0; column < COLUMNS; column++) {
        cg_write_list(result, names[column]);
        for (const cg_verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
            if (column == STATUS)
                cg_write_string(result, NULL, verdict->solved ? "solved" : "not_converged");
            else if (column == ITERATIONS)
                cg_write_int(result, NULL, verdict->iterations);
            else
                cg_write_double(result, NULL, column == RESIDUAL ? verdict->residual : verdict->backward_error);
        }
        cg_write_end(result);
    }
    cg_write_end(result);
}

static cg_status write_result(cg_call *call, const job *solve, cg_error *err)
{
    cg_writer *result = call->result;
    const cg_solution *solution = &solve->solution;
    cg_call_write_verdict(call, solution->solved, solve->choice.gpu);
    write_choice(result, &solve->choice);
    cg_matrix_describe(result, solve->matrix);
    cg_write_double(result, "tolerance", solve->system.tolerance);
    cg_write_double(result, "residual", solution->residual);
    cg_write_double(result, "backward_error", solution->backward_error);
    if (solve->aims_for_ones) {
        double error = 0;
        for (size_t i = 0; i < solve->b.n; i++)
            error = fmax(error, fabs(solve->system.x[i] - 1));
        cg_write_double(result, "max_error", error);
    }
    const cg_pcg_history *history = &solution->history;
    cg_call_begin_iterations(call, (size_t)history->count, history->residual, history->microseconds);
    cg_write_end(result);
    if (solve->b.width > 1)
        write_verdicts(result, solve->system.verdicts, solve->b.width);
    write_warnings(call, solve);
    return solve->summary || solve->has_written_x ? CG_OK : cg_vectors_write(call, solve->system.x, &solve->b, err);
}

cg_status cg_method_matrix_solve(cg_call *call, cg_error *err)
{
    job solve = {0};
    double start_us = cg_clock_us();
    CG_TRY(read_job(call, &solve, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    CG_TRY(cg_call_gpu(call, &solve.system.gpu, err));
    cg_status status = cg_choose_and_solve(&solve.system, &solve.choice, &solve.solution, &call->task, err);
    cg_model_grow(call, solve.loaded, cg_resident_growth(solve.system.resident));
    if (status == CG_OK)
        status = write_result(call, &solve, err);
    cg_pcg_history_free(&solve.solution.history);
    return status;
}
