#include "linalg/iterative/pcg_whole.h"

#include "base/clock.h"
#include "shaders/linalg/pcg_whole.h"

#include <stddef.h>
#include <string.h>

enum { MOST_PRODUCTS = 128 };      // of one invocation in an iteration
enum { SOFTWARE_ITERATIONS = 64 }; // in a dispatch, which llvmpipe's loops have enough turns for

typedef struct whole_solve {
    const cg_device_matrix *matrix;
    const cg_pcg_goal *goal;
    cg_pcg_history *history;
    cg_timing *timing;
    cg_buffer *buffer;
    struct {
        cg_whole_control control;
        double numbers[2 * (CG_WHOLE_UNKNOWNS + CG_WHOLE_HISTORY)];
    } block;
} whole_solve;

bool cg_pcg_whole_fits(const cg_device_matrix *matrix)
{
    const cg_device_rows *rows = &matrix->rows;
    int own_rows = (rows->n + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE;
    return own_rows <= CG_WHOLE_ROWS && rows->part_count == 1 && own_rows * rows->longest <= MOST_PRODUCTS;
}

static void record(const whole_solve *job, double dispatch_us)
{
    const cg_whole_control *control = &job->block.control;
    const double(*iterations)[2] = (const double(*)[2])(job->block.numbers + 2 * (size_t)control->n);
    double ticks = 0;
    for (int i = 0; i < control->taken; i++)
        ticks += iterations[i][1];
    for (int i = 0; i < control->taken; i++)
        cg_pcg_history_add(job->history, job->goal, iterations[i][0],
                           dispatch_us * (ticks > 0 ? iterations[i][1] / ticks : 1.0 / control->taken));
    job->history->verdict = control->verdict;
}

static cg_status run_slice(cg_gl *gl, void *context, cg_error *err)
{
    whole_solve *job = context;
    cg_whole_control *control = &job->block.control;
    size_t vector_bytes = (size_t)control->n * sizeof(double), sent_bytes = sizeof *control;
    double start_us = cg_clock_us();
    if (!job->buffer) {
        CG_TRY(cg_gl_acquire(gl, sizeof job->block + vector_bytes, &job->buffer, err));
        sent_bytes += vector_bytes;
    }
    int most = cg_gpu_device(job->matrix->gpu)->software ? SOFTWARE_ITERATIONS : CG_WHOLE_HISTORY;
    int left = job->goal->max_count - job->history->count, allowed = left < most ? left : most;
    control->allowed = allowed;
    control->taken = 0;
    cg_gl_upload(gl, job->buffer, 0, &job->block, sent_bytes);
    job->timing->upload_us += cg_clock_us() - start_us;

    cg_gl_bind(gl, CG_PCG_BIND_CONTROL, job->buffer);
    cg_gl_bind(gl, CG_PCG_BIND_DIAGONAL, job->matrix->inverse_diagonal);
    cg_device_rows_bind_arrays(gl, job->matrix->rows.parts);
    int stamp = cg_gl_stamp(gl);
    cg_gl_dispatch(gl, cg_gl_kernel(gl, "linalg/pcg_whole"), 1, 1);
    cg_gl_stamp(gl);
    cg_gl_download(gl, job->buffer, 0, &job->block,
                   sizeof *control + 2 * (vector_bytes + (size_t)allowed * sizeof(double)));
    if (control->taken < 0 || control->taken > allowed ||
        (control->taken < allowed && control->verdict == CG_PCG_RUNNING))
        return cg_fail(err, CG_ERR_DEVICE, "the device ended a kernel early: use the backend cpu for this system");
    record(job, cg_gl_elapsed_us(gl, stamp, stamp + 1));
    return CG_OK;
}

static cg_status run(whole_solve *job, cg_task *task, cg_error *err)
{
    for (;;) {
        CG_TRY(cg_pcg_history_reserve(job->history, CG_WHOLE_HISTORY, task, err));
        CG_TRY(cg_gpu_run(job->matrix->gpu, run_slice, job, err));
        if (cg_pcg_is_over(job->history, job->goal))
            return CG_OK;
        CG_TRY(cg_pcg_poll(job->history, job->goal, task, err));
    }
}

cg_status cg_pcg_whole_solve(const cg_device_matrix *matrix, bool jacobi, const cg_pcg_goal *goal, const double *r,
                             double *x, cg_pcg_history *history, cg_task *task, cg_error *err)
{
    size_t n = (size_t)matrix->rows.n;
    whole_solve job = {.matrix = matrix, .goal = goal, .history = history, .timing = &task->timing};
    job.block.control = (cg_whole_control){.target_rr = goal->residual * goal->residual,
                                           .n = (int)n,
                                           .jacobi = jacobi,
                                           .dense = matrix->rows.layout == CG_ROWS_DENSE};
    memcpy(job.block.numbers, r, n * sizeof *r);
    cg_status status = run(&job, task, err);
    memcpy(x, job.block.numbers + n, n * sizeof *x);
    cg_gpu_release(matrix->gpu, job.buffer);
    return status;
}
