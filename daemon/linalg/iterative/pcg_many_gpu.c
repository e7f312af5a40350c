// Iterations are queued in bursts. The device keeps the residuals of each, and one wait collects them all.
#include "linalg/iterative/pcg_many.h"

#include "base/clock.h"

enum { FIRST_BURST = 4, SOFTWARE_PRODUCTS = 1 << 26, QUICK_PRODUCTS = 1 << 26 };
enum { RESIDENT_GROUPS = 6 }; // that a multiprocessor has registers for; any more would run on alone at the end
static const double SLICE_US = 20000;
_Static_assert(sizeof(cg_pcg_many_control) % 16 == 0, "the sums that follow it are aligned to 16 bytes");

typedef struct readback {
    cg_pcg_many_control control;
    double history_rr[CG_PCG_MANY_HISTORY][CG_MAX_VECTORS];
} readback;

typedef struct panel_run {
    cg_pcg_many *panel;
    const double *r;
    double *x;
    size_t vector_bytes;
    cg_timing *timing;
    double iteration_us; // 0 until one has been timed
} panel_run;

static cg_status acquire(cg_gl *gl, const panel_run *run, cg_error *err)
{
    cg_pcg_many *panel = run->panel;
    const cg_device *device = cg_gpu_device(panel->options->device->gpu);
    if (run->vector_bytes > device->max_block_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "%d unknowns are too many for %s: use the backend cpu",
                       panel->control.n, device->name);
    size_t sums_bytes = (size_t)panel->control.groups * (size_t)panel->width * 2 * sizeof(double);
    CG_TRY(cg_gl_acquire(gl, sizeof(readback) + sums_bytes, &panel->buffers[CG_PCG_BIND_CONTROL], err));
    for (int binding = CG_PCG_BIND_X; binding <= CG_PCG_BIND_Q; binding++)
        if (binding != CG_PCG_BIND_Z || panel->options->amg)
            CG_TRY(cg_gl_acquire(gl, run->vector_bytes, &panel->buffers[binding], err));
    panel->cycle = (cg_device_cycle){.copy = panel->options->device_amg, .width = panel->width};
    return panel->options->amg ? cg_device_cycle_acquire(gl, &panel->cycle, err) : CG_OK;
}

static void bind_all(cg_gl *gl, const cg_pcg_many *panel)
{
    for (int binding = 0; binding <= CG_PCG_BIND_Q; binding++)
        cg_gl_bind(gl, binding, panel->buffers[panel->buffers[binding] ? binding : CG_PCG_BIND_R]);
    cg_gl_bind(gl, CG_PCG_BIND_DIAGONAL, panel->options->device->inverse_diagonal);
}

static void sweep(cg_gl *gl, cg_pcg_many *panel, const cg_kernel *kernel)
{
    panel->backwards = !panel->backwards;
    cg_gl_set_int(gl, kernel, CG_PCG_MANY_UNIFORM_BACKWARDS, panel->backwards);
    cg_gl_dispatch(gl, kernel, panel->control.groups, 1);
}

static void run_stage(cg_gl *gl, cg_pcg_many *panel, int stage)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, "linalg/pcg_many");
    cg_gl_set_int(gl, kernel, CG_PCG_MANY_UNIFORM_STAGE, stage);
    if (stage < CG_PCG_MANY_STEP)
        sweep(gl, panel, kernel);
    else
        cg_gl_dispatch(gl, kernel, panel->width, 1);
}

static void turn(cg_gl *gl, cg_pcg_many *panel, bool measured)
{
    if (panel->options->amg) {
        cg_device_cycle_apply(gl, &panel->cycle, panel->buffers[CG_PCG_BIND_R], panel->buffers[CG_PCG_BIND_Z]);
        panel->backwards = false;
    }
    if (panel->options->amg || !measured) {
        bind_all(gl, panel);
        run_stage(gl, panel, CG_PCG_MANY_MEASURE);
    }
    run_stage(gl, panel, CG_PCG_MANY_TURN);
    run_stage(gl, panel, CG_PCG_MANY_DIRECTION);
}

static void multiply(cg_gl *gl, cg_pcg_many *panel)
{
    const cg_device_matrix *device = panel->options->device;
    const cg_device_rows *rows = &device->rows;
    cg_buffer *const *buffers = panel->buffers;
    // llvmpipe has so few workgroups that an invocation could run out of loop turns.
    bool has_turns = !cg_gpu_device(device->gpu)->software ||
                     (size_t)rows->longest * (size_t)rows->n * (size_t)panel->width < SOFTWARE_PRODUCTS;
    if (rows->layout == CG_ROWS_SLICED && rows->part_count == 1 && rows->long_rows == 0 && has_turns) {
        cg_device_rows_bind_arrays(gl, rows->parts);
        sweep(gl, panel, cg_gl_kernel(gl, "linalg/pcg_many_product"));
        return;
    }
    cg_device_rows_apply(gl, &(cg_device_job){CG_ROWS_PRODUCT, panel->width, &device->rows, device->inverse_diagonal,
                                              buffers[CG_PCG_BIND_P], buffers[CG_PCG_BIND_R], buffers[CG_PCG_BIND_Q]});
    bind_all(gl, panel);
    run_stage(gl, panel, CG_PCG_MANY_CURVATURE);
}

static void iterate(cg_gl *gl, cg_pcg_many *panel)
{
    multiply(gl, panel);
    run_stage(gl, panel, CG_PCG_MANY_STEP);
    run_stage(gl, panel, CG_PCG_MANY_UPDATE);
    turn(gl, panel, true);
}

static cg_status start_slice(cg_gl *gl, void *context, cg_error *err)
{
    const panel_run *run = context;
    cg_pcg_many *panel = run->panel;
    cg_buffer *const *buffers = panel->buffers;
    double start_us = cg_clock_us();
    if (!buffers[CG_PCG_BIND_CONTROL])
        CG_TRY(acquire(gl, run, err));
    cg_gl_upload(gl, buffers[CG_PCG_BIND_CONTROL], 0, &panel->control, sizeof panel->control);
    cg_gl_upload_shared(gl, panel->options->pool, buffers[CG_PCG_BIND_R], 0, run->r, run->vector_bytes);
    panel->backwards = false;
    bind_all(gl, panel);
    run_stage(gl, panel, CG_PCG_MANY_CLEAR);
    if (!panel->options->from_zero)
        cg_gl_upload_shared(gl, panel->options->pool, buffers[CG_PCG_BIND_X], 0, run->x, run->vector_bytes);
    run->timing->upload_us += cg_clock_us() - start_us;
    turn(gl, panel, false);
    cg_gl_flush(gl);
    return CG_OK;
}

// Iterations that follow convergence cost as much as any, so go only part of the way that the residual's fall predicts.
static int plan_burst(const panel_run *run, int done)
{
    const cg_solve_options *options = run->panel->options;
    size_t products = run->panel->matrix->entry_count * (size_t)run->panel->width;
    if (run->iteration_us == 0 && (products > QUICK_PRODUCTS || cg_gpu_device(options->device->gpu)->software))
        return 1; // it may be slow, and nothing is known of its speed yet
    double wanted = FIRST_BURST - done;
    if (done >= FIRST_BURST) {
        cg_pcg_goal goal = {.residual = options->tolerance, .unit = 1};
        wanted = fmin(done, (options->amg ? 0.9 : 0.5) * cg_pcg_remaining(run->panel->history, &goal, done / 2));
    }
    wanted = fmin(fmin(wanted, SLICE_US / run->iteration_us), CG_PCG_MANY_HISTORY);
    return (int)fmax(1, fmin(wanted, options->max_iterations - done));
}

static cg_status burst_slice(cg_gl *gl, void *context, cg_error *err)
{
    panel_run *run = context;
    cg_pcg_many *panel = run->panel;
    int done = cg_pcg_many_iterations(&panel->control), count = plan_burst(run, done);
    double start_us = cg_clock_us();
    bind_all(gl, panel);
    int stamp = cg_gl_stamp(gl);
    for (int i = 0; i < count; i++) {
        cg_gl_set_int(gl, cg_gl_kernel(gl, "linalg/pcg_many"), CG_PCG_MANY_UNIFORM_SLOT, i);
        iterate(gl, panel);
        cg_gl_stamp(gl);
        if (panel->options->amg || (i & (i + 1)) == 0)
            cg_gl_flush(gl);
    }
    readback seen = {0};
    cg_gl_download(gl, panel->buffers[CG_PCG_BIND_CONTROL], 0, &seen, sizeof seen);
    run->iteration_us = (cg_clock_us() - start_us) / count;
    for (int i = 0; i < count && done + i < cg_pcg_many_iterations(&seen.control); i++)
        cg_pcg_many_record(panel, seen.history_rr[i], cg_gl_elapsed_us(gl, stamp + i, stamp + i + 1));
    panel->control = seen.control;
    if (cg_pcg_many_runs(panel) && cg_pcg_many_iterations(&panel->control) != done + count)
        return cg_fail(err, CG_ERR_DEVICE, "the device ended a kernel early: use the backend cpu for this system");
    return CG_OK;
}

static cg_status finish_slice(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const panel_run *run = context;
    double start_us = cg_clock_us();
    cg_gl_download_shared(gl, run->panel->options->pool, run->panel->buffers[CG_PCG_BIND_X], 0, run->x,
                          run->vector_bytes);
    run->timing->download_us += cg_clock_us() - start_us;
    return CG_OK;
}

cg_status cg_pcg_many_solve_gpu(cg_pcg_many *panel, const double *r, double *x, cg_task *task, cg_error *err)
{
    cg_gpu *gpu = panel->options->device->gpu;
    size_t count = (size_t)panel->matrix->n * (size_t)panel->width;
    panel->control.n = panel->matrix->n;
    panel->control.width = panel->width;
    panel->control.groups =
        cg_gpu_operator_groups(cg_gpu_device(gpu), (count / 2 + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE);
    int resident = RESIDENT_GROUPS * cg_gpu_device(gpu)->multiprocessors;
    if (!cg_gpu_device(gpu)->software && panel->control.groups > resident)
        panel->control.groups = resident;
    panel->control.jacobi = panel->options->jacobi && !panel->options->amg;
    panel_run run = {.panel = panel, .r = r, .vector_bytes = count * sizeof(double), .timing = &task->timing};
    run.x = x;
    CG_TRY(cg_gpu_run(gpu, start_slice, &run, err));
    while (cg_pcg_many_runs(panel)) {
        CG_TRY(cg_pcg_many_poll(panel, CG_PCG_MANY_HISTORY, task, err));
        CG_TRY(cg_gpu_run(gpu, burst_slice, &run, err));
    }
    return cg_gpu_run(gpu, finish_slice, &run, err);
}
