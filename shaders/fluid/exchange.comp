#version 450
// As move.comp, in a box with openings: a marker that is gone takes the place of the next one to arrive. Which takes
// which varies from run to run, but the flow depends only on their counts. Binds the arrivals and what fields.h does.
#include "shaders/fluid/fields.h"

#include "shaders/fluid/markers.h"

layout(location = CG_FLUID_UNIFORM_STEP) uniform double cells_per_m_s;

// clang-format off
layout(std430, binding = CG_FLUID_BIND_LIST) restrict buffer Arrivals { int taken, arrival_count; vec2 arrivals[]; };
// clang-format on

void main()
{
    int marker = INVOCATION;
    if (marker >= grid.marker_count)
        return;
    cg_fluid_point end = cg_fluid_point(0.0f, CG_MARKER_GONE_Y);
    if (markers[grid.marker_count + marker] >= 0.0f)
        end = cg_moved(FIELDS, marker, float(cells_per_m_s));
    if (cg_is_gone(FIELDS, marker, end.x, end.y)) {
        int turn = taken < arrival_count ? atomicAdd(taken, 1) : arrival_count;
        end = cg_fluid_point(0.0f, CG_MARKER_GONE_Y);
        if (turn < arrival_count)
            end = cg_fluid_point(arrivals[turn].x, arrivals[turn].y);
    }
    markers[marker] = end.x;
    markers[grid.marker_count + marker] = end.y;
    if (end.y >= 0.0f)
        atomicAdd(counts[cg_cell_at(FIELDS, end.x, end.y)], 1);
}
