// What the backends share, and the CPU's own.
#include "linalg/iterative/pcg_many.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 64 };
enum { VERIFY = -1 }; // a stage of the CPU's own, which sums the squares of r - A x and of x

// As in panel.comp, but the curvature serves for any dot product of p and q.
typedef struct sweep {
    const cg_pcg_many *panel;
    int stage;
    const double *inverse_diagonal; // or NULL
    double *x, *r, *z, *p, *q;
    double sums[BLOCKS][2][CG_MAX_VECTORS];
} sweep;

typedef struct factors {
    double alpha[CG_MAX_VECTORS], beta[CG_MAX_VECTORS], sums[2][CG_MAX_VECTORS];
} factors;

static void sweep_row(const sweep *job, size_t row, size_t width, factors *restrict own)
{
    double scale = job->inverse_diagonal ? job->inverse_diagonal[row] : 1;
    size_t at = row * width;
    if (job->stage == CG_PCG_MANY_DIRECTION) {
        for (size_t k = 0; k < width; k++) {
            job->x[at + k] += own->alpha[k] * job->p[at + k];
            job->p[at + k] = scale * job->z[at + k] + own->beta[k] * job->p[at + k];
        }
        return;
    }
    if (job->stage == CG_PCG_MANY_CURVATURE) {
        for (size_t k = 0; k < width; k++)
            own->sums[0][k] += job->p[at + k] * job->q[at + k];
        return;
    }
    for (size_t k = 0; job->stage == CG_PCG_MANY_UPDATE && k < width; k++)
        job->r[at + k] -= own->alpha[k] * job->q[at + k];
    for (size_t k = 0; (job->stage == CG_PCG_MANY_MEASURE || job->z == job->r) && k < width; k++) {
        own->sums[0][k] += job->r[at + k] * job->r[at + k];
        own->sums[1][k] += job->r[at + k] * scale * job->z[at + k];
    }
}

static void verify_row(const sweep *job, size_t row, size_t width, factors *restrict own)
{
    double product[CG_MAX_VECTORS];
    cg_rows_multiply_one(&(cg_rows_job){.width = (int)width, .matrix = job->panel->matrix, .x = job->x}, row, product);
    for (size_t k = 0, at = row * width; k < width; k++, at++) {
        own->sums[0][k] += (job->r[at] - product[k]) * (job->r[at] - product[k]);
        own->sums[1][k] += job->x[at] * job->x[at];
    }
}

static void sweep_blocks(void *context, int share, int first, int end)
{
    (void)share;
    sweep *job = context;
    size_t n = (size_t)job->panel->matrix->n, width = (size_t)job->panel->width;
    factors own = {0};
    for (size_t k = 0; k < width; k++) {
        own.alpha[k] = job->panel->control.columns[k].alpha;
        own.beta[k] = job->panel->control.columns[k].beta;
    }
    for (size_t block = (size_t)first; block < (size_t)end; block++) {
        memset(own.sums, 0, sizeof own.sums);
        for (size_t row = n * block / BLOCKS; row < n * (block + 1) / BLOCKS; row++)
            (job->stage == VERIFY ? verify_row : sweep_row)(job, row, width, &own);
        memcpy(job->sums[block], own.sums, sizeof own.sums);
    }
}

// Leaves the totals in the first block's sums.
static void run_stage(sweep *job, int stage)
{
    const cg_pcg_many *panel = job->panel;
    job->stage = stage;
    size_t column_cost = stage == VERIFY ? panel->matrix->entry_count : (size_t)panel->matrix->n;
    cg_rows_share(panel->options->pool, BLOCKS, column_cost * (size_t)panel->width, sweep_blocks, job);
    for (int block = 1; block < BLOCKS; block++)
        for (int k = 0; k < 2 * panel->width; k++)
            job->sums[0][k % 2][k / 2] += job->sums[block][k % 2][k / 2];
}

void cg_pcg_many_dots(const cg_pcg_many *panel, const double *a, const double *b, double *dots)
{
    sweep job = {.panel = panel, .p = (double *)a, .q = (double *)b};
    run_stage(&job, CG_PCG_MANY_CURVATURE);
    memcpy(dots, job.sums[0][0], (size_t)panel->width * sizeof *dots);
}

void cg_pcg_many_verify(const cg_pcg_many *panel, const double *b, const double *x, double *rr, double *xx)
{
    sweep job = {.panel = panel, .x = (double *)x, .r = (double *)b};
    run_stage(&job, VERIFY);
    memcpy(rr, job.sums[0][0], (size_t)panel->width * sizeof *rr);
    memcpy(xx, job.sums[0][1], (size_t)panel->width * sizeof *xx);
}

int cg_pcg_many_iterations(const cg_pcg_many_control *control)
{
    int most = 0;
    for (int k = 0; k < CG_MAX_VECTORS; k++)
        most = control->columns[k].iterations > most ? control->columns[k].iterations : most;
    return most;
}

bool cg_pcg_many_runs(const cg_pcg_many *panel)
{
    bool runs = false;
    for (int k = 0; k < panel->width; k++)
        runs |= panel->control.columns[k].verdict == CG_PCG_RUNNING;
    return runs && cg_pcg_many_iterations(&panel->control) < panel->options->max_iterations;
}

void cg_pcg_many_record(const cg_pcg_many *panel, const double *rr, double microseconds)
{
    double worst = 0;
    for (int k = 0; k < panel->width; k++)
        if (panel->b_squares[k] > 0)
            worst = fmax(worst, rr[k] / panel->b_squares[k]);
    cg_pcg_history_add(panel->history, &(cg_pcg_goal){.unit = 1}, worst, microseconds);
}

cg_status cg_pcg_many_poll(const cg_pcg_many *panel, int room, cg_task *task, cg_error *err)
{
    CG_TRY(cg_pcg_history_reserve(panel->history, room, task, err));
    return cg_pcg_poll(panel->history, &(cg_pcg_goal){.residual = fmax(panel->options->tolerance, 1e-16), .unit = 1},
                       task, err);
}

static void turn(cg_pcg_many *panel, sweep *job, bool measured)
{
    const cg_solve_options *options = panel->options;
    size_t count = (size_t)panel->matrix->n * (size_t)panel->width;
    if (options->amg)
        cg_amg_apply(&(cg_amg_cycle){options->amg, panel->width, job->z + count}, options->pool, job->r, job->z);
    if (options->amg || !measured)
        run_stage(job, CG_PCG_MANY_MEASURE);
    for (int k = 0; k < panel->width; k++)
        panel->control.columns[k] = cg_pcg_many_turn(panel->control.columns[k], job->sums[0][0][k], job->sums[0][1][k]);
    run_stage(job, CG_PCG_MANY_DIRECTION);
}

static void iterate(cg_pcg_many *panel, sweep *job)
{
    cg_rows_apply(&(cg_rows_job){CG_ROWS_PRODUCT, panel->width, panel->matrix, .x = job->p, .y = job->q},
                  panel->options->pool);
    run_stage(job, CG_PCG_MANY_CURVATURE);
    for (int k = 0; k < panel->width; k++)
        panel->control.columns[k] = cg_pcg_many_step(panel->control.columns[k], job->sums[0][0][k]);
    run_stage(job, CG_PCG_MANY_UPDATE);
    turn(panel, job, true);
}

cg_status cg_pcg_many_solve_cpu(cg_pcg_many *panel, const double *r, double *x, cg_task *task, cg_error *err)
{
    const cg_solve_options *options = panel->options;
    size_t n = (size_t)panel->matrix->n, count = n * (size_t)panel->width;
    if (!panel->workspace) {
        size_t rows = 3 * n + (options->amg ? n + cg_amg_workspace(options->amg) : 0);
        CG_TRY(cg_task_reserve(task, rows * (size_t)panel->width * sizeof(double), err));
        panel->workspace = malloc(rows * (size_t)panel->width * sizeof(double));
        if (!panel->workspace)
            return cg_fail(err, CG_ERR_MEMORY, "no memory to solve for %d right-hand sides at once", panel->width);
    }
    sweep job = {.panel = panel, .x = x, .r = panel->workspace};
    job.p = job.r + count;
    job.q = job.p + count;
    job.z = options->amg ? job.q + count : job.r;
    job.inverse_diagonal = options->jacobi && !options->amg ? panel->matrix->inverse_diagonal : NULL;
    memcpy(job.r, r, count * sizeof *r);
    memset(job.p, 0, count * sizeof *job.p);
    if (options->from_zero)
        memset(x, 0, count * sizeof *x);
    turn(panel, &job, false);
    while (cg_pcg_many_runs(panel)) {
        CG_TRY(cg_pcg_many_poll(panel, 1, task, err));
        double start_us = cg_clock_us();
        iterate(panel, &job);
        double rr[CG_MAX_VECTORS];
        for (int k = 0; k < panel->width; k++)
            rr[k] = panel->control.columns[k].rr;
        cg_pcg_many_record(panel, rr, cg_clock_us() - start_us);
    }
    return CG_OK;
}

void cg_pcg_many_release(cg_pcg_many *panel)
{
    free(panel->workspace);
    for (int k = 0; panel->options->device && k < CG_PCG_BIND_DIAGONAL; k++)
        cg_gpu_release(panel->options->device->gpu, panel->buffers[k]);
    cg_device_cycle_release(&panel->cycle);
}
