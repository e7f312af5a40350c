#include "methods/network/quality.h"

#include <strings.h>

// The usual least residual of a disinfectant is 0.2 mg/L, and three days is a common limit on age.
static cg_quality_criteria usual_criteria(const cg_quality_survey *survey)
{
    const cg_quality_mode mode = survey->is_mixed ? CG_QUALITY_NONE : survey->options.mode;
    const double per_mg = strcasecmp(survey->options.unit, "ug/L") == 0 ? 1000 : 1;
    return (cg_quality_criteria){.low = mode == CG_QUALITY_CHEMICAL ? 0.2 * per_mg : -INFINITY,
                                 .high = mode == CG_QUALITY_AGE ? 72 : INFINITY,
                                 .hazard = 0.3 * per_mg};
}

cg_status cg_quality_criteria_param(const cg_params *report, const cg_model *model, const cg_quality_survey *survey,
                                    cg_quality_criteria *out, cg_error *err)
{
    cg_params params;
    CG_TRY(cg_params_object(report, "quality", &params, err));
    *out = usual_criteria(survey);
    if (cg_params_get(&params, "low") || cg_params_get(&params, "high")) {
        out->low = -INFINITY;
        out->high = INFINITY;
    }
    CG_TRY(cg_params_whole(&params, "window", &out->window_s, err));
    CG_TRY(cg_params_number(&params, "low", &out->low, err));
    CG_TRY(cg_params_number(&params, "high", &out->high, err));
    CG_TRY(cg_params_number(&params, "threshold", &out->threshold, err));
    CG_TRY(cg_params_number(&params, "hazard", &out->hazard, err));
    if (out->low > out->high)
        return cg_params_fail(&params, "low", err, "(%g) must not be above high (%g)", out->low, out->high);
    if (!cg_params_get(&params, "sensors"))
        return CG_OK;
    cg_elements sensors;
    CG_TRY(cg_network_elements_param(&params, "sensors", model, CG_NODES, &sensors, err));
    out->sensor_count = sensors.count;
    out->sensors = sensors.index;
    return CG_OK;
}

cg_status cg_model_with_quality(cg_call *call, const cg_model *model, const cg_quality_survey *survey,
                                const cg_model **out, cg_error *err)
{
    cg_model *copy = cg_call_alloc(call, 1, sizeof *copy, err);
    if (!copy)
        return err->status;
    *copy = *model;
    copy->quality = survey->options;
    if (survey->is_mixed) {
        copy->quality.mode = CG_QUALITY_CHEMICAL;
        copy->quality.unit = "mixed";
    }
    *out = copy;
    return CG_OK;
}
