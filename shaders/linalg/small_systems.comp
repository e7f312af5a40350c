#version 450
// An invocation takes one small system through some steps of its elimination. Binds the steps, and the slots with the
// system as their fastest index.
#include "shaders/linalg/small_systems.h"

layout(local_size_x = CG_SMALL_GROUP_SIZE) in;

layout(std430, binding = CG_SMALL_BIND_PROGRAM) restrict readonly buffer Program
{
    cg_small_step steps[];
};
layout(std430, binding = CG_SMALL_BIND_SLOTS) restrict buffer Slots
{
    double w[];
};

layout(location = CG_SMALL_UNIFORM_FIRST) uniform int first;
layout(location = CG_SMALL_UNIFORM_END) uniform int end;

void main()
{
    int system = int(gl_GlobalInvocationID.x), stride = int(gl_NumWorkGroups.x) * CG_SMALL_GROUP_SIZE;
    for (int k = first; k < end; k++) {
        cg_small_step next = steps[k];
        int to = next.to * stride + system;
        double a = w[next.a * stride + system], b = w[max(next.b, ~next.b) * stride + system];
        if (next.b < 0)
            w[to] = a / b;
        else
            w[to] -= a * b;
    }
}
