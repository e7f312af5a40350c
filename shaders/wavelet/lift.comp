#version 450
// One level along one axis, in either direction. An invocation lifts a run of one line in registers, with the four
// neighbours on each side that the filter reaches, so there is no barrier. Binds the frame to read and the one to
// write; a 9/7 coefficient is kept as the bits of its float.
#include "shaders/wavelet/layout.h"

layout(local_size_x = CG_WAVELET_GROUP_X, local_size_y = CG_WAVELET_GROUP_Y) in;
layout(std430, binding = CG_WAVELET_BIND_FROM) restrict readonly buffer From { int source[]; };
layout(std430, binding = CG_WAVELET_BIND_TO) restrict writeonly buffer To { int target[]; };

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int channels;
layout(location = 3) uniform int tile_width;
layout(location = 4) uniform int tile_height;
layout(location = 5) uniform int level;
layout(location = 6) uniform int vertical;
layout(location = 7) uniform int backward;
layout(location = 8) uniform int reversible;

const int REACH = 4, WINDOW = CG_WAVELET_RUN + 2 * REACH;
int x[WINDOW]; // x[0] is at an even coordinate

#define LIFT(values, start, term) for (int i = start; i < WINDOW - 1; i += 2) values[i] += term
#define NEIGHBOURS(values) (values[i - 1] + values[i + 1])

void lift_5_3()
{
    if (backward == 0) {
        LIFT(x, 1, -(NEIGHBOURS(x) >> 1));
        LIFT(x, 2, (NEIGHBOURS(x) + 2) >> 2);
    } else {
        LIFT(x, 2, -((NEIGHBOURS(x) + 2) >> 2));
        LIFT(x, 1, NEIGHBOURS(x) >> 1);
    }
}

void lift_9_7()
{
    const float K = CG_WAVELET_K;
    float f[WINDOW];
    if (backward == 0) {
        for (int i = 0; i < WINDOW; i++)
            f[i] = intBitsToFloat(x[i]);
        LIFT(f, 1, CG_WAVELET_ALPHA * NEIGHBOURS(f));
        LIFT(f, 2, CG_WAVELET_BETA * NEIGHBOURS(f));
        LIFT(f, 1, CG_WAVELET_GAMMA * NEIGHBOURS(f));
        LIFT(f, 2, CG_WAVELET_DELTA * NEIGHBOURS(f));
        for (int i = 0; i < WINDOW; i++)
            x[i] = floatBitsToInt(f[i] * ((i & 1) == 0 ? 1 / K : K));
    } else {
        for (int i = 0; i < WINDOW; i++)
            f[i] = intBitsToFloat(x[i]) * ((i & 1) == 0 ? K : 1 / K);
        LIFT(f, 2, -CG_WAVELET_DELTA * NEIGHBOURS(f));
        LIFT(f, 1, -CG_WAVELET_GAMMA * NEIGHBOURS(f));
        LIFT(f, 2, -CG_WAVELET_BETA * NEIGHBOURS(f));
        LIFT(f, 1, -CG_WAVELET_ALPHA * NEIGHBOURS(f));
        for (int i = 0; i < WINDOW; i++)
            x[i] = floatBitsToInt(f[i]);
    }
}

// The only sample of a span, at an odd coordinate.
int scale_single(int value)
{
    if (reversible != 0)
        return backward == 0 ? value * 2 : value >> 1;
    return floatBitsToInt(intBitsToFloat(value) * (backward == 0 ? 2.0 : 0.5));
}

int mirror(int i, int first, int end)
{
    if (i >= first && i < end)
        return i;
    int period = 2 * (end - first - 1), offset = abs(i - first) % period;
    return first + min(offset, period - offset);
}

void main()
{
    // Each pair is (along the line, across it). Neighbouring invocations stay neighbours in memory on both axes.
    ivec2 id = ivec2(gl_GlobalInvocationID.xy), size = ivec2(width, height), tile = ivec2(tile_width, tile_height);
    ivec2 stride = ivec2(channels, width * channels);
    int channel = id.x % channels;
    id.x /= channels;
    if (vertical != 0) {
        id = id.yx;
        size = size.yx;
        tile = tile.yx;
        stride = stride.yx;
    }
    int runs = cg_wavelet_runs_per_tile(tile.x, level), origin = id.x / runs * tile.x;
    int first = cg_wavelet_reduce(origin, level), end = cg_wavelet_span_end(origin, tile.x, size.x, level);
    int start = (first & ~1) + id.x % runs * CG_WAVELET_RUN;
    int line = cg_wavelet_line_place(id.y, tile.y, size.y, level);
    if (line < 0 || max(start, first) >= end)
        return;
    int base = origin * stride.x + line * stride.y + channel;
    if (end - first == 1) {
        target[base] = (first & 1) == 0 ? source[base] : scale_single(source[base]);
        return;
    }

    for (int k = 0; k < WINDOW; k++) {
        int i = mirror(start - REACH + k, first, end);
        x[k] = source[base + (backward == 0 ? i - first : cg_wavelet_band_place(i, first, end)) * stride.x];
    }
    if (reversible != 0)
        lift_5_3();
    else
        lift_9_7();
    for (int k = 0; k < CG_WAVELET_RUN; k++) {
        int i = start + k;
        if (i >= first && i < end)
            target[base + (backward == 0 ? cg_wavelet_band_place(i, first, end) : i - first) * stride.x] = x[REACH + k];
    }
}
