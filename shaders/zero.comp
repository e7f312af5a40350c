#version 450
// Zeroes the words [first, end) of a buffer. An invocation takes every so many of them. zero.h lists what it binds.
#include "shaders/zero.h"

layout(local_size_x = CG_ZERO_GROUP) in;
layout(location = CG_ZERO_AT_FIRST) uniform int first;
layout(location = CG_ZERO_AT_END) uniform int end;
layout(std430, binding = CG_ZERO_BIND) restrict writeonly buffer word_block
{
    uint words[];
};

void main()
{
    for (int i = first + int(gl_GlobalInvocationID.x); i < end; i += int(gl_NumWorkGroups.x) * CG_ZERO_GROUP)
        words[i] = 0u;
}
