// Runs that go on from the state in which an earlier one ended.
#pragma once
#include "rpc/call.h"
#include "water/scenario/quality_edits.h"
#include "water/simulation/run.h"

// Reads `start_state`: one state, or with a `scenario_count` above 1 perhaps one for each scenario, all of one time.
// Points the run at the first, and moves its report start to the first report time from then on. *count is 0 when
// the field is absent.
cg_status cg_start_state_param(cg_call *call, const cg_model *model, int scenario_count, cg_run_options *run,
                               int *count, cg_error *err);

// Fails unless the run has no start states, or all `count` of them hold the water quality that the survey found.
cg_status cg_check_resumed_quality(const cg_params *params, const cg_run_options *run, int count,
                                   const cg_quality_survey *survey, cg_error *err);
