#version 450
// An invocation moves one marker and counts it into its cell. Binds what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/markers.h"

layout(location = CG_FLUID_UNIFORM_STEP) uniform double cells_per_m_s;

void main()
{
    int marker = INVOCATION;
    if (marker >= grid.marker_count)
        return;
    cg_fluid_point end = cg_moved(FIELDS, marker, float(cells_per_m_s));
    markers[marker] = end.x;
    markers[grid.marker_count + marker] = end.y;
    atomicAdd(counts[cg_cell_at(FIELDS, end.x, end.y)], 1);
}
