// A batch in flight. Scenarios pass through two rings of job.ring_size rows: cells on the way in, results on the way
// out. Scenario i has row i % ring_size, so lanes may run ahead of the oldest unfinished one by a ring.
#pragma once
#include "water/simulation/cpu/lanes.h"
#include "water/simulation/gpu/lanes.h"
#include "water/simulation/workload.h"

typedef struct cg_relay {
    const cg_network *network;
    cg_task *task;
    cg_workload job;
    double *cells, *results;
    int count;    // scenarios in all
    int offered;  // the cells of those below are in the ring
    int finished; // the results of those below are, or were, in the ring
    cg_batch_log *log;

    const cg_draws *draws;             // or NULL
    cg_running_statistics *statistics; // or NULL
    int time_count;
    bool wants_rows;
    cg_buffer *levels, *laws, *centres, *sums, *bins; // of the draws and the digest

    cg_pool *pool;
    cg_cpu_lanes cpu;
    double deadline_us;

    cg_gpu_lanes gpu;
    int uploaded;
    int rounds; // of the dispatch in flight; 0 for none
} cg_relay;

// Each works on the offered scenarios for some milliseconds, and moves `finished` on. The GPU's returns with its next
// dispatch under way, so that the caller's work overlaps it.
cg_status cg_relay_on_cpu(cg_relay *relay, cg_error *err);
cg_status cg_relay_on_gpu(cg_relay *relay, cg_error *err);
