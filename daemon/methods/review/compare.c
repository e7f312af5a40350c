// network.compare.
#include "methods/review/compare.h"
#include "methods/network/describe.h"
#include "methods/review/review.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/study/study.h"
#include "methods/table.h"
#include "proto/clock_time.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Reads a variant as if its members, and the request's own network where it has no file, were the whole request.
static cg_status read_variant(cg_call *call, const cJSON *plan, cg_variant *v, cg_error *err)
{
    const cg_params request = call->params;
    const cJSON *own_file = cJSON_GetObjectItemCaseSensitive(plan, "inp");
    const bool has_file = own_file && !cJSON_IsNull(own_file);
    const struct {
        const char *name;
        const cJSON *holder;
    } parts[] = {{"inp", has_file ? plan : request.json},
                 {"handle", has_file ? NULL : request.json},
                 {"scenario", plan},
                 {"corrected", request.json}};
    cJSON *merged = cJSON_CreateObject();
    bool is_whole = merged != NULL;
    for (size_t i = 0; is_whole && i < sizeof parts / sizeof *parts; i++) {
        cJSON *member = cJSON_GetObjectItemCaseSensitive(parts[i].holder, parts[i].name);
        is_whole = !member || cJSON_AddItemReferenceToObject(merged, parts[i].name, member);
    }
    call->params.json = merged;
    cg_status status =
        is_whole ? cg_network_param(call, &v->network, err) : cg_fail(err, CG_ERR_MEMORY, "no memory for the plans");
    if (status == CG_OK)
        status = cg_scenario_param(&call->params, "scenario", cg_network_model(v->network), &v->scenario, err);
    call->params = request;
    cJSON_Delete(merged);
    return status;
}

static cg_status read_plan(cg_comparison *c, const cJSON *json, cg_error *err)
{
    cg_variant *v = &c->variants[c->count];
    char path[24];
    cg_params plan;
    snprintf(path, sizeof path, "plans[%d]", c->count - 1);
    CG_TRY(cg_params_enter(&c->call->params, path, json, &plan, err));
    CG_TRY(cg_params_string(&plan, "name", &v->name, err));
    if (!*v->name || strlen(v->name) > 80)
        return cg_params_fail(&plan, "name", err, "must have from 1 to 80 bytes");
    for (int other = 0; other < c->count; other++)
        if (strcmp(v->name, c->variants[other].name) == 0)
            return cg_params_fail(&plan, "name", err, "is '%s', which is taken", v->name);
    if (read_variant(c->call, json, v, err) != CG_OK) {
        const cg_error cause = *err;
        snprintf(err->field, sizeof err->field, "%s.%.60s", path, *cause.field ? cause.field : "inp");
        return err->status;
    }
    c->count++;
    return CG_OK;
}

static cg_status read_charted(cg_comparison *c, const char *name, cg_name_space space, cg_error *err)
{
    const cg_params *params = &c->call->params;
    const cJSON *list = cg_params_get(params, name), *id = NULL;
    if (list && (!cJSON_IsArray(list) || cJSON_GetArraySize(list) > CG_MOST_CHARTED))
        return cg_params_fail(params, name, err, "must be a list of at most %d IDs", CG_MOST_CHARTED);
    cJSON_ArrayForEach (id, list) {
        if (!cJSON_IsString(id))
            return cg_params_fail(params, name, err, "must hold IDs as strings");
        int v = c->count - 1, index = CG_NONE;
        while (v > 0 && cg_model_find(cg_network_model(c->variants[v].network), space, id->valuestring) == CG_NONE)
            v--;
        CG_TRY(cg_network_find(params, name, cg_network_model(c->variants[v].network), space, id->valuestring, &index,
                               err));
        c->charted.ids[space][c->charted.counts[space]++] = id->valuestring;
    }
    return CG_OK;
}

static cg_status read_request(cg_comparison *c, cg_error *err)
{
    const cg_params *params = &c->call->params;
    const cJSON *plans = cg_params_get(params, "plans"), *plan = NULL;
    if (!cJSON_IsArray(plans) || !plans->child || cJSON_GetArraySize(plans) > CG_MOST_PLANS)
        return cg_params_fail(params, "plans", err, "must be a list of 1 to %d plans", CG_MOST_PLANS);
    CG_TRY(cg_review_refuse_gpu(c->call, err));
    CG_TRY(read_variant(c->call, params->json, c->variants, err));
    c->base = cg_network_model(c->variants->network);
    c->variants[c->count++].name = "base";
    cJSON_ArrayForEach (plan, plans)
        CG_TRY(read_plan(c, plan, err));
    CG_TRY(read_charted(c, "nodes", CG_NODES, err));
    return read_charted(c, "links", CG_LINKS, err);
}

static void write_plans(const cg_comparison *c, bool has_fires)
{
    cg_writer *writer = c->call->result;
    const cg_units *units = &c->base->units;
    cg_write_list(writer, "plans");
    for (int i = 0; i < c->count; i++) {
        const cg_variant *v = &c->variants[i];
        cg_write_object(writer, NULL);
        cg_write_string(writer, "plan", v->name);
        cg_write_double(writer, "min_pressure", v->lowest_ft * units->pressure_per_ft);
        cg_write_string(writer, "lowest_at",
                        v->lowest_node == CG_NONE ? NULL : v->edited.model.nodes[v->lowest_node].id);
        cg_write_int(writer, "low_customers", v->low_count);
        cg_write_int(writer, "dry_customers", v->dry_count);
        cg_write_double(writer, "volume_unmet", v->total_unmet_ft3 * units->volume_per_ft3);
        cg_write_double(writer, "energy", v->energy.total_kwh);
        cg_write_double(writer, "peak_power", v->energy.peak_kw);
        cg_write_double(writer, "cost_per_day", v->energy.cost_per_day);
        cg_write_double(writer, "failing_hydrants", has_fires ? (double)c->hydrants[i].failing : NAN);
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

// Of the junctions that are cut off in `v`, and not in `other`. Returns whether there are any.
static bool summarise_cut_off(cg_writer *writer, const cg_variant *v, const cg_variant *other, bool is_of_base)
{
    const cg_model *model = &v->edited.model;
    int count = 0, first = CG_NONE;
    for (int j = 0; j < model->junction_count; j++) {
        const int match = cg_model_find(&other->edited.model, CG_NODES, model->nodes[j].id);
        if (v->cut_off_at_s[j] == CG_NONE || (match == CG_NONE ? is_of_base : other->cut_off_at_s[match] != CG_NONE))
            continue;
        if (count++ == 0 || v->cut_off_at_s[j] < v->cut_off_at_s[first])
            first = j;
    }
    if (count > 0 && is_of_base)
        cg_review_say(writer, "", "junctions that are no longer cut off: %d", count);
    else if (count > 0)
        cg_review_say(writer, "", "junctions that are newly cut off: %d, first %s at %s", count, model->nodes[first].id,
                      cg_clock_time(v->cut_off_at_s[first]).text);
    return count > 0;
}

static void summarise_plan(const cg_comparison *c, int plan, bool has_fires)
{
    cg_writer *writer = c->call->result;
    const cg_variant *v = &c->variants[plan];
    const cg_model *model = &v->edited.model;
    const cg_units *units = &c->base->units;
    double changes_ft[2] = {0, 0}; // the largest fall and rise
    const char *places[2] = {NULL, NULL};
    for (int j = 0; j < model->junction_count; j++) {
        const int in_base = cg_model_find(c->base, CG_NODES, model->nodes[j].id);
        const double ft = in_base == CG_NONE ? NAN : v->min_pressure_ft[j] - c->variants->min_pressure_ft[in_base];
        if (fabs(ft) > fmax(changes_ft[ft > 0], 0.005)) {
            changes_ft[ft > 0] = fabs(ft);
            places[ft > 0] = model->nodes[j].id;
        }
    }
    cg_review_say(writer, "Plan", "%s, with %d change%s", v->name, c->change_counts[plan],
                  cg_plural(c->change_counts[plan]));
    const bool cuts_off = summarise_cut_off(writer, v, c->variants, false);
    summarise_cut_off(writer, c->variants, v, true);
    for (int rises = 0; rises < 2; rises++)
        if (places[rises])
            cg_review_say(writer, "", "%sthe lowest pressure %s by up to %.3g %s, at %s", cuts_off ? "elsewhere " : "",
                          rises ? "rises" : "falls", changes_ft[rises] * units->pressure_per_ft, units->pressure_name,
                          places[rises]);
    if (c->base->pump_count > 0 || model->pump_count > 0)
        cg_review_say(writer, "", "energy changes by %+.4g kWh, and its cost by %+.4g a day",
                      v->energy.total_kwh - c->variants->energy.total_kwh,
                      v->energy.cost_per_day - c->variants->energy.cost_per_day);
    if (has_fires)
        cg_review_say(writer, "", "hydrants that newly pass: %d; that newly fail: %d", c->hydrants[plan].newly_passing,
                      c->hydrants[plan].newly_failing);
}

static void summarise(const cg_comparison *c, int duration_s, double limit, bool has_fires)
{
    cg_writer *writer = c->call->result;
    const cg_units *units = &c->base->units;
    const char *pressure = units->pressure_name, *flow = units->flow_name;
    cg_write_list(writer, "summary");
    cg_review_say(writer, "Simulated", "%s; a customer below %g %s is low",
                  duration_s > 0 ? cg_clock_time(duration_s).text : "one instant, as an hour of pumping", limit,
                  pressure);
    if (has_fires)
        cg_review_say(writer, "Fire flow", "at %s", cg_clock_time(c->fire_time_s).text);
    for (int plan = 1; plan < c->count; plan++)
        summarise_plan(c, plan, has_fires);
    cg_write_end(writer);
    cg_network_write_units(writer, c->base);
    cg_review_write_units(writer, (const char *const[]){"min_pressure",
                                                        pressure,
                                                        "pressure_change",
                                                        pressure,
                                                        "mean_flow",
                                                        flow,
                                                        "flow_change",
                                                        flow,
                                                        "flow_before",
                                                        flow,
                                                        "flow_after",
                                                        flow,
                                                        "volume_unmet",
                                                        units->si ? "m3" : "ft3",
                                                        "energy",
                                                        "kWh",
                                                        "peak_power",
                                                        "kW",
                                                        "cut_off_at",
                                                        "s",
                                                        "time",
                                                        "s",
                                                        NULL});
}

static cg_status run_variant(cg_comparison *c, cg_variant *v, cg_sampling sampling, int duration_s, cg_error *err)
{
    const cg_model *model = cg_network_model(v->network);
    v->overrides = cg_call_alloc(c->call, 1, sizeof *v->overrides, err);
    if (!v->overrides)
        return err->status;
    CG_TRY(cg_warn_no_effect_in_plan(c->call, model, &v->scenario, duration_s, err));
    CG_TRY(cg_overrides_start(c->call, model, &v->scenario, v->overrides, err));
    CG_TRY(cg_variant_run(&c->memory, sampling, duration_s, v, err));
    cg_review_warn(c->call, v);
    cg_warn_of_overrides(c->call, model, v->overrides);
    return CG_OK;
}

static cg_status run(cg_comparison *c, cg_error *err)
{
    cg_call *call = c->call;
    const bool has_fires = cg_params_get(&call->params, "required") != NULL;
    bool converged = true;
    int parts = 0;
    double limit = 0;
    CG_TRY(read_request(c, err));
    int duration_s = c->base->times.duration_s;
    CG_TRY(cg_params_whole(&call->params, "duration", &duration_s, err));
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    CG_TRY(cg_study_pressure_limit_param(call, c->base, &limit, err));
    cg_warn_of_bare_times(call, c->base);
    const cg_sampling sampling = cg_sampling_for(c->base, 0, duration_s);
    for (cg_variant *v = c->variants; v < c->variants + c->count; v++) {
        v->limit_ft = limit / c->base->units.pressure_per_ft;
        CG_TRY(run_variant(c, v, sampling, duration_s, err));
        converged &= v->converged;
    }
    cg_call_write_verdict(call, converged, NULL);
    CG_TRY(cg_compare_write_changes(c, err));
    if (has_fires)
        CG_TRY(cg_compare_hydrants(c, err));
    write_plans(c, has_fires);
    summarise(c, duration_s, limit, has_fires);
    CG_TRY(cg_compare_write_tables(c, parts != 0, err));
    return cg_review_write_series(call, c->variants, c->count, sampling, &c->charted, err);
}

cg_status cg_method_network_compare(cg_call *call, cg_error *err)
{
    cg_comparison c = {.call = call, .memory.request = {.task = &call->task, .pool = call->pool}};
    const cg_status status = run(&c, err);
    for (int i = 0; i < c.count; i++)
        cg_variant_release(&c.variants[i]);
    cg_study_release(&c.memory);
    return status;
}
