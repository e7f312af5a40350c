#version 450
// Applies the pressure's impulse, and finds the largest speed and change. Binds what fields.h and totals.h do.
#include "shaders/fluid/fields.h"

#define COMBINE max
#include "shaders/fluid/cells.h"
#include "shaders/fluid/totals.h"

layout(location = CG_FLUID_UNIFORM_STEP) uniform double per_second;

void main()
{
    dvec2 largest = dvec2(0);
    for (int c = grid.first + INVOCATION; c < grid.end; c += CELL_STEP) {
        double u = cg_projected(FIELDS, 0, c), v = cg_projected(FIELDS, 1, c);
        largest = max(largest, dvec2(abs(u) + abs(v), cg_accept(FIELDS, c, u, v, per_second)));
    }
    store_totals(largest);
}
