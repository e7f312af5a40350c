// The force of the liquid on each obstacle, in newtons for each metre of depth: its latest steps, and what they show.
#pragma once
#include "fluid/scene.h"

#include <stdint.h>

// A ring of the latest steps. The caller zeroes it.
typedef struct cg_fluid_forces {
    int obstacle_count, capacity;
    int64_t count;  // of all steps so far
    double *values; // [capacity][1 + 2 obstacle_count]: the time, then x and y for each obstacle
} cg_fluid_forces;

cg_status cg_fluid_forces_create(cg_fluid_forces *forces, int obstacle_count, cg_task *task, cg_error *err);
void cg_fluid_forces_release(cg_fluid_forces *forces);
void cg_fluid_forces_add(cg_fluid_forces *forces, double time_s, const double *force_n_m); // [obstacle_count][2]

// Of one obstacle in the last third of the run, or as much of that as the ring holds. Each pair is along x and y.
typedef struct cg_fluid_load {
    double since_s;
    double mean_n_m[2], least_n_m[2], most_n_m[2];
    double frequency_hz[2]; // NaN unless it swings about its mean evenly, and at least twice
} cg_fluid_load;

// There must have been a step.
cg_fluid_load cg_fluid_forces_summarise(const cg_fluid_forces *forces, int obstacle);

// The load as parts of the dynamic pressure of the inflow's mean speed on the obstacle's width across it.
typedef struct cg_fluid_coefficients {
    double drag, peak_drag; // along the inflow
    double lift, peak_lift; // towards +x or +y; the peak is the largest in size
    double strouhal;        // of the lift
} cg_fluid_coefficients;

// Returns false, and sets nothing, unless the scene has exactly one inflow.
bool cg_fluid_find_coefficients(const cg_fluid_scene *scene, const cg_fluid_extent *extent, const cg_fluid_load *load,
                                cg_fluid_coefficients *out);
