#version 450
// An invocation takes one cell's faces through one stage of the momentum equation. Binds what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/cells.h"
#include "shaders/fluid/momentum.h"

layout(location = CG_FLUID_UNIFORM_STEP) uniform double step_s;
layout(location = CG_FLUID_UNIFORM_CARRY) uniform double carry;

void main()
{
    int c = grid.first + INVOCATION;
    if (c >= grid.end)
        return;
    double u = cg_predicted(FIELDS, 0, c, step_s, carry), v = cg_predicted(FIELDS, 1, c, step_s, carry);
    next[c] = u;
    next[grid.size + c] = v;
}
