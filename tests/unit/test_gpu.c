#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"

#include <pthread.h>

typedef struct trip {
    cg_gpu *gpu;
    size_t count;
    const double *sent;
    double *back;
} trip;

// Comes back in 40 pieces that share one wait, with element 5 cleared on the way.
static cg_status round_trip(cg_gl *gl, void *context, cg_error *err)
{
    const trip *job = context;
    cg_buffer *buffer = NULL;
    CG_TRY(cg_gl_acquire(gl, job->count * sizeof(double), &buffer, err));
    cg_gl_upload(gl, buffer, 0, job->sent, job->count * sizeof(double));
    cg_gl_zero(gl, buffer, 5 * sizeof(double), sizeof(double));
    for (size_t piece = 0; piece < 40; piece++) {
        size_t first = job->count * piece / 40, end = job->count * (piece + 1) / 40;
        cg_gl_request(gl, buffer, first * sizeof(double), job->back + first, (end - first) * sizeof(double));
    }
    cg_gl_collect(gl);
    cg_gpu_release(job->gpu, buffer);
    return CG_OK;
}

static void expect_round_trip(cg_gpu *gpu, size_t count)
{
    double *sent = rig_vector(count, 1e-6);
    trip job = {gpu, count, sent, rig_vector(count, 0)};
    cr_assert_eq(cg_gpu_run(gpu, round_trip, &job, &(cg_error){0}), CG_OK);
    sent[5] = 0;
    cr_expect_eq(memcmp(job.back, sent, count * sizeof *sent), 0);
}

Test(gpu, transfers_larger_than_the_staging_memory_arrive_and_repeats_allocate_nothing)
{
    cg_gpu *gpu = rig_gpu();
    const cg_gpu_counters ready = cg_gpu_count(gpu);
    cr_expect_gt(ready.shaders_compiled, 0);
    for (int repeat = 0; repeat < 2; repeat++) {
        expect_round_trip(gpu, 2200007);
        expect_round_trip(gpu, 51);
        cr_expect_eq(cg_gpu_count(gpu).allocations, ready.allocations + 2);
    }
    cr_expect_eq(cg_gpu_count(gpu).shaders_compiled, ready.shaders_compiled);
}

static cg_status run_missing_kernel(cg_gl *gl, void *context, cg_error *err)
{
    (void)context, (void)err;
    cg_gl_dispatch(gl, cg_gl_kernel(gl, "no/such"), 1, 1);
    return CG_OK;
}

static cg_status write_past_the_end(cg_gl *gl, void *gpu, cg_error *err)
{
    cg_buffer *buffer = NULL;
    CG_TRY(cg_gl_acquire(gl, 16, &buffer, err));
    cg_gl_zero(gl, buffer, 1 << 20, 16);
    cg_gpu_release(gpu, buffer);
    return CG_OK;
}

static cg_status ask_too_much(cg_gl *gl, void *gpu, cg_error *err)
{
    cg_buffer *buffer = NULL;
    return cg_gl_acquire(gl, cg_gpu_device(gpu)->memory_bytes + 1, &buffer, err);
}

static cg_status count_slice(cg_gl *gl, void *count, cg_error *err)
{
    (void)gl, (void)err;
    ++*(int *)count;
    return CG_OK;
}

static int slices_run; // only the context's thread touches it

static void *run_slices(void *gpu)
{
    for (int i = 0; i < 100; i++)
        cg_gpu_run(gpu, count_slice, &slices_run, &(cg_error){0});
    return NULL;
}

Test(gpu, a_failed_slice_is_reported_and_the_context_goes_on_serving_every_thread)
{
    cg_gpu *gpu = rig_gpu();
    cg_error err;
    cr_expect_eq(cg_gpu_run(gpu, run_missing_kernel, NULL, &err), CG_ERR_DEVICE);
    cr_expect_eq(cg_gpu_run(gpu, write_past_the_end, gpu, &err), CG_ERR_DEVICE);
    cr_expect_eq(cg_gpu_run(gpu, ask_too_much, gpu, &err), CG_ERR_MEMORY);
    expect_round_trip(gpu, 51);

    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, run_slices, gpu), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    cr_expect_eq(slices_run, 400);
}

Test(gpu, a_device_that_is_not_there_is_refused_with_the_reason)
{
    cg_gpu *gpu = NULL;
    cg_error err;
    cr_assert_eq(cg_gpu_create(&(cg_gpu_options){.device = "abacus"}, &gpu, &err), CG_ERR_UNAVAILABLE);
    cr_expect_null(gpu);
    cr_expect(strstr(err.message, "matches 'abacus'") || strstr(err.message, "finds no device"), "%s", err.message);
}
