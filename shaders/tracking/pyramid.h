// Reading a pyramid in a kernel. A level is (width, height, its number).
#pragma once
#include "shaders/texture.h"
#include "shaders/tracking/layout.h"

ivec3 level_of(int width, int height, int depth)
{
    return ivec3((ivec2(width, height) + (1 << depth) - 1) >> depth, depth);
}

// Outside the frame, the nearest pixel inside it.
int pixel(usampler2DArray pyramid, ivec3 level, ivec2 at)
{
    return int(texelFetch(pyramid, texel_of(clamp(at, ivec2(0), level.xy - 1), level.z), level.z).r);
}
