// Incompressible flow in two dimensions by marker and cell (Harlow and Welch 1965). One thread uses a simulation.
#pragma once
#include "fluid/backend.h"
#include "fluid/forces.h"

typedef struct cg_fluid_options {
    double duration_s;
    double steady;      // stop once the flow changes by less than this part of its speed per turnover; 0 for never
    int max_steps;      // 0 for no limit
    double courant;     // cells crossed in a step
    double time_step_s; // 0 to choose each for stability
    double tolerance;   // of the pressure
    cg_pool *pool;
    cg_gpu *gpu;        // NULL for the CPU
    bool may_fall_back; // to the CPU, if the scene does not fit the GPU
} cg_fluid_options;

// The caller zeroes it, and only reads it after that.
typedef struct cg_fluid {
    const cg_fluid_scene *scene; // borrowed
    cg_fluid_options options;    // gpu is the one in use
    cg_fluid_start start;
    cg_fluid_backend *backend;
    cg_fluid_step step; // the latest, with the times of all
    cg_fluid_forces forces;

    double time_s;
    int64_t steps, iterations;
    int64_t unsolved_steps, unstable_steps; // whose pressure missed the tolerance; that were longer than is stable
    double worst_residual;                  // relative, over the steps whose inflow was more than rounding
    double peak_m_s;                        // the largest speed so far, of the liquid or a wall
    double change;                          // as options.steady measures it
} cg_fluid;

// Fails with CG_ERR_INPUT for an impossible scene. Release the simulation even then.
cg_status cg_fluid_begin(cg_fluid *fluid, const cg_fluid_scene *scene, const cg_fluid_options *options, cg_task *task,
                         cg_error *err);
void cg_fluid_release(cg_fluid *fluid);

// Steps on to that time, or until it has ended. Fails with CG_ERR_INPUT if it blows up.
cg_status cg_fluid_advance(cg_fluid *fluid, double until_s, cg_task *task, cg_error *err);

// The speed of its fastest wall, inflow or starting liquid, with that of a fall from its top if it has a free surface.
double cg_fluid_speed_scale_m_s(const cg_fluid *fluid);
bool cg_fluid_is_steady(const cg_fluid *fluid);
bool cg_fluid_has_ended(const cg_fluid *fluid);
