#version 450
// An invocation makes one value of the frame to transform: level shift, then the colour transform if there is one.
// Binds the packed samples and the frame.
#include "shaders/wavelet/samples.h"

int shifted(int index)
{
    int word = source[index >> (bits > 8 ? 1 : 2)], offset = (index & 3) * STORED_BITS & 31;
    return int(bitfieldExtract(uint(word), offset, STORED_BITS)) - LEVEL_SHIFT;
}

float real(int index)
{
    return IS_REAL ? intBitsToFloat(source[index]) : float(shifted(index));
}

void main()
{
    int index = INVOCATION;
    if (index >= sample_count)
        return;
    if (colour_transform == 0) {
        target[index] = reversible != 0 ? shifted(index) : floatBitsToInt(real(index));
        return;
    }
    int channel = index % 3, pixel = index - channel;
    ivec3 ycc;
    if (reversible != 0) {
        ivec3 rgb = ivec3(shifted(pixel), shifted(pixel + 1), shifted(pixel + 2));
        ycc = ivec3((rgb.r + 2 * rgb.g + rgb.b) >> 2, rgb.b - rgb.g, rgb.r - rgb.g);
    } else {
        ycc = floatBitsToInt(vec3(real(pixel), real(pixel + 1), real(pixel + 2)) * mat3(CG_WAVELET_TO_YCC));
    }
    target[index] = ycc[channel];
}
