// matrix.load and matrix.solve.
#include "base/clock.h"
#include "linalg/operator.h"
#include "linalg/solve.h"
#include "methods/matrix_input.h"
#include "methods/models.h"
#include "methods/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// In the order of the choices that read_options offers.
enum { METHOD_AUTO, METHOD_CG, METHOD_DIRECT };
enum { PRECONDITIONER_AUTO, PRECONDITIONER_NONE, PRECONDITIONER_JACOBI, PRECONDITIONER_AMG };

typedef struct job {
    cg_loaded_matrix *loaded;
    const cg_matrix *matrix;
    cg_solve_options options;
    bool summary;       // leave x out
    bool aims_for_ones; // b is A * ones
    const double *b;    // [n]
    double *x;          // [n]
} job;

static void describe_matrix(cg_writer *result, const cg_matrix *matrix)
{
    cg_write_int(result, "n", matrix->n);
    cg_write_int(result, "entries", (int64_t)matrix->entry_count);
    cg_write_string(result, "storage", matrix->columns ? "sparse" : "dense");
}

cg_status cg_method_matrix_load(cg_call *call, cg_error *err)
{
    cg_loaded_matrix *loaded = NULL;
    CG_TRY(cg_matrix_param(call, &loaded, err));
    CG_TRY(cg_model_write_handle(call, loaded, err));
    describe_matrix(call->result, cg_loaded_host(loaded));
    return CG_OK;
}

static cg_status read_options(const cg_params *params, job *solve, cg_error *err)
{
    cg_solve_options *options = &solve->options;
    int method = METHOD_AUTO, preconditioner = PRECONDITIONER_AUTO;
    CG_TRY(cg_params_choice(params, "method", "auto cg direct", &method, err));
    if (method == METHOD_DIRECT)
        return cg_params_fail(params, "method", err, "'direct' is not available: use 'cg' or 'auto'");
    CG_TRY(cg_params_choice(params, "preconditioner", "auto none jacobi amg", &preconditioner, err));
    if (preconditioner == PRECONDITIONER_AMG)
        return cg_params_fail(params, "preconditioner", err, "'amg' is not available: use 'jacobi', 'none' or 'auto'");
    if (preconditioner != PRECONDITIONER_AUTO)
        options->jacobi = preconditioner == PRECONDITIONER_JACOBI;
    CG_TRY(cg_params_double(params, "tolerance", 0, 1, &options->tolerance, err));
    CG_TRY(cg_params_int(params, "max_iterations", 0, INT32_MAX, &options->max_iterations, err));
    return cg_params_bool(params, "summary", &solve->summary, err);
}

static cg_status read_b(cg_call *call, job *solve, cg_error *err)
{
    size_t n = (size_t)solve->matrix->n;
    const char *name = cJSON_GetStringValue(cg_params_get(&call->params, "b"));
    if (!name)
        return cg_vector_param(call, "b", n, &solve->b, err);
    if (strcmp(name, "A*ones") != 0)
        return cg_params_fail(&call->params, "b", err, "must be an array, {\"file\": text} or \"A*ones\"");
    double *b = cg_call_alloc(call, n, sizeof *b, err);
    if (!b)
        return err->status;
    for (size_t i = 0; i < n; i++)
        solve->x[i] = 1;
    cg_operator op = cg_operator_of_matrix(solve->matrix);
    cg_operator_apply(&op, call->pool, solve->x, b);
    solve->b = b;
    solve->aims_for_ones = true;
    size_t zeros = 0;
    while (zeros < n && b[zeros] == 0)
        zeros++;
    if (zeros == n)
        return cg_fail_field(err, "matrix", "the matrix is singular, so not positive definite: every row adds up to 0");
    return CG_OK;
}

static cg_status read_job(cg_call *call, job *solve, cg_error *err)
{
    CG_TRY(cg_matrix_param(call, &solve->loaded, err));
    solve->matrix = cg_loaded_host(solve->loaded);
    solve->options = cg_solve_defaults(solve->matrix);
    solve->options.pool = call->pool;
    CG_TRY(read_options(&call->params, solve, err));

    size_t n = (size_t)solve->matrix->n;
    solve->x = cg_call_alloc(call, n, sizeof *solve->x, err);
    if (!solve->x)
        return err->status;
    CG_TRY(read_b(call, solve, err));
    memset(solve->x, 0, n * sizeof *solve->x);
    if (cg_params_get(&call->params, "x0")) {
        const double *x0 = NULL;
        CG_TRY(cg_vector_param(call, "x0", n, &x0, err));
        memcpy(solve->x, x0, n * sizeof *solve->x);
    }
    const size_t text_number_bytes = 20;
    size_t number_bytes = call->result->binary ? sizeof(double) : text_number_bytes;
    return solve->summary || call->stream ? CG_OK : cg_call_expect_reply(call, n * number_bytes, err);
}

static cg_status run(cg_call *call, job *solve, cg_gpu *gpu, cg_solution *solution, cg_error *err)
{
    solve->options.device = NULL;
    if (gpu)
        CG_TRY(cg_loaded_device(call, solve->loaded, gpu, &solve->options.device, err));
    return cg_solve(solve->matrix, &solve->options, solve->b, solve->x, solution, &call->task, err);
}

static cg_status run_on_best_backend(cg_call *call, job *solve, cg_solution *solution, cg_error *err)
{
    bool automatic = call->backend == CG_BACKEND_AUTO;
    cg_gpu *gpu = NULL;
    if (!automatic || cg_solve_suits_gpu(solve->matrix))
        CG_TRY(cg_call_gpu(call, &gpu, err));
    cg_status status = run(call, solve, gpu, solution, err);
    bool did_not_fit = (status == CG_ERR_UNAVAILABLE || status == CG_ERR_MEMORY) && solution->history.count == 0;
    if (gpu && automatic && did_not_fit) {
        cg_pcg_history_free(&solution->history);
        status = run(call, solve, NULL, solution, err);
    }
    return status;
}

static void write_warnings(cg_call *call, const job *solve, const cg_solution *solution)
{
    if (solve->matrix->summed > 0)
        cg_call_warn(call, &(cg_call_warning){.code = "repeated_entries",
                                              .message = "entries that repeat a position were added together"});
    bool stalled = !solution->solved && solution->history.count < solve->options.max_iterations;
    if (stalled || (solution->solved && solution->residual > solve->options.tolerance)) {
        char message[200];
        snprintf(message, sizeof message,
                 "rounding holds the residual at %.2g, above the tolerance of %.2g; the backward error is %.2g",
                 solution->residual, solve->options.tolerance, solution->backward_error);
        cg_call_warn(call, &(cg_call_warning){.code = "rounding_limit", .message = message});
    }
}

static cg_status stream_x(cg_call *call, const double *x, size_t n, cg_error *err)
{
    const size_t chunk_rows = 1 << 16;
    for (size_t first = 0; first < n; first += chunk_rows) {
        cg_write_doubles(cg_call_begin_chunk(call, first), "x", x + first,
                         n - first < chunk_rows ? n - first : chunk_rows);
        CG_TRY(cg_call_send_chunk(call, err));
    }
    return CG_OK;
}

static cg_status write_result(cg_call *call, const job *solve, const cg_solution *solution, cg_error *err)
{
    cg_writer *result = call->result;
    size_t n = (size_t)solve->matrix->n;
    cg_call_write_verdict(call, solution->solved, solve->options.device ? solve->options.device->gpu : NULL);
    cg_write_string(result, "method", "cg");
    cg_write_string(result, "preconditioner", solve->options.jacobi ? "jacobi" : "none");
    describe_matrix(result, solve->matrix);
    cg_write_double(result, "tolerance", solve->options.tolerance);
    cg_write_double(result, "residual", solution->residual);
    cg_write_double(result, "backward_error", solution->backward_error);
    if (solve->aims_for_ones) {
        double error = 0;
        for (size_t i = 0; i < n; i++)
            error = fmax(error, fabs(solve->x[i] - 1));
        cg_write_double(result, "max_error", error);
    }
    const cg_pcg_history *history = &solution->history;
    cg_call_begin_iterations(call, (size_t)history->count, history->residual, history->microseconds);
    cg_write_end(result);
    write_warnings(call, solve, solution);
    if (solve->summary)
        return CG_OK;
    if (call->stream)
        return stream_x(call, solve->x, n, err);
    cg_write_doubles(result, "x", solve->x, n);
    return CG_OK;
}

cg_status cg_method_matrix_solve(cg_call *call, cg_error *err)
{
    job solve = {0};
    double start_us = cg_clock_us();
    CG_TRY(read_job(call, &solve, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    cg_solution solution = {0};
    cg_status status = run_on_best_backend(call, &solve, &solution, err);
    if (status == CG_OK)
        status = write_result(call, &solve, &solution, err);
    cg_pcg_history_free(&solution.history);
    return status;
}
