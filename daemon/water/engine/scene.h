// Shows a lane's state as a cg_instant, in the model's order.
#pragma once
#include "base/pool.h"
#include "water/engine/job.h"
#include "water/instant.h"

typedef struct cg_scene {
    cg_instant instant;
    cg_pool *pool; // shares the reordering of a large network; may be NULL
    double *reals; // behind the instant's arrays
    int *states, *quirks;
    cg_switch *switches;
    double *flips_before; // [switch_count]
} cg_scene;

// The caller releases the scene with cg_scene_free, also on failure.
cg_status cg_scene_start(cg_scene *scene, const cg_network *network, const cg_job *job, cg_task *task, cg_error *err);
void cg_scene_free(cg_scene *scene);

// Fills all of the instant but its trials. It borrows from `state`, whose lanes are not interleaved.
void cg_scene_show(cg_scene *scene, const cg_network *network, const cg_job *job, const cg_state *state,
                   const cg_own *own);

// The reverse, for a check that does not trust the solver: writes the heads and flows that were shown.
void cg_scene_restore(const cg_instant *instant, cg_pool *pool, const cg_network *network, const cg_state *state);
