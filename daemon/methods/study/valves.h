// The params of the studies that close links. `valves` lists isolation valves, each on a link beside one of its ends.
#pragma once
#include "rpc/call.h"
#include "water/study/criticality/segments.h"

typedef struct cg_valves {
    int count;
    cg_valve_site *sites; // [count]; NULL if the param is absent
    const char **ids;     // [count] as given, or else "LINK@NODE"
} cg_valves;

// What it gives lasts until the method returns.
cg_status cg_valves_param(cg_call *call, const cg_model *model, cg_valves *out, cg_error *err);

// `min_pressure` for a study of outages, in the file's unit. A pressure-driven network brings its own.
cg_status cg_outage_limit_param(cg_call *call, const cg_study *study, double *limit, cg_error *err);
