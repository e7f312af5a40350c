// Scenarios as clients write them, checked and turned into the engine's edits. A failure names the scenario and the
// field. Whatever is returned lasts until the method returns.
#pragma once
#include "rpc/call.h"
#include "water/scenario/steps.h"

// The scenario object in the field `name`, as one scenario whose edits are all shared. It has none when the field is
// absent. To build on it, add listed edits and keep its series and spare patterns.
cg_status cg_scenario_param(const cg_params *params, const char *name, const cg_model *model, cg_scenarios *out,
                            cg_error *err);

typedef struct cg_scenario_set {
    cg_scenarios scenarios;
    cg_scenarios base; // what `scenario` gives to all of them
    const cJSON **ids; // [scenarios.count] each a string, a number or NULL; or NULL when none has one
} cg_scenario_set;

// Those in `scenarios` or `table`, each on top of `scenario`. With `focuses`, the first junction that a scenario
// names is its CG_FOCUS_NODE.
cg_status cg_scenario_set_param(const cg_params *params, const cg_model *model, bool focuses, cg_scenario_set *out,
                                cg_error *err);

// The same, but a table's cells stay where they lie if that is in shared memory, as sources. Whoever needs `cells`, or
// has sources on the card and no GPU, gathers them first.
cg_status cg_scenario_set_in_place(const cg_params *params, const cg_model *model, bool focuses, cg_scenario_set *out,
                                   cg_error *err);
bool cg_scenarios_are_on_card(const cg_scenarios *scenarios);
cg_status cg_scenarios_gather(cg_call *call, cg_scenarios *scenarios, cg_error *err);

// For a simulation that is stepped: its `scenario`, and the table of a step, whose builder is for cg_steps_commit.
cg_status cg_steps_base_param(const cg_params *params, const cg_model *model, cg_steps *steps, cg_error *err);
cg_status cg_step_table_read(const cg_params *table, cg_steps *steps, cg_builder *builder, cg_scenario_set *out,
                             cg_error *err);

// A time in seconds, or as "H:MM" or "H:MM:SS". Returns false if it is neither, or beyond CG_MAX_TIME_S.
bool cg_time_from_json(const cJSON *json, int *time_s);
