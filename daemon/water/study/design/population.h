// The chains of a design search together, and what they have found.
#pragma once
#include "water/study/design/breeding.h"
#include "water/study/design/fires.h"
#include "water/study/design/front.h"
#include "water/study/design/trials.h"

enum { CG_RECORDS = 16 };

typedef struct cg_population {
    cg_design_problem problem;
    cg_trial_bench bench;
    cg_fires fires;
    cg_elite elite;
    cg_breeder breeder;
    cg_front front; // if it is wanted
    int chain_count, chain_room;
    double chain_trials; // about as many as one has in a round
    cg_chain *chains;
    int round, walk;    // the latest
    double round_share; // of the budget, that the last round took

    bool *was_kept;        // [row_count] by some design
    cg_rank *nearest;      // the design that lacks least slack, and then the cheapest
    float *nearest_slacks; // [row_count]
    double least_shortfall;
    int record_count; // of the designs that kept the limits and were the cheapest so far
    cg_rank *records; // [CG_RECORDS][pipe_count] the first, and then a ring of the latest
    double record_cost;
} cg_population;

static inline cg_rank *cg_record_of(const cg_population *population, int number)
{
    const size_t slot = number == 0 ? 0 : 1 + (size_t)(number - 1) % (CG_RECORDS - 1);
    return population->records + slot * (size_t)population->problem.pipe_count;
}

// Solves the designs at either end, whatever the budget, so that there is always an answer.
cg_status cg_population_start(cg_search *search, const cg_design_options *options, cg_population *out, cg_error *err);
cg_status cg_population_search(cg_population *population, cg_error *err); // until the search ends
