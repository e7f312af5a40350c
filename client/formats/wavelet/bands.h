// A picture of wavelet coefficients.
#pragma once
#include "client/formats/image/image.h"
#include "proto/array.h"

// Fills an 8-bit image of the frame's size: LL as a small picture, and the other bands by magnitude, dark where they
// are near 0. `result` is that of wavelet.transform, and `coefficients` one aligned frame of i32 or f32.
void cg_draw_bands(cg_image *picture, const cJSON *result, const cg_array *coefficients);
