// A small network with prescribed flows, for tests of water quality that need no hydraulics:
//
//   RESERVOIR --SUPPLY--> INLET --FILL--> TANK --DRAIN--> OUTLET
//
// SUPPLY is a pipe that holds RIG_PIPE_FT3; the other links are valves, which hold nothing.
#pragma once
#include "water/quality/quality.h"

enum { RIG_INLET, RIG_OUTLET, RIG_TANK, RIG_RESERVOIR, RIG_NODE_COUNT };
enum { RIG_SUPPLY, RIG_FILL, RIG_DRAIN, RIG_LINK_COUNT };
enum { RIG_PIPE_FT3 = 600, RIG_TANK_FT3 = 1200, RIG_TANK_MAX_FT3 = 2400, RIG_STEP_S = 60 };

#define RIG_LITRES_PER_FT3 28.317
#define RIG_ROUNDING 1e-9 // the closed forms are exact for these steps, so only rounding is left

typedef struct quality_rig {
    cg_model model;
    cg_node nodes[RIG_NODE_COUNT];
    cg_tank tanks[2];
    cg_link links[RIG_LINK_COUNT];
    cg_task task;
    int duration_s, report_start_s;

    double flow_cfs[RIG_LINK_COUNT], demand_cfs[RIG_NODE_COUNT], volume_ft3[2];
    int time_s;
    cg_quality *quality;  // made by the first run
    cg_quirk_log *quirks; // likewise
    cg_error err;
} quality_rig;

// Edit the model after this and before the first run.
void rig_init(quality_rig *rig, cg_quality_mode mode);
void rig_release(quality_rig *rig);

// Sets the flows, and the demands that balance them.
void rig_set_flows(quality_rig *rig, double supply_cfs, double fill_cfs, double drain_cfs);

// One hydraulic step with the flows as set. rig_run fails the test on an error.
cg_status rig_try(quality_rig *rig, int length_s);
void rig_run(quality_rig *rig, int length_s);

double rig_value(const quality_rig *rig, cg_field field, int element);
void rig_expect_node(const quality_rig *rig, int node, double expected);
void rig_expect_balanced(const quality_rig *rig);
