#include "linalg/direct/small.h"

#include "base/clock.h"
#include "base/pages.h"
#include "linalg/direct/small_systems_plan.h"
#include "linalg/sparse/device_rows.h"
#include "linalg/sparse/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 8, CHUNK_BYTES = 64 << 20 };
// A dispatch stays below the count of loop turns at which llvmpipe stops, and within a slice's time.
enum { MOST_DISPATCH_STEPS = 30000, SOFTWARE_DISPATCH_WORK = 1 << 22 };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

typedef struct runner {
    const cg_small_batch *batch;
    cg_small_plan plan;
    int32_t *targets; // [entries], where each is summed: its slot, or given_slots more for the upper triangle
    double *scratch;  // [scratch_count] for each share: those sums, then the CPU's slots
    size_t scratch_count;

    // The systems on the GPU.
    cg_pool *pool;
    int first, stride, step, steps_at_once;
    double *slots; // [given_slots][stride]
    cg_buffer *device_steps, *device_slots;
} runner;

// Fills the given slots, w[slot * stride], and gives the verdict so far.
static void load_system(const runner *job, size_t system, double *sums, double *w, size_t stride)
{
    const cg_small_batch *batch = job->batch;
    size_t n = (size_t)batch->n, entries = (size_t)batch->row_start[n], given = (size_t)job->plan.given_slots;
    const double *values = batch->values + system * entries;
    memset(sums, 0, 2 * given * sizeof *sums);
    memcpy(sums, batch->b + system * batch->b_stride, n * sizeof *sums);
    for (size_t at = 0; at < entries; at++)
        sums[job->targets[at]] += values[at];
    bool finite = true, mirrored = true, symmetric = true;
    for (size_t slot = 0; slot < given; slot++) {
        w[slot * stride] = sums[slot];
        finite &= isfinite(sums[slot]) && isfinite(sums[given + slot]);
        mirrored &= slot < 2 * n || sums[slot] == sums[given + slot];
    }
    for (size_t row = 0; !mirrored && row < n; row++) {
        for (int32_t at = batch->row_start[row]; at < batch->row_start[row + 1]; at++) {
            size_t slot = (size_t)job->targets[at] % given, column = (size_t)batch->columns[at];
            double scale = fmax(sqrt(fabs(sums[n + row])) * sqrt(fabs(sums[n + column])), fabs(sums[slot]));
            symmetric &= column == row || fabs(sums[slot] - sums[given + slot]) <= CG_SYMMETRY_TOLERANCE * scale;
        }
    }
    batch->verdicts[system] = !finite ? CG_SMALL_NOT_FINITE : symmetric ? CG_SMALL_SOLVED : CG_SMALL_UNSYMMETRIC;
}

// Sets r and the diagonal, and returns the largest sum of magnitudes in a row.
static double find_residual(const cg_small_batch *batch, size_t system, double *r, double *diagonal)
{
    size_t n = (size_t)batch->n;
    const double *values = batch->values + system * (size_t)batch->row_start[n], *x = batch->x + system * n;
    double norm = 0;
    for (size_t row = 0; row < n; row++) {
        double sum = 0, size = 0, own = 0;
        for (int32_t at = batch->row_start[row]; at < batch->row_start[row + 1]; at++) {
            sum += values[at] * x[batch->columns[at]];
            size += fabs(values[at]);
            own += (size_t)batch->columns[at] == row ? values[at] : 0;
        }
        r[row] = batch->b[system * batch->b_stride + row] - sum;
        diagonal[row] = own;
        norm = size > norm ? size : norm;
    }
    return norm;
}

// The first pivot that is not clearly positive decides, since it spoils those after it.
static cg_small_verdict judge_pivots(const cg_small_plan *plan, const double *diagonal, const double *w, size_t stride)
{
    for (const int32_t *row = plan->order; row < plan->order + plan->n; row++) {
        double pivot = w[(size_t)(plan->n + *row) * stride], noise = 4 * plan->n * DBL_EPSILON * fabs(diagonal[*row]);
        if (!(pivot > noise))
            return pivot >= -noise ? CG_SMALL_SINGULAR : CG_SMALL_INDEFINITE;
    }
    return CG_SMALL_SOLVED;
}

static void judge_system(const runner *job, size_t system, double *scratch, const double *w, size_t stride)
{
    const cg_small_batch *batch = job->batch;
    size_t n = (size_t)batch->n;
    double *x = batch->x + system * n;
    for (size_t row = 0; row < n; row++)
        x[row] = w[row * stride];
    double norm = find_residual(batch, system, scratch, scratch + n);
    double r_norm = cg_vector_norm(scratch, n), b_norm = cg_vector_norm(batch->b + system * batch->b_stride, n);
    double residual = r_norm == 0 ? 0 : r_norm / b_norm;
    double backward_error = r_norm == 0 ? 0 : residual / (norm / b_norm * cg_vector_norm(x, n) + 1);
    cg_small_verdict verdict = batch->verdicts[system];
    if (verdict == CG_SMALL_SOLVED)
        verdict = judge_pivots(&job->plan, scratch + n, w, stride);
    if (verdict == CG_SMALL_SOLVED && !isfinite(residual))
        verdict = CG_SMALL_NOT_FINITE;
    if (verdict == CG_SMALL_SOLVED && residual > batch->tolerance)
        verdict = backward_error > batch->tolerance ? CG_SMALL_NOT_CONVERGED
                  : residual > CG_SINGULAR_RESIDUAL ? CG_SMALL_SINGULAR
                                                    : CG_SMALL_SOLVED;
    bool answered = verdict <= CG_SMALL_NOT_CONVERGED;
    for (size_t row = 0; !answered && row < n; row++)
        x[row] = NAN;
    batch->verdicts[system] = (uint8_t)verdict;
    batch->residual[system] = answered ? residual : NAN;
    batch->backward_error[system] = answered ? backward_error : NAN;
}

static void run_lanes(const cg_small_plan *plan, lanes *w)
{
    for (const cg_small_step *step = plan->steps, *end = step + plan->step_count; step < end; step++) {
        if (step->b < 0)
            w[step->to] = w[step->a] / w[~step->b];
        else
            w[step->to] -= w[step->a] * w[step->b];
    }
}

static void solve_groups(void *context, int share, int first, int end)
{
    const runner *job = context;
    size_t given = (size_t)job->plan.given_slots, total = (size_t)job->batch->count;
    double *sums = job->scratch + (size_t)share * job->scratch_count, *w = sums + 2 * given;
    for (size_t system = (size_t)first * LANES; system < (size_t)end * LANES; system += LANES) {
        size_t count = total - system < LANES ? total - system : LANES;
        memset(w, 0, (size_t)job->plan.slot_count * sizeof(lanes));
        for (size_t lane = 0; lane < count; lane++)
            load_system(job, system + lane, sums, w + lane, LANES);
        run_lanes(&job->plan, (lanes *)w);
        for (size_t lane = 0; lane < count; lane++)
            judge_system(job, system + lane, sums, w + lane, LANES);
    }
}

// Before the first step this loads the GPU's systems, and after the last it judges them.
static void tend_chunk(void *context, int share, int first, int end)
{
    const runner *job = context;
    double *sums = job->scratch + (size_t)share * job->scratch_count;
    for (size_t k = (size_t)first; k < (size_t)end; k++) {
        if (job->step == 0)
            load_system(job, (size_t)job->first + k, sums, job->slots + k, (size_t)job->stride);
        else
            judge_system(job, (size_t)job->first + k, sums, job->slots + k, (size_t)job->stride);
    }
}

static cg_status step_slice(cg_gl *gl, void *context, cg_error *err)
{
    runner *job = context;
    const cg_small_plan *plan = &job->plan;
    size_t row_bytes = (size_t)job->stride * sizeof(double), given_bytes = (size_t)plan->given_slots * row_bytes;
    if (!job->device_slots)
        CG_TRY(cg_gl_acquire(gl, (size_t)plan->slot_count * row_bytes, &job->device_slots, err));
    if (job->step == 0) {
        cg_gl_upload_shared(gl, job->pool, job->device_slots, 0, job->slots, given_bytes);
        cg_gl_zero(gl, job->device_slots, given_bytes, (size_t)plan->slot_count * row_bytes - given_bytes);
    }
    const cg_kernel *kernel = cg_gl_kernel(gl, "linalg/small_systems");
    cg_gl_bind(gl, CG_SMALL_BIND_PROGRAM, job->device_steps);
    cg_gl_bind(gl, CG_SMALL_BIND_SLOTS, job->device_slots);
    cg_gl_set_int(gl, kernel, CG_SMALL_UNIFORM_FIRST, job->step);
    job->step = (int)fmin(job->step + job->steps_at_once, plan->step_count);
    cg_gl_set_int(gl, kernel, CG_SMALL_UNIFORM_END, job->step);
    cg_gl_dispatch(gl, kernel, job->stride / CG_SMALL_GROUP_SIZE, 1);
    // Until the end, one slot is read only so that the slice waits for its work.
    size_t rows = job->step == plan->step_count ? 2 * (size_t)plan->n : 1;
    cg_gl_download_shared(gl, job->pool, job->device_slots, 0, job->slots, rows * row_bytes);
    return CG_OK;
}

static cg_status run_on_gpu(runner *job, cg_gpu *gpu, cg_pool *pool, size_t cost, cg_task *task, cg_error *err)
{
    const cg_small_plan *plan = &job->plan;
    int total = job->batch->count;
    double fitting = fmin(total, CHUNK_BYTES / ((double)plan->slot_count * sizeof(double)));
    job->stride = (int)ceil(fitting / CG_SMALL_GROUP_SIZE) * CG_SMALL_GROUP_SIZE;
    job->steps_at_once = (int)fmin(MOST_DISPATCH_STEPS,
                                   cg_gpu_device(gpu)->software ? 1 + SOFTWARE_DISPATCH_WORK / job->stride : INT32_MAX);
    size_t count = (size_t)plan->given_slots * (size_t)job->stride;
    CG_TRY(cg_task_reserve(task, count * sizeof(double), err));
    job->slots = cg_prefer_huge_pages(calloc(count, sizeof(double)), count * sizeof(double));
    if (!job->slots)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the batch");
    CG_TRY(cg_device_upload(gpu, NULL, plan->steps, (size_t)plan->step_count * sizeof *plan->steps, task,
                            &job->device_steps, err));
    for (; job->first < total; job->first += job->stride) {
        int systems = total - job->first < job->stride ? total - job->first : job->stride;
        job->step = 0;
        cg_rows_share(pool, systems, cost, tend_chunk, job);
        while (job->step < plan->step_count) {
            CG_TRY(cg_task_poll(task, job->first, total, err));
            CG_TRY(cg_gpu_run(gpu, step_slice, job, err));
        }
        cg_rows_share(pool, systems, cost, tend_chunk, job);
    }
    return CG_OK;
}

static cg_status run(runner *job, cg_gpu *gpu, cg_pool *pool, cg_task *task, cg_error *err)
{
    const cg_small_batch *batch = job->batch;
    const cg_small_plan *plan = &job->plan;
    size_t n = (size_t)batch->n, entries = (size_t)batch->row_start[n];
    size_t cost = (size_t)batch->count * ((size_t)plan->step_count + entries);
    job->scratch_count = 2 * (size_t)plan->given_slots + (gpu ? 0 : (size_t)plan->slot_count * LANES);
    size_t scratch_bytes = (size_t)cg_rows_shares(pool, cost) * job->scratch_count * sizeof(double);
    CG_TRY(cg_task_reserve(task, scratch_bytes + entries * sizeof(int32_t), err));
    job->scratch = malloc(scratch_bytes);
    job->targets = malloc((entries + 1) * sizeof(int32_t));
    if (!job->scratch || !job->targets)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the batch");
    for (size_t row = 0; row < n; row++) {
        for (int32_t at = batch->row_start[row]; at < batch->row_start[row + 1]; at++) {
            size_t column = (size_t)batch->columns[at];
            job->targets[at] = plan->slots[row * n + column] + (column > row ? plan->given_slots : 0);
        }
    }
    if (gpu)
        return run_on_gpu(job, gpu, pool, cost, task, err);
    return cg_rows_share_polled(pool, (batch->count + LANES - 1) / LANES, cost, solve_groups, job, task, err);
}

cg_status cg_small_solve(const cg_small_batch *batch, cg_gpu *gpu, cg_pool *pool, cg_task *task, cg_error *err)
{
    cg_timing *timing = &task->timing;
    runner job = {.batch = batch, .pool = pool};
    double start_us = cg_clock_us();
    cg_status status = cg_small_plan_make(batch->n, batch->row_start, batch->columns, task, &job.plan, err);
    timing->setup_us += cg_clock_us() - start_us;
    start_us = cg_clock_us() - timing->upload_us;
    if (status == CG_OK)
        status = run(&job, gpu, pool, task, err);
    timing->solve_us += cg_clock_us() - timing->upload_us - start_us;
    cg_gpu_release(gpu, job.device_slots);
    cg_gpu_release(gpu, job.device_steps);
    free(job.slots);
    free(job.targets);
    free(job.scratch);
    cg_small_plan_free(&job.plan);
    return status;
}
