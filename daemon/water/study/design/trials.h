// Has the engine solve the chains' designs and moves in each loading case, as rows of one table of sizes.
#pragma once
#include "water/study/design/chain.h"

typedef struct cg_trial {
    cg_chain *chain;
    cg_move *move; // from the chain's `now`; NULL for its `tried`
} cg_trial;

typedef struct cg_trial_bench {
    const cg_design_problem *problem;
    bool wants_resilience; // for the caller to set

    int kind_count, kinds[3];   // of the edits that some choice needs
    double *operands;           // [choice][kind_count]
    int batch_size, batch_room; // the first grows while batches are quick
    double *cells;
    cg_edit *edits;
    cg_trial *trials;
} cg_trial_bench;

cg_status cg_trial_bench_init(const cg_design_problem *problem, int most_trials, cg_trial_bench *bench, cg_error *err);

// The first gives each chain's `tried` its cost and slacks, and the second each move its effects. Either leaves off as
// soon as the search ends, so ask cg_search_goes_on afterwards; but not if it `must_finish`.
cg_status cg_try_designs(cg_trial_bench *bench, cg_chain *chains, int count, bool must_finish, cg_error *err);
cg_status cg_try_moves(cg_trial_bench *bench, cg_chain *chains, int count, cg_error *err);
