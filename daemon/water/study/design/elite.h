// The pool of good designs, from which chains start again.
#pragma once
#include "water/study/design/problem.h"

typedef struct cg_elite {
    const cg_design_problem *problem;
    int count, room;
    cg_rank *designs; // [room][pipe_count]
    double *costs;    // [room]

    int *first_neighbour, *neighbours; // of each node, by links
    int *queue;                        // [node_count]
    bool *is_inside;                   // [node_count]
} cg_elite;

cg_status cg_elite_init(const cg_design_problem *problem, int room, cg_elite *elite, cg_error *err);

// A design competes with the one most like it, if that is close, and otherwise with the dearest. So unlike ones last.
void cg_elite_offer(cg_elite *elite, const cg_rank *design, double cost);

// One of the pool, which is not empty, with a district from another. The parents are each the cheapest of `draws`.
void cg_elite_breed(cg_elite *elite, cg_random *random, int draws, cg_rank *child);
