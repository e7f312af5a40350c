// Random demands and roughness: each is the base scenario's times a factor of mean 1.
#pragma once
#include "water/study/study.h"

typedef enum cg_distribution { CG_LOGNORMAL, CG_NORMAL, CG_UNIFORM } cg_distribution;

// Spreads are the factors' standard deviations.
typedef struct cg_uncertainty {
    cg_distribution distribution;
    double system_spread;    // of one factor on every demand
    double demand_spread;    // of each junction's own
    double roughness_spread; // of each pipe's own
    int seed, first_sample;
} cg_uncertainty;

// Column 0 holds the system's factor, column 1 + j that of junction j, and link k's follows at 1 + junction_count + k.
typedef struct cg_variation {
    cg_draws draws;
    int column_count, edit_count;
    const cg_edit *edits;
} cg_variation;

// Its arrays last as long as the study.
cg_status cg_variation_make(cg_study *study, const cg_uncertainty *uncertainty, cg_variation *out, cg_error *err);

// `count` samples on top of the study's base scenario as it now stands. They borrow the variation.
cg_status cg_variation_scenarios(cg_study *study, const cg_variation *variation, int count, cg_scenarios *out,
                                 cg_error *err);
