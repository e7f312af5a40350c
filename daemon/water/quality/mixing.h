// The four models of how water mixes in a tank. Each keeps its own volume, apart from the hydraulics'.
#pragma once
#include "water/model/model.h"
#include "water/quality/segments.h"

typedef struct cg_mixer {
    const cg_tank *tank;
    // From oldest to newest. A mixed tank has one segment; one of two zones has the stagnant zone, then the mixing
    // zone.
    cg_segments *water;
    cg_queues *queues; // the owner of `water`
    double tolerance;
    bool corrected;
    bool full;                      // by the hydraulics, at the start of the step; set by the caller
    bool spilt_layers, kept_layers; // whether a FIFO or LIFO tank has had a net inflow while full, and while not
} cg_mixer;

void cg_mixer_fill(cg_mixer *mixer, double quality);

// Stretches or shrinks the contents to a new volume, each part in proportion.
void cg_mixer_set_volume(cg_mixer *mixer, double volume_ft3);

// Whether the inflow is lost: in EPANET, one that exactly equals the outflow has no effect on a 2COMP or LIFO tank.
bool cg_mixer_ignores(const cg_mixer *mixer, cg_parcel inflow, double outflow_ft3);

// Takes in one quality step's inflow and gives up its outflow. Returns the quality that the tank reports and
// releases, and adds what overflows to *spilt_mass.
double cg_mixer_exchange(cg_mixer *mixer, cg_parcel inflow, double outflow_ft3, double *spilt_mass);
