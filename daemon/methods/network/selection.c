// Reads `report`: which nodes, links, fields and times a result holds.
#include "methods/network/params.h"
#include "proto/clock_time.h"

#include <stdlib.h>
#include <string.h>

static cg_status refuse_field(const cg_params *report, const char *name, cg_error *err)
{
    char known[24 * CG_FIELD_COUNT] = "";
    size_t size = 0;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++)
        if (cg_field_kinds[field].space == CG_NODES || cg_field_find(CG_NODES, cg_field_kinds[field].name) == CG_NONE)
            size += (size_t)snprintf(known + size, sizeof known - size, "%s%s", size ? ", " : "",
                                     cg_field_kinds[field].name);
    return cg_params_fail(report, "fields", err, "names the unknown field '%.100s'; the fields are %s", name, known);
}

static cg_status select_field(const cg_params *report, const cJSON *name, bool has_quality, bool *fields, cg_error *err)
{
    if (!cJSON_IsString(name))
        return cg_params_fail(report, "fields", err, "must hold names as strings");
    bool found = false;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        if (strcmp(cg_field_kinds[field].name, name->valuestring) != 0)
            continue;
        if (cg_field_kinds[field].needs_quality && !has_quality)
            return cg_params_fail(report, "fields", err,
                                  "names '%s', but the file has no QUALITY option or water quality is turned off",
                                  name->valuestring);
        fields[field] = found = true;
    }
    return found ? CG_OK : refuse_field(report, name->valuestring, err);
}

static bool says_all(const cJSON *json)
{
    return cJSON_IsString(json) && strcmp(json->valuestring, "all") == 0;
}

static void select_usual_fields(bool all, bool has_quality, bool *fields)
{
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        const cg_field_kind *kind = &cg_field_kinds[field];
        const bool is_given = kind->given == CG_GIVEN_BY_DEFAULT || (all && kind->given == CG_GIVEN_IN_ALL);
        fields[field] |= is_given && (has_quality || !kind->needs_quality);
    }
}

static cg_status select_fields(const cg_params *report, bool has_quality, bool *fields, cg_error *err)
{
    const cJSON *list = cg_params_get(report, "fields");
    if (!list || says_all(list)) {
        select_usual_fields(list != NULL, has_quality, fields);
        return CG_OK;
    }
    if (!cJSON_IsArray(list))
        return cg_params_fail(report, "fields", err, "must be a list of names, or \"all\"");
    for (const cJSON *name = list->child; name; name = name->next) {
        if (says_all(name))
            select_usual_fields(true, has_quality, fields);
        else
            CG_TRY(select_field(report, name, has_quality, fields, err));
    }
    return CG_OK;
}

static cg_status select_elements(const cg_params *report, const cg_model *model, cg_name_space space, cg_selection *out,
                                 cg_error *err)
{
    const char *name = space == CG_NODES ? "nodes" : "links";
    bool named = cg_params_get(report, name) != NULL;
    bool only_others_named = !named && cg_params_get(report, space == CG_NODES ? "links" : "nodes") != NULL;
    cg_elements *elements = &out->elements[space];
    if (!only_others_named)
        CG_TRY(cg_network_elements_param(report, name, model, space, elements, err));

    bool has_field = false;
    for (cg_field field = 0; field < CG_FIELD_COUNT; field++) {
        if (cg_field_kinds[field].space != space)
            continue;
        out->fields[field] = out->fields[field] && elements->count > 0;
        has_field = has_field || out->fields[field];
    }
    if (named && elements->count > 0 && !has_field)
        return cg_params_fail(report, "fields", err, "names no field that %s have, although %s are selected", name,
                              name);
    if (!has_field)
        elements->count = 0;
    return CG_OK;
}

static int compare_ints(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

// The end of the run, whether or not that is a report time.
static cg_status select_end(const cg_params *report, const char *word, int end_s, cg_selection *out, cg_error *err)
{
    if (strcmp(word, "end") != 0)
        return cg_params_fail(report, "times", err, "must be a list of seconds, or \"end\"");
    int *time_s = cg_call_alloc(report->call, 1, sizeof *time_s, err);
    if (!time_s)
        return err->status;
    *time_s = end_s;
    out->times_s = time_s;
    out->time_count = 1;
    return CG_OK;
}

static cg_status refuse_time(const cg_params *report, int time_s, int start_s, int last_s, int step_s, cg_error *err)
{
    char advice[80] = "\"end\" gives the end of the run";
    if (time_s > 0 && time_s <= last_s / 3600)
        snprintf(advice, sizeof advice, "a bare number is seconds, so write \"%d:00\" for hours", time_s);
    return cg_params_fail(report, "times", err,
                          "has %d s, which is not a report time: they run from %s to %s in steps of %s; %s", time_s,
                          cg_clock_time(start_s).text, cg_clock_time(last_s).text, cg_clock_time(step_s).text, advice);
}

static cg_status select_times(const cg_params *report, const cg_model *model, const cg_run_options *run,
                              cg_selection *out, cg_error *err)
{
    const int start_s = run->report_start_s;
    const int step_s = model->times.report_step_s;
    out->time_count = (cg_run_end_s(run) - start_s) / step_s + 1;
    const cJSON *given = cg_params_get(report, "times");
    if (!given)
        return CG_OK;
    if (cJSON_IsString(given))
        return select_end(report, given->valuestring, cg_run_end_s(run), out, err);

    const int last_s = start_s + (out->time_count - 1) * step_s;
    cg_ints asked;
    CG_TRY(cg_params_ints(report, "times", &asked, err));
    int *times_s = cg_call_alloc(report->call, asked.count + 1, sizeof *times_s, err);
    if (!times_s)
        return err->status;
    for (size_t i = 0; i < asked.count; i++) {
        int time_s = times_s[i] = asked.values[i];
        if (time_s < start_s || time_s > last_s || (time_s - start_s) % step_s != 0)
            return refuse_time(report, time_s, start_s, last_s, step_s, err);
    }
    qsort(times_s, asked.count, sizeof *times_s, compare_ints);
    out->time_count = 0;
    for (size_t i = 0; i < asked.count; i++)
        if (i == 0 || times_s[i] != times_s[out->time_count - 1])
            times_s[out->time_count++] = times_s[i];
    out->times_s = times_s;
    return CG_OK;
}

cg_status cg_selection_param(const cg_params *report, const cg_model *model, const cg_run_options *run,
                             bool has_quality, cg_selection *out, cg_error *err)
{
    *out = (cg_selection){0};
    CG_TRY(select_fields(report, has_quality, out->fields, err));
    CG_TRY(select_elements(report, model, CG_NODES, out, err));
    CG_TRY(select_elements(report, model, CG_LINKS, out, err));
    return select_times(report, model, run, out, err);
}
