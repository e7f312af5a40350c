// The force of the liquid on one face of an obstacle. Compiled as C and as GLSL, after cells.h.
//
// It is the momentum that the live faces around it lose to the obstacle, so the forces balance the flow as it is
// computed, whatever the steps in the outline.
#ifndef CG_FLUID_CONTACT_H
#define CG_FLUID_CONTACT_H

CG_LAW double cg_live_velocity(cg_fields f, int axis, int c)
{
    return IN(f, velocity)[axis * GRID(f).size + c] * TO_DOUBLE(cg_face(f, axis, c) & CG_FACE_LIVE);
}

// Along the normal, from the cell c, which has the obstacle on its `sign` side. The pressure belongs to the cell's
// centre, so the weight of half a cell is added.
CG_LAW double cg_contact_push(cg_fields f, int normal, int c, int sign)
{
    double opposite = cg_live_velocity(f, normal, sign > 0 ? c : c + cg_along(f, normal));
    double weight = 0.5 * GRID(f).gravity_m_s2[normal] / GRID(f).per_metre;
    return TO_DOUBLE(sign) * (IN(f, pressure)[c] + 0.25 * opposite * opposite) + weight +
           GRID(f).viscosity_m2_s * GRID(f).per_metre * opposite;
}

// Along the surface, from the face of cell c that crosses it. Beside a flat no-slip wall its shear is twice this, and
// is shared by two contacts. At a corner, liquid also carries momentum across.
CG_LAW double cg_contact_drag(cg_fields f, int normal, int c, int sign)
{
    int axis = 1 - normal, level = sign > 0 ? c + cg_along(f, normal) : c;
    int held = cg_face(f, axis, c + sign * cg_along(f, normal)) & (CG_FACE_KNOWN | CG_FACE_STICKY);
    double through =
        0.5 * (cg_live_velocity(f, normal, level) + cg_live_velocity(f, normal, level - cg_along(f, axis)));
    double rate_m_s = GRID(f).viscosity_m2_s * GRID(f).per_metre + 0.5 * TO_DOUBLE(sign) * through;
    return TO_DOUBLE(held != 0 ? 1 : 0) * rate_m_s * cg_live_velocity(f, axis, c);
}

// One component of a contact's force, in newtons for each metre of depth.
CG_LAW double cg_contact_force(cg_fields f, int contact, int axis)
{
    int c = contact >> 2, normal = contact >> 1 & 1, sign = 2 * (contact & 1) - 1;
    double stress = axis == normal
                        ? cg_contact_push(f, normal, c, sign)
                        : cg_contact_drag(f, normal, c, sign) + cg_contact_drag(f, normal, c + cg_along(f, axis), sign);
    return stress * TO_DOUBLE(IN(f, flags)[c] & CG_CELL_LIQUID) * GRID(f).density_kg_m3 / GRID(f).per_metre;
}

#endif
