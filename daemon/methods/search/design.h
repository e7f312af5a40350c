// network.design: what its params (design.c) hand to its result (design_result.c).
#pragma once
#include "methods/scenario/scenario.h"
#include "methods/search/limits.h"
#include "water/study/design/design.h"

// In the file's units, as they were given.
typedef struct cg_listed_size {
    double diameter, cost, roughness;
} cg_listed_size;

typedef struct cg_design_job {
    cg_call *call;
    cg_study study;
    cg_search search;
    cg_edited_model edited; // by the request's scenario
    cg_design_options options;
    cg_scenario_set cases;
    cg_listed_size sizes[CG_MAX_SIZES];                         // by rising diameter
    double min_pressure, max_velocity, required, fire_pressure; // in the file's units, or NaN
    cg_design found;
} cg_design_job;

cg_status cg_design_write(cg_design_job *job, cg_error *err);
