#version 450
// An invocation puts every so many values from the ring of results into an array of [scenario, time, element]. A row
// whose value at `stop_at` is set has stopped, and gives NaN; a negative `stop_at` copies the values as they are.
#include "shaders/water/kernels/transfers.h"

layout(local_size_x = CG_TRANSFER_GROUP) in;
layout(std430, binding = CG_TRANSFER_BIND_RING) readonly buffer result_block { double results[]; };
layout(std430, binding = CG_TRANSFER_BIND_ARRAY) writeonly buffer double_block { double doubles[]; };
layout(std430, binding = CG_TRANSFER_BIND_ARRAY) writeonly buffer word_block { uint words[]; };
layout(location = CG_TRANSFER_AT_COUNT) uniform int count;
layout(location = CG_TRANSFER_AT_WIDTH) uniform int width;
layout(location = CG_TRANSFER_AT_ARRAY_FIRST) uniform int array_first;
layout(location = CG_TRANSFER_AT_IS_SINGLE) uniform int is_single;
layout(location = CG_TRANSFER_AT_RING_FIRST) uniform int ring_first;
layout(location = CG_TRANSFER_AT_RING_STRIDE) uniform int ring_stride;
layout(location = CG_PUT_AT_TIMES) uniform int times;
layout(location = CG_PUT_AT_TIME_STRIDE) uniform int time_stride;
layout(location = CG_PUT_AT_PICK) uniform int pick_at;
layout(location = CG_PUT_AT_STOP) uniform int stop_at;

// Both turn -0 into 0, by its bits, since a compiler may take the two as one.
double plain_double(double value)
{
    uvec2 bits = unpackDouble2x32(value);
    return packDouble2x32(bits == uvec2(0u, 0x80000000u) ? uvec2(0u) : bits);
}

uint plain_float_bits(double value)
{
    uint bits = floatBitsToUint(float(value));
    return bits == 0x80000000u ? 0u : bits;
}

void main()
{
    for (int i = int(gl_GlobalInvocationID.x); i < count; i += int(gl_NumWorkGroups.x) * CG_TRANSFER_GROUP) {
        int instant = i / width, row_at = ring_first + instant / times * ring_stride;
        double value = results[row_at + pick_at + instant % times * time_stride + i % width];
        bool has_stopped = stop_at >= 0 && results[row_at + max(stop_at, 0)] != 0.0;
        if (is_single != 0)
            words[array_first + i] = has_stopped ? 0x7FC00000u : plain_float_bits(value);
        else if (has_stopped)
            doubles[array_first + i] = packDouble2x32(uvec2(0u, 0x7FF80000u));
        else
            doubles[array_first + i] = stop_at >= 0 ? plain_double(value) : value;
    }
}
