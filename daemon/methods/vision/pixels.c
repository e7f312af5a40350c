#include "methods/vision/pixels.h"

#include <stdatomic.h>

enum { PART_VALUES = 1 << 17 };

cg_status cg_pixels_check_size(const cg_params *params, const char *name, size_t width, size_t height, cg_error *err)
{
    if (width > 0 && height > 0 && width <= CG_PIXELS_MAX_SIDE && height <= CG_PIXELS_MAX_SIDE &&
        width * height <= CG_PIXELS_MAX_COUNT)
        return CG_OK;
    return cg_params_fail(params, name, err, "is %zu x %zu, but a frame has sides from 1 to %d and at most %d pixels",
                          width, height, CG_PIXELS_MAX_SIDE, CG_PIXELS_MAX_COUNT);
}

typedef struct search {
    cg_pixels_scan scan;
    const void *context;
    size_t count;
    atomic_size_t found;
} search;

static void search_part(void *context, int part)
{
    search *job = context;
    const size_t first = (size_t)part * PART_VALUES,
                 end = job->count - first < PART_VALUES ? job->count : first + PART_VALUES;
    const size_t own = job->scan(job->context, first, end);
    for (size_t known = job->found; own < end && own < known;)
        if (atomic_compare_exchange_weak(&job->found, &known, own))
            break;
}

size_t cg_pixels_find(const cg_call *call, size_t count, cg_pixels_scan scan, const void *context)
{
    search job = {scan, context, count, count};
    cg_pool_run(call->pool, (int)((count + PART_VALUES - 1) / PART_VALUES), search_part, &job);
    return job.found;
}

typedef struct deep_samples {
    const uint16_t *values;
    int bits;
} deep_samples;

static size_t find_overflow(const void *context, size_t first, size_t end)
{
    const deep_samples *deep = context;
    while (first < end && deep->values[first] >> deep->bits == 0)
        first++;
    return first;
}

static cg_status refuse_sample(const cg_params *params, const char *name, int sample, int bits, cg_error *err)
{
    return cg_params_fail(params, name, err, "holds %d, but samples of %d bits go from 0 to %d", sample, bits,
                          (1 << bits) - 1);
}

cg_status cg_pixels_read(const cg_params *params, const char *name, const cg_array *array, int bits, const void **out,
                         cg_error *err)
{
    *out = cg_array_in_place(array, bits > 8 ? CG_U16 : CG_U8);
    if (*out) {
        if (bits == 8 || bits == 16)
            return CG_OK;
        const deep_samples deep = {*out, bits};
        const size_t wrong = cg_pixels_find(params->call, array->count, find_overflow, &deep);
        return wrong < array->count ? refuse_sample(params, name, deep.values[wrong], bits, err) : CG_OK;
    }
    cg_ints given;
    CG_TRY(cg_params_ints(params, name, &given, err));
    void *samples = cg_call_alloc(params->call, given.count, bits > 8 ? 2 : 1, err);
    if (!samples)
        return err->status;
    for (size_t i = 0; i < given.count; i++) {
        if (given.values[i] >> bits)
            return refuse_sample(params, name, given.values[i], bits, err);
        if (bits > 8)
            ((uint16_t *)samples)[i] = (uint16_t)given.values[i];
        else
            ((uint8_t *)samples)[i] = (uint8_t)given.values[i];
    }
    *out = samples;
    return CG_OK;
}
