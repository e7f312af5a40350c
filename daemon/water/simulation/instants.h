// What an advance by instants keeps beside its lane: the latest instant, and the trials that led to it.
#pragma once
#include "water/simulation/iterate.h"
#include "water/simulation/snapshot.h"

typedef struct cg_instants {
    cg_iterate *iterate; // NULL for the direct method
    cg_snapshot snapshot;
    double *trial_error, *trial_us;
    int trial_count, trial_capacity;
    double pending_us; // of rounds that made no trial
} cg_instants;

void cg_instants_free(cg_instants *instants); // and zeroes it

static inline bool cg_has_instant(const cg_own *own)
{
    return own->phase == CG_PHASE_REPORTED || own->phase == CG_PHASE_IDLE;
}

// Whether the lane's next round needs heads from the host first.
static inline bool cg_awaits_heads(const cg_instants *instants, const cg_own *own)
{
    return instants->iterate && (own->phase == CG_PHASE_WAITING || own->phase == CG_PHASE_TRIAL);
}

// For a backend, after each round, and after work towards the next. A trial's time includes all that led up to it:
// moving the tanks, and setting demands and controls. There is room for one trial at least.
void cg_instants_record_round(cg_instants *instants, const cg_own *own, cg_task *task, double elapsed_us);
void cg_instants_record_work(cg_instants *instants, cg_task *task, double elapsed_us);
