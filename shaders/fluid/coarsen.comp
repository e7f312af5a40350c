#version 450
// An invocation sets the weights of one cell of the level after `level`. Binds what cycle.h does.
#define FINE false
#include "shaders/fluid/cycle.h"

layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int level;

void main()
{
    block b;
    if (!find_block(level, ivec2(gl_GlobalInvocationID.xy), b))
        return;
    if (level == 0)
        cg_coarsen(FIELDS, true, b.c, b.stride, b.parent, cg_surface_share(0));
    else
        cg_coarsen(FIELDS, false, b.c, b.stride, b.parent, cg_surface_share(level));
}
