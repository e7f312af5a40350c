#include "methods/search/limits.h"

#include "methods/network/describe.h"
#include "proto/clock_time.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

cg_status cg_column_param(const cg_params *params, const char *name, size_t count, const double **out, cg_error *err)
{
    cg_doubles column = {.count = count};
    if (cg_params_get(params, name))
        CG_TRY(cg_params_doubles(params, name, &column, err));
    *out = column.values;
    if (column.count != count)
        return cg_params_fail(params, name, err, "must have %zu values, not %zu", count, column.count);
    for (size_t i = 0; column.values && i < count; i++)
        if (fabs(column.values[i]) > 1e12)
            return cg_params_fail(params, name, err, "has a value beyond 1e12, in row %zu", i + 1);
    return CG_OK;
}

// A junction in several rows keeps the limits of them all.
static cg_status read_listed(const cg_params *listed, const cg_model *model, double *least_ft, double *most_ft,
                             cg_error *err)
{
    cg_elements nodes;
    const double *least = NULL, *most = NULL, per_ft = model->units.pressure_per_ft;
    CG_TRY(cg_network_elements_param(listed, "node", model, CG_NODES, &nodes, err));
    if (!cJSON_IsArray(cg_params_get(listed, "node")))
        nodes.count = model->junction_count;
    CG_TRY(cg_column_param(listed, "min_pressure", (size_t)nodes.count, &least, err));
    CG_TRY(cg_column_param(listed, "max_pressure", (size_t)nodes.count, &most, err));
    if (!least && !most)
        return cg_params_require(listed, "min_pressure", err);
    for (int i = 0; i < nodes.count; i++) {
        CG_TRY(cg_study_refuse_tank(listed, "node", model, nodes.index[i], err));
        if (least && !isnan(least[i])) // in place of the customers' limit
            least_ft[nodes.index[i]] = -INFINITY;
    }
    for (int i = 0; i < nodes.count; i++) {
        const int j = nodes.index[i];
        least_ft[j] = fmax(least_ft[j], least ? least[i] / per_ft : NAN);
        most_ft[j] = fmin(most_ft[j], most ? most[i] / per_ft : NAN);
        if (most_ft[j] < least_ft[j])
            return cg_params_fail(listed, "max_pressure", err, "is below the least pressure at '%.100s'",
                                  model->nodes[j].id);
    }
    return CG_OK;
}

static bool is_customer(const cg_model *model, const cg_node *node)
{
    for (int d = node->first_demand; d < node->first_demand + node->demand_count; d++)
        if (model->demands[d].base_cfs > 0)
            return true;
    return node->added_demand_cfs > 0;
}

cg_status cg_limits_param(cg_call *call, const cg_model *model, cg_pressure_limits *out, double *for_customers,
                          cg_error *err)
{
    cg_params listed;
    CG_TRY(cg_params_object(&call->params, "limits", &listed, err));
    *for_customers = NAN;
    if (!listed.json || cg_params_get(&call->params, "min_pressure"))
        CG_TRY(cg_study_pressure_limit_param(call, model, for_customers, err));
    double *least_ft = cg_call_alloc(call, 2 * (size_t)model->junction_count, sizeof *least_ft, err);
    if (!least_ft)
        return err->status;
    double *most_ft = least_ft + model->junction_count;
    *out = (cg_pressure_limits){least_ft, most_ft};
    for (int j = 0; j < model->junction_count; j++) {
        const bool applies = !isnan(*for_customers) && is_customer(model, &model->nodes[j]);
        least_ft[j] = applies ? *for_customers / model->units.pressure_per_ft : -INFINITY;
        most_ft[j] = INFINITY;
    }
    return listed.json ? read_listed(&listed, model, least_ft, most_ft, err) : CG_OK;
}

// How one kind of breach is named and worded.
typedef struct wording {
    const char *name, *element, *verb, *bound;
    cg_name_space space;
} wording;

static const wording wordings[] = {
    [CG_LIMIT_MIN_PRESSURE] = {"min_pressure", "junction", "is at", "least", CG_NODES},
    [CG_LIMIT_MAX_PRESSURE] = {"max_pressure", "junction", "is at", "most", CG_NODES},
    [CG_LIMIT_VELOCITY] = {"max_velocity", "pipe", "flows at", "most", CG_LINKS},
    [CG_LIMIT_FIRE_FLOW] = {"fire_flow", "a fire at", "draws the pressure down to", "least", CG_NODES},
    [CG_LIMIT_END_LEVEL] = {"end_level", "tank", "ends at", "least", CG_NODES},
    [CG_LIMIT_STARTS] = {"max_starts", "pump", "starts", "most", CG_LINKS},
    [CG_LIMIT_SUPPLY] = {"supply", NULL, NULL, NULL, CG_NODES},
};

static double scale_of(const cg_units *units, cg_limit_kind kind, const char **unit)
{
    const bool is_length = kind == CG_LIMIT_END_LEVEL, is_speed = kind == CG_LIMIT_VELOCITY;
    *unit = kind == CG_LIMIT_STARTS ? "times"
            : is_length             ? units->length_name
            : !is_speed             ? units->pressure_name
            : units->si             ? "m/s"
                                    : "ft/s";
    return kind == CG_LIMIT_STARTS ? 1 : is_length || is_speed ? units->length_per_ft : units->pressure_per_ft;
}

cg_breach_text cg_breach_describe(const cg_model *model, const cg_breach *breach, const cJSON **case_ids)
{
    const wording *words = &wordings[breach->kind];
    const char *unit = NULL, *id = words->element ? cg_element_id(model, words->space, breach->element) : NULL;
    const double scale = scale_of(&model->units, breach->kind, &unit);
    char loading[48] = "", time[48] = "";
    const cJSON *case_id = case_ids && breach->loading != CG_NONE ? case_ids[breach->loading] : NULL;
    if (cJSON_IsString(case_id))
        snprintf(loading, sizeof loading, ", in case '%.32s'", case_id->valuestring);
    else if (breach->loading != CG_NONE)
        snprintf(loading, sizeof loading, ", in case %g", case_id ? case_id->valuedouble : breach->loading);
    if (breach->time_s != CG_NONE)
        snprintf(time, sizeof time, ", at %s", cg_clock_time(breach->time_s).text);
    cg_breach_text out;
    if (!id)
        snprintf(out.text, sizeof out.text, "the flows do not converge, or customers are cut off%s%s", loading, time);
    else if (isnan(breach->value))
        snprintf(out.text, sizeof out.text, "%s %.40s has no water%s%s", words->element, id, loading, time);
    else
        snprintf(out.text, sizeof out.text, "%s %.40s %s %.6g %s, against at %s %.6g%s%s", words->element, id,
                 words->verb, breach->value * scale, unit, words->bound, breach->limit * scale, loading, time);
    return out;
}

static void write_breach(cg_writer *writer, const cg_model *model, const cg_breach *breach)
{
    const wording *words = &wordings[breach->kind];
    const char *unit = NULL;
    const double scale = scale_of(&model->units, breach->kind, &unit);
    cg_write_object(writer, NULL);
    cg_write_string(writer, "limit", words->name);
    if (words->element)
        cg_write_string(writer, "id", cg_element_id(model, words->space, breach->element));
    if (breach->loading != CG_NONE)
        cg_write_int(writer, "case", breach->loading);
    if (breach->time_s != CG_NONE)
        cg_write_int(writer, "time", breach->time_s);
    cg_write_double(writer, "value", breach->value * scale);
    cg_write_double(writer, "allowed", words->element ? breach->limit * scale : NAN);
    cg_write_end(writer);
}

static void write_marks(cg_writer *writer, const cg_model *model, const cg_breaches *breaches)
{
    cg_write_object(writer, "marked");
    cg_write_string(writer, "label", "Breaks a limit");
    for (cg_name_space space = CG_NODES; space <= CG_LINKS; space++) {
        cg_write_list(writer, space == CG_NODES ? "nodes" : "links");
        for (const cg_breach *b = breaches->listed; b < breaches->listed + breaches->listed_count; b++)
            if (wordings[b->kind].element && wordings[b->kind].space == space)
                cg_write_string(writer, NULL, cg_element_id(model, space, b->element));
        cg_write_end(writer);
    }
    cg_write_end(writer);
}

void cg_breaches_write(cg_call *call, const cg_model *model, const cg_breaches *breaches, const cJSON **case_ids,
                       cg_study_report *report)
{
    const int shown = 2;
    cg_write_list(call->result, "breaches");
    for (int i = 0; i < breaches->listed_count; i++)
        write_breach(call->result, model, &breaches->listed[i]);
    cg_write_end(call->result);
    report->has_own_marks = true;
    if (breaches->count > 0)
        write_marks(call->result, model, breaches);
    for (int i = 0; i < breaches->count && i < shown; i++)
        cg_study_say(report, i == 0 ? "Fails" : "", "%s",
                     cg_breach_describe(model, &breaches->listed[i], case_ids).text);
    if (breaches->count > shown)
        cg_study_say(report, "", "and %d more; see `breaches` in the JSON", breaches->count - shown);
}

cg_money_text cg_money(double amount)
{
    char digits[32];
    snprintf(digits, sizeof digits, fabs(amount) < 1e5 ? "%.2f" : "%.0f", amount);
    cg_money_text out = {0};
    char *end = out.text;
    for (size_t i = 0, whole = strcspn(digits, "."); digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0 && isdigit((unsigned char)digits[i - 1]))
            *end++ = ',';
        *end++ = digits[i];
    }
    return out;
}
