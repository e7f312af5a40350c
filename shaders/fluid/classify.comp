#version 450
// An invocation sets one cell's flags from the marker counts. Binds what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/cells.h"

void main()
{
    int c = grid.first + INVOCATION;
    if (c < grid.end)
        cg_classify(FIELDS, c);
}
