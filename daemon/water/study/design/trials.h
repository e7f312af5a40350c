// Has the engine solve the chains' designs and moves in each loading case.
//
// A batch carries no more than it must, since moving values takes a GPU longer than solving does. Its table has columns
// only for the pipes in which its chains differ, a move is an edit of its own, and it picks only what some chain needs.
#pragma once
#include "water/study/design/chain.h"

typedef struct cg_trial {
    cg_chain *chain;
    cg_move *move; // from the chain's `now`; NULL for its `tried`
} cg_trial;

typedef struct cg_trial_bench {
    const cg_design_problem *problem;
    bool wants_resilience; // for the caller to set

    int batch_size, batch_room; // the first grows while batches are quick
    cg_trial *trials;

    // Of one batch.
    cg_edit *shared, *listed;
    int *listed_first;
    double *cells;
    struct cg_size_column *columns;
    bool *differs; // [pipe_count]
    int *gauges;   // those that are picked, in the order of the picks
    cg_pick *picks;
    unsigned char *watch; // [junction_count]
} cg_trial_bench;

cg_status cg_trial_bench_init(const cg_design_problem *problem, int most_trials, cg_trial_bench *bench, cg_error *err);

// The first gives each chain's `tried` its slacks, and the second each move its effects. Either leaves off as
// soon as the search ends, so ask cg_search_goes_on afterwards; but not if it `must_finish`.
cg_status cg_try_designs(cg_trial_bench *bench, cg_chain *chains, int count, bool must_finish, cg_error *err);
cg_status cg_try_moves(cg_trial_bench *bench, cg_chain *chains, int count, cg_error *err);
