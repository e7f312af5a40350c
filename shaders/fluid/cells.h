// The laws of one cell, apart from its momentum. Compiled as C and as GLSL. Every law loads first and then chooses,
// so that a C compiler can run it in vector lanes.
#ifndef CG_FLUID_CELLS_H
#define CG_FLUID_CELLS_H

// From a cell to the next along an axis.
CG_LAW int cg_along(cg_fields f, int axis)
{
    return axis == 0 ? 1 : GRID(f).levels[0].stride;
}

CG_LAW int cg_face(cg_fields f, int axis, int c)
{
    return IN(f, flags)[c] >> CG_FACE_SHIFT(axis);
}

CG_LAW int cg_cell_kind(cg_fields f, int c)
{
    int solid = IN(f, ground)[c];
    int liquid = IN(f, counts)[c] > 0 ? CG_CELL_LIQUID : 0;
    return solid != 0 ? solid : liquid;
}

CG_LAW int cg_face_between(int a, int b)
{
    int either = a | b, both = a & b;
    int inside = (either & CG_CELL_STICKY) | (both & CG_CELL_MARGIN); // the face's bits have the same values
    int solid = (both & CG_CELL_SOLID) != 0 ? inside : CG_FACE_KNOWN;
    int clear = (either & CG_CELL_LIQUID) * (CG_FACE_LIVE | CG_FACE_KNOWN);
    return (either & CG_CELL_SOLID) != 0 ? solid : clear;
}

// The cell's part in the pressure equation on account of one neighbour.
CG_LAW int cg_side(int neighbour, int joins)
{
    return (neighbour & CG_CELL_LIQUID) * joins + ((neighbour & CG_CELL_SOLID) != 0 ? 0 : 1 << CG_OPEN_SIDES_SHIFT);
}

// A cell is liquid while it holds a marker. The pressure elsewhere is zero.
CG_LAW void cg_classify(cg_fields f, int c)
{
    int up = cg_along(f, 1);
    int own = cg_cell_kind(f, c), west = cg_cell_kind(f, c - 1), south = cg_cell_kind(f, c - up);
    int row = cg_side(west, CG_JOINS_WEST) + cg_side(cg_cell_kind(f, c + 1), CG_JOINS_EAST) +
              cg_side(south, CG_JOINS_SOUTH) + cg_side(cg_cell_kind(f, c + up), CG_JOINS_NORTH);
    int liquid = own & CG_CELL_LIQUID;
    IN(f, flags)
    [c] = own | cg_face_between(own, west) << CG_FACE_SHIFT(0) | cg_face_between(own, south) << CG_FACE_SHIFT(1) |
          row * liquid;
    IN(f, pressure)[c] *= TO_DOUBLE(liquid);
}

// Whether a liquid cell has no empty one beside it.
CG_LAW bool cg_is_submerged(int word)
{
    int joined = word / CG_JOINS_WEST;
    return (joined & 1) + (joined >> 1 & 1) + (joined >> 2 & 1) + (joined >> 3 & 1) == word >> CG_OPEN_SIDES_SHIFT;
}

// Gives a face in the air or inside a solid the mean of the live faces around it, the nearest if there are any, for
// markers to interpolate and for liquid that arrives. Only live faces are read, and they are not written.
CG_LAW void cg_extend(cg_fields f, int axis, int c)
{
    if ((cg_face(f, axis, c) & CG_FACE_KNOWN) != 0)
        return;
    int plane = axis * GRID(f).size, up = cg_along(f, 1), across = cg_along(f, 1 - axis);
    double sum = 0, weights = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if ((cg_face(f, axis, c + j * up + i) & CG_FACE_LIVE) != 0) {
                double weight = i * j == 0 ? 1024 : 1;
                sum += weight * IN(f, velocity)[plane + c + j * up + i];
                weights += weight;
            }
    // In a solid's corner, the face is in line with its surface, through which nothing may flow.
    int state = CG_FACE_KNOWN | CG_FACE_LIVE;
    bool cornered =
        (IN(f, flags)[c] & CG_CELL_SOLID) != 0 && ((cg_face(f, axis, c - across) & state) == CG_FACE_KNOWN ||
                                                   (cg_face(f, axis, c + across) & state) == CG_FACE_KNOWN);
    IN(f, velocity)[plane + c] = weights > 0 && !cornered ? sum / weights : 0;
}

// Markers drift together or apart where liquid splashes, which would change its area. So a moving cell swells while
// it has too many and, below the surface, shrinks while it has too few. This is that rate, as a part of its speed.
CG_LAW double cg_crowding(cg_fields f, int c)
{
    int whole = GRID(f).markers_per_cell, word = IN(f, flags)[c], up = cg_along(f, 1);
    int submerged = cg_is_submerged(word) ? 1 : 0, excess = IN(f, counts)[c] - whole;
    excess = excess < 0 ? submerged * excess : (excess < whole ? excess : whole);
    // Counts are noisy, so that is gentle. Froth, where the cells around are under two thirds full too, falls fast.
    int around = IN(f, counts)[c - 1] + IN(f, counts)[c + 1] + IN(f, counts)[c - up] + IN(f, counts)[c + up];
    int froth = 3 * (IN(f, counts)[c] + around) - 2 * whole * (1 + (word >> CG_OPEN_SIDES_SHIFT));
    int sixteenths = excess + (froth < 0 ? submerged * froth : 0);
    return TO_DOUBLE(sixteenths * IN(f, ground)[GRID(f).size + c]) * (1 / TO_DOUBLE(16 * CG_EVENING_FULL * whole));
}

// Stores and returns the net flow into a liquid cell from the predicted velocity, in `earlier`: the pressure
// equation's right-hand side. It also goes into the pressure at once, times `settling_m_s`.
CG_LAW double cg_measure_inflow(cg_fields f, int c, double settling_m_s)
{
    int v = GRID(f).size + c;
    double net = IN(f, earlier)[c] - IN(f, earlier)[c + 1] + IN(f, earlier)[v] - IN(f, earlier)[v + cg_along(f, 1)];
    net += cg_crowding(f, c) * (cg_abs(IN(f, earlier)[c]) + cg_abs(IN(f, earlier)[v]));
    net *= TO_DOUBLE(IN(f, flags)[c] & CG_CELL_LIQUID);
    IN(f, inflow)[c] = net;
    IN(f, pressure)[c] += settling_m_s * net;
    return net;
}

// The face's velocity once the pressure's impulse has acted on the predicted one; 0 unless it is known.
CG_LAW double cg_projected(cg_fields f, int axis, int c)
{
    double push = IN(f, impulse)[c - cg_along(f, axis)] - IN(f, impulse)[c];
    int face = cg_face(f, axis, c);
    return (IN(f, earlier)[axis * GRID(f).size + c] + push * TO_DOUBLE(face & CG_FACE_LIVE)) * TO_DOUBLE(face >> 1 & 1);
}

// Ends the step for a cell whose faces have been projected to u and v. Returns the larger change of the two.
CG_LAW double cg_accept(cg_fields f, int c, double u, double v, double per_second)
{
    int north = GRID(f).size + c;
    double u_change = cg_abs(u - IN(f, velocity)[c]) * TO_DOUBLE(cg_face(f, 0, c) & CG_FACE_LIVE);
    double v_change = cg_abs(v - IN(f, velocity)[north]) * TO_DOUBLE(cg_face(f, 1, c) & CG_FACE_LIVE);
    IN(f, pressure)[c] += IN(f, impulse)[c] * (per_second / GRID(f).per_metre);
    IN(f, velocity)[c] = u;
    IN(f, velocity)[north] = v;
    return cg_max(u_change, v_change);
}

// A cell at the surface is as full as its markers make it, and any other liquid cell is full.
CG_LAW int cg_fill(cg_fields f, int c)
{
    int word = IN(f, flags)[c], whole = GRID(f).markers_per_cell, count = IN(f, counts)[c];
    int liquid = cg_is_submerged(word) || count >= whole ? CG_FILL_FULL : (CG_FILL_FULL * count + whole / 2) / whole;
    return (word & CG_CELL_SOLID) != 0 ? CG_FILL_SOLID : (word & CG_CELL_LIQUID) * liquid;
}

// For a frame: u, v or the pressure in pascals, as `field` is 0, 1 or 2, at the cell's centre.
CG_LAW float cg_centred(cg_fields f, int field, int c)
{
    if ((IN(f, flags)[c] & CG_CELL_LIQUID) == 0)
        return 0.0f;
    if (field == 2)
        return TO_FLOAT(IN(f, pressure)[c] * GRID(f).density_kg_m3);
    int at = field * GRID(f).size + c;
    return TO_FLOAT(0.5 * (IN(f, velocity)[at] + IN(f, velocity)[at + cg_along(f, field)]));
}

#endif
