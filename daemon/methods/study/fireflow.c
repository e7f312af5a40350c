// network.fireflow.
#include "water/study/fireflow/fireflow.h"
#include "methods/study/study.h"
#include "methods/table.h"
#include "proto/study_failures.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const cause_words[] = {
    [CG_FIRE_OWN_PRESSURE] = "own_pressure",
    [CG_FIRE_OTHER_PRESSURE] = "other_pressure",
    [CG_FIRE_VELOCITY] = "velocity",
    [CG_FIRE_CUT_OFF] = "cut_off",
    [CG_FIRE_NOT_CONVERGED] = "not_converged",
    [CG_FIRE_MAX_FLOW] = "max_flow",
    [CG_FIRE_STATIC_PRESSURE] = "static_pressure",
};
static const char *const verdict_words[] = {"fail", "pass"};

enum { CANNOT_BE_DRAWN, PUMP_SUCTION };
static const char *const note_words[] = {[CANNOT_BE_DRAWN] = "cannot_be_drawn", [PUMP_SUCTION] = CG_UNRANKED_NOTE};

typedef struct job {
    cg_call *call;
    const cg_model *model;
    double min_pressure, max_flow, max_velocity, required; // in the file's units; the last two may be NaN
    bool has_required;
    cg_fireflow_options options;
    cg_study study;
    cg_fireflow found;
    double *residuals_ft; // [hydrant_count]
    int *notes;           // [hydrant_count]
} job;

static cg_status keep_tagged(const job *j, cg_elements *nodes, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const char *tag = NULL;
    CG_TRY(cg_params_string(params, "tag", &tag, err));
    if (!tag)
        return CG_OK;
    int count = 0;
    for (int i = 0; i < nodes->count; i++) {
        const char *own = j->model->nodes[nodes->index[i]].tag;
        if (own && strcmp(own, tag) == 0)
            nodes->index[count++] = nodes->index[i];
    }
    nodes->count = count;
    return count > 0 ? CG_OK
                     : cg_params_fail(params, "tag", err, "'%.100s' is on none of the junctions in [TAGS]", tag);
}

static cg_status read_hydrants(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_elements nodes;
    if (j->model->junction_count == 0)
        return cg_fail(err, CG_ERR_INPUT, "the network has no junctions to draw a fire flow from");
    CG_TRY(cg_network_elements_param(params, "nodes", j->model, CG_NODES, &nodes, err));
    if (!cJSON_IsArray(cg_params_get(params, "nodes")))
        nodes.count = j->model->junction_count;
    for (int i = 0; i < nodes.count; i++)
        CG_TRY(cg_study_refuse_tank(params, "nodes", j->model, nodes.index[i], err));
    CG_TRY(keep_tagged(j, &nodes, err));
    j->options.hydrants = nodes.index;
    j->options.hydrant_count = nodes.count;
    return nodes.count > 0 ? CG_OK : cg_params_fail(params, "nodes", err, "must name at least one junction");
}

static cg_status read_limits(job *j, cg_error *err)
{
    const cg_units *units = &j->model->units;
    j->max_flow = units->si ? 630 * (units->flow_per_cfs / 28.317) : 10000 * (units->flow_per_cfs / 448.831);
    CG_TRY(cg_study_pressure_limit_param(j->call, j->model, &j->min_pressure, err));
    CG_TRY(cg_params_number(&j->call->params, "max_flow", &j->max_flow, err));
    CG_TRY(cg_params_number(&j->call->params, "max_velocity", &j->max_velocity, err));
    j->options.min_pressure_ft = j->min_pressure / units->pressure_per_ft;
    j->options.max_flow_cfs = j->max_flow / units->flow_per_cfs;
    j->options.max_velocity_ft_per_s = isnan(j->max_velocity) ? INFINITY : j->max_velocity / units->length_per_ft;
    return CG_OK;
}

static void say_causes(const job *j, cg_study_report *report)
{
    static const char *const phrases[] = {"own pressure",   "pressure elsewhere", "velocity",           "being cut off",
                                          "no convergence", "the max flow",       "low static pressure"};
    enum { CAUSE_COUNT = sizeof phrases / sizeof *phrases };
    int counts[CAUSE_COUNT] = {0};
    for (int h = 0; h < report->row_count; h++)
        counts[j->found.hydrants[h].cause]++;
    char text[CAUSE_COUNT * 40] = "", *end = text;
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (counts[cause] > 0)
            end += snprintf(end, 40, "%s%s: %d", end == text ? "" : ", ", phrases[cause], counts[cause]);
    cg_study_say(report, "Limited by", "%s", text);
}

// One weak junction often sets the flow of a whole zone, which is worth knowing before trusting the map.
static cg_status say_bottleneck(job *j, cg_study_report *report, cg_error *err)
{
    int *limited = cg_study_alloc(&j->study, (size_t)j->model->junction_count, sizeof *limited, err);
    if (!limited)
        return err->status;
    int worst = 0;
    for (const cg_hydrant *h = j->found.hydrants; h < j->found.hydrants + report->row_count; h++)
        if (h->cause == CG_FIRE_OTHER_PRESSURE && ++limited[h->limiting_node] > limited[worst])
            worst = h->limiting_node;
    if (limited[worst] > 1)
        cg_study_say(report, "Bottleneck", "junction %.100s limits %d of them", j->model->nodes[worst].id,
                     limited[worst]);
    return CG_OK;
}

static void say_notes(const job *j, cg_study_report *report)
{
    int counts[2] = {0}, first_suction = CG_NONE;
    for (int h = report->row_count - 1; h >= 0; h--) {
        if (j->notes[h] != CG_NONE)
            counts[j->notes[h]]++;
        if (j->notes[h] == PUMP_SUCTION)
            first_suction = j->found.hydrants[h].node;
    }
    if (counts[CANNOT_BE_DRAWN] > 0)
        cg_study_say(report, "Too weak", "the required flow cannot be drawn, even at no pressure, at %d of them",
                     counts[CANNOT_BE_DRAWN]);
    if (first_suction != CG_NONE)
        cg_study_say(report, "Not ranked", "junctions at a pump's suction, such as %.100s: %d",
                     j->model->nodes[first_suction].id, counts[PUMP_SUCTION]);
}

static cg_status summarise(job *j, cg_study_report *report, cg_error *err)
{
    int verdict_counts[2] = {0};
    CG_TRY(cg_study_standings(&j->study, report, err));
    for (const cg_hydrant *h = j->found.hydrants; h < j->found.hydrants + report->row_count; h++) {
        if (h->passes != CG_NONE)
            verdict_counts[h->passes]++;
        const bool lacks_verdict = !isnan(h->required_cfs) && h->passes == CG_NONE && !h->is_at_suction;
        const bool is_missing = h->cause == CG_FIRE_NOT_CONVERGED || isnan(h->own_cfs) || lacks_verdict;
        report->failed_count += is_missing;
        report->standings[h - j->found.hydrants] = h->passes == 0 ? CG_ROW_FAILS
                                                   : is_missing   ? CG_ROW_MISSING
                                                                  : CG_ROW_SOUND;
    }
    if (j->has_required)
        cg_study_say(report, "Hydrants", "%d, of which %d pass and %d fail", report->row_count, verdict_counts[1],
                     verdict_counts[0]);
    else
        cg_study_say(report, "Hydrants", "%d", report->row_count);
    say_notes(j, report);
    say_causes(j, report);
    CG_TRY(say_bottleneck(j, report, err));
    cg_study_end_tallies(j->call, report);
    if (j->found.low_count > 0)
        cg_study_say(report, "Left out", "customers below the limit even without a fire: %d", j->found.low_count);
    if (j->found.fast_count > 0)
        cg_study_say(report, "Left out", "pipes above the max velocity even without a fire: %d", j->found.fast_count);
    if (j->found.was_pressure_driven)
        cg_study_say(report, "Note", "demands are met in full, though the network is pressure-driven");
    return CG_OK;
}

// With a required flow, the residual pressure is the one at that flow. One below zero is a mere product of the
// equations.
static cg_status read_residuals(job *j, cg_error *err)
{
    j->residuals_ft = cg_study_alloc(&j->study, (size_t)j->options.hydrant_count, sizeof *j->residuals_ft, err);
    j->notes = cg_study_alloc(&j->study, (size_t)j->options.hydrant_count, sizeof *j->notes, err);
    if (!j->residuals_ft || !j->notes)
        return err->status;
    for (int i = 0; i < j->options.hydrant_count; i++) {
        const cg_hydrant *h = &j->found.hydrants[i];
        const bool is_beyond = h->required_ft < 0 || (h->passes == 0 && isnan(h->required_ft));
        j->residuals_ft[i] = isnan(h->required_cfs) ? h->residual_ft : is_beyond ? NAN : h->required_ft;
        j->notes[i] = h->is_at_suction ? PUMP_SUCTION : is_beyond ? CANNOT_BE_DRAWN : CG_NONE;
    }
    return CG_OK;
}

static cg_status write_result(job *j, cg_error *err)
{
    const cg_units *units = &j->model->units;
    const char *flow = units->flow_name, *pressure = units->pressure_name;
    const double per_cfs = units->flow_per_cfs, per_ft = units->pressure_per_ft;
    CG_TRY(read_residuals(j, err));
    const cg_hydrant *h = j->found.hydrants;
    const bool judged = j->has_required;
    const cg_study_column columns[] = {
        {"node", CG_COLUMN_NODE, &h->node, .stride_bytes = sizeof *h},
        {"static_pressure", CG_COLUMN_NUMBER, &h->static_ft, sizeof *h, pressure, .scale = per_ft},
        {"available_flow", CG_COLUMN_NUMBER, &h->available_cfs, sizeof *h, flow, .scale = per_cfs},
        {"residual_pressure", CG_COLUMN_NUMBER, j->residuals_ft, sizeof(double), pressure, .scale = per_ft},
        {"limiting_node", CG_COLUMN_NODE, &h->limiting_node, .stride_bytes = sizeof *h},
        {"limited_by", CG_COLUMN_WORD, &h->cause, sizeof *h, .words = cause_words},
        {"hydrant_flow", CG_COLUMN_NUMBER, &h->own_cfs, sizeof *h, flow, .scale = per_cfs},
        {"limiting_link", CG_COLUMN_LINK, isnan(j->max_velocity) ? NULL : &h->limiting_link, .stride_bytes = sizeof *h},
        {"required_flow", CG_COLUMN_NUMBER, judged ? &h->required_cfs : NULL, sizeof *h, flow, .scale = per_cfs},
        {"verdict", CG_COLUMN_WORD, judged ? &h->passes : NULL, sizeof *h, .words = verdict_words},
        {"pressure_at_available", CG_COLUMN_NUMBER, judged ? &h->residual_ft : NULL, sizeof *h, pressure,
         .scale = per_ft},
        {CG_CAUSE_COLUMN, CG_COLUMN_LINK, judged ? &h->weakest_link : NULL, .stride_bytes = sizeof *h},
        {"note", CG_COLUMN_WORD, j->notes, sizeof *j->notes, .words = note_words},
        {0},
    };
    const cg_study_condition conditions[] = {
        {"pressure_limit", j->min_pressure, pressure},
        {"max_flow", j->max_flow, flow},
        {"max_velocity", j->max_velocity, units->si ? "m/s" : "ft/s"},
        {"required", j->required, flow},
        {0},
    };
    cg_study_report report = {.study = "fireflow",
                              .row_count = j->options.hydrant_count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 2,
                              .rank_limit = isnan(j->required) ? NULL : &j->required,
                              .limit_column = judged && isnan(j->required) ? 8 : 0};
    CG_TRY(summarise(j, &report, err));
    return cg_study_write(j->call, &j->study, &report, err);
}

static cg_status run(job *j, cg_error *err)
{
    cg_study_request request;
    CG_TRY(cg_study_param(j->call, &request, err));
    j->model = cg_network_model(request.network);
    CG_TRY(read_limits(j, err));
    CG_TRY(read_hydrants(j, err));
    CG_TRY(cg_study_shard_param(&j->call->params, &j->options.hydrants, &j->options.hydrant_count, err));
    j->has_required = cg_params_get(&j->call->params, "required") != NULL;
    CG_TRY(cg_study_required_param(j->call, j->model, &j->required, &j->options.required_cfs, err));
    CG_TRY(cg_study_start(&request, &j->study, err));
    CG_TRY(cg_fireflow_run(&j->study, &j->options, &j->found, err));
    return write_result(j, err);
}

cg_status cg_method_network_fireflow(cg_call *call, cg_error *err)
{
    job j = {.call = call, .max_velocity = NAN, .required = NAN};
    const cg_status status = run(&j, err);
    cg_study_release(&j.study);
    return status;
}
