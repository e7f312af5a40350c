// The chains of a schedule search, and the best that they have found.
#pragma once
#include "water/study/schedule/generation.h"
#include "water/study/schedule/operation.h"
#include "water/study/search/elite.h"

typedef struct cg_schedule_chains {
    // For the caller to set.
    cg_generation generation; // its first five members
    cg_operation_judge *judge;
    const cg_gear *own; // the file's operation, as nearly as a timetable can follow it
    double usual_cost;  // by which temperatures and weights are measured
    // If nothing is feasible for a good part of the budget, the first, which the generation and the judge read, becomes
    // the second. That is NULL if they are the same.
    double *least_ft;
    const double *eased_ft;

    cg_gear *best; // confirmed by a single run, if best_score.shortfall is 0; otherwise the nearest
    cg_score best_score;

    int count, brood; // of the chains, and the variations that each proposes
    struct cg_schedule_chain *chains;
    cg_elite elite;
    cg_operation checked;
    double generations_left;
} cg_schedule_chains;

// Goes on until the search ends. If that is before any timetable is scored, the best is `own`.
cg_status cg_schedule_chains_run(cg_schedule_chains *all, cg_error *err);
