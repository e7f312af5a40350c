// One change to one element on its way into a builder: what changes.c and leakage.c share.
#pragma once
#include "water/scenario/builder.h"

typedef struct cg_change_step {
    cg_builder *builder;
    const cg_model *model;
    const cg_change *change;
    int element;
    int start_s, end_s; // or CG_NONE
    cg_error *err;
} cg_change_step;

static inline bool cg_step_has(const cg_change_step *s, cg_property property)
{
    return s->change->given & CG_BIT(property);
}

static inline bool cg_step_scales(const cg_change_step *s, cg_property property)
{
    return s->change->scaled & CG_BIT(property);
}

// Adds an edit at the change's start. At its end, a sum is taken away again, and anything else returns to `original`.
cg_status cg_step_edit(const cg_change_step *s, int kind, int index, int operation, double operand, double original);

// The edits to the leaks at a link's ends.
cg_status cg_step_leakage(const cg_change_step *s);

// The edits to water quality: of an element, and of the network.
cg_status cg_step_quality(const cg_change_step *s);
cg_status cg_change_network_quality(cg_builder *builder, const cg_change *change, cg_error *err);

// The edits to a tank's size and to a link's curve; and a tank's limits so far, in the file's units.
cg_status cg_step_tank_size(const cg_change_step *s);
cg_status cg_step_link_curve(const cg_change_step *s);
void cg_step_tank_levels(const cg_change_step *s, double *least, double *most);
