#include "client/formats/wavelet/bands.h"

#include "client/cli/output/summary.h"
#include "shaders/wavelet/layout.h"

#include <math.h>

static bool is_in_lowest_band(int i, int tile, int size, int levels)
{
    const int origin = i / tile * tile;
    return i - origin < cg_wavelet_span_end(origin, tile, size, levels) - cg_wavelet_reduce(origin, levels);
}

void cg_draw_bands(cg_image *picture, const cJSON *result, const cg_array *coefficients)
{
    const int levels = (int)cg_member_number(result, "levels");
    const int tile_width = (int)cg_member_number(result, "tile_width"),
              tile_height = (int)cg_member_number(result, "tile_height");
    const double half_range = exp2(cg_member_number(result, "bits") - 1);
    const void *values = coefficients->data;
    size_t i = 0;
    for (int y = 0; y < picture->height; y++) {
        const bool low_row = is_in_lowest_band(y, tile_height, picture->height, levels);
        for (int x = 0; x < picture->width; x++) {
            const bool low = low_row && is_in_lowest_band(x, tile_width, picture->width, levels);
            for (int channel = 0; channel < picture->channels; channel++, i++) {
                const double value =
                    coefficients->dtype == CG_F32 ? (double)((const float *)values)[i] : ((const int32_t *)values)[i];
                const double shade = low ? 128 + 128 * value / half_range : 255 * sqrt(2 * fabs(value) / half_range);
                ((uint8_t *)picture->samples)[i] = (uint8_t)fmin(fmax(shade, 0), 255);
            }
        }
    }
}
