// Water quality in requests and replies.
#pragma once
#include "methods/network/params.h"
#include "water/quality/summary.h"
#include "water/scenario/quality_edits.h"

// From `quality` in a report, with the usual limits for what the survey found.
cg_status cg_quality_criteria_param(const cg_params *report, const cg_model *model, const cg_quality_survey *survey,
                                    cg_quality_criteria *out, cg_error *err);

// Warns if the request speaks of water quality, but the run has no type of it or no time for it.
void cg_warn_of_idle_quality(const cg_params *report, const cg_quality_survey *survey, const cg_run_options *run);

// The model with the survey's quality options, for its units. The call owns it.
cg_status cg_model_with_quality(cg_call *call, const cg_model *model, const cg_quality_survey *survey,
                                const cg_model **out, cg_error *err);

// `quality_uses`, by which the parts of one batch come to the same columns, units and limits. The first writes that of
// a survey, and the second adds the param's to one.
void cg_write_quality_uses(cg_writer *writer, const cg_quality_survey *survey);
cg_status cg_quality_uses_param(const cg_params *params, const cg_model *model, cg_quality_survey *survey,
                                cg_error *err);
