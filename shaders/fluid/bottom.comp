#version 450
// device: hardware
// One workgroup runs the cycle from a small level down and back, which saves a dispatch for each level and direction.
// An invocation has one block on each. Binds what cycle.h does.
#define FINE false
#define VECTOR_ACCESS coherent
#include "shaders/fluid/cycle.h"

layout(local_size_x = CG_FLUID_BOTTOM_BLOCKS) in;
layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int top;

ivec2 own_block(int level)
{
    int lane = int(gl_LocalInvocationID.x), across = grid.levels[level + 1].nx;
    return ivec2(lane % across, lane / across);
}

void main()
{
    int last = grid.level_count - 1;
    for (int level = top; level < last; level++) {
        descend(level, own_block(level));
        groupMemoryBarrier();
        barrier(); // the next level's source is written
    }
    for (int level = last; level >= top; level--) {
        ascend(level, own_block(level));
        groupMemoryBarrier();
        barrier(); // this level's answer is written
    }
}
