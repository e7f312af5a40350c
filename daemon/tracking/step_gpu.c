// One slice for a frame: one upload, the kernels, and one wait for both results.
#include "gpu/launch.h"
#include "tracking/step.h"

typedef struct work {
    const cg_track_step *step;
    cg_track_device *device;
} work;

static cg_status ensure(cg_gl *gl, cg_buffer **buffer, size_t size_bytes, cg_error *err)
{
    return *buffer ? CG_OK : cg_gl_acquire(gl, size_bytes, buffer, err);
}

static void build_pyramid(cg_gl *gl, const cg_track_step *step)
{
    for (int depth = 0; depth < step->options.levels; depth++) {
        const cg_level fine = cg_track_level(step, depth), coarse = cg_track_level(step, depth + 1);
        const int values[] = {fine.width, fine.height, fine.first_byte};
        cg_gl_launch(gl, "tracking/halve", values, sizeof values / sizeof *values,
                     cg_groups_for(coarse.width * coarse.height, 4 * CG_TRACK_HALVE_GROUP), 1);
    }
}

static void find_corners(cg_gl *gl, const cg_track_step *step, const cg_track_device *device)
{
    const int values[] = {step->width, step->height, step->options.region, cg_track_margin(step)};
    cg_gl_bind(gl, CG_TRACK_BIND_RESULTS, device->corners);
    cg_gl_launch(gl, "tracking/corners", values, sizeof values / sizeof *values, step->columns, step->rows);
}

static void match_blocks(cg_gl *gl, const cg_track_step *step, const cg_track_device *device)
{
    const int values[] = {step->width, step->height, step->options.levels, step->options.block, step->options.search};
    cg_gl_bind(gl, CG_TRACK_BIND_PREVIOUS, device->previous);
    cg_gl_bind(gl, CG_TRACK_BIND_RESULTS, device->matches);
    cg_gl_launch(gl, "tracking/match", values, sizeof values / sizeof *values, step->match_count, 1);
}

static cg_status run_slice(cg_gl *gl, void *context, cg_error *err)
{
    const cg_track_step *step = ((work *)context)->step;
    cg_track_device *device = ((work *)context)->device;
    const size_t corner_bytes = (size_t)(step->columns * step->rows) * sizeof(cg_corner);
    const size_t match_bytes = (size_t)step->match_count * sizeof(cg_match);
    const double setup_us = cg_clock_us();
    CG_TRY(ensure(gl, &device->current, cg_track_pyramid_bytes(step), err));
    CG_TRY(ensure(gl, &device->corners, corner_bytes, err));
    CG_TRY(ensure(gl, &device->matches, (size_t)step->options.max_features * sizeof(cg_match), err));

    const double start_us = cg_clock_us();
    step->task->timing.setup_us += start_us - setup_us;
    cg_gl_copy_with(gl, step->pool);
    cg_gl_upload(gl, device->current, 0, step->frame, (size_t)step->width * (size_t)step->height);
    cg_gl_copy_with(gl, NULL);
    cg_gl_upload(gl, device->matches, 0, step->matches, match_bytes);
    const double upload_us = cg_clock_us() - start_us;

    cg_gl_bind(gl, CG_TRACK_BIND_CURRENT, device->current);
    const int uploaded = cg_gl_stamp(gl);
    build_pyramid(gl, step);
    const int built = cg_gl_stamp(gl);
    find_corners(gl, step, device);
    const int found = cg_gl_stamp(gl);
    if (step->match_count > 0)
        match_blocks(gl, step, device);
    const int matched = cg_gl_stamp(gl);
    cg_gl_request(gl, device->matches, 0, step->matches, match_bytes);
    cg_gl_download(gl, device->corners, 0, step->corners, corner_bytes);

    step->stages->pyramid_us += cg_gl_elapsed_us(gl, uploaded, built);
    step->stages->corners_us += cg_gl_elapsed_us(gl, built, found);
    step->stages->match_us += cg_gl_elapsed_us(gl, found, matched);
    cg_timing_add_slice(&step->task->timing, start_us, upload_us, cg_gl_elapsed_us(gl, uploaded, matched));
    return CG_OK;
}

cg_status cg_track_step_on_gpu(const cg_track_step *step, cg_track_device *device, cg_error *err)
{
    CG_TRY(cg_gpu_run(device->gpu, run_slice, &(work){step, device}, err));
    cg_buffer *spare = device->previous;
    device->previous = device->current;
    device->current = spare;
    return CG_OK;
}

void cg_track_device_release(cg_track_device *device, bool keep_previous)
{
    if (!device->gpu)
        return;
    cg_gpu_release(device->gpu, device->current);
    cg_gpu_release(device->gpu, device->corners);
    cg_gpu_release(device->gpu, device->matches);
    if (!keep_previous)
        cg_gpu_release(device->gpu, device->previous);
    *device = (cg_track_device){.gpu = device->gpu, .previous = keep_previous ? device->previous : NULL};
}
