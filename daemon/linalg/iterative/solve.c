#include "linalg/iterative/solve.h"

#include "base/clock.h"
#include "base/pages.h"
#include "linalg/iterative/pcg_whole.h"
#include "linalg/sparse/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HARMLESS_EXPONENT = 100 };
// One run of the iteration gains at most this much, which keeps its squared norms clear of underflow.
static const double DEEPEST_FALL = 1e-60;
static const double ROUNDING_ERROR = 1e-14; // a backward error that no method could better by much

typedef struct solver {
    const cg_matrix *matrix;
    const cg_solve_options *options;
    cg_pcg_cpu cpu;
    cg_pcg_gpu gpu;
    cg_amg_cycle cycle;
    cg_device_cycle device_cycle;
    const double *b;
    double b_norm, r_norm;
    bool at_zero;          // x counts as 0, so r is b; neither has been written
    bool has_r;            // a residual that ends the solve is only measured, which spares faulting in a vector
    double *x, *r, *spare; // [n]
    double (*squares)[2];  // [blocks], each block's part of r'r and x'x
} solver;

cg_solve_options cg_solve_defaults(const cg_matrix *matrix)
{
    return (cg_solve_options){
        .tolerance = 1e-8,
        .max_iterations = (int)fmin(fmax(1000, 10.0 * matrix->n), INT32_MAX),
        .jacobi = !matrix->uniform_diagonal, // where it would only scale every vector alike
    };
}

bool cg_solve_suits_gpu(const cg_matrix *matrix, const cg_gpu *gpu)
{
    cg_operator op = cg_operator_of_matrix(matrix);
    return gpu && cg_gpu_pays(&cg_gpu_device(gpu)->speeds, CG_WORK_ITERATION, (double)(op.cost + 2 * op.n));
}

double cg_solve_scale(const cg_matrix *matrix, const cg_solve_options *options, double r_norm)
{
    if (abs(ilogb(matrix->norm)) < HARMLESS_EXPONENT && abs(ilogb(r_norm)) < HARMLESS_EXPONENT)
        return 1;
    int exponent = (options->jacobi || options->amg ? ilogb(matrix->norm) / 4 : 0) - ilogb(r_norm);
    return ldexp(1, (int)fmin(fmax(exponent, -1000), 1000));
}

// Returns false if the squares left the range of a double.
static bool total_norm(const solver *s, int which, double *norm)
{
    double sum = 0;
    for (size_t block = 0, blocks = cg_operator_blocks(&s->cpu.op); block < blocks; block++)
        sum += s->squares[block][which];
    *norm = sqrt(sum);
    return sum > 1e-250 && isfinite(sum);
}

static void b_block(void *context, size_t block, size_t first, size_t end)
{
    const solver *s = context;
    s->squares[block][0] = cg_vector_dot(s->b + first, s->b + first, end - first);
}

static double measure_b(solver *s)
{
    cg_operator along = s->cpu.op;
    along.cost = along.n / 4; // a dot product is vectorised
    cg_operator_sweep(&along, s->options->pool, b_block, s);
    double norm = 0;
    return total_norm(s, 0, &norm) ? norm : cg_vector_norm(s->b, along.n);
}

static void residual_block(void *context, size_t block, size_t first, size_t end)
{
    const solver *s = context;
    double passing[CG_MATRIX_BLOCK_ROWS], *r = s->has_r ? s->r + first : passing;
    cg_matrix_multiply_rows(s->matrix, first, end, s->x, r);
    cg_vector_scale_add(r, -1, s->b + first, end - first);
    s->squares[block][0] = cg_vector_dot(r, r, end - first);
    s->squares[block][1] = cg_vector_dot(s->x + first, s->x + first, end - first);
}

static const double *stored_residual(solver *s)
{
    if (!s->has_r) {
        s->has_r = true;
        cg_operator_sweep(&s->cpu.op, s->options->pool, residual_block, s);
    }
    return s->r;
}

static void recompute_residual(solver *s, cg_solution *out)
{
    double x_norm = 0;
    s->r_norm = s->b_norm;
    if (!s->at_zero) {
        cg_operator_sweep(&s->cpu.op, s->options->pool, residual_block, s);
        if (!total_norm(s, 0, &s->r_norm))
            s->r_norm = cg_vector_norm(stored_residual(s), s->cpu.op.n);
        if (!total_norm(s, 1, &x_norm))
            x_norm = cg_vector_norm(s->x, s->cpu.op.n);
    }
    out->residual = s->r_norm / s->b_norm;
    out->backward_error = out->residual / (x_norm > 0 ? s->matrix->norm / s->b_norm * x_norm + 1 : 1);
}

// An iteration on the CPU takes its residual from s->r.
static cg_status run_method(solver *s, const cg_pcg_goal *goal, const double *r, double *x, cg_pcg_history *history,
                            cg_task *task, cg_error *err)
{
    const cg_solve_options *options = s->options;
    const cg_device_matrix *device = options->device;
    if (options->exact.solve)
        return options->exact.solve(options->exact.context, r, x, 1, task, err);
    if (options->method)
        return device ? cg_krylov_gpu_solve(options->method, &s->gpu, device->gpu, goal, r, x, history, task, err)
                      : cg_krylov_cpu_solve(options->method, &s->cpu, goal, s->r, x, history, task, err);
    if (device && !options->amg && cg_pcg_whole_fits(device))
        return cg_pcg_whole_solve(device, options->jacobi, goal, r, x, history, task, err);
    return device ? cg_pcg_gpu_solve(&s->gpu, device->gpu, goal, r, x, history, task, err)
                  : cg_pcg_cpu_solve(&s->cpu, goal, s->r, x, history, task, err);
}

// Solves for the residual, and adds that to x. A first solve in ordinary units goes straight from b to x.
static cg_status correct(solver *s, cg_pcg_history *history, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = s->options;
    size_t n = s->cpu.op.n;
    double scale = cg_solve_scale(s->matrix, options, s->r_norm);
    const double *r = s->at_zero ? s->b : stored_residual(s);
    if (scale != 1 || (s->at_zero && !options->device && !options->exact.solve)) {
        for (size_t i = 0; i < n; i++)
            s->r[i] = r[i] * scale;
        r = s->r;
    }
    double *correction = s->at_zero ? s->x : s->spare;
    cg_pcg_goal goal = {.unit = s->b_norm * scale, .max_count = options->max_iterations};
    goal.residual = fmax(options->tolerance * goal.unit, DEEPEST_FALL * (s->r_norm * scale));
    goal.impatient = options->impatient;
    CG_TRY(run_method(s, &goal, r, correction, history, task, err));
    if (!s->at_zero)
        cg_vector_add_scaled(s->x, 1 / scale, correction, n);
    for (size_t i = 0; s->at_zero && scale != 1 && i < n; i++)
        s->x[i] /= scale;
    s->at_zero = s->has_r = false;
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
    if (out->history.verdict == CG_PCG_CONVERGED && out->residual > CG_SINGULAR_RESIDUAL &&
        out->backward_error < ROUNDING_ERROR)
        return cg_fail_field(err, "matrix",
                             "the matrix is singular to double precision: x grew so large that rounding alone leaves "
                             "a residual of %.2g",
                             out->residual);
    return CG_OK;
}

// Each pass of an exact solver counts as an iteration.
static cg_status record_pass(cg_solution *out, double microseconds, cg_task *task, cg_error *err)
{
    CG_TRY(cg_pcg_history_reserve(&out->history, 1, task, err));
    cg_pcg_history_add(&out->history, &(cg_pcg_goal){.unit = 1}, out->residual * out->residual, microseconds);
    out->history.verdict = CG_PCG_CONVERGED;
    return CG_OK;
}

// Rounding lets the iteration's own residual drift from the true one. Where that spoils the answer, start again from
// the true one for as long as it helps.
static cg_status iterate(solver *s, cg_solution *out, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = s->options;
    const cg_pcg_history *history = &out->history;
    double tolerance = options->tolerance, previous = INFINITY;
    recompute_residual(s, out);
    for (;;) {
        CG_TRY(check_breakdown(out, err));
        int count = history->count;
        bool claimed = count > 0 && (options->exact.solve ? count > 1 : history->residual[count - 1] <= tolerance);
        bool gave_up = count > 0 && history->verdict == CG_PCG_RUNNING;
        bool stalled = out->residual > previous / 2 && !(options->exact.solve && count == 1);
        out->solved = out->residual <= tolerance || (claimed && out->backward_error <= tolerance);
        if (out->solved || gave_up || stalled || count >= options->max_iterations)
            return CG_OK;
        previous = out->residual;
        double start_us = cg_clock_us();
        CG_TRY(correct(s, &out->history, task, err));
        recompute_residual(s, out);
        if (options->exact.solve)
            CG_TRY(record_pass(out, cg_clock_us() - start_us, task, err));
    }
}

static cg_status equip_gpu(solver *s, cg_error *err)
{
    const cg_solve_options *options = s->options;
    s->gpu.op = options->device->op;
    s->gpu.pool = options->pool;
    if (!options->amg) {
        s->gpu.preconditioner.inverse_diagonal = options->jacobi ? options->device->inverse_diagonal : NULL;
        return CG_OK;
    }
    s->device_cycle = (cg_device_cycle){.copy = options->device_amg, .width = 1};
    s->gpu.preconditioner = (cg_gpu_preconditioner){.apply = cg_device_cycle_apply, .context = &s->device_cycle};
    return cg_gpu_run(options->device->gpu, cg_device_cycle_acquire, &s->device_cycle, err);
}

static cg_status equip(solver *s, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = s->options;
    s->cpu = (cg_pcg_cpu){.op = cg_operator_of_matrix(s->matrix), .pool = options->pool};
    size_t n = s->cpu.op.n, sums = 2 * cg_operator_blocks(&s->cpu.op), count = sums + n;
    size_t workspace = (options->method ? cg_krylov_cpu_workspace : cg_pcg_cpu_workspace)(&s->cpu.op);
    bool iterates_on_cpu = !options->device && !options->exact.solve;
    if (iterates_on_cpu)
        count += n + workspace + (options->amg ? cg_amg_workspace(options->amg) : 0);
    CG_TRY(cg_task_reserve(task, count * sizeof(double), err));
    s->r = s->spare = cg_prefer_huge_pages(malloc(count * sizeof(double)), count * sizeof(double));
    if (!s->r)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to solve for %zu unknowns", n);
    s->squares = (double(*)[2])(s->r + n);
    if (!iterates_on_cpu)
        return options->device ? equip_gpu(s, err) : CG_OK;
    s->spare = s->r + n + sums;
    s->cpu.workspace = s->spare + n;
    s->cycle = (cg_amg_cycle){options->amg, 1, s->cpu.workspace + workspace};
    if (options->amg)
        s->cpu.preconditioner = (cg_preconditioner){.apply = cg_amg_apply, .context = &s->cycle};
    else if (options->jacobi)
        s->cpu.preconditioner.inverse_diagonal = s->matrix->inverse_diagonal;
    return CG_OK;
}

cg_status cg_solve(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x,
                   cg_solution *out, cg_task *task, cg_error *err)
{
    cg_timing *timing = &task->timing;
    double start_us = cg_clock_us() - timing->upload_us - timing->download_us;
    size_t n = (size_t)matrix->n;
    solver s = {.matrix = matrix, .options = options, .b = b, .x = x, .has_r = true};
    cg_status status = equip(&s, task, err);
    s.b_norm = status == CG_OK ? measure_b(&s) : NAN;
    *out = (cg_solution){.solved = s.b_norm == 0};
    s.at_zero = options->from_zero || out->solved;
    if (status == CG_OK && !out->solved)
        status = iterate(&s, out, task, err);
    if (s.at_zero)
        memset(x, 0, n * sizeof *x);
    if (options->device)
        cg_pcg_gpu_release(&s.gpu, options->device->gpu);
    cg_device_cycle_release(&s.device_cycle);
    free(s.r);
    timing->solve_us += cg_clock_us() - timing->upload_us - timing->download_us - start_us;
    return status;
}
