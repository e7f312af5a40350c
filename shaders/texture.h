// How a pooled texture is addressed, for C and GLSL. A side may be longer than a device's largest texture, so the
// picture is cut along that side into pages, which are the layers of an array.
#pragma once

#define CG_TEXTURE_PAGE_BITS 14 // every OpenGL 4.5 device takes sides of 16,384

#ifdef GL_core_profile
ivec3 texel_of(ivec2 pixel, int level)
{
    int bits = CG_TEXTURE_PAGE_BITS - level;
    return ivec3(pixel & ((1 << bits) - 1), (pixel.x | pixel.y) >> bits);
}
#endif
