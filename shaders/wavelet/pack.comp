#version 450
// An invocation makes one word of packed samples: colour transform and level shift undone, rounded and clamped.
// Binds the frame and the packed samples.
#include "shaders/wavelet/samples.h"

int restored(int index)
{
    int value = source[index];
    if (colour_transform != 0) {
        int channel = index % 3, pixel = index - channel;
        ivec3 ycc = ivec3(source[pixel], source[pixel + 1], source[pixel + 2]);
        int green = ycc.x - ((ycc.y + ycc.z) >> 2);
        ivec3 rgb = reversible != 0 ? ivec3(ycc.z + green, green, ycc.y + green)
                                    : floatBitsToInt(intBitsToFloat(ycc) * mat3(CG_WAVELET_TO_RGB));
        value = rgb[channel];
    }
    if (IS_REAL)
        return value;
    if (reversible == 0)
        value = int(roundEven(clamp(intBitsToFloat(value), -float(LEVEL_SHIFT), float(LEVEL_SHIFT))));
    return clamp(value, -LEVEL_SHIFT, LEVEL_SHIFT - 1) + LEVEL_SHIFT;
}

void main()
{
    int per_word = 32 / STORED_BITS, first = INVOCATION * per_word, word = 0;
    if (first >= sample_count)
        return;
    for (int k = 0; k < per_word && first + k < sample_count; k++)
        word |= restored(first + k) << (k * STORED_BITS);
    target[INVOCATION] = word;
}
