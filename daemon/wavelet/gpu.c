// The transform on the device. Within a slice nothing waits between frames: while the device copies and lifts, the
// host is already filling or emptying another part of the staging memory.
#include "gpu/launch.h"
#include "shaders/wavelet/layout.h"
#include "wavelet/wavelet.h"

enum { SLICE_SAMPLES = 1 << 27, SOFTWARE_SLICE_SAMPLES = 1 << 18, SLICE_FRAMES = 64, GROUPS_PER_ROW = 1024 };

typedef struct work {
    const cg_wavelet *wavelet;
    cg_pool *pool;
    cg_timing *timing;
    cg_buffer *frame, *spare; // the spare one holds the packed samples, and a level between its two axes
    const char *in;
    char *out;
    size_t count; // of frames in this slice
} work;

static void convert(cg_gl *gl, const work *job)
{
    const cg_wavelet *wavelet = job->wavelet;
    const int values[] = {(int)cg_wavelet_samples(wavelet), wavelet->bits, wavelet->colour_transform,
                          wavelet->reversible};
    const int words = (int)((cg_wavelet_frame_bytes(wavelet, !wavelet->inverse) + 3) / 4);
    const int groups = cg_groups_for(words, CG_WAVELET_LINEAR_GROUP), rows = cg_groups_for(groups, GROUPS_PER_ROW);
    cg_gl_bind(gl, CG_WAVELET_BIND_FROM, wavelet->inverse ? job->frame : job->spare);
    cg_gl_bind(gl, CG_WAVELET_BIND_TO, wavelet->inverse ? job->spare : job->frame);
    cg_gl_launch(gl, wavelet->inverse ? "wavelet/pack" : "wavelet/unpack", values, sizeof values / sizeof *values,
                 cg_groups_for(groups, rows), rows);
}

static int invocations(int tile, int size, int level, bool along)
{
    return along ? cg_groups_for(size, tile) * cg_wavelet_runs_per_tile(tile, level)
                 : cg_wavelet_line_count(tile, size, level);
}

static void lift(cg_gl *gl, const work *job, int step)
{
    const cg_wavelet *w = job->wavelet;
    const int pass = w->inverse ? 2 * w->levels - 1 - step : step, level = pass / 2;
    const bool vertical = pass % 2 == 0;
    const int values[] = {w->width, w->height, w->channels, w->tile_width, w->tile_height,
                          level,    vertical,  w->inverse,  w->reversible};
    cg_gl_bind(gl, CG_WAVELET_BIND_FROM, step % 2 ? job->spare : job->frame);
    cg_gl_bind(gl, CG_WAVELET_BIND_TO, step % 2 ? job->frame : job->spare);
    cg_gl_launch(
        gl, "wavelet/lift", values, sizeof values / sizeof *values,
        cg_groups_for(invocations(w->tile_width, w->width, level, !vertical) * w->channels, CG_WAVELET_GROUP_X),
        cg_groups_for(invocations(w->tile_height, w->height, level, vertical), CG_WAVELET_GROUP_Y));
}

static cg_status acquire(cg_gl *gl, void *context, cg_error *err)
{
    work *job = context;
    CG_TRY(cg_gl_acquire(gl, cg_wavelet_frame_bytes(job->wavelet, true), &job->frame, err));
    return cg_gl_acquire(gl, cg_wavelet_frame_bytes(job->wavelet, true), &job->spare, err);
}

static cg_status transform_frames(cg_gl *gl, void *context, cg_error *err)
{
    (void)err;
    const work *job = context;
    const bool inverse = job->wavelet->inverse;
    const size_t in_bytes = cg_wavelet_frame_bytes(job->wavelet, inverse);
    const size_t out_bytes = cg_wavelet_frame_bytes(job->wavelet, !inverse);
    const double start_us = cg_clock_us();
    double upload_us = 0, kernels_us = 0;
    int stamps[SLICE_FRAMES][2];
    for (size_t i = 0; i < job->count; i++) {
        const double before_us = cg_clock_us();
        cg_gl_upload_shared(gl, job->pool, inverse ? job->frame : job->spare, 0, job->in + i * in_bytes, in_bytes);
        upload_us += cg_clock_us() - before_us;
        stamps[i][0] = cg_gl_stamp(gl);
        if (!inverse)
            convert(gl, job);
        for (int step = 0; step < 2 * job->wavelet->levels; step++)
            lift(gl, job, step);
        if (inverse)
            convert(gl, job);
        stamps[i][1] = cg_gl_stamp(gl);
        cg_gl_request_shared(gl, job->pool, inverse ? job->spare : job->frame, 0, job->out + i * out_bytes, out_bytes);
    }
    cg_gl_collect(gl);
    for (size_t i = 0; i < job->count; i++)
        kernels_us += cg_gl_elapsed_us(gl, stamps[i][0], stamps[i][1]);
    cg_timing_add_slice(job->timing, start_us, upload_us, kernels_us);
    return CG_OK;
}

static cg_status run_slices(work *job, cg_wavelet_frames frames, cg_gpu *gpu, cg_task *task, cg_error *err)
{
    const cg_wavelet *wavelet = job->wavelet;
    const double start_us = cg_clock_us();
    CG_TRY(cg_gpu_run(gpu, acquire, job, err));
    task->timing.setup_us += cg_clock_us() - start_us;
    size_t most = (cg_gpu_device(gpu)->software ? SOFTWARE_SLICE_SAMPLES : SLICE_SAMPLES) / cg_wavelet_samples(wavelet);
    most = most < 1 ? 1 : most > SLICE_FRAMES ? SLICE_FRAMES : most;
    for (size_t done = frames.first; done < frames.end; done += job->count) {
        CG_TRY(cg_task_poll(task, (double)done, (double)frames.total, err));
        job->count = frames.end - done < most ? frames.end - done : most;
        CG_TRY(cg_gpu_run(gpu, transform_frames, job, err));
        job->in += job->count * cg_wavelet_frame_bytes(wavelet, wavelet->inverse);
        job->out += job->count * cg_wavelet_frame_bytes(wavelet, !wavelet->inverse);
    }
    return CG_OK;
}

bool cg_wavelet_fits(const cg_wavelet *wavelet, const cg_device *device)
{
    return cg_wavelet_frame_bytes(wavelet, true) <= device->max_block_bytes;
}

cg_status cg_wavelet_on_gpu(const cg_wavelet *wavelet, cg_wavelet_frames frames, cg_gpu *gpu, cg_pool *pool,
                            cg_task *task, cg_error *err)
{
    const cg_device *device = cg_gpu_device(gpu);
    if (!cg_wavelet_fits(wavelet, device))
        return cg_fail(err, CG_ERR_UNAVAILABLE,
                       "a frame has %zu samples, and %s takes at most %zu: use the cpu backend",
                       cg_wavelet_samples(wavelet), device->name, device->max_block_bytes / 4);
    work job = {.wavelet = wavelet, .pool = pool, .timing = &task->timing, .in = frames.in, .out = frames.out};
    const cg_status status = run_slices(&job, frames, gpu, task, err);
    cg_gpu_release(gpu, job.frame);
    cg_gpu_release(gpu, job.spare);
    return status;
}
