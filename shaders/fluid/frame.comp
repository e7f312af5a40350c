#version 450
// An invocation writes four cells of a frame, which has no margin: planes of u, v and pressure, then a byte a cell
// for the fill. Binds the frame and what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/cells.h"

layout(std430, binding = CG_FLUID_BIND_FRAME) restrict writeonly buffer Frame { int frame[]; };

void main()
{
    cg_fluid_level box = grid.levels[0];
    int cells = box.nx * box.ny, first = 4 * INVOCATION, fills = 0;
    for (int at = first; at < min(first + 4, cells); at++) {
        int c = box.origin + at / box.nx * box.stride + at % box.nx;
        for (int field = 0; field < 3; field++)
            frame[field * cells + at] = floatBitsToInt(cg_centred(FIELDS, field, c));
        fills |= cg_fill(FIELDS, c) << 8 * (at - first);
    }
    if (first < cells)
        frame[3 * cells + INVOCATION] = fills;
}
