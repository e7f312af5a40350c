#include "tests/support/support.h"
#include "tests/unit/matrix_rig.h"
#include "wavelet/wavelet.h"

#include <math.h>

static void *transform(cg_wavelet wavelet, bool inverse, const void *in, size_t count, cg_gpu *gpu, cg_pool *pool)
{
    wavelet.inverse = inverse;
    void *out = test_defer(free, malloc(count * cg_wavelet_frame_bytes(&wavelet, !inverse)));
    const cg_wavelet_frames frames = {in, out, 0, count, count};
    cg_error err = {0};
    cr_assert_eq(gpu ? cg_wavelet_on_gpu(&wavelet, frames, gpu, pool, &(cg_task){0}, &err)
                     : cg_wavelet_on_cpu(&wavelet, frames, pool, &(cg_task){0}, &err),
                 CG_OK, "%s", err.message);
    return out;
}

static cg_wavelet one_row(int width, int tile, bool reversible)
{
    return (cg_wavelet){.width = width,
                        .height = 1,
                        .channels = 1,
                        .bits = 8,
                        .tile_width = tile,
                        .tile_height = 1,
                        .levels = 1,
                        .reversible = reversible};
}

Test(wavelet, five_three_rounds_down_and_takes_parity_from_the_absolute_coordinate)
{
    // Shifted, the tiles are {2, -5, 1}, {7, 0, -4} from coordinate 3, and {9} at coordinate 6.
    // First: d = -5 - floor(3/2) = -6, and both s gain floor(-10/4) = -3.
    // Second: d = 7 and -4, and s = floor(5/4) = 1.
    const uint8_t samples[] = {130, 123, 129, 135, 128, 124, 137};
    const int32_t expected[] = {-1, -2, -6, 1, 7, -4, 9};
    cr_expect_arr_eq(transform(one_row(7, 3, true), false, samples, 1, NULL, NULL), expected, sizeof expected);
    const int32_t singles[] = {2, -10};
    cr_expect_arr_eq(transform(one_row(2, 1, true), false, samples, 1, NULL, NULL), singles, sizeof singles);
}

Test(wavelet, nine_seven_turns_an_impulse_into_the_published_filter_taps)
{
    const double low[] = {0.602949018236, -0.078223266529, 0.026748757411}, high[] = {-0.591271763114, 0.091271763114};
    uint8_t samples[32];
    memset(samples, 128, sizeof samples);
    samples[16] = 228;
    const float *bands = transform(one_row(32, 32, false), false, samples, 1, NULL, NULL);
    for (int k = 0; k < 3; k++)
        cr_expect_float_eq(bands[8 + k], 100 * low[k], 1e-4); // single precision
    for (int k = 0; k < 2; k++)
        cr_expect_float_eq(bands[16 + 8 + k], 100 * high[k], 1e-4);
}

static void expect_agreement(cg_wavelet wavelet, size_t frames, cg_gpu *gpu, cg_pool *pool)
{
    const size_t count = frames * cg_wavelet_samples(&wavelet),
                 bytes = frames * cg_wavelet_frame_bytes(&wavelet, false);
    uint16_t *samples = test_defer(free, malloc(2 * count));
    uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        samples[i] = state >> (wavelet.bits > 8 ? 32 - wavelet.bits : 16);
    }
    const float *reference = transform(wavelet, false, samples, frames, NULL, pool);
    const float *device = transform(wavelet, false, samples, frames, gpu, pool);
    double error = 0;
    for (size_t i = 0; !wavelet.reversible && i < count; i++)
        error = fmax(error, fabsf(reference[i] - device[i]));
    cr_expect(wavelet.reversible ? memcmp(reference, device, 4 * count) == 0 : error < ldexp(1e-3, wavelet.bits - 8),
              "%d x %d in tiles of %d", wavelet.width, wavelet.height, wavelet.tile_width);
    cr_expect_eq(memcmp(transform(wavelet, true, device, frames, gpu, pool), samples, bytes), 0);
    cr_expect_eq(memcmp(transform(wavelet, true, reference, frames, NULL, pool), samples, bytes), 0);
}

Test(wavelet, the_kernels_match_the_reference_and_both_restore_the_samples)
{
    // Width, height, channels, bits, tile width and height, levels. The last is large enough for shared copies.
    static const int cases[][7] = {{1, 1, 1, 8, 1, 1, 2},        {2, 9, 3, 12, 2, 9, 16}, {53, 37, 3, 16, 5, 7, 4},
                                   {71, 130, 1, 8, 33, 101, 5},  {19, 6, 3, 8, 1, 3, 2},  {17, 17, 1, 9, 17, 17, 0},
                                   {259, 173, 3, 8, 259, 173, 3}};
    cg_gpu *gpu = rig_gpu();
    cg_pool *pool = rig_pool(3);
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const int *c = cases[i / 2];
        expect_agreement((cg_wavelet){c[0], c[1], c[2], c[3], c[4], c[5], c[6], i % 2, c[2] == 3, false}, 2, gpu, pool);
    }
}
