// The multigrid cycle on the device, by 2 x 2 blocks, whose south-west and north-east cells are red. An invocation
// works out for itself the six black cells around its two red ones. That repeats arithmetic, but a level then needs
// one dispatch each way and stores nothing in between. The kernel defines FINE, and may define VECTOR_ACCESS.
#ifndef CG_FLUID_CYCLE_H
#define CG_FLUID_CYCLE_H
#include "shaders/fluid/prelude.h"

#ifndef VECTOR_ACCESS
#define VECTOR_ACCESS restrict
layout(local_size_x = CG_FLUID_TILE_X, local_size_y = CG_FLUID_TILE_Y) in;
#endif

// clang-format off
layout(std430, binding = CG_PCG_BIND_R) restrict readonly buffer Residual { double residual[]; };
layout(std430, binding = CG_PCG_BIND_Z) restrict writeonly buffer Answer { double answer[]; };
layout(std430, binding = CG_FLUID_BIND_WEIGHTS) restrict buffer Weights { float weights[]; };
layout(std430, binding = CG_FLUID_BIND_VECTORS) VECTOR_ACCESS buffer Vectors { float vectors[]; };
    // clang-format on

#include "shaders/fluid/multigrid.h"

struct block {
    int c, stride;             // its south-west cell
    int parent, parent_stride; // itself, as a cell of the next level
};

// Returns whether the level has such a block.
bool find_block(int level, ivec2 at, out block b)
{
    cg_fluid_level own = grid.levels[level], coarser = grid.levels[level + 1];
    b = block(cg_level_cell(own, 2 * at.x, 2 * at.y), own.stride, cg_level_cell(coarser, at.x, at.y), coarser.stride);
    return 2 * at.x < own.nx && 2 * at.y < own.ny;
}

// A red cell after the sweep down, at (i, j) from the block's corner, and with the coarse correction if `rising`.
float red(block b, int i, int j, bool rising)
{
    float value = cg_relax(FIELDS, FINE, b.c + j * b.stride + i, 0);
    return rising ? value + VECTOR(FIELDS, CG_VECTOR_ANSWER, b.parent + (j >> 1) * b.parent_stride + (i >> 1)) : value;
}

// What the block's two red cells gather from their black neighbours, then the values of its own two black cells.
vec4 sweep(block b, bool rising)
{
    float low = red(b, 0, 0, rising), high = red(b, 1, 1, rising);
    float low_west = red(b, -1, 1, rising), low_south = red(b, 1, -1, rising), corner = red(b, -1, -1, rising);
    float high_east = red(b, 2, 0, rising), high_north = red(b, 0, 2, rising), far_corner = red(b, 2, 2, rising);
    int c = b.c, up = b.stride;
#define BLACK(at, west, east, south, north) \
    cg_relax(FIELDS, FINE, at, cg_gather(FIELDS, FINE, at, up, west, east, south, north))
    float south_east = BLACK(c + 1, low, high_east, low_south, high);
    float north_west = BLACK(c + up, low_west, high, low, high_north);
    float west = BLACK(c - 1, red(b, -2, 0, rising), low, corner, low_west);
    float south = BLACK(c - up, corner, low_south, red(b, 0, -2, rising), low);
    float east = BLACK(c + up + 2, high, red(b, 3, 1, rising), high_east, far_corner);
    float north = BLACK(c + 2 * up + 1, high_north, far_corner, high, red(b, 1, 3, rising));
    return vec4(cg_gather(FIELDS, FINE, c, up, west, south_east, south, north_west),
                cg_gather(FIELDS, FINE, c + up + 1, up, north_west, east, south_east, north), south_east, north_west);
}

// After a sweep from zero, the black cells have no residual and a red cell's is what it gathers.
void descend(int level, ivec2 at)
{
    block b;
    if (!find_block(level, at, b))
        return;
    vec4 swept = sweep(b, false);
    VECTOR(FIELDS, CG_VECTOR_SOURCE, b.parent) = swept.x + swept.y;
}

void store_answer(int c, float value)
{
    if (FINE)
        answer[c] = value;
    else
        VECTOR(FIELDS, CG_VECTOR_ANSWER, c) = value;
}

void ascend(int level, ivec2 at)
{
    block b;
    if (!find_block(level, at, b))
        return;
    vec4 swept = sweep(b, true);
    float low = cg_relax(FIELDS, FINE, b.c, swept.x), high = cg_relax(FIELDS, FINE, b.c + b.stride + 1, swept.y);
    store_answer(b.c, low);
    store_answer(b.c + 1, swept.z);
    store_answer(b.c + b.stride, swept.w);
    store_answer(b.c + b.stride + 1, high);
}

#endif
