#version 450
// A workgroup totals the force on one obstacle. Binds the contacts, and what fields.h and totals.h do.
#include "shaders/fluid/fields.h"

#define COMBINE(a, b) (a + b)
#include "shaders/fluid/cells.h"
#include "shaders/fluid/contact.h"
#include "shaders/fluid/totals.h"

layout(std430, binding = CG_FLUID_BIND_LIST) restrict readonly buffer Contacts { int contacts[]; };

void main()
{
    int first = contacts[gl_WorkGroupID.x], end = contacts[gl_WorkGroupID.x + 1];
    dvec2 force = dvec2(0);
    for (int at = first + int(gl_LocalInvocationID.x); at < end; at += CG_FLUID_GROUP_SIZE)
        force += dvec2(cg_contact_force(FIELDS, contacts[at], 0), cg_contact_force(FIELDS, contacts[at], 1));
    store_totals(force);
}
