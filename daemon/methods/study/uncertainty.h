// The params that the leak and Monte Carlo studies share.
#pragma once
#include "methods/study/study.h"
#include "water/study/uncertainty.h"

cg_status cg_uncertainty_param(const cg_params *params, cg_uncertainty *out, cg_error *err);
void cg_uncertainty_say(cg_study_report *report, const cg_uncertainty *uncertainty);

cg_status cg_accuracy_param(const cg_params *params, double *accuracy, cg_error *err);

// The junctions in `nodes`, each once; all of them when it is absent.
cg_status cg_distinct_junctions_param(const cg_params *params, const cg_model *model, cg_elements *out, cg_error *err);
