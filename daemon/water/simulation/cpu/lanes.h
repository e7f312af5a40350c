// Groups of lanes in main memory, ready for an engine's rounds. Different groups may run on different threads.
#pragma once
#include "base/pool.h"
#include "water/simulation/cpu/engine.h"

typedef struct cg_cpu_lanes {
    cg_pool *pool; // whose threads set them up, or NULL
    const cg_engine *engine;
    int group_count;
    cg_view *views;    // [group_count * engine->lanes]
    size_t size_bytes; // of memory
    cg_offsets at;     // the layout that it has served
    char *memory;      // each group's state, counters and scratch
    cg_scenario_counter queue;
} cg_cpu_lanes;

// The lanes are zeroed at first, or have served an earlier job, whose memory they keep if it suits this one. They must
// stay where they are. They copy the job's counts, and borrow the tables and the two rings. The caller releases them
// with cg_cpu_lanes_free, also on failure.
cg_status cg_cpu_lanes_start(cg_cpu_lanes *lanes, const cg_engine *engine, int group_count, const cg_net *net,
                             const cg_workload *job, const double *cells, double *results, cg_task *task,
                             cg_error *err);
void cg_cpu_lanes_free(cg_cpu_lanes *lanes);
