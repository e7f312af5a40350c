// The momentum of one face. Compiled as C and as GLSL, after cells.h.
#ifndef CG_FLUID_MOMENTUM_H
#define CG_FLUID_MOMENTUM_H

// Half the monotonised central slope (van Leer 1977): second order where the flow is smooth, and no new extremes.
CG_LAW double cg_half_slope(double below, double above)
{
    double zero = 0, central = 0.25 * (below + above);
    double most = cg_max(cg_min(below, above), zero), least = cg_min(cg_max(below, above), zero);
    return cg_max(cg_min(central, most), least);
}

// The velocity of face c less `own`, that of its neighbour. Beyond a no-slip wall it mirrors `own` about the wall's
// speed; beyond a free-slip wall or the surface there is no difference, and so no shear.
CG_LAW double cg_difference(cg_fields f, int axis, int c, double own, double wall_m_s)
{
    int face = cg_face(f, axis, c);
    double value = IN(f, velocity)[axis * GRID(f).size + c];
    double wall = wall_m_s * TO_DOUBLE(face / CG_FACE_MARGIN & 1);
    return (value - own) * TO_DOUBLE(face >> 1 & 1) + (wall - own) * TO_DOUBLE(face >> 1 & 2);
}

// The difference between the two faces that follow c in steps of `step`, or `otherwise` unless both are known.
CG_LAW double cg_far_difference(cg_fields f, int axis, int c, int step, double otherwise)
{
    int at = axis * GRID(f).size + c + step;
    double known = TO_DOUBLE((cg_face(f, axis, c + step) & cg_face(f, axis, c + 2 * step)) >> 1 & 1);
    return otherwise + known * (IN(f, velocity)[at + step] - IN(f, velocity)[at] - otherwise);
}

// What diffusion and advection along one direction add to the face's velocity each second, times the cell's side.
// `low` and `high` are the speeds through the two ends of its control volume.
CG_LAW double cg_transport(cg_fields f, int axis, int c, int step, double low, double high)
{
    double zero = 0, own = IN(f, velocity)[axis * GRID(f).size + c];
    double below = cg_difference(f, axis, c - step, own, GRID(f).wall_m_s[2 * axis]);
    double above = cg_difference(f, axis, c + step, own, GRID(f).wall_m_s[2 * axis + 1]);
    double slope = cg_half_slope(-below, above);
    double from_below = below - cg_half_slope(cg_far_difference(f, axis, c, -step, below), below);
    double from_above = above - cg_half_slope(cg_far_difference(f, axis, c, step, above), above);
    double entering = cg_max(low, zero) * from_below - cg_min(low, zero) * slope;
    double leaving = cg_max(high, zero) * slope + cg_min(high, zero) * from_above;
    return entering - leaving + GRID(f).viscosity_m2_s * GRID(f).per_metre * (below + above);
}

// Liquid that flows back in through an outflow starts from rest outside, and so loses its dynamic pressure. Otherwise
// it would bring in energy for nothing, and an eddy that is leaving could blow up.
CG_LAW double cg_backflow_loss(cg_fields f, int axis, int c, double own)
{
    int ahead = IN(f, flags)[c] & CG_CELL_MARGIN, behind = IN(f, flags)[c - cg_along(f, axis)] & CG_CELL_MARGIN;
    double zero = 0, outward = TO_DOUBLE(ahead - behind) / CG_CELL_MARGIN;
    return 0.5 * own * cg_min(outward * own, zero);
}

// One substep of Heun's method or of the Runge-Kutta-Legendre method (Meyer, Balsara and Aslam 2014):
//     next = velocity + carry (velocity - earlier) + step_s d(velocity)/dt
// The last step's pressure takes part, so a steady flow does not depend on the step.
CG_LAW double cg_predicted(cg_fields f, int axis, int c, double step_s, double carry)
{
    int along = cg_along(f, axis), across = cg_along(f, 1 - axis);
    int at = axis * GRID(f).size + c, other = (1 - axis) * GRID(f).size + c;
    double own = IN(f, velocity)[at];
    double behind = 0.5 * (own + IN(f, velocity)[at - along]), ahead = 0.5 * (own + IN(f, velocity)[at + along]);
    double low = 0.5 * (IN(f, velocity)[other] + IN(f, velocity)[other - along]);
    double high = 0.5 * (IN(f, velocity)[other + across] + IN(f, velocity)[other + across - along]);
    double force = cg_transport(f, axis, c, along, behind, ahead) + cg_transport(f, axis, c, across, low, high) +
                   IN(f, pressure)[c - along] - IN(f, pressure)[c] + cg_backflow_loss(f, axis, c, own);
    double rate = force * GRID(f).per_metre + GRID(f).gravity_m_s2[axis];
    return own + (carry * (own - IN(f, earlier)[at]) + step_s * rate) * TO_DOUBLE(cg_face(f, axis, c) & CG_FACE_LIVE);
}

#endif
