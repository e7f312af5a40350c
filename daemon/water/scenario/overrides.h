// Watches a single run for controls, rules and speed patterns that undo what its scenario does to a link.
#pragma once
#include "water/scenario/no_effect.h"
#include "water/simulation/instant.h"

typedef struct cg_override {
    const cg_period *period; // the change that was undone
    int time_s;
    int cause, cause_index; // as in cg_switch
} cg_override;

// Set the first two fields, and zero the rest.
typedef struct cg_overrides {
    const cg_scenario_notes *notes; // of the run's one scenario
    const cg_period **latest;       // [link_count] workspace, all NULL at first; unused if the notes have no periods
    cg_override first;
    int link_count;
    int links[CG_NO_EFFECT_LISTED]; // the first few
} cg_overrides;

// The edit with which a batch watches the period of a link that it operates.
cg_edit cg_period_watch(const cg_period *period);

// Call with every instant in turn.
void cg_overrides_observe(cg_overrides *overrides, const cg_instant *instant);
