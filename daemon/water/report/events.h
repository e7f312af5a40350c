// The event log: what changed from one instant to the next. It keeps only the latest instant's events.
#pragma once
#include "water/model/model.h"
#include "water/simulation/instant.h"

typedef struct cg_event {
    cg_name_space space; // CG_LINKS, or CG_NODES for a tank
    int element;
    // A link is "closed", "open", "active", "closed_for_head", "closed_for_tank", "short_of_flow" or
    // "short_of_pressure"; a tank is "filling", "emptying", "still", "full", "overflowing" or "empty".
    const char *state;
    const char *previous;   // NULL for a tank at time 0; equal to `state` when only the setting changed
    double value;           // in the file's units: a tank's level, or a link's setting (NaN when it has none)
    int cause, cause_index; // as in cg_switch
} cg_event;

typedef struct cg_events cg_events;

// The model is borrowed. NULL when out of memory.
cg_events *cg_events_create(const cg_model *model);
void cg_events_destroy(cg_events *events); // accepts NULL

// Call with every instant in turn, and after each call cg_events_next until it returns false. Links come first.
// At time 0 they are compared with the file.
void cg_events_observe(cg_events *events, const cg_instant *instant);
bool cg_events_next(cg_events *events, cg_event *out);
