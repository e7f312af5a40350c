#version 450
// An invocation makes four pixels of the next level, each from 4 x 4 of this one with weights 1 3 3 1. Binds the
// current pyramid.
#include "shaders/tracking/pyramid.h"

layout(local_size_x = CG_TRACK_HALVE_GROUP) in;
layout(std430, binding = CG_TRACK_BIND_CURRENT) restrict buffer Current { uint current[]; };

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int first_byte;

void main()
{
    ivec3 fine = ivec3(width, height, first_byte), coarse = next_level(fine);
    int first = int(gl_GlobalInvocationID.x) * 4;
    if (first >= coarse.x * coarse.y)
        return;
    uint word = 0;
    for (int k = 0; k < 4; k++) {
        ivec2 corner = 2 * ivec2((first + k) % coarse.x, (first + k) / coarse.x) - 1;
        int sum = 32;
        for (int tap = 0; tap < 16; tap++) {
            ivec2 offset = ivec2(tap & 3, tap >> 2), weight = 1 + 2 * min(offset, 3 - offset);
            int index = pixel_index(fine, corner + offset);
            sum += weight.x * weight.y * PIXEL(current, index);
        }
        word |= uint(sum >> 6) << (8 * k);
    }
    current[(coarse.z + first) >> 2] = word;
}
