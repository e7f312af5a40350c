#version 450
// On a coarse level, an invocation corrects a block from the next level and smooths it. Binds what levels.h does.
#define FINE false
#include "shaders/fluid/tile.h"

layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int level;

void main()
{
    ascend(level);
}
