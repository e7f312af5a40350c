#include "linalg/solve.h"

#include "base/clock.h"
#include "linalg/pcg_cpu.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The cost, as cg_operator counts it, that one thread gets through while the GPU does its shortest iteration.
enum { GPU_BREAK_EVEN_COST = 30000 };
// One run of the iteration gains at most this much, which keeps its squared norms clear of underflow.
static const double DEEPEST_FALL = 1e-60;

typedef struct solver {
    const cg_matrix *matrix;
    const cg_solve_options *options;
    cg_pcg_cpu cpu;
    cg_pcg_gpu gpu;
    const double *b;
    double b_norm, r_norm;
    double *x, *r, *correction; // [n]
} solver;

cg_solve_options cg_solve_defaults(const cg_matrix *matrix)
{
    return (cg_solve_options){
        .tolerance = 1e-8,
        .max_iterations = (int)fmin(fmax(1000, 10.0 * matrix->n), INT32_MAX),
        .jacobi = !matrix->uniform_diagonal, // where it would only scale every vector alike
    };
}

bool cg_solve_suits_gpu(const cg_matrix *matrix)
{
    cg_operator op = cg_operator_of_matrix(matrix);
    return op.cost + 2 * op.n > GPU_BREAK_EVEN_COST;
}

static void recompute_residual(solver *s, cg_solution *out)
{
    size_t n = s->cpu.op.n;
    double x_norm = cg_vector_norm(s->x, n);
    if (x_norm == 0) {
        memcpy(s->r, s->b, n * sizeof *s->r);
    } else {
        cg_operator_apply(&s->cpu.op, s->options->pool, s->x, s->r);
        cg_vector_scale_add(s->r, -1, s->b, n);
    }
    s->r_norm = cg_vector_norm(s->r, n);
    out->residual = s->r_norm / s->b_norm;
    out->backward_error = out->residual / (s->matrix->norm / s->b_norm * x_norm + 1);
}

// A power of two, so exact, that keeps r'r, r'z and p'Ap within the range of a double whatever the units.
static double choose_scale(const solver *s)
{
    int exponent = (s->options->jacobi ? ilogb(s->matrix->norm) / 4 : 0) - ilogb(s->r_norm);
    return ldexp(1, (int)fmin(fmax(exponent, -1000), 1000));
}

// Solves for the residual, and adds that to x.
static cg_status correct(solver *s, cg_pcg_history *history, cg_task *task, cg_error *err)
{
    size_t n = s->cpu.op.n;
    double scale = choose_scale(s);
    for (size_t i = 0; i < n; i++)
        s->r[i] *= scale;
    cg_pcg_goal goal = {.unit = s->b_norm * scale, .max_count = s->options->max_iterations};
    goal.residual = fmax(s->options->tolerance * goal.unit, DEEPEST_FALL * (s->r_norm * scale));
    if (s->options->device)
        CG_TRY(cg_pcg_gpu_solve(&s->gpu, s->options->device->gpu, &goal, s->r, s->correction, history, task, err));
    else
        CG_TRY(cg_pcg_cpu_solve(&s->cpu, &goal, s->r, s->correction, history, task, err));
    cg_vector_add_scaled(s->x, 1 / scale, s->correction, n);
    return CG_OK;
}

static cg_status check_breakdown(const cg_solution *out, cg_error *err)
{
    if (out->history.verdict == CG_PCG_INDEFINITE)
        return cg_fail_field(err, "matrix",
                             "the matrix is singular or not positive definite: iteration %d found a direction p for "
                             "which p'Ap is not positive",
                             out->history.count + 1);
    if (out->history.verdict == CG_PCG_OVERFLOW || !isfinite(out->residual))
        return cg_fail_field(err, "matrix",
                             "the numbers overflowed after %d iterations: the matrix is singular, or the system needs "
                             "scaling",
                             out->history.count);
    return CG_OK;
}

// Rounding lets the iteration's own residual drift from the true one. Where that spoils the answer, start again from
// the true one for as long as it helps.
static cg_status iterate(solver *s, cg_solution *out, cg_task *task, cg_error *err)
{
    const cg_pcg_history *history = &out->history;
    double tolerance = s->options->tolerance, previous = INFINITY;
    for (;;) {
        bool claimed = history->count > 0 && history->residual[history->count - 1] <= tolerance;
        recompute_residual(s, out);
        CG_TRY(check_breakdown(out, err));
        out->solved = out->residual <= tolerance || (claimed && out->backward_error <= tolerance);
        if (out->solved || history->count >= s->options->max_iterations || out->residual > previous / 2)
            return CG_OK;
        previous = out->residual;
        CG_TRY(correct(s, &out->history, task, err));
    }
}

cg_status cg_solve(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x,
                   cg_solution *out, cg_task *task, cg_error *err)
{
    size_t n = (size_t)matrix->n;
    solver s = {.matrix = matrix, .options = options, .b = b, .b_norm = cg_vector_norm(b, n), .x = x};
    *out = (cg_solution){.solved = s.b_norm == 0};
    if (out->solved) {
        memset(x, 0, n * sizeof *x);
        return CG_OK;
    }
    s.cpu = (cg_pcg_cpu){.op = cg_operator_of_matrix(matrix), .pool = options->pool};
    size_t size_bytes = (n + (options->device ? 0 : n + cg_pcg_cpu_workspace(&s.cpu.op))) * sizeof(double);
    CG_TRY(cg_task_reserve(task, size_bytes, err));
    s.r = malloc(size_bytes);
    if (!s.r)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to solve for %zu unknowns", n);
    s.correction = options->device ? s.r : s.r + n;
    if (options->device) {
        s.gpu.op = options->device->op;
        s.gpu.preconditioner.inverse_diagonal = options->jacobi ? options->device->inverse_diagonal : NULL;
    } else {
        s.cpu.workspace = s.correction + n;
        s.cpu.preconditioner.inverse_diagonal = options->jacobi ? matrix->inverse_diagonal : NULL;
    }

    cg_timing *timing = &task->timing;
    double start_us = cg_clock_us() - timing->upload_us - timing->download_us;
    cg_status status = iterate(&s, out, task, err);
    timing->solve_us += cg_clock_us() - timing->upload_us - timing->download_us - start_us;
    if (options->device)
        cg_pcg_gpu_release(&s.gpu, options->device->gpu);
    free(s.r);
    return status;
}
