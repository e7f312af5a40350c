#version 450
// An invocation sets the weights of one cell of the level after `level`. Binds what levels.h does.
#include "shaders/fluid/levels.h"

layout(local_size_x = CG_FLUID_GROUP_SIZE) in;
layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int level;

void main()
{
    cg_fluid_level own = grid.levels[level], coarser = grid.levels[level + 1];
    int i = int(gl_GlobalInvocationID.x) % coarser.nx, j = int(gl_GlobalInvocationID.x) / coarser.nx;
    if (j >= coarser.ny)
        return;
    if (level == 0)
        cg_coarsen(FIELDS, true, cg_level_cell(own, 2 * i, 2 * j), own.stride, cg_level_cell(coarser, i, j));
    else
        cg_coarsen(FIELDS, false, cg_level_cell(own, 2 * i, 2 * j), own.stride, cg_level_cell(coarser, i, j));
}
