// Isolation segments: the parts of a network that its isolation valves can shut off from one another.
#pragma once
#include "water/study/study.h"

// A valve sits on a link, next to one of its ends.
typedef struct cg_valve_site {
    int link, node;
} cg_valve_site;

// Only segments that hold a link are kept. They are numbered in the order of their first links.
typedef struct cg_segments {
    int count;
    const int *of_link;     // [link_count]
    const int *first;       // [count + 1] each segment's share of `closed`
    const int *closed;      // the links that pass no water when it is shut: its own, and those that touch its nodes
    const int *link_count;  // [count] its own
    const int *valve_count; // [count] the valves that must be turned
} cg_segments;

// The memory is the study's. A site that is given twice counts once.
cg_status cg_segments_find(cg_study *study, const cg_valve_site *sites, int site_count, cg_segments *out,
                           cg_error *err);
