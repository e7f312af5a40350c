#version 450
// A workgroup finds the strongest Harris corner of one region, the first in reading order among equals. Binds the
// current pyramid, and a cg_corner for each region.
#include "shaders/tracking/pyramid.h"

layout(local_size_x = CG_TRACK_CORNER_GROUP) in;
layout(binding = CG_TRACK_BIND_CURRENT) uniform usampler2DArray current;
layout(std430, binding = CG_TRACK_BIND_RESULTS) restrict writeonly buffer Corners { ivec2 corners[]; };

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int region;
layout(location = 3) uniform int margin;

shared int best_response, best_index; // the bits of positive floats are ordered like integers

const int STRIP = 6; // pixels of a column that share their gradients
int own_response, own_index;

void offer(ivec3 sums, int index)
{
    // Rounded step by step as on the CPU, so that both choose the same pixel.
    vec3 m = vec3(sums);
    precise float trace = m.x + m.z;
    precise float strength = (m.x * m.z - m.y * m.y) - CG_TRACK_HARRIS_K * (trace * trace);
    int bits = floatBitsToInt(strength);
    if (bits > own_response || (bits == own_response && bits > 0 && index < own_index)) {
        own_response = bits;
        own_index = index;
    }
}

int dot3(ivec3 a, ivec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// Walks down from `top`. A vector holds the column and its two neighbours, and a pair the two rows before this one.
void scan_strip(ivec2 top, int end_y)
{
    const ivec3 NONE = ivec3(0);
    ivec3 slopes[2] = {NONE, NONE}, blurs[2] = {NONE, NONE}, moments[2] = {NONE, NONE};
    for (int k = -2; k < STRIP + 2; k++) {
        int p[5];
        for (int i = 0; i < 5; i++)
            p[i] = pixel(current, ivec3(width, height, 0), top + ivec2(i - 2, k));
        ivec3 left = ivec3(p[0], p[1], p[2]), right = ivec3(p[2], p[3], p[4]);
        ivec3 slope = right - left, blur = left + 2 * ivec3(p[1], p[2], p[3]) + right;
        ivec3 gx = slopes[0] + 2 * slopes[1] + slope, gy = blur - blurs[0]; // a row above
        ivec3 moment = ivec3(dot3(gx, gx), dot3(gx, gy), dot3(gy, gy));
        int y = top.y + k - 2;
        if (k >= 2 && y < end_y)
            offer(moments[0] + moments[1] + moment, y * width + top.x);
        slopes = ivec3[](slopes[1], slope);
        blurs = ivec3[](blurs[1], blur);
        moments = ivec3[](moments[1], moment);
    }
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    if (lane == 0) {
        best_response = 0;
        best_index = width * height;
    }
    barrier(); // the bests are cleared

    ivec2 origin = ivec2(gl_WorkGroupID.xy) * region, low = max(origin, margin);
    ivec2 size = max(min(origin + region, ivec2(width, height) - margin) - low, 0);
    own_response = 0;
    own_index = width * height;
    for (int k = lane; k < size.x * ((size.y + STRIP - 1) / STRIP); k += CG_TRACK_CORNER_GROUP)
        scan_strip(low + ivec2(k % size.x, k / size.x * STRIP), low.y + size.y);
    atomicMax(best_response, own_response);
    barrier(); // the best response is known
    if (own_response == best_response)
        atomicMin(best_index, own_index);
    barrier(); // and its first pixel
    if (lane == 0)
        corners[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = ivec2(best_response, best_index);
}
