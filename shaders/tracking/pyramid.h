// Reading a pyramid in a kernel. A level is (width, height, its first byte).
#pragma once
#include "shaders/tracking/layout.h"

#define PIXEL(words, index) int(bitfieldExtract(words[(index) >> 2], (3 & (index)) * 8, 8))

// Outside the frame, the nearest pixel inside it.
int pixel_index(ivec3 level, ivec2 at)
{
    at = clamp(at, ivec2(0), level.xy - 1);
    return level.z + at.y * level.x + at.x;
}

ivec3 next_level(ivec3 level)
{
    return ivec3((level.xy + 1) >> 1, level.z + ((level.x * level.y + 3) & ~3));
}
