#include "gpu/context.h"
#include "gpu/kept.h"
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

static cg_status find_kernel(cg_gl *gl, void *context, cg_error *err)
{
    (void)context;
    return cg_gl_kernel(gl, "device/arithmetic") ? CG_OK : cg_fail(err, CG_ERR_DEVICE, "the kernel is missing");
}

Test(gpu, on_demand_a_kernel_is_compiled_at_its_first_use_and_no_other_is)
{
    cg_gpu *gpu = rig_gpu_with(&(cg_gpu_options){.speeds = rig_strong_card, .compiles_on_demand = true});
    cr_expect_eq(cg_gpu_count(gpu).shaders_compiled, 0);
    for (int repeat = 0; repeat < 2; repeat++) {
        cr_expect_eq(cg_gpu_run(gpu, find_kernel, NULL, &(cg_error){0}), CG_OK);
        cr_expect_eq(cg_gpu_count(gpu).shaders_compiled, 1);
    }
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

typedef struct holding {
    double value, back;
    cg_buffer *copy, *pinned;
} holding;

static cg_status read_copy(cg_gl *gl, void *context, cg_error *err)
{
    holding *held = context;
    CG_TRY(cg_gl_ensure_copy(gl, &held->value, sizeof held->value, &held->copy, err));
    cg_gl_download(gl, held->copy, 0, &held->back, sizeof held->back);
    return CG_OK;
}

static cg_status read_pinned(cg_gl *gl, void *context, cg_error *err)
{
    holding *held = context;
    if (!held->pinned) {
        CG_TRY(cg_gl_acquire(gl, sizeof held->value, &held->pinned, err));
        cg_gl_pin(gl, held->pinned);
        cg_gl_upload(gl, held->pinned, 0, &held->value, sizeof held->value);
    }
    cg_gl_download(gl, held->pinned, 0, &held->back, sizeof held->back);
    return CG_OK;
}

static double read_back(cg_gpu *gpu, cg_slice slice, holding *held)
{
    cg_error err;
    cr_assert_eq(cg_gpu_run(gpu, slice, held, &err), CG_OK, "%s", err.message);
    return held->back;
}

Test(gpu, making_room_has_a_copy_uploaded_again_and_spares_a_pinned_buffer_until_it_is_released)
{
    cg_gpu *gpu = rig_gpu();
    cg_error err;
    holding held = {.value = 1};
    cr_expect_eq(read_back(gpu, read_copy, &held), 1);
    cr_expect_eq(read_back(gpu, read_pinned, &held), 1);
    held.value = 2; // shows whether there is another upload
    cr_expect_eq(read_back(gpu, read_copy, &held), 1);
    cr_assert_eq(cg_gpu_make_room(gpu, &err), CG_OK);
    cr_expect_eq(read_back(gpu, read_copy, &held), 2);
    cr_expect_eq(read_back(gpu, read_pinned, &held), 1);

    cg_gpu_release(gpu, held.copy);
    cg_gpu_release(gpu, held.pinned);
    cr_assert_eq(cg_gpu_make_room(gpu, &err), CG_OK);
    cr_expect_eq(cg_gpu_count(gpu).allocated_bytes, 0);
}

static cg_status lose_context(cg_gl *gl, void *context, cg_error *err)
{
    (void)context, (void)err;
    cg_gl_note_error(gl, GL_CONTEXT_LOST);
    return CG_OK;
}

Test(gpu, after_a_lost_context_a_copy_comes_back_and_a_pinned_buffer_is_an_error)
{
    cg_gpu *gpu = rig_gpu();
    cg_error err;
    holding held = {.value = 1};
    read_back(gpu, read_copy, &held);
    read_back(gpu, read_pinned, &held);
    cr_assert_eq(cg_gpu_run(gpu, lose_context, NULL, &err), CG_ERR_DEVICE);
    cr_expect_eq(read_back(gpu, read_copy, &held), 1);
    cr_expect_eq(cg_gpu_run(gpu, read_pinned, &held, &err), CG_ERR_DEVICE);
    cr_expect(strstr(err.message, "the state that was kept on the device"), "%s", err.message);
    cg_gpu_release(gpu, held.copy);
    cg_gpu_release(gpu, held.pinned);
}

static cg_status count_up(cg_gpu *gpu, void *count, void **out, cg_error *err)
{
    (void)gpu, (void)err;
    ++*(int *)count;
    *out = count;
    return CG_OK;
}

static void count_down(void *count)
{
    --*(int *)count;
}

Test(gpu, a_kept_thing_is_made_again_once_dropped_and_the_old_one_outlasts_its_users)
{
    const cg_kept_recipe recipe = {count_up, count_down};
    cg_gpu *gpu = rig_gpu();
    cg_error err;
    cg_kept kept = {0};
    void *thing = NULL;
    int alive = 0;
    for (int repeat = 0; repeat < 2; repeat++)
        cr_assert_eq(cg_kept_get(&kept, gpu, &recipe, &alive, true, &thing, &err), CG_OK);
    cr_expect_eq(alive, 1);
    cr_assert_eq(cg_gpu_make_room(gpu, &err), CG_OK);
    cr_assert_eq(cg_kept_get(&kept, gpu, &recipe, &alive, true, &thing, &err), CG_OK);
    cr_expect_eq(alive, 2);
    cr_assert_eq(cg_kept_get(&kept, gpu, &recipe, &alive, false, &thing, &err), CG_OK);
    cr_expect_eq(alive, 1);
    cg_kept_free(&kept);
    cr_expect_eq(alive, 0);
}

Test(gpu, a_device_that_is_not_there_is_refused_with_the_reason)
{
    cg_gpu *gpu = NULL;
    cg_error err;
    cr_assert_eq(cg_gpu_create(&(cg_gpu_options){.device = "abacus"}, &gpu, &err), CG_ERR_UNAVAILABLE);
    cr_expect_null(gpu);
    cr_expect(strstr(err.message, "matches 'abacus'") || strstr(err.message, "finds no device"), "%s", err.message);
}
