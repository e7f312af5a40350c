#include "linalg/iterative/pcg_gpu.h"

#include "base/clock.h"

#include <math.h>

enum { FIRST_BURST = 16, FIRST_CYCLES = 4, SHORTEST_BURST = 8, LONG_VECTOR = 1 << 18 };
static const double ADVANCE_US = 20000;

typedef struct readback {
    cg_pcg_control control;
    double history_rr[CG_PCG_HISTORY];
} readback;
_Static_assert(sizeof(cg_pcg_control) % 16 == 0, "the sums that follow it are aligned to 16 bytes");
_Static_assert(2 * CG_PCG_HISTORY <= CG_GL_STAMPS, "an advance takes a stamp for each iteration and each burst");

cg_status cg_pcg_gpu_acquire(cg_pcg_gpu *solver, cg_gl *gl, const cg_device *device, cg_error *err)
{
    size_t n = (size_t)solver->op.n, vector_bytes = n * sizeof(double);
    if (2 * vector_bytes > device->max_block_bytes)
        return cg_fail(err, CG_ERR_UNAVAILABLE, "%zu unknowns are too many for %s: use the backend cpu", n,
                       device->name);
    solver->vector_groups = cg_gpu_operator_groups(device, (n + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE);
    size_t control_bytes = sizeof(cg_pcg_control) + CG_PCG_CONTROL_TAIL_DOUBLES * sizeof(double);
    CG_TRY(cg_gl_acquire(gl, control_bytes, &solver->control, err));
    CG_TRY(cg_gl_acquire(gl, vector_bytes, &solver->x, err));
    CG_TRY(cg_gl_acquire(gl, vector_bytes, &solver->r, err));
    CG_TRY(cg_gl_acquire(gl, vector_bytes, &solver->q, err));
    if (solver->preconditioner.inverse_diagonal || solver->preconditioner.apply)
        CG_TRY(cg_gl_acquire(gl, vector_bytes, &solver->z, err));
    return cg_gl_acquire(gl, 2 * vector_bytes, &solver->p, err);
}

void cg_pcg_gpu_release(cg_pcg_gpu *solver, cg_gpu *gpu)
{
    cg_buffer **buffers[] = {&solver->p, &solver->z, &solver->q, &solver->r, &solver->x, &solver->control};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        cg_gpu_release(gpu, *buffers[i]);
        *buffers[i] = NULL;
    }
}

static void bind_all(const cg_pcg_gpu *solver, cg_gl *gl)
{
    const cg_buffer *diagonal = solver->preconditioner.inverse_diagonal;
    cg_gl_bind(gl, CG_PCG_BIND_CONTROL, solver->control);
    cg_gl_bind(gl, CG_PCG_BIND_X, solver->x);
    cg_gl_bind(gl, CG_PCG_BIND_R, solver->r);
    cg_gl_bind(gl, CG_PCG_BIND_Z, solver->z ? solver->z : solver->r);
    cg_gl_bind(gl, CG_PCG_BIND_P, solver->p);
    cg_gl_bind(gl, CG_PCG_BIND_Q, solver->q);
    cg_gl_bind(gl, CG_PCG_BIND_DIAGONAL, diagonal ? diagonal : solver->q); // unread, but must be bound
    solver->op.bind(gl, solver->op.context);
}

static void precondition_and_measure(const cg_pcg_gpu *solver, cg_gl *gl, bool starting)
{
    if (solver->preconditioner.apply)
        solver->preconditioner.apply(gl, solver->preconditioner.context, solver->r, solver->z);
    bind_all(solver, gl);
    const cg_kernel *measure = cg_gl_kernel(gl, "linalg/pcg_measure");
    cg_gl_set_int(gl, measure, CG_PCG_UNIFORM_STARTING, starting);
    cg_gl_dispatch(gl, measure, solver->vector_groups, 1);
}

void cg_pcg_gpu_start(cg_pcg_gpu *solver, cg_gl *gl, const cg_pcg_goal *goal, cg_pcg_history *history)
{
    cg_pcg_control control = {
        .target_rr = goal->residual * goal->residual,
        .n = solver->op.n,
        .product_groups = solver->op.groups,
        .vector_groups = solver->vector_groups,
        .jacobi = solver->preconditioner.inverse_diagonal != NULL,
        .two = 2,
    };
    cg_gl_upload(gl, solver->control, 0, &control, sizeof control);
    precondition_and_measure(solver, gl, true);
    solver->iteration = 0;
    history->verdict = CG_PCG_RUNNING;
}

bool cg_pcg_gpu_done(const cg_pcg_goal *goal, const cg_pcg_history *history)
{
    return cg_pcg_is_over(history, goal);
}

// A look from the CPU costs about as much as three idle iterations. So go half the way that the residual's recent
// fall predicts, since it tends to speed up, and no further than the time that is left. A preconditioner with kernels
// of its own is never idle and converges steadily, so its bursts start shorter and go nearly all the way.
static int plan_burst(const cg_pcg_gpu *solver, const cg_pcg_goal *goal, const cg_pcg_history *history, double left_us)
{
    bool cycles = solver->preconditioner.apply != NULL;
    double wanted = cycles ? FIRST_CYCLES : FIRST_BURST;
    if (solver->iteration == 0 && goal->likely_count > 0) {
        wanted = goal->likely_count;
    } else if (solver->iteration >= wanted || goal->likely_count > 0) {
        double remaining = solver->iteration > 1 ? cg_pcg_remaining(history, goal, solver->iteration / 2) : 1;
        wanted = fmin(cycles ? 0.9 * remaining : fmax(SHORTEST_BURST, remaining / 2), solver->iteration);
    }
    if (solver->iteration_us > 0)
        wanted = fmin(wanted, left_us / solver->iteration_us);
    else if (solver->op.n > LONG_VECTOR || solver->op.groups > solver->vector_groups)
        wanted = 1; // it may be slow, and nothing is known of its speed yet
    return (int)fmax(1, fmin(wanted, goal->max_count - history->count));
}

static cg_status run_burst(cg_pcg_gpu *solver, cg_gl *gl, int count, const cg_pcg_goal *goal, cg_pcg_history *history,
                           cg_error *err)
{
    const cg_kernel *product = cg_gl_kernel(gl, solver->op.kernel), *update = cg_gl_kernel(gl, "linalg/pcg_update");
    int stamp = cg_gl_stamp(gl);
    for (int i = 1; i <= count; i++) {
        // Left until it is needed, since the residual that ends the solve does without it.
        if (solver->preconditioner.apply && solver->iteration + i > 1)
            precondition_and_measure(solver, gl, false);
        if (solver->op.multiply)
            solver->op.multiply(gl, product, solver->op.context);
        else
            cg_gl_dispatch(gl, product, solver->op.groups, 1);
        cg_gl_dispatch(gl, update, solver->vector_groups, 1);
        cg_gl_stamp(gl);
        // The driver holds commands back until told: start the device early, then feed it ever larger helpings.
        if (i < count && (solver->preconditioner.apply || (i >= 4 && (i & (i - 1)) == 0)))
            cg_gl_flush(gl);
    }
    cg_gl_dispatch(gl, cg_gl_kernel(gl, "linalg/pcg_judge"), 1, 1);
    readback seen = {0};
    cg_gl_download(gl, solver->control, 0, &seen, sizeof seen);

    cg_pcg_state state = seen.control.before_update;
    int taken = state.iteration - solver->iteration;
    if (seen.control.cut_short || taken < 0 || taken > count || (taken < count && state.verdict == CG_PCG_RUNNING))
        return cg_fail(err, CG_ERR_DEVICE, "the device ended a kernel early: use the backend cpu for this system");
    for (int i = 0; i < taken; i++) {
        double rr = seen.history_rr[++solver->iteration % CG_PCG_HISTORY];
        cg_pcg_history_add(history, goal, rr, cg_gl_elapsed_us(gl, stamp + i, stamp + i + 1));
    }
    history->verdict = state.verdict;
    return CG_OK;
}

cg_status cg_pcg_gpu_advance(cg_pcg_gpu *solver, cg_gl *gl, const cg_pcg_goal *goal, cg_pcg_history *history,
                             cg_error *err)
{
    bind_all(solver, gl);
    double now_us = cg_clock_us(), deadline_us = now_us + ADVANCE_US;
    for (int room = CG_PCG_HISTORY - 1; room > 0 && !cg_pcg_gpu_done(goal, history);) {
        int count = plan_burst(solver, goal, history, deadline_us - now_us);
        count = count < room ? count : room;
        CG_TRY(run_burst(solver, gl, count, goal, history, err));
        room -= count;
        double start_us = now_us;
        now_us = cg_clock_us();
        solver->iteration_us = (now_us - start_us) / count;
        if (deadline_us - now_us < SHORTEST_BURST * solver->iteration_us)
            break;
    }
    return CG_OK;
}

typedef struct host_solve {
    cg_pcg_gpu *solver;
    const cg_device *device;
    const cg_pcg_goal *goal;
    const double *r; // NULL once it is on the device
    double *x;
    cg_pcg_history *history;
    cg_timing *timing;
} host_solve;

// A small system is uploaded, solved and downloaded in a single slice.
static cg_status solve_slice(cg_gl *gl, void *context, cg_error *err)
{
    host_solve *job = context;
    cg_pcg_gpu *solver = job->solver;
    size_t vector_bytes = (size_t)solver->op.n * sizeof(double);
    cg_pool *copiers = solver->op.n > LONG_VECTOR ? solver->pool : NULL;
    if (job->r) {
        double start_us = cg_clock_us();
        if (!solver->control)
            CG_TRY(cg_pcg_gpu_acquire(solver, gl, job->device, err));
        cg_gl_upload_shared(gl, copiers, solver->r, 0, job->r, vector_bytes);
        job->timing->upload_us += cg_clock_us() - start_us;
        job->r = NULL;
        cg_pcg_gpu_start(solver, gl, job->goal, job->history);
    }
    CG_TRY(cg_pcg_gpu_advance(solver, gl, job->goal, job->history, err));
    if (cg_pcg_gpu_done(job->goal, job->history)) {
        double start_us = cg_clock_us();
        cg_gl_download_shared(gl, copiers, solver->x, 0, job->x, vector_bytes);
        job->timing->download_us += cg_clock_us() - start_us;
    }
    return CG_OK;
}

cg_status cg_pcg_gpu_solve(cg_pcg_gpu *solver, cg_gpu *gpu, const cg_pcg_goal *goal, const double *r, double *x,
                           cg_pcg_history *history, cg_task *task, cg_error *err)
{
    host_solve job = {solver, cg_gpu_device(gpu), goal, r, NULL, history, &task->timing};
    job.x = x;
    for (;;) {
        CG_TRY(cg_pcg_history_reserve(history, CG_PCG_HISTORY, task, err));
        CG_TRY(cg_gpu_run(gpu, solve_slice, &job, err));
        if (cg_pcg_gpu_done(goal, history))
            return CG_OK;
        CG_TRY(cg_pcg_poll(history, goal, task, err));
    }
}
