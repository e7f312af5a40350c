#version 450
// On the grid itself, an invocation corrects a block from the next level and smooths it. Binds what cycle.h does.
#define FINE true
#include "shaders/fluid/cycle.h"

void main()
{
    ascend(0, ivec2(gl_GlobalInvocationID.xy));
}
