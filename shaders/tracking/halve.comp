#version 450
// An invocation makes a pixel of the next level, from 4 x 4 of this one with weights 1 3 3 1. Binds the current
// pyramid, and its next level as an image.
#include "shaders/tracking/pyramid.h"

layout(local_size_x = CG_TRACK_HALVE_SIDE, local_size_y = CG_TRACK_HALVE_SIDE) in;
layout(binding = CG_TRACK_BIND_CURRENT) uniform usampler2DArray current;
layout(binding = CG_TRACK_BIND_HALVED, r8ui) restrict writeonly uniform uimage2DArray halved;

layout(location = 0) uniform int width;
layout(location = 1) uniform int height;
layout(location = 2) uniform int depth;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    ivec3 fine = level_of(width, height, depth);
    if (any(greaterThanEqual(2 * at, fine.xy)))
        return;
    int sum = 32;
    for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2), weight = 1 + 2 * min(offset, 3 - offset);
        sum += weight.x * weight.y * pixel(current, fine, 2 * at - 1 + offset);
    }
    imageStore(halved, texel_of(at, depth + 1), uvec4(sum >> 6));
}
