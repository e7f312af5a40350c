// Input in scenarios that changes nothing, or not what was meant. Findings of one kind are merged, so their size does
// not depend on the number of scenarios.
#pragma once
#include "water/scenario/properties.h"

// The time during which one change to one element is in force. Edits cannot tell a change's start from its end.
typedef struct cg_period {
    int scenario; // CG_NONE for a change that all share
    cg_name_space space;
    int element;
    int start_s, end_s; // CG_NONE where not given
    int closes;         // of a link that is given a status: 1 or 0; otherwise CG_NONE
    bool sets_setting;  // a valve's, or a pump's speed
    bool sets_schedule;
    bool only_sets_state; // nothing but a level, a status or a setting, which a saved state holds
    bool yields;          // it says that controls and rules may act
} cg_period;

static inline bool cg_period_operates(const cg_period *period)
{
    return period->closes != CG_NONE || period->sets_setting || period->sets_schedule;
}

typedef enum cg_no_effect_kind {
    // Met while the scenarios are read.
    CG_VALUE_WITHOUT_ELEMENT,
    CG_ELEMENT_WITHOUT_VALUE,
    CG_EMPTY_GROUP,
    CG_SCALES_NO_LEAK,
    // Found by cg_no_effect_find.
    CG_SECONDS_FOR_HOURS,
    CG_STARTS_TOO_LATE,
    CG_OVER_TOO_EARLY,
    CG_STATUS_NOT_IN_STATE,
    CG_UNUSED_PATTERN,
    CG_UNUSED_PRESSURE_LIMITS,
    CG_NO_DEMAND_TO_CHANGE,
    CG_SCALES_NO_EMITTER,
    CG_UNUSED_CHEMISTRY,
    CG_NO_SUBSTANCE_TO_CHANGE,
    CG_SOURCE_WITHOUT_INFLOW,
    CG_NO_EFFECT_KINDS
} cg_no_effect_kind;

// One case of a kind.
typedef struct cg_no_effect {
    int scenario; // CG_NONE for input that all share
    cg_name_space space;
    int element;                // or CG_NONE
    cg_property_set properties; // that were given in vain, or none
    int start_s, end_s;
} cg_no_effect;

enum { CG_NO_EFFECT_NAMED = 4, CG_NO_EFFECT_LISTED = 20 };

typedef struct cg_no_effect_tally {
    cg_no_effect first;
    cg_property_set properties; // of the first case in each scenario
    bool has_both_spaces;       // some of those cases are of nodes, and some of links
    int scenario_count, last_scenario;
    int scenarios[CG_NO_EFFECT_NAMED]; // the first few
    int element_count;
    int elements[CG_NO_EFFECT_LISTED]; // the first few, of first.space
} cg_no_effect_tally;

// What the reader of scenarios keeps beside their edits. Zero it at first.
typedef struct cg_scenario_notes {
    int period_count;
    // [period_count] in the order given: every change with a time, and every shared one that operates a link
    const cg_period *periods;
    cg_no_effect_tally tallies[CG_NO_EFFECT_KINDS];
} cg_scenario_notes;

// The cases of one scenario must come together. One that all scenarios share stands for the whole kind.
void cg_no_effect_note(cg_scenario_notes *notes, cg_no_effect_kind kind, cg_no_effect found);

// The time that a result covers.
typedef struct cg_run_span {
    int start_s, end_s;
    const double *start_states; // checked ones: [start_state_count * cg_state_length]
    int start_state_count;      // 0, 1 for all, or one for each scenario
    bool goes_on;               // its end state is kept for a later run
    bool uses_exponent; // whatever the demand model: a study may make it pressure-driven, with limits of its own
} cg_run_span;

// Whether a number of seconds is too short for this model to be what was meant, and fits a number of hours.
bool cg_time_looks_like_hours(const cg_model *model, int time_s);

// Adds to a copy of the scenarios' notes what only their edits and the run can show. `is_used` is workspace of
// model->pattern_count.
cg_scenario_notes cg_no_effect_find(const cg_model *model, const cg_scenarios *scenarios, const cg_run_span *span,
                                    bool *is_used);
