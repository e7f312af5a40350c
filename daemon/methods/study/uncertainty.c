#include "methods/study/uncertainty.h"

#include <string.h>

static cg_status read_spread(const cg_params *params, const char *name, double *spread, cg_error *err)
{
    if (cg_params_number(params, name, spread, err) == CG_OK)
        return CG_OK;
    return cg_params_fail(params, name, err, "must be a fraction from 0 to 1, such as 0.1 for 10%%");
}

cg_status cg_uncertainty_param(const cg_params *params, cg_uncertainty *out, cg_error *err)
{
    int distribution = (int)out->distribution;
    CG_TRY(cg_params_one_of(params, "distribution", &distribution, err));
    out->distribution = (cg_distribution)distribution;
    CG_TRY(read_spread(params, "demand_spread", &out->demand_spread, err));
    CG_TRY(read_spread(params, "system_spread", &out->system_spread, err));
    CG_TRY(read_spread(params, "roughness_spread", &out->roughness_spread, err));
    return cg_params_whole(params, "seed", &out->seed, err);
}

void cg_uncertainty_say(cg_study_report *report, const cg_uncertainty *uncertainty)
{
    static const char *const names[] = {"lognormal", "normal", "uniform"};
    cg_study_say(report, "Uncertainty", "%s: each demand %g%%, all together %g%%, each pipe's roughness %g%%",
                 names[uncertainty->distribution], 100 * uncertainty->demand_spread, 100 * uncertainty->system_spread,
                 100 * uncertainty->roughness_spread);
}

cg_status cg_accuracy_param(const cg_params *params, double *accuracy, cg_error *err)
{
    return cg_params_number(params, "accuracy", accuracy, err);
}

cg_status cg_distinct_junctions_param(const cg_params *params, const cg_model *model, cg_elements *out, cg_error *err)
{
    CG_TRY(cg_network_elements_param(params, "nodes", model, CG_NODES, out, err));
    const bool is_listed = cJSON_IsArray(cg_params_get(params, "nodes"));
    bool *seen = cg_call_alloc(params->call, (size_t)model->node_count, sizeof *seen, err);
    if (!seen)
        return err->status;
    memset(seen, 0, (size_t)model->node_count * sizeof *seen);
    int count = 0;
    for (int i = 0; i < out->count; i++) {
        const int node = out->index[i];
        if (node >= model->junction_count && is_listed)
            return cg_params_fail(params, "nodes", err, "names '%s', which is not a junction", model->nodes[node].id);
        if (node < model->junction_count && !seen[node])
            out->index[count++] = node;
        seen[node] = true;
    }
    out->count = count;
    return count > 0 ? CG_OK : cg_params_fail(params, "nodes", err, "must hold at least one junction");
}
