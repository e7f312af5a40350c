#include "methods/network/quality.h"
#include "methods/scenario/no_effect_warnings.h"
#include "water/scenario/properties.h"

#include <string.h>
#include <strings.h>

// The usual least residual of a disinfectant is 0.2 mg/L, and three days is a common limit on age.
static cg_quality_criteria usual_criteria(const cg_quality_survey *survey)
{
    const cg_quality_mode mode = cg_quality_is_mixed(survey) ? CG_QUALITY_NONE : survey->options.mode;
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
    cg_warn_of_bare_time(&params, "window", model);
    CG_TRY(cg_params_number(&params, "low", &out->low, err));
    CG_TRY(cg_params_number(&params, "high", &out->high, err));
    CG_TRY(cg_params_number(&params, "threshold", &out->threshold, err));
    CG_TRY(cg_params_number(&params, "hazard", &out->hazard, err));
    out->has_own_hazard = cg_params_get(&params, "hazard") != NULL;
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

void cg_warn_of_idle_quality(const cg_params *report, const cg_quality_survey *survey, const cg_run_options *run)
{
    const bool has_criteria = cg_params_get(report, "quality") != NULL;
    const bool is_instant = run->duration_s == 0 && !run->start_state && !run->wants_end_state;
    const char *message = NULL;
    if (survey->modes == 0 && has_criteria)
        message = "there is no water quality to judge: the file has no QUALITY option, so give a quality_type";
    else if (survey->modes != 0 && is_instant && (has_criteria || survey->has_edits))
        message = "water quality stays as it starts, since the duration is 0; give a duration such as \"24:00\"";
    if (message)
        cg_call_warn(report->call, &(cg_call_warning){.code = "no_effect", .message = message});
}

cg_status cg_model_with_quality(cg_call *call, const cg_model *model, const cg_quality_survey *survey,
                                const cg_model **out, cg_error *err)
{
    cg_model *copy = cg_call_alloc(call, 1, sizeof *copy, err);
    if (!copy)
        return err->status;
    *copy = *model;
    copy->quality = survey->options;
    if (cg_quality_is_mixed(survey)) {
        copy->quality.mode = CG_QUALITY_CHEMICAL;
        copy->quality.unit = "mixed";
    }
    *out = copy;
    return CG_OK;
}

static const char changes_word[] = "changes";

void cg_write_quality_uses(cg_writer *writer, const cg_quality_survey *survey)
{
    const char *const *types = cg_properties[CG_PROPERTY_QUALITY_TYPE].words;
    cg_write_list(writer, "quality_uses");
    if (survey->has_edits)
        cg_write_string(writer, NULL, changes_word);
    for (cg_quality_mode mode = 0; types[mode]; mode++)
        if (survey->modes >> mode & 1)
            cg_write_string(writer, NULL, types[mode]);
    cg_write_end(writer);
}

cg_status cg_quality_uses_param(const cg_params *params, const cg_model *model, cg_quality_survey *survey,
                                cg_error *err)
{
    const char *const *types = cg_properties[CG_PROPERTY_QUALITY_TYPE].words;
    unsigned named = 0;
    CG_TRY(cg_params_some_of(params, "quality_uses", &named, err));
    for (const cJSON *use = named ? cg_params_get(params, "quality_uses")->child : NULL; use; use = use->next) {
        survey->has_edits |= strcmp(use->valuestring, changes_word) == 0;
        for (cg_quality_mode mode = 0; types[mode]; mode++)
            if (strcmp(use->valuestring, types[mode]) == 0)
                cg_quality_survey_add(survey, model, mode);
    }
    return CG_OK;
}
