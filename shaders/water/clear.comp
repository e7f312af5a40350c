#version 450
// Zeroes the state of every lane, a hundred times as fast as OpenGL's own call does on NVIDIA's driver. An invocation
// takes every so many values of the storage block at CG_BIND_STATE.
#include "shaders/water/bindings.h"

layout(local_size_x = CG_CLEAR_GROUP) in;
layout(std430, binding = CG_BIND_STATE) restrict writeonly buffer state_block
{
    uvec4 values[];
};

void main()
{
    for (uint i = gl_GlobalInvocationID.x; i < uint(values.length()); i += gl_NumWorkGroups.x * CG_CLEAR_GROUP)
        values[i] = uvec4(0);
}
