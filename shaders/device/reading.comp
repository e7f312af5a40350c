#version 450
// Reads the first `count` vectors of the block, which holds zeros. An invocation takes every so many of them.
#include "shaders/device/layout.h"

layout(local_size_x = CG_PROBE_GROUP) in;
layout(location = CG_PROBE_AT_COUNT) uniform int count;
layout(std430, binding = CG_PROBE_BIND) restrict buffer vector_block
{
    uvec4 vectors[];
};

void main()
{
    uvec4 seen = uvec4(0);
    for (int i = int(gl_GlobalInvocationID.x); i < count; i += int(gl_NumWorkGroups.x) * CG_PROBE_GROUP)
        seen |= vectors[i];
    if (seen != uvec4(0)) // never, but the compiler must keep the reads
        vectors[0] = seen;
}
