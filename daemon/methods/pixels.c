#include "methods/pixels.h"

cg_status cg_pixels_check_size(const cg_params *params, const char *name, size_t width, size_t height, cg_error *err)
{
    if (width > 0 && height > 0 && width <= CG_PIXELS_MAX_SIDE && height <= CG_PIXELS_MAX_SIDE &&
        width * height <= CG_PIXELS_MAX_COUNT)
        return CG_OK;
    return cg_params_fail(params, name, err, "is %zu x %zu, but a frame has sides from 1 to %d and at most %d pixels",
                          width, height, CG_PIXELS_MAX_SIDE, CG_PIXELS_MAX_COUNT);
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
        const uint16_t *deep = bits > 8 && bits < 16 ? *out : NULL;
        for (size_t i = 0; deep && i < array->count; i++)
            if (deep[i] >> bits)
                return refuse_sample(params, name, deep[i], bits, err);
        return CG_OK;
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
