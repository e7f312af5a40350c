#version 450
// One workgroup runs the cycle from a small level down and back, which saves a dispatch for each level and direction.
// An invocation has one block of one level, and the levels' lanes follow one another. Binds what levels.h does.
#define FINE false
#define LANES CG_FLUID_BOTTOM_BLOCKS
#include "shaders/fluid/cycle.h"

layout(local_size_x = LANES) in;
layout(location = CG_FLUID_UNIFORM_LEVEL) uniform int top;

shared float residuals[LANES];

// Of cell `at` on a level, whose cells are the blocks that end just before lane `end`.
float handed_down(cg_fluid_level own, int end, ivec2 at)
{
    return at.x < own.nx && at.y < own.ny ? residuals[end + (at.y - own.ny) * own.nx + at.x] : 0.0f;
}

void main()
{
    int count = grid.level_count, level = top, first = 0;
    for (int k = top, end = 0; k < count; k++) {
        end += grid.levels[k + 1].nx * grid.levels[k + 1].ny;
        if (LANE >= end) {
            level = k + 1;
            first = end;
        }
    }
    // A lane that is left over has the level `count`, whose turn never comes.
    cg_fluid_level own = grid.levels[level], blocks = grid.levels[min(level + 1, count)];
    ivec2 at = ivec2((LANE - first) % blocks.nx, (LANE - first) / blocks.nx);
    int c = cg_level_cell(own, 2 * at.x, 2 * at.y);
    int parent = first + blocks.nx * blocks.ny + (at.y >> 1) * ((blocks.nx + 1) >> 1) + (at.x >> 1);
    if (level < count)
        load_block(c, own.stride);
    find_neighbours(blocks.nx);
    set_reds(vec2(0));
    set_blacks(vec2(0));

    for (int turn = top; turn < count; turn++) {
        if (turn == level && turn > top)
            for (int k = 0; k < 4; k++)
                source[k] = handed_down(own, first, 2 * at + ivec2(k & 1, k >> 1));
        sweep_down(turn == level);
        if (turn == level)
            residuals[LANE] = block_residual();
        barrier(); // the next level's source is written
    }
    for (int turn = count - 1; turn >= top; turn--) {
        float correction = turn == level && turn + 1 < count ? shown[(at.y & 1) * 2 + (at.x & 1)][parent] : 0.0f;
        sweep_up(turn == level, x.xw + correction);
        barrier(); // this level's answer is shown
    }
    if (level == top)
        store_answer(c, own.stride);
}
