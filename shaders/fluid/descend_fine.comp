#version 450
// On the grid itself, an invocation smooths a block and hands its residual to the next level. Binds what cycle.h does.
#define FINE true
#include "shaders/fluid/cycle.h"

void main()
{
    descend(0, ivec2(gl_GlobalInvocationID.xy));
}
