#version 450
// An invocation extends the velocity to one cell's faces, if they are outside the liquid. It also clears the
// cell's count for the markers' move, which is far quicker here than through the driver. Binds what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/cells.h"

void main()
{
    int c = grid.first + INVOCATION;
    if (c < grid.end) {
        cg_extend(FIELDS, 0, c);
        cg_extend(FIELDS, 1, c);
        counts[c] = 0;
    }
}
