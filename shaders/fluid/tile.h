// One level's part of the cycle, a tile to a workgroup. Tiles overlap by a halo, since every half sweep spoils another
// ring of cells around the edge. The kernel defines FINE.
#ifndef CG_FLUID_TILE_H
#define CG_FLUID_TILE_H
#define LANES (CG_FLUID_TILE_X * CG_FLUID_TILE_Y)
#include "shaders/fluid/cycle.h"

layout(local_size_x = CG_FLUID_TILE_X, local_size_y = CG_FLUID_TILE_Y) in;

struct place {
    int c, up;   // the block's south-west cell, and the level's stride
    int parent;  // the block as a cell of the next level
    bool exists; // in the level
    bool owned;  // and not in the halo
};

place enter_tile(int level)
{
    const ivec2 CORE = ivec2(CG_FLUID_TILE_X, CG_FLUID_TILE_Y) - 2 * CG_FLUID_HALO;
    cg_fluid_level own = grid.levels[level], coarser = grid.levels[level + 1];
    ivec2 local = ivec2(gl_LocalInvocationID.xy) - CG_FLUID_HALO, at = ivec2(gl_WorkGroupID.xy) * CORE + local;
    bool exists = all(lessThan(uvec2(at), uvec2(coarser.nx, coarser.ny)));
    find_neighbours(CG_FLUID_TILE_X);
    return place(cg_level_cell(own, 2 * at.x, 2 * at.y), own.stride, cg_level_cell(coarser, at.x, at.y), exists,
                 exists && all(lessThan(uvec2(local), uvec2(CORE))));
}

void descend(int level)
{
    place p = enter_tile(level);
    if (p.exists)
        load_block(p.c, p.up);
    sweep_down(true);
    if (p.owned) {
        VECTOR(FIELDS, CG_VECTOR_SOURCE, p.parent) = block_residual();
        VECTOR(FIELDS, CG_VECTOR_REDS, p.parent) = x[SW];
        VECTOR(FIELDS, CG_VECTOR_REDS + 1, p.parent) = x[NE];
    }
}

void ascend(int level)
{
    place p = enter_tile(level);
    vec2 reds = vec2(0);
    if (p.exists) {
        reds = vec2(VECTOR(FIELDS, CG_VECTOR_REDS, p.parent), VECTOR(FIELDS, CG_VECTOR_REDS + 1, p.parent)) +
               VECTOR(FIELDS, CG_VECTOR_ANSWER, p.parent);
        load_block(p.c, p.up);
    }
    sweep_up(true, reds);
    if (p.owned)
        store_answer(p.c, p.up);
}

#endif
