// Judging one way to run the pumps by a single run, at every hydraulic step.
#pragma once
#include "water/study/schedule/schedule.h"

// Departures of the engine that a schedule should not rest on, since EPANET would not follow it there.
enum {
    CG_DOUBTFUL_DEPARTURES = CG_DEPARTED_VALVE_OPENED | CG_DEPARTED_TANK_LIMIT | CG_DEPARTED_SHUT_AT_TANK |
                             CG_TANK_OVERRAN | CG_DEPARTED_TRIALS | CG_DEPARTED_PUMP_CURVE | CG_DEPARTED_STARVED
};

static const double CG_LEVEL_TOLERANCE_FT = 1e-6; // for a tank that starts full, and is full again

typedef struct cg_operation_judge {
    cg_search *search;
    const cg_schedule_options *options;
    double demand_ft3; // over the duration, as the last run found it
    int cut_off_count; // of the junctions that are cut off however the pumps run; for the caller to set
    cg_breach *worst;  // [2 * junction_count] for the least and the most pressure
    bool *was_running; // [2 * pump_count] at first, and of late
    double *rates;     // [2 * pump_count of the model]
} cg_operation_judge;

cg_status cg_operation_judge_init(cg_search *search, const cg_schedule_options *options, cg_operation_judge *judge,
                                  cg_error *err);

// `out` is zeroed, or has been judged before. Series take a second run, and fresh memory from the study.
cg_status cg_judge_operation(cg_operation_judge *judge, const cg_scenarios *scenario, bool wants_series,
                             cg_operation *out, cg_error *err);
