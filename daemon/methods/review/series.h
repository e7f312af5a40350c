// The series of several runs, to be drawn over each other:
//
//     "series": {"time": [0, 3600], "labels": ["base", "A"], "charts": [{"title", "unit", "lines": [[...], [...]]}]}
#pragma once
#include "rpc/call.h"
#include "water/study/compare/variant.h"

enum { CG_MOST_CHARTED = 12 }; // of the tanks, of other nodes, and of links

typedef struct cg_charted {
    int counts[2]; // by CG_NODES and CG_LINKS
    const char *ids[2][CG_MOST_CHARTED];
} cg_charted;

// Charts the totals, the tanks whose levels differ most, and the chosen elements, in the first variant's units.
cg_status cg_review_write_series(cg_call *call, const cg_variant *variants, int count, cg_sampling sampling,
                                 const cg_charted *chosen, cg_error *err);

// Adds the warnings of a variant's run, each after its name.
void cg_review_warn(cg_call *call, const cg_variant *variant);
