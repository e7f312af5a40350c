#include "shaders/texture.h"
#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"
#include "tracking/tracker.h"

#include <math.h>

enum { FRAMES = 3, MOST_ROWS = 2000 };

static cg_track_options usual_options(void)
{
    return (cg_track_options){.region = 24,
                              .max_features = 1000,
                              .block = CG_TRACK_DEFAULT_BLOCK,
                              .search = CG_TRACK_DEFAULT_SEARCH,
                              .levels = 3,
                              .threshold = 1e-4,
                              .max_error = 0.4};
}

typedef struct clip {
    int width, height;
    double dx, dy;
    cg_track_options options;
} clip;

typedef struct outcome {
    cg_feature rows[MOST_ROWS];
    int count;
    int64_t found, lost;
} outcome;

// A sum of waves, which can be moved by any fraction of a pixel.
static uint8_t *film(clip scene)
{
    uint8_t *pixels = test_defer(free, malloc(FRAMES * scene.width * scene.height)), *next = pixels;
    double u[16], v[16];
    for (int k = 0; k < 16; k++) {
        u[k] = 0.05 * pow(1.2, k) * cos(2.4 * k);
        v[k] = 0.05 * pow(1.2, k) * sin(2.4 * k);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < scene.width * scene.height; i++) {
            const int column = i % scene.width, row = i / scene.width;
            double sum = 128;
            for (int k = 0; k < 16; k++)
                sum += 7.9 * sin(u[k] * (column - frame * scene.dx) + v[k] * (row - frame * scene.dy) + k * k);
            *next++ = lrint(sum);
        }
    }
    return pixels;
}

static cg_status collect(void *context, int64_t frame, const cg_feature *features, int count, cg_error *err)
{
    (void)frame;
    outcome *result = context;
    if (!result)
        return cg_fail(err, CG_ERR_CANCELLED, "stopped");
    cr_assert_leq(result->count + count, MOST_ROWS);
    memcpy(result->rows + result->count, features, count * sizeof *features);
    result->count += count;
    return CG_OK;
}

// One run for each frame, on the backend given for it. With `stumble`, each follows a run of frame 0 that fails.
static outcome *follow(clip scene, const uint8_t *pixels, cg_gpu *const gpus[FRAMES], bool stumble)
{
    outcome *result = test_defer(free, calloc(1, sizeof *result));
    cg_tracker *tracker = NULL;
    cg_error err = {0};
    cr_assert_eq(cg_tracker_create(&scene.options, scene.width, scene.height, &tracker, &err), CG_OK);
    for (int frame = 0; frame < FRAMES; frame++) {
        cg_track_run run = {
            .frames = pixels, .frame_count = 1, .gpu = gpus[frame], .task = &(cg_task){0}, .report = collect};
        if (stumble && frame > 0)
            cr_assert_eq(cg_tracker_run(tracker, &run, &err), CG_ERR_CANCELLED);
        run.frames += frame * scene.width * scene.height;
        run.context = result;
        cr_assert_eq(cg_tracker_run(tracker, &run, &err), CG_OK, "%s", err.message);
        result->found += run.found;
        result->lost += run.lost;
    }
    cg_tracker_destroy(tracker);
    return result;
}

static cg_gpu *const ON_CPU[FRAMES] = {0};

Test(tracking, a_large_motion_is_followed_between_pixels_and_lost_features_are_replaced)
{
    const clip scene = {400, 300, 13.4, -8.7, usual_options()};
    const outcome *result = follow(scene, film(scene), ON_CPU, false);
    int close = 0, lost = 0;
    for (int i = 0; i < result->count; i++) {
        close += hypot(result->rows[i].dx - scene.dx, result->rows[i].dy - scene.dy) < 0.15;
        lost += isnan(result->rows[i].dx) != 0;
    }
    cr_expect_gt(result->count, 200);
    cr_expect_gt(close, 0.8 * result->count, "%d of %d", close, result->count); // the others leave the frame
    cr_expect(lost > 0 && lost == result->lost);
    cr_expect_gt(result->found - result->lost, 0.45 * result->count);
}

Test(tracking, a_square_has_four_corners_which_are_lost_with_it)
{
    const clip scene = {96, 96, 0, 0, usual_options()};
    uint8_t pixels[FRAMES][96][96] = {0};
    for (int y = 30; y <= 60; y++)
        memset(&pixels[0][y][30], 200, 31);
    const outcome *result = follow(scene, &pixels[0][0][0], ON_CPU, false);
    cr_assert_eq(result->count, 4);
    for (const cg_feature *corner = result->rows; corner < result->rows + 4; corner++)
        cr_expect(fabs(corner->x - 45) == 15 && fabs(corner->y - 45) == 15 && isnan(corner->dx));
}

Test(tracking, the_strongest_corners_are_taken_first)
{
    clip scene = {13 * 32, 32, 0, 0, usual_options()};
    scene.options.region = 32;
    scene.options.max_features = 9;
    uint8_t pixels[FRAMES][32][13 * 32] = {0};
    for (int rank = 0; rank < 13; rank++)
        for (int y = 13; y < 19; y++)
            memset(&pixels[0][y][(5 * rank + 3) % 13 * 32 + 13], 250 - 10 * rank, 6);
    const outcome *result = follow(scene, &pixels[0][0][0], ON_CPU, false);
    cr_assert_eq(result->count, 9);
    for (int rank = 0; rank < 9; rank++)
        cr_expect_eq((int)result->rows[rank].x / 32, (5 * rank + 3) % 13);
}

Test(tracking, a_frame_longer_than_any_texture_is_tracked_across_the_seam_of_its_pages)
{
    enum { SEAM = 1 << CG_TEXTURE_PAGE_BITS, LONG = SEAM + 41, SHORT = 21, PATCH = 81 };
    cg_gpu *gpu = rig_gpu();
    for (int tall = 0; tall < 2; tall++) {
        const cg_track_options options = {16, 50, 5, 2, 1, 0, 1, false};
        const clip scene = {tall ? SHORT : LONG, tall ? LONG : SHORT, 1.3, 1.6, options};
        const clip patch = {tall ? SHORT : PATCH, tall ? PATCH : SHORT, scene.dx, scene.dy, options};
        const uint8_t *from = film(patch);
        uint8_t *pixels = test_defer(free, calloc(FRAMES, LONG * SHORT));
        for (int row = 0; row < FRAMES * patch.height; row++, from += patch.width) {
            const int y = (row / patch.height + 1) * scene.height - patch.height + row % patch.height;
            memcpy(pixels + (y + 1) * scene.width - patch.width, from, patch.width); // at the far end
        }
        const outcome *reference = follow(scene, pixels, ON_CPU, false);
        int beyond = 0;
        for (const cg_feature *f = reference->rows; f < reference->rows + reference->count; f++)
            beyond += fmax(f->x, f->y) >= SEAM && !isnan(f->dx);
        cr_expect(beyond > 0 && beyond < reference->count);
        cr_expect_eq(memcmp(follow(scene, pixels, (cg_gpu *[]){gpu, gpu, gpu}, false), reference, sizeof *reference),
                     0);
    }
}

Test(tracking, the_previous_frame_stays_in_a_pooled_texture_and_is_uploaded_again_once_dropped)
{
    cg_gpu *gpu = rig_gpu();
    const clip scene = {131, 123, 6.3, -2.6, usual_options()};
    const uint8_t *pixels = film(scene);
    const outcome *reference = follow(scene, pixels, (cg_gpu *[]){gpu, gpu, gpu}, false);
    const cg_gpu_counters warm = cg_gpu_count(gpu);
    cr_expect_geq(warm.allocated_bytes, 2 * 131 * 123 * 5 / 4);
    follow(scene, pixels, (cg_gpu *[]){gpu, gpu, gpu}, false);
    cr_expect_eq(cg_gpu_count(gpu).allocations, warm.allocations);
    cr_expect_eq(cg_gpu_count(gpu).slices, warm.slices + FRAMES); // one upload for each

    outcome *result = test_defer(free, calloc(1, sizeof *result));
    cg_tracker *tracker = NULL;
    cg_error err = {0};
    cr_assert_eq(cg_tracker_create(&scene.options, scene.width, scene.height, &tracker, &err), CG_OK);
    cg_track_run run = {.frame_count = 1, .gpu = gpu, .task = &(cg_task){0}, .report = collect, .context = result};
    for (int frame = 0; frame < FRAMES; frame++) {
        run.frames = pixels + frame * scene.width * scene.height;
        cr_assert_eq(cg_tracker_run(tracker, &run, &err), CG_OK, "%s", err.message);
        cr_assert_eq(cg_gpu_make_room(gpu, &err), CG_OK);
        cr_expect_eq(cg_gpu_count(gpu).allocated_bytes, 0);
    }
    cg_tracker_destroy(tracker);
    cr_expect_arr_eq(result->rows, reference->rows, sizeof result->rows);
}

Test(tracking, the_kernels_match_the_reference_across_changes_of_backend_and_failed_runs)
{
    cg_gpu *gpu = rig_gpu();
    const clip scenes[] = {
        {131, 123, 6.3, -9.6, usual_options()},
        {67, 45, 1.5, 2, {8, 20, 5, 1, 5, 0, 1, false}},
        {259, 133, -20.2, 3, {CG_TRACK_MAX_REGION, 9, CG_TRACK_MAX_BLOCK, CG_TRACK_MAX_SEARCH, 5, 0, 1, false}},
        {3, 2, 0, 0, usual_options()}};
    for (const clip *scene = scenes; scene < scenes + 4; scene++) {
        const uint8_t *pixels = film(*scene);
        const outcome *reference = follow(*scene, pixels, ON_CPU, false);
        cr_expect_eq(reference->count > 0, scene->width > 3);
        cr_expect_eq(memcmp(follow(*scene, pixels, (cg_gpu *[]){gpu, gpu, gpu}, false), reference, sizeof *reference),
                     0);
        cr_expect_eq(memcmp(follow(*scene, pixels, (cg_gpu *[]){NULL, gpu, NULL}, false), reference, sizeof *reference),
                     0);
        cr_expect_eq(memcmp(follow(*scene, pixels, (cg_gpu *[]){gpu, gpu, gpu}, true), reference, sizeof *reference),
                     0);
    }
}
