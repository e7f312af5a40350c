#version 450
// An invocation draws one block of neighbouring cells in one row of the ring. Binds the distributions' levels, each
// column's distribution, and the cells.
#include "shaders/water/sampling/draws.h"

layout(local_size_x = CG_DRAW_GROUP_SIZE) in;
layout(std430, binding = CG_DRAW_BIND_LEVELS) restrict readonly buffer level_block { double levels[]; };
layout(std430, binding = CG_DRAW_BIND_LAWS) restrict readonly buffer law_block { int laws[]; };
layout(std430, binding = CG_DRAW_BIND_CELLS) restrict writeonly buffer cell_block { double cells[]; };
layout(location = CG_DRAW_AT_SEED) uniform int seed;
layout(location = CG_DRAW_AT_SAMPLE) uniform int first_sample;
layout(location = CG_DRAW_AT_ROW) uniform int first_row;
layout(location = CG_DRAW_AT_ROWS) uniform int rows;
layout(location = CG_DRAW_AT_COLUMNS) uniform int columns;

void main()
{
    int blocks = (columns + CG_DRAWS_PER_BLOCK - 1) / CG_DRAWS_PER_BLOCK;
    int row = int(gl_GlobalInvocationID.x) / blocks;
    int block = int(gl_GlobalInvocationID.x) % blocks;
    cg_block bits = cg_philox(uint(seed), uint(first_sample + row), uint(block));
    for (int place = 0; place < CG_DRAWS_PER_BLOCK; place++) {
        int column = block * CG_DRAWS_PER_BLOCK + place;
        if (row < rows && column < columns)
            cells[(first_row + row) * columns + column] =
                levels[laws[column] * CG_DRAW_LEVELS + int(cg_drawn_level(bits, place))];
    }
}
