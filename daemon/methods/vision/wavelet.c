// wavelet.transform.
#include "wavelet/wavelet.h"
#include "base/clock.h"
#include "base/pages.h"
#include "methods/table.h"
#include "methods/vision/pixels.h"

#include <math.h>
#include <stdio.h>

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, TEXT_NUMBER_BYTES = 12 };
static const float LARGEST_COEFFICIENT = 1e20F; // leaves the inverse room to grow without overflow

typedef struct job {
    cg_wavelet wavelet;
    cg_shape shape; // of the input, and so of the output
    size_t frames;
    const char *in;
    cg_gpu *gpu;
    void *text_values; // holds the output until it is written as text
} job;

static cg_status read_shape(const cg_params *params, const char *name, job *work, cg_error *err)
{
    const cg_shape shape = work->shape;
    const size_t *size = shape.size + (shape.rank == 4), channels = shape.rank > 2 ? size[2] : 1;
    work->frames = shape.rank == 4 ? shape.size[0] : 1;
    if (shape.rank < 2 || (channels != 1 && channels != 3) || work->frames == 0)
        return cg_params_fail(params, name, err,
                              "must have the shape [height, width], [height, width, channels] or "
                              "[frames, height, width, channels], with 1 or 3 channels");
    CG_TRY(cg_pixels_check_size(params, name, size[1], size[0], err));
    work->wavelet.height = work->wavelet.tile_height = (int)size[0];
    work->wavelet.width = work->wavelet.tile_width = (int)size[1];
    work->wavelet.channels = (int)channels;
    return CG_OK;
}

static cg_status read_tile_side(const cg_params *params, const char *name, int *side, cg_error *err)
{
    int given = *side;
    CG_TRY(cg_params_whole(params, name, &given, err));
    *side = given < *side ? given : *side;
    return CG_OK;
}

static size_t find_other_than_byte(const void *values, size_t first, size_t end)
{
    const double *x = values;
    while (first < end && x[first] >= 0 && x[first] <= UINT8_MAX && x[first] == floor(x[first]))
        first++;
    return first;
}

static size_t find_fraction(const void *values, size_t first, size_t end)
{
    const double *x = values;
    while (first < end && x[first] == floor(x[first]))
        first++;
    return first;
}

// Floats that would do as 8-bit samples are taken as those, and so is any image with a number of bits or with 5/3.
// JSON has no types, so a list is of floats if it has a fraction.
static cg_status is_real_by_default(const cg_params *params, const cg_array *array, bool *is_real, cg_error *err)
{
    int filter = 1;
    CG_TRY(cg_params_one_of(params, "filter", &filter, err));
    if (filter == 0 || cg_params_get(params, "bits") ||
        !(array->list || array->dtype == CG_F32 || array->dtype == CG_F64))
        return CG_OK;
    cg_doubles given;
    CG_TRY(cg_params_doubles(params, "image", &given, err));
    *is_real = cg_pixels_find(params->call, given.count, array->list ? find_fraction : find_other_than_byte,
                              given.values) < given.count;
    return CG_OK;
}

static cg_status read_samples_kind(const cg_params *params, const cg_array *array, cg_wavelet *wavelet, cg_error *err)
{
    const cg_dtype dtype = array->list ? CG_I32 : array->dtype;
    bool is_real = false;
    CG_TRY(cg_params_bool(params, "real", &is_real, err));
    if (!wavelet->inverse && !cg_params_get(params, "real"))
        CG_TRY(is_real_by_default(params, array, &is_real, err));
    int filter = is_real || (wavelet->inverse && (dtype == CG_F32 || dtype == CG_F64));
    CG_TRY(cg_params_one_of(params, "filter", &filter, err));
    wavelet->reversible = filter == 0;
    if (is_real && (wavelet->reversible || cg_params_get(params, "bits")))
        return cg_params_fail(params, "real", err, "takes the filter 9/7 and no bits, since 5/3 is for whole numbers");
    wavelet->bits = is_real ? CG_WAVELET_REAL_BITS : !wavelet->inverse && dtype == CG_U16 ? 16 : 8;
    return cg_params_whole(params, "bits", &wavelet->bits, err);
}

static cg_status read_options(const cg_params *params, const cg_array *array, cg_wavelet *wavelet, cg_error *err)
{
    CG_TRY(read_samples_kind(params, array, wavelet, err));
    CG_TRY(cg_params_whole(params, "levels", &wavelet->levels, err));
    CG_TRY(read_tile_side(params, "tile_width", &wavelet->tile_width, err));
    CG_TRY(read_tile_side(params, "tile_height", &wavelet->tile_height, err));
    CG_TRY(cg_params_bool(params, "colour_transform", &wavelet->colour_transform, err));
    if (wavelet->colour_transform && wavelet->channels != 3)
        return cg_params_fail(params, "colour_transform", err, "needs a colour image, and this one is grey");
    return CG_OK;
}

static size_t find_too_large(const void *reals, size_t first, size_t end)
{
    while (first < end && fabsf(((const float *)reals)[first]) <= LARGEST_COEFFICIENT)
        first++;
    return first;
}

static cg_status read_reals(cg_call *call, const char *name, const cg_array *array, const void **out, cg_error *err)
{
    const float *reals = cg_array_in_place(array, CG_F32);
    if (!reals) {
        cg_doubles given;
        CG_TRY(cg_params_doubles(&call->params, name, &given, err));
        float *copy = cg_call_alloc(call, given.count, sizeof *copy, err);
        if (!copy)
            return err->status;
        for (size_t i = 0; i < given.count; i++)
            copy[i] = fabs(given.values[i]) <= LARGEST_COEFFICIENT ? (float)given.values[i] : NAN;
        reals = copy;
    }
    const size_t wrong = cg_pixels_find(call, array->count, find_too_large, reals);
    if (wrong < array->count)
        return cg_params_fail(&call->params, name, err, "must be finite and below 1e20, unlike element %zu", wrong);
    *out = reals;
    return CG_OK;
}

static cg_status read_job(cg_call *call, job *work, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_wavelet *wavelet = &work->wavelet;
    wavelet->inverse = cg_params_get(params, "coefficients") != NULL;
    const char *name = wavelet->inverse ? "coefficients" : "image";
    cg_array array;
    CG_TRY(cg_params_array(params, name, &array, err));
    work->shape = array.shape;
    CG_TRY(read_shape(params, name, work, err));
    CG_TRY(read_options(params, &array, wavelet, err));
    const void *in = NULL;
    if (!wavelet->inverse && wavelet->bits != CG_WAVELET_REAL_BITS) {
        CG_TRY(cg_pixels_read(params, name, &array, wavelet->bits, &in, err));
    } else if (wavelet->reversible) {
        cg_ints given = {.values = cg_array_in_place(&array, CG_I32)}; // any value will do
        if (!given.values)
            CG_TRY(cg_params_ints(params, name, &given, err));
        in = given.values;
    } else {
        CG_TRY(read_reals(call, name, &array, &in, err));
    }
    work->in = in;
    return CG_OK;
}

static void touch_pages(void *memory, int part)
{
    for (size_t at = 0; at < HUGE_PAGE_BYTES; at += PAGE_BYTES)
        ((char *)memory)[(size_t)part * HUGE_PAGE_BYTES + at] = 0;
}

static cg_status transform(cg_call *call, job *work, cg_wavelet_frames frames, cg_error *err)
{
    if (work->gpu) {
        const cg_status status = cg_wavelet_on_gpu(&work->wavelet, frames, work->gpu, call->pool, &call->task, err);
        if (status != CG_ERR_MEMORY || call->backend != CG_BACKEND_AUTO || frames.first > 0)
            return status;
        work->gpu = NULL;
    }
    if (frames.first == 0)
        CG_TRY(cg_task_reserve(&call->task, cg_wavelet_cpu_bytes(&work->wavelet, call->pool), err));
    return cg_wavelet_on_cpu(&work->wavelet, frames, call->pool, &call->task, err);
}

// Transforms `count` frames, straight into the message when that is binary.
static cg_status write_frames(cg_call *call, job *work, cg_writer *writer, size_t first, size_t count, cg_error *err)
{
    const cg_wavelet *wavelet = &work->wavelet;
    const char *key = wavelet->inverse ? "image" : "coefficients";
    const bool gives_whole_samples = wavelet->inverse && wavelet->bits != CG_WAVELET_REAL_BITS;
    const cg_dtype dtype = gives_whole_samples   ? (wavelet->bits > 8 ? CG_U16 : CG_U8)
                           : wavelet->reversible ? CG_I32
                                                 : CG_F32;
    const size_t size_bytes = count * cg_wavelet_frame_bytes(wavelet, !wavelet->inverse);
    cg_shape shape = work->shape;
    if (shape.rank == 4)
        shape.size[0] = count;

    const double start_us = cg_clock_us();
    if (first == 0) {
        const size_t reply_bytes = writer->binary ? size_bytes : cg_shape_count(shape) * TEXT_NUMBER_BYTES;
        CG_TRY(cg_call_expect_reply(call, reply_bytes, err));
        CG_TRY(cg_task_reserve(&call->task, reply_bytes, err));
        if (!writer->binary && !(work->text_values = cg_call_alloc(call, size_bytes, 1, err)))
            return err->status;
    }
    void *out = writer->binary ? cg_write_reference(writer, key, dtype, shape) : work->text_values;
    if (!out)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the reply");
    // Fresh pages are slow to fault in, so all threads do that before the device has to wait for them.
    cg_pool_run(call->pool, (int)(size_bytes / HUGE_PAGE_BYTES), touch_pages, cg_prefer_huge_pages(out, size_bytes));
    call->task.timing.setup_us += cg_clock_us() - start_us;

    const char *in = work->in + first * cg_wavelet_frame_bytes(wavelet, wavelet->inverse);
    CG_TRY(transform(call, work, (cg_wavelet_frames){in, out, first, first + count, work->frames}, err));
    if (!writer->binary)
        cg_write_array(writer, key, dtype, out, shape);
    return CG_OK;
}

static void describe(cg_writer *result, const job *work)
{
    const cg_wavelet *wavelet = &work->wavelet;
    cg_write_string(result, "filter", wavelet->reversible ? "5/3" : "9/7");
    cg_write_int(result, "levels", wavelet->levels);
    cg_write_int(result, "frames", (int64_t)work->frames);
    cg_write_int(result, "width", wavelet->width);
    cg_write_int(result, "height", wavelet->height);
    cg_write_int(result, "channels", wavelet->channels);
    cg_write_int(result, "bits", wavelet->bits);
    cg_write_int(result, "tile_width", wavelet->tile_width);
    cg_write_int(result, "tile_height", wavelet->tile_height);
    cg_write_bool(result, "colour_transform", wavelet->colour_transform);
    cg_write_bool(result, "real", wavelet->bits == CG_WAVELET_REAL_BITS);
}

// Coefficients do not show how they were made, and the wrong settings give a wrong image with no other sign.
static void warn_of_guesses(cg_call *call, const cg_wavelet *wavelet)
{
    const cg_params *params = &call->params;
    const bool lacks_kind = !wavelet->reversible && !cg_params_get(params, "real") && !cg_params_get(params, "bits");
    if (!wavelet->inverse || (cg_params_get(params, "levels") && !lacks_kind))
        return;
    char text[240];
    (void)snprintf(text, sizeof text,
                   "the settings that made the coefficients were not all given, so the inverse took the filter %s, %d "
                   "levels and %s samples; if they were others, the image is wrong",
                   wavelet->reversible ? "5/3" : "9/7", wavelet->levels,
                   wavelet->bits == CG_WAVELET_REAL_BITS ? "real"
                   : wavelet->bits > 8                   ? "deep whole"
                                                         : "8-bit");
    cg_call_warn(call, &(cg_call_warning){.code = "guessed_settings", .message = text});
}

cg_status cg_method_wavelet_transform(cg_call *call, cg_error *err)
{
    job work = {0};
    const double start_us = cg_clock_us();
    CG_TRY(read_job(call, &work, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    CG_TRY(cg_call_gpu_for(call, CG_WORK_WAVELET, (double)cg_wavelet_samples(&work.wavelet), &work.gpu, err));
    if (work.gpu && call->backend == CG_BACKEND_AUTO && !cg_wavelet_fits(&work.wavelet, cg_gpu_device(work.gpu)))
        work.gpu = NULL;

    if (!call->stream)
        CG_TRY(write_frames(call, &work, call->result, 0, work.frames, err));
    for (size_t frame = 0; call->stream && frame < work.frames; frame++) {
        CG_TRY(write_frames(call, &work, cg_call_begin_chunk(call, frame), frame, 1, err));
        CG_TRY(cg_call_send_chunk(call, err));
    }
    cg_call_write_verdict(call, true, work.gpu);
    describe(call->result, &work);
    warn_of_guesses(call, &work.wavelet);
    return CG_OK;
}
