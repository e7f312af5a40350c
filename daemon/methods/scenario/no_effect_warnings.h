// The `no_effect` warnings: one for each kind of input that changes nothing, or not what was meant.
#pragma once
#include "methods/scenario/scenario.h"
#include "water/scenario/overrides.h"
#include "water/simulation/run.h"
#include "water/study/study.h"

// Each covers the scenarios, and the request's times. They fail only for want of memory. A batch's also
// writes "no_effect" to the result.
cg_status cg_warn_no_effect_in_run(cg_call *call, const cg_model *model, const cg_scenarios *scenario,
                                   const cg_run_options *run, cg_error *err);
cg_status cg_warn_no_effect_in_batch(cg_call *call, const cg_model *model, const cg_scenario_set *set,
                                     const cg_batch_options *options, cg_error *err);
cg_status cg_warn_no_effect_in_study(cg_call *call, const cg_study *study, cg_error *err);

// Of a scenario that is written into the model's file, judged by that file's duration.
cg_status cg_warn_no_effect_in_file(cg_call *call, const cg_model *model, const cg_scenarios *scenario, cg_error *err);

// For a time that is not among the call's own params.
void cg_warn_of_bare_time(const cg_params *params, const char *name, const cg_model *model);

// The two halves alone, for a request that has several scenarios to run apart, or none.
void cg_warn_of_bare_times(cg_call *call, const cg_model *model);
cg_status cg_warn_no_effect_in_plan(cg_call *call, const cg_model *model, const cg_scenarios *scenario, int duration_s,
                                    cg_error *err);

// Readies the watch over a single run, whose findings the next one reports. Its memory is the call's.
cg_status cg_overrides_start(cg_call *call, const cg_model *model, const cg_scenarios *scenario, cg_overrides *out,
                             cg_error *err);
void cg_warn_of_overrides(cg_call *call, const cg_model *model, const cg_overrides *overrides);
