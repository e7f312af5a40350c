// One slice for a frame: one upload, the kernels, and one wait for both results. Matching goes on in further slices
// only when there is too much of it for one.
#include "gpu/launch.h"
#include "gpu/textures.h"
#include "tracking/step.h"

typedef struct work {
    const cg_track_step *step;
    cg_track_device *device;
    int matched; // features that have been dispatched
} work;

static cg_status ensure(cg_gl *gl, cg_buffer **buffer, size_t size_bytes, cg_error *err)
{
    return *buffer ? CG_OK : cg_gl_acquire(gl, size_bytes, buffer, err);
}

static void build_pyramid(cg_gl *gl, const cg_track_step *step, const cg_buffer *pyramid)
{
    for (int depth = 0; depth < step->options.levels; depth++) {
        const cg_level coarse = cg_track_level(step, depth + 1);
        const int values[] = {step->width, step->height, depth};
        cg_gl_bind_image(gl, CG_TRACK_BIND_HALVED, pyramid, depth + 1);
        cg_gl_launch(gl, "tracking/halve", values, sizeof values / sizeof *values,
                     cg_groups_for(coarse.width, CG_TRACK_HALVE_SIDE),
                     cg_groups_for(coarse.height, CG_TRACK_HALVE_SIDE));
    }
}

static void find_corners(cg_gl *gl, const cg_track_step *step, const cg_track_device *device)
{
    const int values[] = {step->width, step->height, step->options.region, cg_track_margin(step)};
    cg_gl_bind(gl, CG_TRACK_BIND_RESULTS, device->corners);
    cg_gl_launch(gl, "tracking/corners", values, sizeof values / sizeof *values, step->columns, step->rows);
}

// Dispatches as many features as suit a slice.
static void match_blocks(cg_gl *gl, work *job)
{
    const cg_track_step *step = job->step;
    const cg_track_options *options = &step->options;
    const int64_t slice_differences = (int64_t)1 << (cg_gpu_device(job->device->gpu)->software ? 24 : 34);
    const int64_t side = (2 * options->search + 1) * options->block;
    const int64_t most = slice_differences / ((options->levels + 2) * side * side) + 1;
    const int first = job->matched, count = step->match_count - first < most ? step->match_count - first : (int)most;
    const int values[] = {step->width, step->height, options->levels, first, options->block, options->search};
    cg_gl_bind_texture(gl, CG_TRACK_BIND_PREVIOUS, job->device->previous);
    cg_gl_bind(gl, CG_TRACK_BIND_RESULTS, job->device->matches);
    if (options->block == CG_TRACK_DEFAULT_BLOCK && options->search == CG_TRACK_DEFAULT_SEARCH)
        cg_gl_launch(gl, "tracking/match_default", values, sizeof values / sizeof *values - 2, count, 1);
    else
        cg_gl_launch(gl, "tracking/match", values, sizeof values / sizeof *values, count, 1);
    job->matched += count;
}

static void request_matches(cg_gl *gl, const work *job, int first)
{
    cg_gl_request(gl, job->device->matches, (size_t)first * sizeof(cg_match), job->step->matches + first,
                  (size_t)(job->matched - first) * sizeof(cg_match));
}

static cg_status match_more(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    work *job = context;
    const double start_us = cg_clock_us();
    const int first = job->matched;
    cg_gl_bind_texture(gl, CG_TRACK_BIND_CURRENT, job->device->current);
    match_blocks(gl, job);
    request_matches(gl, job, first);
    cg_gl_collect(gl);
    const double match_us = cg_clock_us() - start_us;
    job->step->stages->match_us += match_us;
    job->step->task->timing.solve_us += match_us;
    return CG_OK;
}

static cg_status run_slice(cg_gl *gl, void *context, cg_error *err)
{
    const cg_track_step *step = ((work *)context)->step;
    cg_track_device *device = ((work *)context)->device;
    const size_t corner_bytes = (size_t)(step->columns * step->rows) * sizeof(cg_corner);
    const size_t match_bytes = (size_t)step->match_count * sizeof(cg_match);
    const double setup_us = cg_clock_us();
    if (!device->current)
        CG_TRY(cg_gl_acquire_texture(gl, step->width, step->height, step->options.levels, &device->current, err));
    CG_TRY(ensure(gl, &device->corners, corner_bytes, err));
    CG_TRY(ensure(gl, &device->matches, (size_t)step->options.max_features * sizeof(cg_match), err));

    const double start_us = cg_clock_us();
    step->task->timing.setup_us += start_us - setup_us;
    cg_gl_upload_texture(gl, step->pool, device->current, step->frame, step->width, step->height);
    cg_gl_upload(gl, device->matches, 0, step->matches, match_bytes);
    const double upload_us = cg_clock_us() - start_us;

    cg_gl_bind_texture(gl, CG_TRACK_BIND_CURRENT, device->current);
    const int uploaded = cg_gl_stamp(gl);
    build_pyramid(gl, step, device->current);
    const int built = cg_gl_stamp(gl);
    find_corners(gl, step, device);
    const int found = cg_gl_stamp(gl);
    if (step->match_count > 0)
        match_blocks(gl, context);
    const int matched = cg_gl_stamp(gl);
    request_matches(gl, context, 0);
    cg_gl_download(gl, device->corners, 0, step->corners, corner_bytes);

    step->stages->pyramid_us += cg_gl_elapsed_us(gl, uploaded, built);
    step->stages->corners_us += cg_gl_elapsed_us(gl, built, found);
    step->stages->match_us += cg_gl_elapsed_us(gl, found, matched);
    cg_timing_add_slice(&step->task->timing, start_us, upload_us, cg_gl_elapsed_us(gl, uploaded, matched));
    return CG_OK;
}

cg_status cg_track_step_on_gpu(const cg_track_step *step, cg_track_device *device, cg_error *err)
{
    work job = {step, device, 0};
    CG_TRY(cg_gpu_run(device->gpu, run_slice, &job, err));
    while (job.matched < step->match_count) {
        CG_TRY(cg_task_poll(step->task, step->frames_done, step->frames_total, err));
        CG_TRY(cg_gpu_run(device->gpu, match_more, &job, err));
    }
    cg_buffer *spare = device->previous;
    device->previous = device->current;
    device->current = spare;
    return CG_OK;
}

void cg_track_device_release(cg_track_device *device, bool keep_previous)
{
    cg_gpu_release(device->gpu, device->current);
    cg_gpu_release(device->gpu, device->corners);
    cg_gpu_release(device->gpu, device->matches);
    if (!keep_previous)
        cg_gpu_release(device->gpu, device->previous);
    *device = (cg_track_device){.gpu = device->gpu, .previous = keep_previous ? device->previous : NULL};
}
