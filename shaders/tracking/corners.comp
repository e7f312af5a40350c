#version 450
// A workgroup finds the strongest Harris corner of one region, the first in reading order among equals. Binds the
// current pyramid, and a cg_corner for each region.
#include "shaders/tracking/pyramid.h"

layout(local_size_x = CG_TRACK_CORNER_GROUP) in;
layout(std430, binding = CG_TRACK_BIND_CURRENT) restrict readonly buffer Current { uint current[]; };
layout(std430, binding = CG_TRACK_BIND_RESULTS) restrict writeonly buffer Corners { ivec2 corners[]; };

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int region;
layout(location = 3) uniform int margin;

shared int best_response, best_index; // the bits of positive floats are ordered like integers

float response(int centre)
{
    int p[25];
    for (int k = 0; k < 25; k++) {
        int index = centre + (k / 5 - 2) * width + k % 5 - 2;
        p[k] = PIXEL(current, index);
    }
    ivec3 sums = ivec3(0);
    for (int k = 0; k < 9; k++) {
        int i = 6 + k / 3 * 5 + k % 3;
        int gx = p[i - 4] + 2 * p[i + 1] + p[i + 6] - p[i - 6] - 2 * p[i - 1] - p[i + 4];
        int gy = p[i + 4] + 2 * p[i + 5] + p[i + 6] - p[i - 6] - 2 * p[i - 5] - p[i - 4];
        sums += ivec3(gx * gx, gx * gy, gy * gy);
    }
    // Rounded step by step as on the CPU, so that both choose the same pixel.
    vec3 m = vec3(sums);
    precise float trace = m.x + m.z;
    precise float strength = (m.x * m.z - m.y * m.y) - CG_TRACK_HARRIS_K * (trace * trace);
    return strength;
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
    int own_response = 0, own_index = width * height;
    for (int k = lane; k < size.x * size.y; k += CG_TRACK_CORNER_GROUP) {
        int index = (low.y + k / size.x) * width + low.x + k % size.x, bits = floatBitsToInt(response(index));
        if (bits > own_response) {
            own_response = bits;
            own_index = index;
        }
    }
    atomicMax(best_response, own_response);
    barrier(); // the best response is known
    if (own_response == best_response)
        atomicMin(best_index, own_index);
    barrier(); // and its first pixel
    if (lane == 0)
        corners[gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x] = ivec2(best_response, best_index);
}
