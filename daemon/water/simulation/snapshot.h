// Shows a lane's state as a cg_instant, in the model's order.
#pragma once
#include "base/pool.h"
#include "water/simulation/instant.h"
#include "water/simulation/workload.h"

typedef struct cg_snapshot {
    cg_instant instant;
    cg_pool *pool; // shares the reordering of a large network; may be NULL
    double *reals; // behind the instant's arrays
    int *states, *quirks;
    cg_switch *switches;
    double *flips_before; // [switch_count]
} cg_snapshot;

// The caller releases the snapshot with cg_snapshot_free, also on failure.
cg_status cg_snapshot_start(cg_snapshot *snapshot, const cg_network *network, const cg_workload *job, cg_task *task,
                            cg_error *err);
void cg_snapshot_free(cg_snapshot *snapshot);

// Fills all of the instant but its trials. It borrows from `state`, whose lanes are not interleaved.
void cg_snapshot_show(cg_snapshot *snapshot, const cg_network *network, const cg_workload *job, const cg_state *state,
                      const cg_own *own);
