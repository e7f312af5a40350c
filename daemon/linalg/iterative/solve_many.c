#include "linalg/iterative/solve_many.h"

#include "base/clock.h"
#include "linalg/iterative/pcg_many.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_PANEL_BYTES = 128 << 20 };

typedef struct many {
    cg_pcg_many panel;
    const double *b;
    double *x;
    size_t n, width;
    cg_verdict *verdicts;
    size_t first, count;           // the columns in the present panel
    double *panel_b, *panel_x, *r; // [n][panel.width]; the first two are b and x if those make exactly one panel
} many;

static int choose_width(const many *job, const cg_solve_options *options)
{
    size_t most_bytes = LARGEST_PANEL_BYTES, width = options->device ? 2 : 1;
    if (options->device && cg_gpu_device(options->device->gpu)->max_block_bytes < most_bytes)
        most_bytes = cg_gpu_device(options->device->gpu)->max_block_bytes;
    while (width < job->width && width < CG_MAX_VECTORS && 2 * width * job->n * sizeof(double) <= most_bytes)
        width *= 2;
    return (int)(options->device || width < job->width ? width : job->width);
}

static void gather_rows(void *context, int share, int first, int end)
{
    (void)share;
    const many *job = context;
    size_t width = (size_t)job->panel.width;
    bool guessed = !job->panel.options->from_zero;
    for (size_t row = (size_t)first; row < (size_t)end; row++) {
        for (size_t k = 0, from = row * job->width + job->first; k < width; k++) {
            job->panel_b[row * width + k] = k < job->count ? job->b[from + k] : 0;
            job->panel_x[row * width + k] = k < job->count && guessed ? job->x[from + k] : 0;
        }
    }
}

static void scatter_rows(void *context, int share, int first, int end)
{
    (void)share;
    const many *job = context;
    for (size_t row = (size_t)first; row < (size_t)end; row++)
        memcpy(job->x + row * job->width + job->first, job->panel_x + row * (size_t)job->panel.width,
               job->count * sizeof(double));
}

static void move_rows(many *job, cg_rows_step step)
{
    if (job->panel_x != job->x)
        cg_rows_share(job->panel.options->pool, (int)job->n, job->n * (size_t)job->panel.width, step, job);
}

static void find_residuals(const many *job)
{
    const cg_pcg_many *panel = &job->panel;
    cg_rows_apply(
        &(cg_rows_job){CG_ROWS_RESIDUAL, panel->width, panel->matrix, NULL, job->panel_x, job->panel_b, job->r},
        panel->options->pool);
}

// Whether a squared norm can be trusted, and the iteration needs no scaling.
static bool is_ordinary(const cg_pcg_many *panel, double squares)
{
    return squares > 0 && isfinite(squares) && cg_solve_scale(panel->matrix, panel->options, sqrt(squares)) == 1;
}

static cg_status run_panel(many *job, cg_task *task, cg_error *err)
{
    cg_pcg_many *panel = &job->panel;
    const cg_solve_options *options = panel->options;
    cg_pcg_many_dots(panel, job->panel_b, job->panel_b, panel->b_squares);
    for (int k = 0; k < panel->width; k++) {
        bool ordinary = is_ordinary(panel, panel->b_squares[k]);
        panel->b_squares[k] = ordinary ? panel->b_squares[k] : 0;
        panel->control.columns[k] = (cg_pcg_many_column){
            .target_rr = pow(fmax(options->tolerance, 1e-60), 2) * panel->b_squares[k],
            .verdict = ordinary && !options->exact.solve ? CG_PCG_RUNNING : CG_PCG_CONVERGED,
            .iterations = options->exact.solve != NULL,
        };
    }
    if (options->exact.solve)
        return options->exact.solve(options->exact.context, job->panel_b, job->panel_x, panel->width, task, err);
    if (!options->from_zero)
        find_residuals(job);
    const double *r = options->from_zero ? job->panel_b : job->r;
    return (options->device ? cg_pcg_many_solve_gpu : cg_pcg_many_solve_cpu)(panel, r, job->panel_x, task, err);
}

// Finishes a column alone, where scaling, restarts and the reasons for failure are seen to.
static cg_status settle(const many *job, size_t column, bool from_zero, cg_task *task, cg_error *err)
{
    double *b = job->r, *x = job->r + job->n;
    for (size_t row = 0; row < job->n; row++) {
        b[row] = job->b[row * job->width + column];
        x[row] = job->x[row * job->width + column];
    }
    cg_verdict *verdict = &job->verdicts[column];
    cg_solve_options options = *job->panel.options;
    options.from_zero = from_zero;
    options.max_iterations -= from_zero ? 0 : verdict->iterations;
    cg_task alone = {.owner = task->owner, .poll = task->poll}; // its memory was reserved once for all columns
    cg_solution solution;
    cg_status status = cg_solve(job->panel.matrix, &options, b, x, &solution, &alone, err);
    *verdict = (cg_verdict){solution.solved, (from_zero ? 0 : verdict->iterations) + solution.history.count,
                            solution.residual, solution.backward_error};
    if (status == CG_OK && options.method)
        status = cg_pcg_history_extend(job->panel.history, &solution.history, 1, task, err);
    cg_pcg_history_free(&solution.history);
    for (size_t row = 0; status == CG_OK && row < job->n; row++)
        job->x[row * job->width + column] = x[row];
    return status;
}

static cg_status solve_panel(many *job, cg_task *task, cg_error *err)
{
    const cg_pcg_many *panel = &job->panel;
    double start_us = cg_clock_us(), rr[CG_MAX_VECTORS], xx[CG_MAX_VECTORS];
    move_rows(job, gather_rows);
    CG_TRY(run_panel(job, task, err));
    cg_pcg_many_verify(panel, job->panel_b, job->panel_x, rr, xx);
    move_rows(job, scatter_rows);
    for (size_t k = 0; k < job->count; k++) {
        const cg_pcg_many_column *column = &panel->control.columns[k];
        double b_norm = sqrt(panel->b_squares[k]), residual = sqrt(rr[k]) / b_norm;
        job->verdicts[job->first + k] =
            (cg_verdict){residual <= panel->options->tolerance, column->iterations, residual,
                         sqrt(rr[k]) / (panel->matrix->norm * sqrt(xx[k]) + b_norm)};
        bool broke = !isfinite(residual) || column->verdict > CG_PCG_CONVERGED;
        if (broke || (column->verdict == CG_PCG_CONVERGED && residual > panel->options->tolerance))
            CG_TRY(settle(job, job->first + k, broke, task, err));
    }
    CG_TRY(cg_pcg_many_poll(panel, 1, task, err));
    if (panel->options->exact.solve)
        cg_pcg_many_record(panel, rr, cg_clock_us() - start_us);
    return CG_OK;
}

static cg_status solve_panels(many *job, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = job->panel.options;
    size_t width = (size_t)job->panel.width, count = job->n * width;
    size_t own = count + job->n + (width == job->width ? 0 : 2 * count);
    size_t borrowed =
        6 * job->n + (options->amg ? cg_amg_workspace(options->amg) : 0) + (options->exact.solve ? 2 * count : 0);
    CG_TRY(cg_task_reserve(task, (own + borrowed) * sizeof(double), err));
    job->r = malloc(own * sizeof(double));
    if (!job->r)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to solve for %zu right-hand sides at once", width);
    job->panel_b = width == job->width ? (double *)job->b : job->r + count + job->n;
    job->panel_x = width == job->width ? job->x : job->panel_b + count;
    for (; job->first < job->width; job->first += width) {
        job->count = job->width - job->first < width ? job->width - job->first : width;
        CG_TRY(solve_panel(job, task, err));
    }
    return CG_OK;
}

// Only conjugate gradients share their passes over the matrix.
static cg_status solve_apart(many *job, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = job->panel.options;
    size_t count = (CG_KRYLOV_VECTORS + 3) * job->n + (options->amg ? cg_amg_workspace(options->amg) : 0);
    CG_TRY(cg_task_reserve(task, count * sizeof(double), err));
    job->r = malloc(2 * job->n * sizeof(double));
    if (!job->r)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to solve for %zu unknowns", job->n);
    for (size_t column = 0; column < job->width; column++) {
        job->verdicts[column] = (cg_verdict){0};
        CG_TRY(cg_task_poll(task, (double)column, (double)job->width, err));
        CG_TRY(settle(job, column, options->from_zero, task, err));
    }
    return CG_OK;
}

cg_status cg_solve_many(const cg_matrix *matrix, const cg_solve_options *options, const double *b, double *x, int width,
                        cg_verdict *verdicts, cg_solution *out, cg_task *task, cg_error *err)
{
    cg_timing *timing = &task->timing;
    double start_us = cg_clock_us() - timing->upload_us - timing->download_us;
    *out = (cg_solution){.solved = true};
    many job = {.b = b, .n = (size_t)matrix->n, .width = (size_t)width, .verdicts = verdicts};
    job.x = x;
    job.panel = (cg_pcg_many){matrix, options, choose_width(&job, options), .history = &out->history};
    cg_status status = (options->method ? solve_apart : solve_panels)(&job, task, err);
    cg_pcg_many_release(&job.panel);
    free(job.r);
    for (int k = 0; status == CG_OK && k < width; k++) {
        out->solved &= verdicts[k].solved;
        out->residual = fmax(out->residual, verdicts[k].residual);
        out->backward_error = fmax(out->backward_error, verdicts[k].backward_error);
    }
    timing->solve_us += cg_clock_us() - timing->upload_us - timing->download_us - start_us;
    return status;
}
