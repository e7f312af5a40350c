// Groups of lanes in main memory, ready for an engine's rounds. Different groups may run on different threads.
#pragma once
#include "water/engine/cpu.h"

typedef struct cg_cpu_crew {
    const cg_engine *engine;
    int group_count;
    cg_view *views; // [group_count * engine->lanes]
    char *memory;   // each group's state, counters and scratch
    cg_queue queue;
} cg_cpu_crew;

// The crew must stay where it is. It copies the job's counts, and borrows the tables and the two rings. The caller
// releases it with cg_cpu_crew_free, also on failure.
cg_status cg_cpu_crew_start(cg_cpu_crew *crew, const cg_engine *engine, int group_count, const cg_net *net,
                            const cg_job *job, const double *cells, double *results, cg_task *task, cg_error *err);
void cg_cpu_crew_free(cg_cpu_crew *crew);
