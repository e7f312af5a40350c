// The thread that owns the context: it runs slices, rebuilds the context after a fault, and gives back memory.
#include "base/allowance.h"
#include "base/wait.h"
#include "gpu/context.h"
#include "gpu/turns.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

// Waking a sleeping thread costs as much as a small job's kernels, so each side first watches for the other.
static const double SPIN_US = 1000;
static const double REBUILD_PAUSE_US = 5e6;
enum { SPIN_MIN_CORES = 4, IDLE_FLOOR_BYTES = 16 << 20, INJECTED_HANG_S = 3 };

struct cg_gpu {
    cg_gl gl;
    cg_gpu_options options;
    pthread_t thread;
    _Atomic double spin_us;
    cg_turns turns;
    sem_t queued; // one count for each turn, and one to stop
    cg_party nobody;
    cg_share housekeeping; // for callers without a share

    atomic_int job_count; // that have had a slice and not left
    atomic_bool usable;
    _Atomic double busy_since_us; // 0 while the thread waits
    atomic_uint_fast64_t slices, busy_us, rebuilds;

    // The thread's own.
    bool has_started;
    double used_us, next_rebuild_us;
    cg_error why_unusable;
};

static void close_context(cg_gl *gl)
{
    cg_buffers_drop_all(gl);
    if (gl->egl_context) {
        cg_staging_free(gl);
        cg_kernels_free(gl);
    }
    cg_device_close(gl);
}

static cg_status fill_context(cg_gl *gl, cg_error *err)
{
    CG_TRY(cg_kernels_compile(gl, err));
    return cg_staging_create(gl, err);
}

static void rebuild(cg_gpu *gpu)
{
    cg_gl *gl = &gpu->gl;
    close_context(gl);
    if (cg_device_reopen(gl, &gpu->why_unusable) == CG_OK && fill_context(gl, &gpu->why_unusable) == CG_OK) {
        gpu->rebuilds++;
        gpu->usable = true;
    } else {
        gpu->next_rebuild_us = cg_clock_us() + REBUILD_PAUSE_US;
    }
    if (gpu->options.on_rebuild)
        gpu->options.on_rebuild(gpu->usable ? NULL : gpu->why_unusable.message);
}

static void shed_memory(cg_gpu *gpu)
{
    cg_buffers_trim(&gpu->gl, IDLE_FLOOR_BYTES);
    if (gpu->gl.allocated_bytes > IDLE_FLOOR_BYTES && gpu->job_count == 0)
        cg_buffers_drop_unpinned(&gpu->gl); // what is left are the copies of cached models
    glFinish();
}

static void do_chores(cg_gpu *gpu)
{
    double now_us = cg_clock_us(), idle_us = gpu->options.idle_s * 1e6;
    gpu->busy_since_us = now_us;
    if (gpu->has_started && !gpu->usable && now_us >= gpu->next_rebuild_us)
        rebuild(gpu);
    if (gpu->usable)
        cg_buffers_drop_imported(&gpu->gl);
    if (gpu->usable && idle_us > 0 && now_us - gpu->used_us > idle_us && gpu->gl.allocated_bytes > IDLE_FLOOR_BYTES)
        shed_memory(gpu);
    gpu->busy_since_us = 0;
}

static void await_work(cg_gpu *gpu)
{
    do_chores(gpu);
    if (cg_watch_for(&gpu->queued, gpu->spin_us))
        return;
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        if (sem_timedwait(&gpu->queued, &deadline) == 0)
            return;
        do_chores(gpu);
    }
}

static void inject(cg_gl *gl, cg_fault fault)
{
    if (fault == CG_FAULT_HANG)
        sleep(INJECTED_HANG_S);
    else if (fault != CG_FAULT_NONE)
        cg_gl_note_error(gl, fault == CG_FAULT_LOST ? GL_CONTEXT_LOST : GL_OUT_OF_MEMORY);
}

static cg_status run_slice(cg_gpu *gpu, const cg_turn *turn)
{
    cg_gl *gl = &gpu->gl;
    gl->stamp_count = 0;
    gl->barrier = GL_SHADER_STORAGE_BARRIER_BIT;
    gl->fault = NULL;
    gl->is_lost = false;
    if (gpu->has_started)
        inject(gl, cg_fault_due(&gpu->options.faults, ++gpu->slices));
    cg_status status = turn->slice(gl, turn->context, turn->err);
    if (!gl->egl_context)
        return status;
    cg_gl_collect(gl);
    cg_gl_note_error(gl, glGetError());
    if (glGetGraphicsResetStatus() != GL_NO_ERROR)
        cg_gl_note_error(gl, GL_CONTEXT_LOST);
    if (gl->is_lost)
        gpu->usable = false;
    // A fault comes first, since whatever else the slice found may have followed from it.
    return gl->fault ? cg_fail(turn->err, CG_ERR_DEVICE, "%s failed: %s", gl->device.name, gl->fault) : status;
}

static cg_status take_turn(cg_gpu *gpu, const cg_turn *turn)
{
    const cg_gl *gl = &gpu->gl;
    cg_share *share = turn->share;
    if (gpu->has_started && !gpu->usable)
        return cg_fail(turn->err, CG_ERR_DEVICE, "%s failed and has not come back: %s", gl->device.name,
                       gpu->why_unusable.message);
    if (share == &gpu->housekeeping)
        return run_slice(gpu, turn);
    if (share->generation == 0) {
        share->generation = gl->generation;
        gpu->job_count++;
    }
    if (share->generation != gl->generation)
        return cg_fail(turn->err, CG_ERR_DEVICE, "%s failed: its context was lost during the job", gl->device.name);
    return run_slice(gpu, turn);
}

static void charge(cg_gpu *gpu)
{
    gpu->used_us = cg_clock_us();
    double spent_us = gpu->used_us - gpu->busy_since_us;
    cg_turns_charge(&gpu->turns, spent_us);
    gpu->busy_us += (uint64_t)spent_us;
    gpu->busy_since_us = gpu->used_us;
}

static void *serve(void *context)
{
    cg_gpu *gpu = context;
    for (;;) {
        await_work(gpu);
        bool changes_job = false;
        cg_turn *turn = cg_turns_take(&gpu->turns, &changes_job);
        if (!turn)
            break;
        gpu->busy_since_us = cg_clock_us();
        if (changes_job && gpu->usable && gpu->gl.kernels_unordered) {
            glFinish(); // kernels that a job left running are on its account, not on the next one's
            charge(gpu);
        }
        cg_turns_begin(&gpu->turns, turn->share);
        turn->status = take_turn(gpu, turn);
        charge(gpu);
        sem_post(&turn->done);
    }
    if (gpu->usable)
        glFinish();
    close_context(&gpu->gl);
    cg_buffers_trim(&gpu->gl, 0);
    return NULL;
}

static cg_status run_as(cg_gpu *gpu, cg_share *share, cg_slice slice, void *context, cg_error *err)
{
    cg_turn turn = {.slice = slice, .context = context, .err = err, .share = share};
    sem_init(&turn.done, 0, 0);
    bool alone = cg_turns_add(&gpu->turns, &turn);
    sem_post(&gpu->queued);
    if (!cg_watch_for(&turn.done, alone ? gpu->spin_us : 0))
        while (sem_wait(&turn.done) != 0 && errno == EINTR)
            continue;
    sem_destroy(&turn.done);
    return turn.status;
}

cg_status cg_gpu_run(cg_gpu *gpu, cg_slice slice, void *context, cg_error *err)
{
    cg_share *share = cg_share_current();
    cg_status status = run_as(gpu, share ? share : &gpu->housekeeping, slice, context, err);
    if (share && (status == CG_ERR_DEVICE || status == CG_ERR_MEMORY))
        share->gpu_failed = true;
    return status;
}

void cg_gpu_leave(cg_gpu *gpu, cg_share *share)
{
    cg_turns_leave(&gpu->turns, share);
    gpu->job_count -= share->generation != 0;
    share->generation = 0;
}

static cg_status make_room(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const cg_gpu *gpu = context;
    if (gpu->job_count == 0)
        cg_buffers_drop_unpinned(gl);
    return CG_OK;
}

cg_status cg_gpu_make_room(cg_gpu *gpu, cg_error *err)
{
    return run_as(gpu, &gpu->housekeeping, make_room, gpu, err);
}

static cg_status warm_up(cg_gl *gl, void *context, cg_error *err)
{
    cg_gpu *gpu = context;
    CG_TRY(cg_device_open(gl, &gpu->options, err));
    if (gpu->options.on_chosen)
        gpu->options.on_chosen(gpu->options.context, &gl->device);
    // Whoever has a GPU that was passed over is unlikely to use the software renderer, so does not wait for it.
    const bool stands_in = gl->device.software && *gl->device.passed_over && !gpu->options.device;
    gl->compiles_on_demand = gpu->options.compiles_on_demand || stands_in;
    CG_TRY(fill_context(gl, err));
    gl->device.has_host_clock = gpu->options.uses_host_clock || cg_device_clock_is_coarse(gl);
    gl->device.speeds = gpu->options.speeds;
    if (!gl->device.software && gl->device.speeds.memory_bytes_per_us == 0)
        cg_device_find_speeds(gl);
    // A software device needs the cores for itself.
    if (!gl->device.software && cg_allowed_cores("") >= SPIN_MIN_CORES)
        gpu->spin_us = SPIN_US;
    gpu->has_started = true;
    gpu->usable = true;
    return CG_OK;
}

static void free_gpu(cg_gpu *gpu)
{
    sem_destroy(&gpu->queued);
    pthread_mutex_destroy(&gpu->gl.pool.lock);
    pthread_mutex_destroy(&gpu->turns.lock);
    free(gpu);
}

cg_status cg_gpu_create(const cg_gpu_options *options, cg_gpu **out, cg_error *err)
{
    *out = NULL;
    cg_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU context");
    if (options)
        gpu->options = *options;
    gpu->gl.generation = 1;
    gpu->housekeeping.party = &gpu->nobody;
    TAILQ_INIT(&gpu->turns.waiting);
    LIST_INIT(&gpu->gl.pool.allocated);
    pthread_mutex_init(&gpu->turns.lock, NULL);
    pthread_mutex_init(&gpu->gl.pool.lock, NULL);
    sem_init(&gpu->queued, 0, 0);
    if (pthread_create(&gpu->thread, NULL, serve, gpu) != 0) {
        free_gpu(gpu);
        return cg_fail(err, CG_ERR_SYSTEM, "cannot start the GPU thread");
    }
    cg_status status = run_as(gpu, &gpu->housekeeping, warm_up, gpu, err);
    if (status == CG_OK)
        *out = gpu;
    else
        cg_gpu_destroy(gpu);
    return status;
}

void cg_gpu_destroy(cg_gpu *gpu)
{
    if (!gpu)
        return;
    sem_post(&gpu->queued);
    pthread_join(gpu->thread, NULL);
    free_gpu(gpu);
}

const cg_device *cg_gpu_device(const cg_gpu *gpu)
{
    return &gpu->gl.device;
}

cg_gpu_counters cg_gpu_count(const cg_gpu *gpu)
{
    const cg_gl *gl = &gpu->gl;
    return (cg_gpu_counters){gl->shaders_compiled, gl->allocations, gl->allocated_bytes,
                             gpu->slices,          gpu->busy_us,    gpu->rebuilds};
}

bool cg_gpu_is_usable(const cg_gpu *gpu)
{
    return gpu->usable;
}

double cg_gpu_silent_s(const cg_gpu *gpu)
{
    double since_us = gpu->busy_since_us;
    return since_us > 0 ? (cg_clock_us() - since_us) / 1e6 : 0;
}

uint64_t cg_gpu_generation(const cg_gpu *gpu)
{
    return gpu->gl.generation;
}

void cg_gpu_release(cg_gpu *gpu, cg_buffer *buffer)
{
    if (buffer)
        cg_buffers_put(&gpu->gl, buffer);
}
