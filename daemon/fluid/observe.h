// What can be read from a simulation between its steps. Transfers are added to the task's times.
#pragma once
#include "fluid/simulation.h"

typedef struct cg_fluid_gauges {
    double area_m2;  // of the liquid
    double front_m;  // how far it reaches along the floor, from the left wall
    double height_m; // its depth at the left wall
} cg_fluid_gauges;

// Where liquid fills a closed box, only differences of pressure have a meaning, and its mean is made zero.
cg_status cg_fluid_read_frame(cg_fluid *fluid, const cg_fluid_frame *frame, cg_fluid_gauges *gauges, cg_task *task,
                              cg_error *err);

// The velocity through a middle line of the box: at both walls, and at each cell between them.
typedef struct cg_fluid_profile {
    double *position_m, *velocity_m_s; // [cells along the line + 2]
} cg_fluid_profile;

// Fills in u along the upright line, then v along the level one.
cg_status cg_fluid_read_profiles(cg_fluid *fluid, const cg_fluid_profile profiles[2], cg_task *task, cg_error *err);
