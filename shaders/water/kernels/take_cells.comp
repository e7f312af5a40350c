#version 450
// An invocation takes every so many values of a caller's array into the ring of cells, and keeps them within their
// range. With `only_checks`, it leaves the first row that has a value out of range in the ring's first word instead.
#include "shaders/water/kernels/transfers.h"

layout(local_size_x = CG_TRANSFER_GROUP) in;
layout(std430, binding = CG_TRANSFER_BIND_RING) writeonly buffer cell_block { double cells[]; };
layout(std430, binding = CG_TRANSFER_BIND_RING) buffer fault_block { int faulty_row; };
layout(std430, binding = CG_TRANSFER_BIND_ARRAY) readonly buffer double_block { double doubles[]; };
layout(std430, binding = CG_TRANSFER_BIND_ARRAY) readonly buffer float_block { float floats[]; };
layout(location = CG_TRANSFER_AT_COUNT) uniform int count;
layout(location = CG_TRANSFER_AT_WIDTH) uniform int width;
layout(location = CG_TRANSFER_AT_ARRAY_FIRST) uniform int array_first;
layout(location = CG_TRANSFER_AT_IS_SINGLE) uniform int is_single;
layout(location = CG_TRANSFER_AT_RING_FIRST) uniform int ring_first;
layout(location = CG_TRANSFER_AT_RING_STRIDE) uniform int ring_stride;
layout(location = CG_TAKE_AT_ARRAY_STRIDE) uniform int array_stride;
layout(location = CG_TAKE_AT_ONLY_CHECKS) uniform int only_checks;
layout(location = CG_TAKE_AT_LEAST) uniform double least;
layout(location = CG_TAKE_AT_MOST) uniform double most;

void main()
{
    for (int i = int(gl_GlobalInvocationID.x); i < count; i += int(gl_NumWorkGroups.x) * CG_TRANSFER_GROUP) {
        int row = i / width, column = i % width, from = array_first + row * array_stride + column;
        double value = is_single != 0 ? double(floats[from]) : doubles[from];
        bool is_outside = !isnan(value) && (value < least || value > most);
        if (only_checks == 0)
            cells[ring_first + row * ring_stride + column] = is_outside ? (value < least ? least : most) : value;
        else if (is_outside)
            atomicMin(faulty_row, ring_first + row);
    }
}
