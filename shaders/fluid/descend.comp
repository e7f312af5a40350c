#version 450
// On a coarse level, an invocation smooths a block and hands its residual to the next level. Binds what levels.h does.
#define FINE false
#include "shaders/fluid/tile.h"

layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int level;

void main()
{
    descend(level);
}
