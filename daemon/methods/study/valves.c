#include "methods/study/valves.h"

#include "methods/study/study.h"

#include <stdio.h>
#include <string.h>

static cg_status name_valves(const cg_params *params, const cg_model *model, cg_valves *valves, cg_error *err)
{
    const cJSON *ids = cg_params_get(params, "id");
    if (ids && (!cJSON_IsArray(ids) || cJSON_GetArraySize(ids) != valves->count))
        return cg_params_fail(params, "id", err, "must be a list with an ID for each of the %d links", valves->count);
    const cJSON *id = ids ? ids->child : NULL;
    for (int i = 0; i < valves->count; i++, id = id ? id->next : NULL) {
        if (id && !cJSON_IsString(id))
            return cg_params_fail(params, "id", err, "must hold IDs as strings, but item %d is not one", i);
        if (id && *id->valuestring) {
            valves->ids[i] = id->valuestring;
            continue;
        }
        const char *link = model->links[valves->sites[i].link].id, *node = model->nodes[valves->sites[i].node].id;
        const size_t size_bytes = strlen(link) + strlen(node) + 2;
        char *made = cg_call_alloc(params->call, size_bytes, 1, err);
        if (!made)
            return err->status;
        snprintf(made, size_bytes, "%s@%s", link, node);
        valves->ids[i] = made;
    }
    return CG_OK;
}

cg_status cg_valves_param(cg_call *call, const cg_model *model, cg_valves *out, cg_error *err)
{
    cg_params valves;
    cg_elements links, nodes;
    *out = (cg_valves){0};
    CG_TRY(cg_params_object(&call->params, "valves", &valves, err));
    if (!valves.json)
        return CG_OK;
    CG_TRY(cg_network_elements_param(&valves, "link", model, CG_LINKS, &links, err));
    CG_TRY(cg_network_elements_param(&valves, "node", model, CG_NODES, &nodes, err));
    if (nodes.count != links.count)
        return cg_params_fail(&valves, "node", err, "has %d IDs, but there are %d links", nodes.count, links.count);
    out->count = links.count;
    out->sites = cg_call_alloc(call, (size_t)links.count + 1, sizeof *out->sites, err);
    out->ids = (const char **)cg_call_alloc(call, (size_t)links.count + 1, sizeof *out->ids, err);
    if (!out->sites || !out->ids)
        return err->status;
    for (int i = 0; i < links.count; i++) {
        const cg_link *link = &model->links[links.index[i]];
        if (nodes.index[i] != link->from && nodes.index[i] != link->to)
            return cg_params_fail(
                &valves, "node", err, "gives '%.60s' for link '%.60s', whose ends are '%.60s' and '%.60s'",
                model->nodes[nodes.index[i]].id, link->id, model->nodes[link->from].id, model->nodes[link->to].id);
        out->sites[i] = (cg_valve_site){links.index[i], nodes.index[i]};
    }
    return name_valves(&valves, model, out, err);
}

cg_status cg_outage_limit_param(cg_call *call, const cg_study *study, double *limit, cg_error *err)
{
    const double least_span = 0.1; // between the pressures of no demand and of full demand, as in an .inp file
    const bool is_pressure_driven = cg_study_parameter(study, CG_PRESSURE_DRIVEN) != 0;
    CG_TRY(cg_study_pressure_limit_param(call, study->model, limit, err));
    if (is_pressure_driven && !cg_params_get(&call->params, "min_pressure"))
        *limit = cg_study_parameter(study, CG_REQUIRED_PRESSURE_FT) * study->model->units.pressure_per_ft;
    if (!is_pressure_driven && *limit < least_span)
        return cg_params_fail(&call->params, "min_pressure", err,
                              "must be at least %g, since demands fall off between it and 0", least_span);
    return CG_OK;
}
