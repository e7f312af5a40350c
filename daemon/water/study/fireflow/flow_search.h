// The search for one hydrant's fire flow. It asks for flows to try and is told how each went, so that many searches
// can share a batch, and any solver can drive it. It closes two brackets: around the flow that all the limits allow,
// and around the one that the hydrant's own pressure allows.
//
// It takes secant steps in the logarithms of flow and pressure drop, and cuts a bracket in four whenever a status
// change stalls them. A hydrant takes about five solves, and a network about ten batches.
#pragma once
#include <stdbool.h>

typedef enum cg_fire_cause {
    CG_FIRE_OWN_PRESSURE,
    CG_FIRE_OTHER_PRESSURE,
    CG_FIRE_VELOCITY,
    CG_FIRE_CUT_OFF,
    CG_FIRE_NOT_CONVERGED,
    CG_FIRE_MAX_FLOW,
    CG_FIRE_STATIC_PRESSURE,
} cg_fire_cause;

enum { CG_FIRE_GAUGES = CG_FIRE_VELOCITY + 1, CG_FIRE_MAX_PROBES = 6 };

typedef struct cg_fire_limits {
    double pressure_ft, flow_cfs;
    double velocity_ft_per_s; // infinite for none
    const double *static_ft;  // [junction_count] the pressures without a fire; NaN where cut off
} cg_fire_limits;

// One solution, with this much drawn at the hydrant.
typedef struct cg_fire_probe {
    double flow_cfs;
    bool converged;
    bool has_failures; // a watched junction is below the limit, or cut off
    double own_ft;     // NaN if the hydrant is cut off
    double lowest_ft;  // among the watched junctions that are supplied; NaN if none
    double fastest_ft_per_s;
    int lowest_node, fastest_link;
} cg_fire_probe;

typedef struct cg_fire_bracket {
    double low_cfs, high_cfs;  // the first is allowed; the second is not, or is infinite
    double own_ft;             // at low_cfs
    cg_fire_cause cause;       // at high_cfs
    int culprit;               // the node, or for a velocity the link; CG_NONE if there is none
    double last_cfs, steps[2]; // the latest estimate tried, and the logarithmic steps that led to it
} cg_fire_bracket;

// How near one limit is: its load is 0 without a fire, 1 at the limit, and grows about as a power of the flow.
typedef struct cg_fire_gauge {
    double flow_cfs, load, power;
    int element;
} cg_fire_gauge;

typedef struct cg_flow_search {
    int node;
    double required_cfs; // NaN for none
    cg_fire_bracket available, own;
    bool has_verdict, passes;
    double required_ft; // the hydrant's pressure at the required flow; NaN if there is none

    int round_count, miss_count;
    double missed_cfs; // a flow that did not converge in the last round and is to be stepped around, or 0
    cg_fire_gauge gauges[CG_FIRE_GAUGES];
} cg_flow_search;

cg_flow_search cg_flow_search_start(const cg_fire_limits *limits, int node, double required_cfs);

// The flows to try next, at most CG_FIRE_MAX_PROBES. Returns 0 once both brackets are within 0.1%.
int cg_flow_search_next(cg_flow_search *search, const cg_fire_limits *limits, double *flows_cfs);

// Takes the outcome of each of those flows, in their order.
void cg_flow_search_learn(cg_flow_search *search, const cg_fire_limits *limits, const cg_fire_probe *probe);
