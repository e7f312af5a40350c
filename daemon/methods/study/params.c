#include "methods/network/describe.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/study/study.h"
#include "proto/shard.h"

#include <math.h>
#include <string.h>

cg_status cg_study_time_param(const cg_params *params, int *at_s, cg_error *err)
{
    const cJSON *at = cg_params_get(params, "at");
    *at_s = CG_AT_PEAK;
    if (!at || (cJSON_IsString(at) && strcmp(at->valuestring, "peak") == 0) || cg_time_from_json(at, at_s))
        return CG_OK;
    return cg_params_fail(params, "at", err, "must be \"peak\", a number of seconds, or a time such as \"18:30\"");
}

cg_status cg_study_param(cg_call *call, cg_study_request *out, cg_error *err)
{
    const cg_params *params = &call->params;
    *out = (cg_study_request){0};
    int levels = 0;
    CG_TRY(cg_study_time_param(params, &out->at_s, err));
    CG_TRY(cg_params_one_of(params, "tank_levels", &levels, err));
    out->takes_file_levels = levels == 1;
    CG_TRY(cg_params_whole(params, "duration", &out->duration_s, err));
    CG_TRY(cg_params_number(params, "demand_multiplier", &out->demand_multiplier, err));
    return cg_study_network_param(call, out, err);
}

cg_status cg_study_network_param(cg_call *call, cg_study_request *out, cg_error *err)
{
    const cg_params *params = &call->params;
    out->task = &call->task;
    out->pool = call->pool;
    out->must_use = call->backend == CG_BACKEND_GPU;
    if (cg_params_get(params, "quality_type"))
        cg_call_warn(call, &(cg_call_warning){.code = "no_effect",
                                              .message = "'quality_type' is given, but this study is of the hydraulics "
                                                         "alone; a run or a batch reports water quality"});
    int parts = 0;
    CG_TRY(cg_network_include_param(params, &parts, err)); // checked ahead of the work
    CG_TRY(cg_network_param(call, &out->network, err));
    CG_TRY(cg_scenario_param(params, "scenario", cg_network_model(out->network), &out->scenario, err));
    out->overrides = cg_call_alloc(call, 1, sizeof *out->overrides, err);
    if (!out->overrides)
        return err->status;
    CG_TRY(cg_overrides_start(call, cg_network_model(out->network), &out->scenario, out->overrides, err));
    return cg_call_gpu(call, &out->gpu, err);
}

cg_status cg_study_pressure_limit_param(cg_call *call, const cg_model *model, double *limit, cg_error *err)
{
    const cg_units *units = &model->units;
    *limit = (units->si ? 14 : 20) * (units->pressure_per_ft / units->emitter_pressure_per_ft);
    return cg_params_number(&call->params, "min_pressure", limit, err);
}

cg_status cg_study_refuse_tank(const cg_params *params, const char *name, const cg_model *model, int node,
                               cg_error *err)
{
    if (node < model->junction_count)
        return CG_OK;
    return cg_params_fail(params, name, err, "names '%.100s', which is a tank or a reservoir, not a junction",
                          model->nodes[node].id);
}

cg_status cg_study_required_param(cg_call *call, const cg_model *model, double *for_all, const double **out,
                                  cg_error *err)
{
    const cg_params *params = &call->params;
    const double most = cg_member_find(params->members, "required")->most, flow_per_cfs = model->units.flow_per_cfs;
    const cJSON *required = cg_params_get(params, "required");
    double *required_cfs = cg_call_alloc(call, (size_t)model->junction_count, sizeof *required_cfs, err);
    if (!required_cfs)
        return err->status;
    *out = required_cfs;
    *for_all = NAN;
    if (!cJSON_IsObject(required))
        CG_TRY(cg_params_number(params, "required", for_all, err));
    for (int i = 0; i < model->junction_count; i++)
        required_cfs[i] = *for_all / flow_per_cfs;
    for (const cJSON *entry = cJSON_IsObject(required) ? required->child : NULL; entry; entry = entry->next) {
        int node = CG_NONE;
        CG_TRY(cg_network_find(params, "required", model, CG_NODES, entry->string, &node, err));
        CG_TRY(cg_study_refuse_tank(params, "required", model, node, err));
        if (!cJSON_IsNumber(entry) || !(entry->valuedouble >= 0 && entry->valuedouble <= most))
            return cg_params_fail(params, "required", err, "must give '%.100s' a flow from 0 to %g", entry->string,
                                  most);
        if (!isnan(required_cfs[node]))
            return cg_params_fail(params, "required", err, "names '%.100s' twice", entry->string);
        required_cfs[node] = entry->valuedouble / flow_per_cfs;
    }
    return CG_OK;
}

cg_status cg_study_shard_param(const cg_params *params, const int **elements, int *count, cg_error *err)
{
    cg_params shard;
    int index = 1, shard_count = 1;
    CG_TRY(cg_params_object(params, "shard", &shard, err));
    if (!shard.json)
        return CG_OK;
    CG_TRY(cg_params_whole(&shard, "count", &shard_count, err));
    CG_TRY(cg_params_whole(&shard, "index", &index, err));
    if (index > shard_count)
        return cg_params_fail(&shard, "index", err, "must be a whole number from 1 to %d", shard_count);
    if (shard_count > *count)
        return cg_params_fail(params, "shard", err, "asks for %d shards of only %d rows", shard_count, *count);
    const size_t first = cg_shard_end((size_t)*count, index - 1, shard_count);
    *elements += first;
    *count = (int)(cg_shard_end((size_t)*count, index, shard_count) - first);
    return CG_OK;
}
