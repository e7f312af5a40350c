// What the parts of network.shutdown share.
#pragma once
#include "methods/review/series.h"
#include "methods/study/valves.h"
#include "water/study/shutdown/isolation.h"

enum { CG_INTACT, CG_SHUT };

typedef struct cg_shutdown {
    cg_call *call;
    const cg_model *model;
    cg_study study;
    cg_valves valves;
    int link;
    double limit; // in the file's unit of pressure
    cg_isolator isolator;
    cg_variant runs[2];                                     // by CG_INTACT and CG_SHUT
    int dry_count, low_count, emptied_count, first_emptied; // the last is a node
} cg_shutdown;

// "customers", "tanks" and "node_table"; and the counts above.
cg_status cg_shutdown_write_effects(cg_shutdown *s, cg_error *err);

bool cg_shutdown_is_customer(const cg_shutdown *s, int node);
