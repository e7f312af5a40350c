// New starts for chains, from the pool of good designs.
#pragma once
#include "water/study/design/problem.h"
#include "water/study/search/elite.h"

typedef struct cg_breeder {
    const cg_design_problem *problem;
    int *first_neighbour, *neighbours; // of each node, by links
    int *queue;                        // [node_count]
    bool *is_inside;                   // [node_count]
} cg_breeder;

cg_status cg_breeder_init(const cg_design_problem *problem, cg_breeder *breeder, cg_error *err);

// One design of the pool, which is not empty, with a district taken from another, or else widened or narrowed.
void cg_breed_design(cg_breeder *breeder, const cg_elite *elite, cg_random *random, int draws, cg_rank *child);
