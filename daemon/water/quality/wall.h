// The wall reaction of a pipe, which depends on how fast the flow brings the substance to the wall.
#pragma once
#include "water/model/model.h"
#include "water/quality/kinetics.h"

enum { CG_POWER_OCTAVES = 64, CG_POWER_SLICE_BITS = 7, CG_POWER_SLICES = 1 << CG_POWER_SLICE_BITS };

// Tables for x^exponent. Every pipe needs one power at every hydraulic step, and pow would be most of that work.
typedef struct cg_power {
    double exponent, series[5];
    double of_octave[CG_POWER_OCTAVES], of_slice[CG_POWER_SLICES], inverse_of_slice[CG_POWER_SLICES];
} cg_power;

// What all pipes share.
typedef struct cg_wall_model {
    const cg_model *model;
    double schmidt, turbulent_factor;
    cg_power turbulent, laminar;
} cg_wall_model;

// What the flow does not change.
typedef struct cg_wall {
    double reynolds_per_cfs, graetz_per_cfs;
    double transfer_per_s; // the rate of mass transfer at a Sherwood number of 1
    double reaction_per_s; // the wall's own rate: per unit of quality for order 1, in units of quality for order 0
} cg_wall;

void cg_wall_model_init(cg_wall_model *shared, const cg_model *model);
cg_wall cg_wall_of_pipe(const cg_wall_model *shared, const cg_link *pipe);

// Sets the wall terms of a law for a flow of this size.
void cg_wall_set_law(const cg_wall_model *shared, const cg_wall *wall, double flow_cfs, cg_kinetics *law);
