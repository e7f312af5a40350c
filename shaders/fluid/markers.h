// The motion of one marker, whose position is in cells. Compiled as C and as GLSL.
#ifndef CG_FLUID_MARKERS_H
#define CG_FLUID_MARKERS_H

#define CG_MARKER_CLEARANCE 0.001f // from the walls

// Keeps a coordinate inside the box, even one that is not a number.
CG_LAW float cg_confine(float at, int cells)
{
    float least = CG_MARKER_CLEARANCE, most = TO_FLOAT(cells) - least;
    float raised = at > least ? at : least;
    return raised < most ? raised : most;
}

CG_LAW int cg_cell_at(cg_fields f, float x, float y)
{
    return GRID(f).levels[0].origin + TO_INT(y) * GRID(f).levels[0].stride + TO_INT(x);
}

// One component of the velocity, bilinear between its four nearest faces.
CG_LAW float cg_velocity_at(cg_fields f, int axis, float x, float y)
{
    float column = axis == 0 ? x : x + 0.5f, row = axis == 0 ? y + 0.5f : y;
    int up = GRID(f).levels[0].stride;
    int at = axis * GRID(f).size + cg_cell_at(f, column, row) - (axis == 0 ? up : 1);
    double s = TO_DOUBLE(column - TO_FLOAT(TO_INT(column))), t = TO_DOUBLE(row - TO_FLOAT(TO_INT(row)));
    double low = IN(f, velocity)[at] + s * (IN(f, velocity)[at + 1] - IN(f, velocity)[at]);
    double high = IN(f, velocity)[at + up] + s * (IN(f, velocity)[at + up + 1] - IN(f, velocity)[at + up]);
    return TO_FLOAT(low + t * (high - low));
}

// The midpoint rule. A marker that would end inside an obstacle waits.
CG_LAW cg_fluid_point cg_moved(cg_fields f, int marker, float cells_per_m_s)
{
    int nx = GRID(f).levels[0].nx, ny = GRID(f).levels[0].ny, second = GRID(f).marker_count + marker;
    float x = IN(f, markers)[marker], y = IN(f, markers)[second];
    float mid_x = cg_confine(x + 0.5f * cells_per_m_s * cg_velocity_at(f, 0, x, y), nx);
    float mid_y = cg_confine(y + 0.5f * cells_per_m_s * cg_velocity_at(f, 1, x, y), ny);
    float end_x = cg_confine(x + cells_per_m_s * cg_velocity_at(f, 0, mid_x, mid_y), nx);
    float end_y = cg_confine(y + cells_per_m_s * cg_velocity_at(f, 1, mid_x, mid_y), ny);
    bool blocked = IN(f, ground)[cg_cell_at(f, end_x, end_y)] != 0;
    cg_fluid_point end = {blocked ? x : end_x, blocked ? y : end_y};
    return end;
}

// The step from a confined coordinate's cell into the wall that it has reached, or 0.
CG_LAW int cg_into_wall(float at, int cells)
{
    return (at >= TO_FLOAT(cells) - CG_MARKER_CLEARANCE ? 1 : 0) - (at <= CG_MARKER_CLEARANCE ? 1 : 0);
}

// Whether the marker was not in use, or has reached an outflow by moving to (x, y).
CG_LAW bool cg_is_gone(cg_fields f, int marker, float x, float y)
{
    int c = cg_cell_at(f, x, y);
    int beside = IN(f, ground)[c + cg_into_wall(x, GRID(f).levels[0].nx)];
    int beyond = IN(f, ground)[c + cg_into_wall(y, GRID(f).levels[0].ny) * GRID(f).levels[0].stride];
    bool unused = IN(f, markers)[GRID(f).marker_count + marker] < 0.0f;
    return unused || beside == CG_GROUND_OUTFLOW || beyond == CG_GROUND_OUTFLOW;
}

#endif
