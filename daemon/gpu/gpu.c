// The thread that owns the context, and the queue of slices that wait for it.
#include "base/clock.h"
#include "gpu/context.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

// Waking a sleeping thread costs as much as a small job's kernels, so each side first watches for the other.
static const double SPIN_US = 1000;
enum { SPIN_MIN_CORES = 4 };

typedef struct request {
    cg_slice slice;
    void *context;
    cg_error *err;
    cg_status status;
    sem_t done;
    struct request *next;
} request;

struct cg_gpu {
    cg_gl gl;
    const char *wanted_device; // borrowed while starting
    pthread_t thread;
    _Atomic double spin_us;
    pthread_mutex_t lock; // guards the queue
    request *first, *last;
    sem_t queued; // one count for each request, and one to stop
};

static void await(sem_t *event, double spin_us)
{
    for (double until_us = cg_clock_us() + spin_us; cg_clock_us() < until_us; sched_yield())
        if (sem_trywait(event) == 0)
            return;
    while (sem_wait(event) != 0 && errno == EINTR) {
    }
}

// NULL means stop.
static request *next_request(cg_gpu *gpu)
{
    await(&gpu->queued, gpu->spin_us);
    pthread_mutex_lock(&gpu->lock);
    request *next = gpu->first;
    if (next)
        gpu->first = next->next;
    pthread_mutex_unlock(&gpu->lock);
    return next;
}

static cg_status run_slice(cg_gl *gl, const request *job)
{
    gl->stamp_count = 0;
    gl->barrier = GL_SHADER_STORAGE_BARRIER_BIT;
    gl->fault = NULL;
    cg_status status = job->slice(gl, job->context, job->err);
    if (!gl->egl_context)
        return status;
    cg_gl_collect(gl);
    GLenum code = glGetError();
    if (status != CG_OK)
        return status;
    if (gl->fault)
        return cg_fail(job->err, CG_ERR_DEVICE, "%s failed: %s", gl->device.name, gl->fault);
    if (code != GL_NO_ERROR)
        return cg_fail(job->err, CG_ERR_DEVICE, "%s failed with OpenGL error 0x%04x", gl->device.name, code);
    return CG_OK;
}

static void *serve(void *context)
{
    cg_gpu *gpu = context;
    cg_gl *gl = &gpu->gl;
    for (request *job = next_request(gpu); job; job = next_request(gpu)) {
        job->status = run_slice(gl, job);
        sem_post(&job->done);
    }
    if (gl->egl_context) {
        glFinish();
        cg_buffers_free(gl);
        cg_staging_free(gl);
        cg_kernels_free(gl);
        cg_device_close(gl);
    }
    return NULL;
}

cg_status cg_gpu_run(cg_gpu *gpu, cg_slice slice, void *context, cg_error *err)
{
    request job = {.slice = slice, .context = context, .err = err};
    sem_init(&job.done, 0, 0);
    pthread_mutex_lock(&gpu->lock);
    bool alone = !gpu->first;
    *(alone ? &gpu->first : &gpu->last->next) = &job;
    gpu->last = &job;
    pthread_mutex_unlock(&gpu->lock);
    sem_post(&gpu->queued);
    await(&job.done, alone ? gpu->spin_us : 0);
    sem_destroy(&job.done);
    return job.status; // NOLINT(clang-analyzer-core.StackAddressEscape): the thread has taken `job` off the queue
}

static cg_status warm_up(cg_gl *gl, void *context, cg_error *err)
{
    cg_gpu *gpu = context;
    CG_TRY(cg_device_open(gl, gpu->wanted_device, err));
    CG_TRY(cg_kernels_compile(gl, err));
    CG_TRY(cg_staging_create(gl, err));
    // A software device needs the cores for itself.
    cpu_set_t cores;
    if (!gl->device.software && sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) >= SPIN_MIN_CORES)
        gpu->spin_us = SPIN_US;
    return CG_OK;
}

static void free_gpu(cg_gpu *gpu)
{
    sem_destroy(&gpu->queued);
    pthread_mutex_destroy(&gpu->gl.pool.lock);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
}

cg_status cg_gpu_create(const cg_gpu_options *options, cg_gpu **out, cg_error *err)
{
    *out = NULL;
    cg_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU context");
    gpu->wanted_device = options ? options->device : NULL;
    pthread_mutex_init(&gpu->lock, NULL);
    pthread_mutex_init(&gpu->gl.pool.lock, NULL);
    sem_init(&gpu->queued, 0, 0);
    if (pthread_create(&gpu->thread, NULL, serve, gpu) != 0) {
        free_gpu(gpu);
        return cg_fail(err, CG_ERR_SYSTEM, "cannot start the GPU thread");
    }
    cg_status status = cg_gpu_run(gpu, warm_up, gpu, err);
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
    return (cg_gpu_counters){gpu->gl.shaders_compiled, gpu->gl.allocations, gpu->gl.allocated_bytes};
}

void cg_gpu_release(cg_gpu *gpu, cg_buffer *buffer)
{
    if (buffer)
        cg_buffers_put(&gpu->gl.pool, buffer);
}
