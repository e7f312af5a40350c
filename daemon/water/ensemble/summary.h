// The summary of each event's water quality (water/quality/summary.h), for a plan that was made with its criteria.
#pragma once
#include "water/ensemble/ensemble.h"

cg_quality_summary cg_event_summary(const cg_ensemble_plan *plan, const cg_quality_criteria *criteria,
                                    const cg_event_block *block, int lane);
