// Reads the measurements that a batch's misfit is taken against.
#include "methods/batch/request.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct series {
    cg_observation like; // all but the time and the value
    double scale;        // the file's units per internal unit
    cg_ints times;       // none stands for the report times
    cg_doubles values;
} series;

static bool is_measurable(int field)
{
    return !cg_field_kinds[field].is_code && !cg_field_kinds[field].needs_quality;
}

static cg_status read_field(const cg_params *item, cg_name_space space, int *out, cg_error *err)
{
    char names[24 * CG_FIELD_COUNT] = "";
    int fields[CG_FIELD_COUNT] = {0}, count = 0, choice = 0;
    size_t size = 0;
    for (int field = 0; field < CG_FIELD_COUNT; field++) {
        if (cg_field_kinds[field].space != space || !is_measurable(field))
            continue;
        size +=
            (size_t)snprintf(names + size, sizeof names - size, "%s%s", size ? " " : "", cg_field_kinds[field].name);
        fields[count++] = field;
    }
    CG_TRY(cg_params_require(item, "field", err));
    CG_TRY(cg_params_choice(item, "field", names, &choice, err));
    *out = fields[choice];
    return CG_OK;
}

static cg_status read_quantity(const cg_params *item, const cg_model *model, series *out, cg_error *err)
{
    const cg_name_space space = cg_params_get(item, "link") ? CG_LINKS : CG_NODES;
    const char *name = space == CG_LINKS ? "link" : "node", *id = NULL;
    if (space == CG_LINKS && cg_params_get(item, "node"))
        return cg_params_fail(item, "link", err, "cannot be given together with node");
    CG_TRY(cg_params_require(item, name, err));
    CG_TRY(cg_params_string(item, name, &id, err));
    CG_TRY(cg_network_find(item, name, model, space, id, &out->like.index, err));
    CG_TRY(read_field(item, space, &out->like.field, err));
    const cg_field field = (cg_field)out->like.field;
    out->scale = cg_field_scale(model, field, out->like.index);
    if (field == CG_FIELD_LEVEL) // a gauge may stand at any node, and reads the head above its elevation
        out->like.field = CG_FIELD_PRESSURE;
    else if (!cg_field_applies(model, field, out->like.index))
        return cg_params_fail(item, "field", err, "is '%s', which only %s have, and '%.100s' is not one of them",
                              cg_field_kinds[field].name, cg_field_elements_name(field), id);
    return CG_OK;
}

static cg_status read_series(const cg_params *item, const cg_batch_request *r, series *out, cg_error *err)
{
    *out = (series){0};
    CG_TRY(read_quantity(item, r->model, out, err));
    CG_TRY(cg_params_number(item, "weight", &out->like.weight, err));
    out->like.weight *= out->scale * out->scale;
    CG_TRY(cg_params_doubles(item, "values", &out->values, err));
    const int start_s = cg_run_start_s(&r->run), end_s = cg_run_end_s(&r->run);
    size_t count = (size_t)((end_s - r->run.report_start_s) / r->model->times.report_step_s) + 1;
    if (cg_params_get(item, "times")) {
        CG_TRY(cg_params_ints(item, "times", &out->times, err));
        count = out->times.count;
    }
    if (out->values.count != count)
        return cg_params_fail(item, "values", err, "has %zu numbers for %zu %stimes", out->values.count, count,
                              out->times.values ? "" : "report ");
    for (size_t i = 0; i < count; i++) {
        if (out->times.values && (out->times.values[i] < start_s || out->times.values[i] > end_s))
            return cg_params_fail(item, "times", err, "has %d s, but the run lasts from %d to %d s",
                                  out->times.values[i], start_s, end_s);
        if (isinf(out->values.values[i]))
            return cg_params_fail(item, "values", err, "must be finite numbers or null");
    }
    return cg_task_poll(&item->call->task, 0, 0, err);
}

static int compare_observations(const void *left, const void *right)
{
    const cg_observation *a = left, *b = right;
    if (a->time_s != b->time_s)
        return a->time_s - b->time_s;
    return a->field != b->field ? a->field - b->field : a->index - b->index;
}

static cg_status gather(cg_call *call, const series *all, int count, size_t total, cg_batch_request *r, cg_error *err)
{
    enum { MAX_OBSERVATIONS = 1 << 22 };
    if (total > MAX_OBSERVATIONS)
        return cg_fail(err, CG_ERR_LIMIT, "report.observed may hold at most %d values", MAX_OBSERVATIONS);
    cg_observation *observations = cg_call_alloc(call, total, sizeof *observations, err);
    if (!observations)
        return err->status;
    size_t used = 0;
    for (const series *s = all; s < all + count; s++) {
        for (size_t i = 0; i < s->values.count; i++) {
            if (isnan(s->values.values[i]))
                continue;
            observations[used] = s->like;
            observations[used].time_s =
                s->times.values ? s->times.values[i] : r->run.report_start_s + (int)i * r->model->times.report_step_s;
            observations[used++].value = s->values.values[i] / s->scale;
        }
    }
    qsort(observations, used, sizeof *observations, compare_observations);
    r->options.observations = observations;
    r->options.observation_count = (int)used;
    return CG_OK;
}

cg_status cg_batch_observed_param(const cg_params *report, cg_batch_request *request, cg_error *err)
{
    const cJSON *list = cg_params_get(report, "observed");
    if (!list)
        return CG_OK;
    if (!cJSON_IsArray(list))
        return cg_params_fail(report, "observed", err, "must be a list of series");
    series *all = cg_call_alloc(report->call, (size_t)cJSON_GetArraySize(list), sizeof *all, err);
    if (!all)
        return err->status;
    int count = 0;
    size_t total = 0;
    for (const cJSON *json = list->child; json; json = json->next, count++) {
        char name[32];
        snprintf(name, sizeof name, "observed[%d]", count);
        cg_params item;
        CG_TRY(cg_params_enter(report, name, json, &item, err));
        CG_TRY(read_series(&item, request, &all[count], err));
        total += all[count].values.count;
    }
    return gather(report->call, all, count, total, request, err);
}
