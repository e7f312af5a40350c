#include "methods/batch/request.h"
#include "methods/network/quality.h"
#include "methods/network/state.h"
#include "methods/scenario/no_effect_warnings.h"

#include <string.h>

enum { MAX_PICKED = 1 << 27 };

static bool names_quality(const cg_params *report)
{
    const cJSON *list = cg_params_get(report, "fields");
    for (const cJSON *name = list ? list->child : NULL; name; name = name->next)
        for (cg_field field = 0; field < CG_FIELD_COUNT && cJSON_IsString(name); field++)
            if (cg_field_kinds[field].needs_quality && strcmp(cg_field_kinds[field].name, name->valuestring) == 0)
                return true;
    return false;
}

// Water quality is simulated if the request says anything of it.
static cg_status read_quality(cg_call *call, const cg_params *report, cg_batch_request *r, cg_error *err)
{
    cg_quality_survey survey = r->survey = cg_quality_survey_of(r->model, &r->set.scenarios);
    CG_TRY(cg_quality_uses_param(&call->params, r->model, &survey, err));
    if (r->shares_hydraulics && survey.modes != r->survey.modes)
        return cg_params_fail(&call->params, "shared_hydraulics", err, "needs one quality_type in all the scenarios");
    const bool has_type = survey.options.mode != CG_QUALITY_NONE;
    bool wants_quality = names_quality(report) || cg_params_get(report, "quality") ||
                         ((survey.has_edits || r->shares_hydraulics) && has_type);
    CG_TRY(cg_params_bool(&call->params, "quality", &wants_quality, err));
    CG_TRY(cg_model_with_quality(call, r->model, &survey, &r->model, err));
    if (!wants_quality)
        return CG_OK;
    if (!has_type)
        return cg_params_fail(&call->params, "quality", err,
                              "is asked for, but the file has no QUALITY option, and no quality_type is given");
    CG_TRY(cg_check_resumed_quality(&call->params, &r->run, r->options.start_state_count, &survey, err));
    r->options.start_waters = r->run.start_waters;
    cg_quality_criteria *criteria = cg_call_alloc(call, 1, sizeof *criteria, err);
    if (!criteria)
        return err->status;
    r->options.quality = criteria;
    return cg_quality_criteria_param(report, r->model, &survey, criteria, err);
}

// `quality: true` alone reports every element, but the criteria of a summary ask only for that.
static cg_status select_values(cg_call *call, const cg_params *report, cg_batch_request *r, cg_error *err)
{
    CG_TRY(read_quality(call, report, r, err));
    const bool wants_quality = r->options.quality != NULL;
    const bool wants_all =
        wants_quality && cg_params_get(&call->params, "quality") && !cg_params_get(report, "quality");
    bool selects = wants_all || cg_params_get(report, "nodes") || cg_params_get(report, "links") ||
                   cg_params_get(report, "fields") || cg_params_get(report, "times");
    if (!selects)
        return CG_OK;
    cg_selection *selection = &r->selection;
    CG_TRY(cg_selection_param(report, r->model, &r->run, wants_quality, selection, err));
    if (selection->times_s)
        return CG_OK;
    int *times_s = cg_call_alloc(call, (size_t)selection->time_count, sizeof *times_s, err);
    if (!times_s)
        return err->status;
    for (int i = 0; i < selection->time_count; i++)
        times_s[i] = r->run.report_start_s + i * r->model->times.report_step_s;
    selection->times_s = times_s;
    return CG_OK;
}

static cg_status make_picks(cg_call *call, cg_batch_request *r, cg_error *err)
{
    const cg_selection *selection = &r->selection;
    size_t count = 0;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++)
        if (selection->fields[field])
            count += (size_t)selection->elements[cg_field_kinds[field].space].count;
    size_t element_count = (size_t)selection->elements[CG_NODES].count + (size_t)selection->elements[CG_LINKS].count;
    if ((count > element_count ? count : element_count) * (size_t)selection->time_count > MAX_PICKED)
        return cg_fail(err, CG_ERR_LIMIT, "each scenario would return too many values; pick fewer elements or times");
    cg_pick *picks = cg_call_alloc(call, count, sizeof *picks, err);
    if (!picks)
        return err->status;
    r->options.picks = picks;
    r->options.times_s = selection->times_s;
    r->options.time_count = selection->time_count;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const cg_field_kind *kind = &cg_field_kinds[field];
        if (!selection->fields[field])
            continue;
        r->first_pick[field] = r->options.pick_count;
        const cg_elements *elements = &selection->elements[kind->space];
        for (int i = 0; i < elements->count; i++)
            picks[r->options.pick_count++] =
                (cg_pick){field, elements->index[i], cg_field_scale(r->model, field, elements->index[i])};
    }
    return CG_OK;
}

static cg_status read_watch(const cg_params *report, cg_batch_request *r, cg_error *err)
{
    const cg_model *model = r->model;
    const cJSON *list = cg_params_get(report, "watch");
    if (!list)
        return CG_OK;
    cg_elements nodes;
    CG_TRY(cg_network_elements_param(report, "watch", model, CG_NODES, &nodes, err));
    unsigned char *watch = cg_call_alloc(report->call, (size_t)model->junction_count, 1, err);
    if (!watch)
        return err->status;
    r->options.watch = memset(watch, CG_WATCH_NEVER, (size_t)model->junction_count);
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.index[i] < model->junction_count)
            watch[nodes.index[i]] = CG_WATCH_ALWAYS;
        else if (cJSON_IsArray(list))
            return cg_params_fail(report, "watch", err, "names '%.100s', which is not a junction",
                                  model->nodes[nodes.index[i]].id);
    }
    return CG_OK;
}

static cg_status read_reductions(const cg_params *report, cg_batch_request *r, cg_error *err)
{
    const cg_units *units = &r->model->units;
    r->threshold = (units->si ? 14 : 20) * (units->pressure_per_ft / units->emitter_pressure_per_ft);
    CG_TRY(cg_params_number(report, "threshold", &r->threshold, err));
    r->options.min_pressure_ft = r->threshold / units->pressure_per_ft;
    CG_TRY(cg_params_bool(report, "energy", &r->options.wants_energy, err));
    CG_TRY(cg_params_bool(report, "max_velocity", &r->options.wants_velocity, err));
    CG_TRY(cg_params_bool(report, "node_pressure", &r->wants_node_pressure, err));
    CG_TRY(cg_params_bool(report, "end_state", &r->options.wants_end_states, err));
    int precision = 0;
    CG_TRY(cg_params_one_of(report, "precision", &precision, err));
    r->is_single_precision = precision == 1;
    return read_watch(report, r, err);
}

cg_status cg_batch_survey(cg_call *call, cg_error *err)
{
    const cg_network *network = NULL;
    cg_scenario_set set;
    CG_TRY(cg_network_param(call, &network, err));
    const cg_model *model = cg_network_model(network);
    CG_TRY(cg_scenario_set_in_place(&call->params, model, false, &set, err));
    const cg_quality_survey survey = cg_quality_survey_of(model, &set.scenarios);
    cg_write_int(call->result, "count", set.scenarios.count);
    cg_write_quality_uses(call->result, &survey);
    return CG_OK;
}

cg_status cg_batch_request_read(cg_call *call, cg_batch_request *out, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_params report;
    *out = (cg_batch_request){0};
    CG_TRY(cg_params_object(params, "report", &report, err));
    CG_TRY(cg_params_bool(params, "check", &out->only_checks, err));
    int duration_s = -1;
    CG_TRY(cg_params_whole(params, "duration", &duration_s, err));
    CG_TRY(cg_network_param(call, &out->network, err));
    out->model = cg_network_model(out->network);
    out->run = cg_run_defaults(out->network, duration_s);
    out->options = cg_batch_defaults(out->network, duration_s);
    CG_TRY(cg_params_bool(params, "shared_hydraulics", &out->shares_hydraulics, err));
    CG_TRY(cg_params_bool(params, "cold", &out->options.starts_cold, err));
    CG_TRY(cg_params_bool(params, "keep_going", &out->options.goes_on_unbalanced, err));
    CG_TRY(read_reductions(&report, out, err));
    CG_TRY(cg_scenario_set_in_place(params, out->model, out->wants_node_pressure, &out->set, err));
    CG_TRY(cg_start_state_param(call, out->model, out->set.scenarios.count, &out->run, &out->options.start_state_count,
                                err));
    out->run.scenarios = &out->set.scenarios;
    out->options.start_states = out->run.start_state;
    out->options.report_start_s = out->run.report_start_s;
    out->options.guess = out->set.base.shared_count > 0 ? &out->set.base : NULL;
    CG_TRY(cg_warn_no_effect_in_batch(call, out->model, &out->set, &out->options, err));
    CG_TRY(select_values(call, &report, out, err));
    if (out->options.quality && out->survey.modes != 0 && !out->options.wants_end_states)
        cg_warn_of_idle_quality(&report, &out->survey, &out->run);
    CG_TRY(make_picks(call, out, err));
    CG_TRY(cg_batch_observed_param(&report, out, err));
    CG_TRY(cg_batch_derivatives_param(&report, out, err));
    return out->shares_hydraulics ? cg_batch_check_shared(params, out, err) : CG_OK;
}

cg_status cg_batch_report_param(cg_call *call, const cg_params *report, cg_batch_request *request, cg_error *err)
{
    CG_TRY(read_reductions(report, request, err));
    CG_TRY(select_values(call, report, request, err));
    return make_picks(call, request, err);
}
