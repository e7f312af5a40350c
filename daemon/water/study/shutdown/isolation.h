// The valves that shut one link off, and those that would have to do so if one of them stuck open.
#pragma once
#include "water/study/criticality/segments.h"

// All that can be reached from a link without passing a valve. Its arrays last until the next search.
typedef struct cg_isolation {
    int valve_count, link_count, node_count;
    int *valves; // the sites on its edge
    int *links;  // its own, which are followed by the closed_count - link_count that only touch it
    int closed_count;
    int *nodes;
} cg_isolation;

typedef struct cg_isolator {
    const cg_model *model;
    int *site_at;          // [2 * link_count] at each link's start and end, from 1; the first, if one is given twice
    int *first_end, *ends; // [node_count + 2], [2 * link_count] the ends of links at each node
    int *link_turn, *node_turn; // the last search that reached each
    int turn;
    cg_isolation found;
} cg_isolator;

// The memory is the study's.
cg_status cg_isolator_init(cg_isolator *isolator, cg_study *study, const cg_valve_site *sites, int site_count,
                           cg_error *err);

// `stuck` is a site that cannot be closed, or CG_NONE.
const cg_isolation *cg_isolate(cg_isolator *isolator, int link, int stuck);
