#include "methods/network/params.h"
#include "base/clock.h"
#include "methods/scenario/structure.h"
#include "rpc/handles.h"
#include "water/document/inp.h"
#include "water/model/plan.h"

#include <string.h>

static void destroy_network(void *network)
{
    cg_network_destroy(network);
}

static const cg_cache_kind network_kind = {"network", destroy_network};

static void list_errors(cg_call *call, const cg_inp_errors *errors)
{
    if (errors->total < 2)
        return;
    for (int i = 0; i < errors->count; i++)
        cg_call_list_error(call, errors->list[i].line, errors->list[i].message);
    if (errors->total > errors->count) {
        cg_error rest;
        int left = errors->total - errors->count;
        cg_fail(&rest, CG_ERR_INPUT, "and %d more error%s", left, left == 1 ? "" : "s");
        cg_call_list_error(call, 0, rest.message);
    }
}

static cg_status read_network(cg_call *call, cg_file file, cg_network **out, cg_error *err)
{
    cg_timing *timing = &call->task.timing;
    const cg_timing before = *timing;
    const double start_us = cg_clock_us();
    CG_TRY(cg_params_gunzip(&call->params, "inp", &file, err));
    cg_inp_errors errors = {0};
    cg_model *model = NULL;
    cg_status status = cg_inp_read(file.data, file.size, &call->task, &model, &errors, err);
    if (status == CG_ERR_INPUT)
        list_errors(call, &errors);
    CG_TRY(status);

    const double read_us = cg_clock_us();
    CG_TRY(cg_network_create(model, &call->task, out, err));
    timing->parse_us = before.parse_us + (read_us - start_us);
    timing->setup_us = before.setup_us + (cg_clock_us() - read_us);
    return CG_OK;
}

static cg_status find_or_read(cg_call *call, void **network, cg_error *err)
{
    cg_file file;
    CG_TRY(cg_params_file(&call->params, "inp", &file, err));
    cg_key key = cg_model_key(call, file.data, file.size);
    *network = cg_model_recall(call, &network_kind, key);
    if (*network)
        return CG_OK;
    cg_network *built = NULL;
    CG_TRY(read_network(call, file, &built, err));
    *network = built;
    return cg_model_store(call, &network_kind, key, network, cg_network_size_bytes(built), err);
}

// Controls go on being known by their places in the file that the client has.
static void keep_control_places(cg_model *model, const cg_model *old, const cg_structure *structure)
{
    cg_control *control = model->controls;
    for (int c = 0; c < old->control_count && control < model->controls + model->control_count; c++) {
        if (cg_structure_drops(structure, &old->controls[c]))
            continue;
        control->line = old->controls[c].line;
        control++->position = old->controls[c].position;
    }
}

static cg_status read_restructured(cg_call *call, const cg_model *old, const cg_structure *structure,
                                   const cg_bytes *file, void **network, cg_error *err)
{
    const cg_key key = cg_model_key_extend(cg_model_key(call, file->data, file->size), old->source, old->source_bytes);
    *network = cg_model_recall(call, &network_kind, key);
    if (*network)
        return CG_OK;
    cg_model *model = NULL;
    cg_inp_errors errors;
    const cg_status status = cg_inp_read(file->data, file->size, &call->task, &model, &errors, err);
    if (status == CG_ERR_INPUT) {
        err->line = 0;
        return cg_fail_field(err, "scenario", "scenario: with its add and remove, %s", errors.list[0].message);
    }
    CG_TRY(status);
    keep_control_places(model, old, structure);
    cg_network *built = NULL;
    CG_TRY(cg_network_create(model, &call->task, &built, err));
    *network = built;
    return cg_model_store(call, &network_kind, key, network, cg_network_size_bytes(built), err);
}

// Replaces the network by the one that the scenario's `add` and `remove` make of it.
static cg_status restructure(cg_call *call, void **network, cg_error *err)
{
    const cg_model *model = cg_network_model(*network);
    cg_structure structure;
    CG_TRY(cg_structure_param(&call->params, model, &structure, err));
    cg_bytes file = {0};
    cg_status status = cg_document_restructure(model, &structure, &call->task, &file, err);
    if (status == CG_OK)
        status = read_restructured(call, model, &structure, &file, network, err);
    cg_bytes_free(&file);
    return status;
}

cg_status cg_network_and_file_param(cg_call *call, const cg_network **out, const cg_network **of_file, cg_error *err)
{
    const cg_params *params = &call->params;
    bool has_handle = cg_params_get(params, "handle") != NULL;
    void *network = NULL;
    CG_TRY(has_handle ? cg_model_open(params, &network_kind, &network, err) : find_or_read(call, &network, err));
    *of_file = network;
    if (cg_structure_is_given(params, cg_network_model(network)))
        CG_TRY(restructure(call, &network, err));
    *out = network;
    return CG_OK;
}

cg_status cg_network_param(cg_call *call, const cg_network **out, cg_error *err)
{
    const cg_network *of_file = NULL;
    return cg_network_and_file_param(call, out, &of_file, err);
}

cg_status cg_network_run_param(cg_call *call, const cg_network *network, cg_run_options *out, cg_error *err)
{
    int duration_s = -1;
    CG_TRY(cg_params_whole(&call->params, "duration", &duration_s, err));
    *out = cg_run_defaults(network, duration_s);
    enum { AUTO, DIRECT, CONJUGATE_GRADIENTS };
    int method = AUTO;
    CG_TRY(cg_params_one_of(&call->params, "method", &method, err));
    out->iterates = method == CONJUGATE_GRADIENTS;
    out->pool = call->pool;
    // Only the direct solve of a network with a core is spread over a whole GPU.
    const int spread_count = !out->iterates && network->net.core_count > 0 ? network->net.junction_count : 0;
    return cg_call_gpu_for(call, CG_WORK_NETWORK_TRIAL, spread_count, &out->gpu, err);
}

cg_status cg_network_find(const cg_params *params, const char *name, const cg_model *model, cg_name_space space,
                          const char *id, int *out, cg_error *err)
{
    static const char *const nouns[] = {
        [CG_NODES] = "node", [CG_LINKS] = "link", [CG_PATTERNS] = "pattern", [CG_CURVES] = "curve"};
    *out = cg_model_find(model, space, id);
    if (*out != CG_NONE)
        return CG_OK;
    cg_name_space other = space == CG_NODES ? CG_LINKS : CG_NODES;
    if (space <= CG_LINKS && cg_model_find(model, other, id) != CG_NONE)
        return cg_params_fail(params, name, err, "names '%.100s', which is a %s, not a %s", id, nouns[other],
                              nouns[space]);
    const char *meant = cg_model_suggest(model, space, id);
    if (meant)
        return cg_params_fail(params, name, err, "names the unknown %s '%.100s'; did you mean '%.100s'?", nouns[space],
                              id, meant);
    return cg_params_fail(params, name, err, "names the unknown %s '%.100s'", nouns[space], id);
}

cg_status cg_network_elements_param(const cg_params *params, const char *name, const cg_model *model,
                                    cg_name_space space, cg_elements *out, cg_error *err)
{
    const cJSON *list = cg_params_get(params, name);
    bool all = !list || (cJSON_IsString(list) && strcmp(list->valuestring, "all") == 0);
    if (!all && !cJSON_IsArray(list))
        return cg_params_fail(params, name, err, "must be a list of IDs, or \"all\"");
    int every = space == CG_NODES ? model->node_count : model->link_count;
    out->count = all ? every : cJSON_GetArraySize(list);
    out->index = cg_call_alloc(params->call, (size_t)out->count + 1, sizeof *out->index, err);
    if (!out->index)
        return err->status;
    if (all) {
        for (int i = 0; i < every; i++)
            out->index[i] = i;
        return CG_OK;
    }
    int position = 0;
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, list) {
        if (!cJSON_IsString(id))
            return cg_params_fail(params, name, err, "must hold IDs as strings, but item %d is not one", position);
        CG_TRY(cg_network_find(params, name, model, space, id->valuestring, &out->index[position++], err));
    }
    return CG_OK;
}
