#version 450
// Forms the pressure equation's right-hand side, and totals its squares. Binds what fields.h and totals.h do.
#include "shaders/fluid/fields.h"

#define COMBINE(a, b) (a + b)
#include "shaders/fluid/cells.h"
#include "shaders/fluid/totals.h"

layout(location = CG_FLUID_UNIFORM_STEP) uniform double settling_m_s;

void main()
{
    double squares = 0;
    for (int c = grid.first + INVOCATION; c < grid.end; c += CELL_STEP) {
        double net = cg_measure_inflow(FIELDS, c, settling_m_s);
        squares += net * net;
    }
    store_totals(dvec2(squares, 0));
}
