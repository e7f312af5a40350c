// What the parts of network.compare share. The first variant is the base, and its units are the result's.
#pragma once
#include "methods/review/series.h"

enum { CG_MOST_PLANS = 8 };

typedef struct cg_comparison {
    cg_call *call;
    cg_study memory; // never started
    const cg_model *base;
    int count;
    cg_variant variants[1 + CG_MOST_PLANS];
    cg_charted charted;

    // By plan, for the summary.
    int change_counts[1 + CG_MOST_PLANS];
    struct cg_hydrant_tally {
        int failing, newly_passing, newly_failing;
    } hydrants[1 + CG_MOST_PLANS];
    int fire_time_s;
} cg_comparison;

cg_status cg_compare_write_changes(cg_comparison *c, cg_error *err); // "changes"

// "hydrants", for a request that has `required`.
cg_status cg_compare_hydrants(cg_comparison *c, cg_error *err);

// "node_table" and "link_table", with a row for each element that any variant has; and for `include`, all of those as
// one network. Unless some are chosen, it charts the elements that change most.
cg_status cg_compare_write_tables(cg_comparison *c, bool with_map, cg_error *err);
