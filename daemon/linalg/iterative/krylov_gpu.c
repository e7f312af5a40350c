// The scalars and the test for convergence stay on the device. Iterations are queued in bursts, one to a slice.
#include "base/clock.h"
#include "linalg/iterative/krylov.h"

enum { SHORTEST_BURST = 4 };
static const double SLICE_US = 20000;
_Static_assert(sizeof(cg_krylov_state) % 16 == 0, "the sums that follow it are aligned to 16 bytes");

typedef struct readback {
    cg_krylov_state state;
    double history_rr[CG_KRYLOV_HISTORY];
} readback;

typedef struct device_solve {
    const cg_krylov_method *method;
    const cg_pcg_gpu *solver;
    const cg_pcg_goal *goal;
    cg_pcg_history *history;
    cg_timing *timing;
    const double *r;
    double *x;
    size_t vector_bytes;
    cg_krylov_state state; // as the CPU last saw it
    cg_buffer *control, *vectors[CG_KRYLOV_VECTORS];
    double iteration_us; // 0 until one has been timed
} device_solve;

static void bind_all(cg_gl *gl, const device_solve *job)
{
    const cg_buffer *diagonal = job->solver->preconditioner.inverse_diagonal;
    for (int v = 0; v < CG_KRYLOV_VECTORS; v++)
        cg_gl_bind(gl, v, job->vectors[v]);
    cg_gl_bind(gl, CG_KRYLOV_BIND_DIAGONAL, diagonal ? diagonal : job->vectors[CG_KRYLOV_Q]); // must be bound
    cg_gl_bind(gl, CG_KRYLOV_BIND_CONTROL, job->control);
}

static void launch(cg_gl *gl, const char *name, int stage, int groups)
{
    const cg_kernel *kernel = cg_gl_kernel(gl, name);
    cg_gl_set_int(gl, kernel, CG_KRYLOV_UNIFORM_STAGE, stage);
    cg_gl_dispatch(gl, kernel, groups, 1);
}

// Expects the bindings of bind_all, and leaves them.
static void follow(cg_gl *gl, const device_solve *job, const cg_krylov_step *step)
{
    const cg_pcg_gpu *solver = job->solver;
    for (; step->action != CG_STEP_END; step++) {
        cg_buffer *from = job->vectors[step->from], *to = job->vectors[step->to];
        if (step->action == CG_STEP_STAGE) {
            launch(gl, "linalg/krylov_stage", step->stage, job->state.groups);
            if (CG_KRYLOV_SUMS(step->stage))
                launch(gl, "linalg/krylov_advance", step->stage, 1);
        } else if (step->action == CG_STEP_PRODUCT) {
            solver->op.apply(gl, solver->op.context, from, to);
            bind_all(gl, job);
        } else if (solver->preconditioner.apply) {
            solver->preconditioner.apply(gl, solver->preconditioner.context, from, to);
            bind_all(gl, job);
        }
    }
}

static cg_status start(cg_gl *gl, device_solve *job, cg_error *err)
{
    double start_us = cg_clock_us();
    CG_TRY(cg_gl_acquire(gl, sizeof(readback) + 2 * sizeof(double) * CG_PCG_MAX_GROUPS, &job->control, err));
    for (int v = 0; v < CG_KRYLOV_VECTORS; v++)
        CG_TRY(cg_gl_acquire(gl, job->vector_bytes, &job->vectors[v], err));
    cg_gl_upload(gl, job->control, 0, &job->state, sizeof job->state);
    cg_gl_upload_shared(gl, job->solver->pool, job->vectors[CG_KRYLOV_R], 0, job->r, job->vector_bytes);
    job->timing->upload_us += cg_clock_us() - start_us;
    bind_all(gl, job);
    follow(gl, job, job->method->start);
    return CG_OK;
}

// Products and preconditioning that follow convergence still cost, so a burst adds at most a quarter to those so far.
static int plan_burst(const device_solve *job)
{
    if (job->iteration_us == 0)
        return 1;
    double wanted = fmin(fmax(SHORTEST_BURST, job->state.iteration / 4.0), SLICE_US / job->iteration_us);
    return (int)fmax(1, fmin(fmin(wanted, CG_KRYLOV_HISTORY), job->goal->max_count - job->history->count));
}

static cg_status run_burst(cg_gl *gl, device_solve *job, cg_error *err)
{
    double start_us = cg_clock_us();
    int count = plan_burst(job), done = job->state.iteration;
    bind_all(gl, job);
    int stamp = cg_gl_stamp(gl);
    for (int i = 1; i <= count; i++) {
        follow(gl, job, job->method->iteration);
        cg_gl_stamp(gl);
        if (i < count && (i & (i - 1)) == 0)
            cg_gl_flush(gl);
    }
    readback seen = {0};
    cg_gl_download(gl, job->control, 0, &seen, sizeof seen);
    int taken = seen.state.iteration - done;
    if (taken < 0 || taken > count || (taken < count && seen.state.verdict == CG_PCG_RUNNING))
        return cg_fail(err, CG_ERR_DEVICE, "the device ended a kernel early: use the backend cpu for this system");
    for (int i = 0; i < taken; i++)
        cg_pcg_history_add(job->history, job->goal, seen.history_rr[(done + i + 1) % CG_KRYLOV_HISTORY],
                           cg_gl_elapsed_us(gl, stamp + i, stamp + i + 1));
    job->state = seen.state;
    job->history->verdict = seen.state.verdict;
    job->iteration_us = (cg_clock_us() - start_us) / count;
    return CG_OK;
}

static cg_status solve_slice(cg_gl *gl, void *context, cg_error *err)
{
    device_solve *job = context;
    if (!job->control)
        CG_TRY(start(gl, job, err));
    CG_TRY(run_burst(gl, job, err));
    if (cg_pcg_is_over(job->history, job->goal)) {
        double start_us = cg_clock_us();
        cg_gl_download_shared(gl, job->solver->pool, job->vectors[CG_KRYLOV_X], 0, job->x, job->vector_bytes);
        job->timing->download_us += cg_clock_us() - start_us;
    }
    return CG_OK;
}

static cg_status run(device_solve *job, cg_gpu *gpu, cg_task *task, cg_error *err)
{
    for (;;) {
        CG_TRY(cg_pcg_history_reserve(job->history, CG_KRYLOV_HISTORY, task, err));
        CG_TRY(cg_gpu_run(gpu, solve_slice, job, err));
        if (cg_pcg_is_over(job->history, job->goal))
            return CG_OK;
        CG_TRY(cg_pcg_poll(job->history, job->goal, task, err));
    }
}

cg_status cg_krylov_gpu_solve(const cg_krylov_method *method, const cg_pcg_gpu *solver, cg_gpu *gpu,
                              const cg_pcg_goal *goal, const double *r, double *x, cg_pcg_history *history,
                              cg_task *task, cg_error *err)
{
    const cg_device *device = cg_gpu_device(gpu);
    size_t n = (size_t)solver->op.n;
    device_solve job = {method, solver, goal, history, &task->timing, r, .vector_bytes = n * sizeof(double)};
    job.x = x;
    if (job.vector_bytes > device->max_block_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "%zu unknowns are too many for %s: use the backend cpu", n,
                       device->name);
    job.state = (cg_krylov_state){
        .target_rr = goal->residual * goal->residual,
        .n = solver->op.n,
        .groups = cg_gpu_operator_groups(device, (n + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE),
        .jacobi = solver->preconditioner.inverse_diagonal != NULL,
        .makes_own_z = !solver->preconditioner.apply,
    };
    cg_status status = run(&job, gpu, task, err);
    for (int v = CG_KRYLOV_VECTORS; v-- > 0;)
        cg_gpu_release(gpu, job.vectors[v]);
    cg_gpu_release(gpu, job.control);
    return status;
}
