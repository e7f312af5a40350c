#version 450
// On a coarse level, an invocation corrects a block from the next level and smooths it. Binds what cycle.h does.
#define FINE false
#include "shaders/fluid/cycle.h"

layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int level;

void main()
{
    ascend(level, ivec2(gl_GlobalInvocationID.xy));
}
