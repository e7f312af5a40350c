// Fire flow: the largest extra flow at each hydrant that keeps the network within its limits. Demands are met in full
// whatever the pressure, also in a pressure-driven network, or the flow found would not be the flow delivered.
#pragma once
#include "water/study/fireflow/flow_search.h"
#include "water/study/study.h"

typedef struct cg_fireflow_options {
    double min_pressure_ft, max_flow_cfs;
    double max_velocity_ft_per_s; // infinite for none
    int hydrant_count;
    const int *hydrants;        // [hydrant_count] junctions
    const double *required_cfs; // [junction_count], NaN for none
} cg_fireflow_options;

typedef struct cg_hydrant {
    int node;
    double static_ft;                  // NaN if it is cut off
    double available_cfs, residual_ft; // the second at the first
    int cause;                         // a cg_fire_cause
    int limiting_node, limiting_link;  // or CG_NONE
    double own_cfs;                    // what its own pressure allows; NaN if that search did not converge
    double required_cfs, required_ft;  // NaN without a required flow
    int passes;                        // 1, 0, or CG_NONE without a required flow or a solution at it
    bool is_at_suction;                // of a pump, and does not pass; it gets no verdict
    int weakest_link; // of one that fails: where the fire costs most head; CG_NONE if no link is to blame
} cg_hydrant;

typedef struct cg_fireflow {
    const cg_hydrant *hydrants; // [hydrant_count], lasting as long as the study
    int low_count;              // customers that are below the limit or cut off without a fire, and so not watched
    int fast_count;             // likewise, pipes that are too fast
    bool was_pressure_driven;
} cg_fireflow;

cg_status cg_fireflow_run(cg_study *study, const cg_fireflow_options *options, cg_fireflow *out, cg_error *err);
