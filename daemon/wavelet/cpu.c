// The transform as the standard states it: each line is copied out, lifted pass by pass and sorted into its bands.
// Sixteen lines go side by side, which uses whole cache lines and lets the compiler use vectors.
#include "base/clock.h"
#include "shaders/wavelet/layout.h"
#include "wavelet/wavelet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 16 };

// Integers are unsigned so that any coefficients wrap, as they do on the device.
typedef union value {
    uint32_t whole;
    float real;
} value;

typedef struct lanes {
    value of[LANES];
} lanes;

typedef struct work {
    const cg_wavelet *wavelet;
    const void *in;
    void *out;
    value *frame;   // [height][width][channels]
    lanes *scratch; // [workers][scratch_rows]
    int workers, level;
    bool vertical;
} work;

static size_t scratch_rows(const cg_wavelet *wavelet)
{
    return (size_t)(wavelet->tile_width > wavelet->tile_height ? wavelet->tile_width : wavelet->tile_height);
}

static uint32_t floor_shift(uint32_t sum, int bits)
{
    return (uint32_t)((int32_t)sum >> bits);
}

// x[i] += sign floor((x[i-1] + x[i+1] + rounding) / 2^bits) for every other i from `start`, with mirrored edges.
static void lift_whole(lanes *x, int n, int start, int sign, uint32_t rounding, int bits)
{
    for (int i = start; i < n; i += 2) {
        const lanes before = x[i > 0 ? i - 1 : 1], after = x[i < n - 1 ? i + 1 : n - 2];
        for (int k = 0; k < LANES; k++)
            x[i].of[k].whole += (uint32_t)sign * floor_shift(before.of[k].whole + after.of[k].whole + rounding, bits);
    }
}

// x[i] += weight (x[i-1] + x[i+1]), likewise.
static void lift_real(lanes *x, int n, int start, float weight)
{
    for (int i = start; i < n; i += 2) {
        const lanes before = x[i > 0 ? i - 1 : 1], after = x[i < n - 1 ? i + 1 : n - 2];
        for (int k = 0; k < LANES; k++)
            x[i].of[k].real += weight * (before.of[k].real + after.of[k].real);
    }
}

static void scale_real(lanes *x, int n, int start, float factor)
{
    for (int i = start; i < n; i += 2)
        for (int k = 0; k < LANES; k++)
            x[i].of[k].real *= factor;
}

static void scale_single(const cg_wavelet *wavelet, lanes *x)
{
    for (value *v = x->of; v < x->of + LANES; v++) {
        if (wavelet->reversible)
            v->whole = wavelet->inverse ? floor_shift(v->whole, 1) : v->whole * 2;
        else
            v->real *= wavelet->inverse ? 0.5F : 2;
    }
}

// `even` is the first index that has an even coordinate.
static void lift(const cg_wavelet *wavelet, lanes *x, int n, int even)
{
    static const float weights[] = {CG_WAVELET_ALPHA, CG_WAVELET_BETA, CG_WAVELET_GAMMA, CG_WAVELET_DELTA};
    const int odd = 1 - even;
    if (n == 1) {
        if (odd == 0)
            scale_single(wavelet, x);
    } else if (wavelet->reversible && !wavelet->inverse) {
        lift_whole(x, n, odd, -1, 0, 1);
        lift_whole(x, n, even, 1, 2, 2);
    } else if (wavelet->reversible) {
        lift_whole(x, n, even, -1, 2, 2);
        lift_whole(x, n, odd, 1, 0, 1);
    } else if (!wavelet->inverse) {
        for (int pass = 0; pass < 4; pass++)
            lift_real(x, n, pass % 2 ? even : odd, weights[pass]);
        scale_real(x, n, even, 1 / CG_WAVELET_K);
        scale_real(x, n, odd, CG_WAVELET_K);
    } else {
        scale_real(x, n, even, CG_WAVELET_K);
        scale_real(x, n, odd, 1 / CG_WAVELET_K);
        for (int pass = 3; pass >= 0; pass--)
            lift_real(x, n, pass % 2 ? even : odd, -weights[pass]);
    }
}

typedef struct axis {
    int size, tile;
    size_t stride;
} axis;

static void transform_lines(const work *job, axis along, value *const *lines, int line_count, lanes *x)
{
    const bool inverse = job->wavelet->inverse;
    for (int origin = 0; origin < along.size; origin += along.tile) {
        const int first = cg_wavelet_reduce(origin, job->level);
        const int end = cg_wavelet_span_end(origin, along.tile, along.size, job->level);
        for (int i = first; i < end; i++) {
            size_t from = (size_t)(origin + (inverse ? cg_wavelet_band_place(i, first, end) : i - first));
            for (int k = 0; k < line_count; k++)
                x[i - first].of[k] = lines[k][from * along.stride];
        }
        lift(job->wavelet, x, end - first, first & 1);
        for (int i = first; i < end; i++) {
            size_t to = (size_t)(origin + (inverse ? i - first : cg_wavelet_band_place(i, first, end)));
            for (int k = 0; k < line_count; k++)
                lines[k][to * along.stride] = x[i - first].of[k];
        }
    }
}

static void transform_share(void *context, int worker)
{
    const work *job = context;
    const cg_wavelet *wavelet = job->wavelet;
    const int channels = wavelet->channels;
    const axis x = {wavelet->width, wavelet->tile_width, (size_t)channels};
    const axis y = {wavelet->height, wavelet->tile_height, (size_t)wavelet->width * (size_t)channels};
    const axis along = job->vertical ? y : x, across = job->vertical ? x : y;
    const int count = cg_wavelet_line_count(across.tile, across.size, job->level) * channels;
    const int share = cg_wavelet_reduce(count / job->workers + 1, 4) * LANES;
    const int end = (worker + 1) * share < count ? (worker + 1) * share : count;
    for (int line = worker * share; line < end;) {
        value *lines[LANES];
        int gathered = 0;
        for (; line < end && gathered < LANES; line++) {
            int place = cg_wavelet_line_place(line / channels, across.tile, across.size, job->level);
            if (place >= 0)
                lines[gathered++] = job->frame + (size_t)place * across.stride + line % channels;
        }
        transform_lines(job, along, lines, gathered, job->scratch + (size_t)worker * scratch_rows(wavelet));
    }
}

static void mix_colours(const cg_wavelet *wavelet, value *pixel)
{
    static const float to_ycc[] = {CG_WAVELET_TO_YCC}, to_rgb[] = {CG_WAVELET_TO_RGB};
    const value a = pixel[0], b = pixel[1], c = pixel[2];
    if (!wavelet->reversible) {
        const float *row = wavelet->inverse ? to_rgb : to_ycc;
        for (int k = 0; k < 3; k++, row += 3)
            pixel[k].real = row[0] * a.real + row[1] * b.real + row[2] * c.real;
    } else if (wavelet->inverse) {
        pixel[1].whole = a.whole - floor_shift(b.whole + c.whole, 2);
        pixel[0].whole = c.whole + pixel[1].whole;
        pixel[2].whole = b.whole + pixel[1].whole;
    } else {
        pixel[0].whole = floor_shift(a.whole + 2 * b.whole + c.whole, 2);
        pixel[1].whole = c.whole - b.whole;
        pixel[2].whole = a.whole - b.whole;
    }
}

static void unpack_row(void *context, int row)
{
    const work *job = context;
    const cg_wavelet wavelet = *job->wavelet;
    const size_t length = (size_t)wavelet.width * (size_t)wavelet.channels, first = (size_t)row * length;
    const bool is_real = wavelet.bits == CG_WAVELET_REAL_BITS;
    if (is_real)
        memcpy(job->frame + first, (const float *)job->in + first, length * sizeof(float));
    for (size_t i = first; !is_real && i < first + length; i++) {
        int sample = wavelet.bits > 8 ? ((const uint16_t *)job->in)[i] : ((const uint8_t *)job->in)[i];
        sample -= 1 << (wavelet.bits - 1);
        job->frame[i] = wavelet.reversible ? (value){.whole = (uint32_t)sample} : (value){.real = (float)sample};
    }
    for (size_t i = first; wavelet.colour_transform && i < first + length; i += 3)
        mix_colours(&wavelet, job->frame + i);
}

static void pack_row(void *context, int row)
{
    const work *job = context;
    const cg_wavelet wavelet = *job->wavelet;
    const size_t length = (size_t)wavelet.width * (size_t)wavelet.channels, first = (size_t)row * length;
    for (size_t i = first; wavelet.colour_transform && i < first + length; i += 3)
        mix_colours(&wavelet, job->frame + i);
    if (wavelet.bits == CG_WAVELET_REAL_BITS) {
        memcpy((float *)job->out + first, job->frame + first, length * sizeof(float));
        return;
    }
    const float shift = (float)(1 << (wavelet.bits - 1));
    for (size_t i = first; i < first + length; i++) {
        float sample = wavelet.reversible ? (float)(int32_t)job->frame[i].whole : rintf(job->frame[i].real);
        sample = sample >= shift ? 2 * shift - 1 : sample > -shift ? sample + shift : 0;
        if (wavelet.bits > 8)
            ((uint16_t *)job->out)[i] = (uint16_t)sample;
        else
            ((uint8_t *)job->out)[i] = (uint8_t)sample;
    }
}

static cg_status transform_frame(work *job, cg_pool *pool, double done, double total, cg_task *task, cg_error *err)
{
    const cg_wavelet *wavelet = job->wavelet;
    CG_TRY(cg_task_poll(task, done, total, err));
    if (wavelet->inverse) {
        memcpy(job->frame, job->in, cg_wavelet_frame_bytes(wavelet, true));
    } else {
        job->frame = job->out;
        cg_pool_run(pool, wavelet->height, unpack_row, job);
    }
    for (int step = 0; step < 2 * wavelet->levels; step++) {
        const int pass = wavelet->inverse ? 2 * wavelet->levels - 1 - step : step;
        job->level = pass / 2;
        job->vertical = pass % 2 == 0;
        cg_pool_run(pool, job->workers, transform_share, job);
        CG_TRY(cg_task_poll(task, done, total, err));
    }
    if (wavelet->inverse)
        cg_pool_run(pool, wavelet->height, pack_row, job);
    return CG_OK;
}

size_t cg_wavelet_cpu_bytes(const cg_wavelet *wavelet, const cg_pool *pool)
{
    return (size_t)cg_pool_threads(pool) * scratch_rows(wavelet) * sizeof(lanes) +
           (wavelet->inverse ? cg_wavelet_frame_bytes(wavelet, true) : 0);
}

cg_status cg_wavelet_on_cpu(const cg_wavelet *wavelet, cg_wavelet_frames frames, cg_pool *pool, cg_task *task,
                            cg_error *err)
{
    const double start_us = cg_clock_us();
    work job = {.wavelet = wavelet, .workers = cg_pool_threads(pool)};
    job.scratch = calloc(1, cg_wavelet_cpu_bytes(wavelet, pool));
    if (!job.scratch)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the transform");
    job.frame = (value *)(job.scratch + (size_t)job.workers * scratch_rows(wavelet));
    cg_status status = CG_OK;
    for (size_t i = 0; i < frames.end - frames.first && status == CG_OK; i++) {
        job.in = (const char *)frames.in + i * cg_wavelet_frame_bytes(wavelet, wavelet->inverse);
        job.out = (char *)frames.out + i * cg_wavelet_frame_bytes(wavelet, !wavelet->inverse);
        status = transform_frame(&job, pool, (double)(frames.first + i), (double)frames.total, task, err);
    }
    free(job.scratch);
    task->timing.solve_us += cg_clock_us() - start_us;
    return status;
}
