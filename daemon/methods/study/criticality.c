// network.criticality.
#include "water/study/criticality/criticality.h"
#include "methods/study/study.h"
#include "methods/study/valves.h"
#include "methods/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct job {
    cg_call *call;
    const cg_model *model;
    double limit; // in the file's unit of pressure
    cg_valves valves;
    const char **members; // [row] of a segment that has one row; else NULL
    cg_segments segments;
    cg_criticality_options options;
    cg_study study;
    cg_criticality found;
} job;

// Every pipe, unless `links` says otherwise.
static cg_status read_links(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_elements links;
    CG_TRY(cg_network_elements_param(params, "links", j->model, CG_LINKS, &links, err));
    const bool is_given = cg_params_get(params, "links") != NULL;
    int count = 0;
    for (int i = 0; i < links.count; i++)
        if (is_given || j->model->links[links.index[i]].type <= CG_PIPE)
            links.index[count++] = links.index[i];
    j->options.links = links.index;
    j->options.link_count = count;
    if (count > 0)
        return CG_OK;
    return is_given ? cg_params_fail(params, "links", err, "must name at least one link")
                    : cg_fail(err, CG_ERR_INPUT, "the network has no pipes to close");
}

// Each segment keeps the row of its first pipe, unless the links were named.
static cg_status keep_one_per_segment(job *j, cg_error *err)
{
    if (cJSON_IsArray(cg_params_get(&j->call->params, "links")))
        return CG_OK;
    bool *has_row = cg_study_alloc(&j->study, (size_t)j->segments.count, sizeof *has_row, err);
    int *kept = cg_study_alloc(&j->study, (size_t)j->segments.count, sizeof *kept, err);
    if (!has_row || !kept)
        return err->status;
    int count = 0;
    for (const int *k = j->options.links; k < j->options.links + j->options.link_count; k++) {
        if (!has_row[j->segments.of_link[*k]])
            kept[count++] = *k;
        has_row[j->segments.of_link[*k]] = true;
    }
    j->options.links = kept;
    j->options.link_count = count;
    j->members = (const char **)cg_study_alloc(&j->study, (size_t)count, sizeof *j->members, err);
    return j->members ? CG_OK : err->status;
}

static cg_status list_members(job *j, int row, cg_error *err)
{
    const cg_segments *segments = &j->segments;
    const int segment = segments->of_link[j->options.links[row]];
    const int *first = segments->closed + segments->first[segment],
              *end = segments->closed + segments->first[segment + 1];
    size_t size_bytes = 1, used = 0;
    for (const int *k = first; k < end; k++)
        size_bytes += strlen(j->model->links[*k].id) + 1;
    char *text = cg_study_alloc(&j->study, size_bytes, 1, err);
    for (const int *k = first; text && k < end; k++)
        if (segments->of_link[*k] == segment)
            used += (size_t)snprintf(text + used, size_bytes - used, "%s%s", used ? " " : "", j->model->links[*k].id);
    j->members[row] = text;
    return text ? CG_OK : err->status;
}

static void summarise(const job *j, cg_study_report *report)
{
    const cg_units *units = &j->model->units;
    int losing_count = 0, affecting_count = 0;
    for (const cg_outage *o = j->found.outages; o < j->found.outages + report->row_count; o++) {
        losing_count += o->lost_cfs > 0;
        affecting_count += o->affected_count > 0;
        report->failed_count += isnan(o->lost_cfs) != 0;
        report->standings[o - j->found.outages] = isnan(o->lost_cfs)      ? CG_ROW_MISSING
                                                  : o->affected_count > 0 ? CG_ROW_FAILS
                                                                          : CG_ROW_SOUND;
    }
    cg_study_say(report, j->members ? "Ranked" : "Links", "%d, of which %d lose demand and %d affect customers",
                 report->row_count, losing_count, affecting_count);
    cg_study_end_tallies(j->call, report);
    if (j->valves.sites)
        cg_study_say(report, "Segments", "%d, between %d valves", j->segments.count, j->valves.count);
    if (j->found.low_count > 0 || j->found.intact_unmet_cfs > 0)
        cg_study_say(report, "Intact", "%.4g %s is not delivered already; customers below the limit: %d",
                     j->found.intact_unmet_cfs * units->flow_per_cfs, units->flow_name, j->found.low_count);
}

static cg_status write_result(job *j, cg_error *err)
{
    const cg_units *units = &j->model->units;
    const char *pressure = units->pressure_name;
    const double per_ft = units->pressure_per_ft;
    const cg_outage *o = j->found.outages;
    const cg_study_column columns[] = {
        {"link", CG_COLUMN_LINK, &o->link, .stride_bytes = sizeof *o},
        {"demand_lost", CG_COLUMN_NUMBER, &o->lost_cfs, sizeof *o, units->flow_name, .scale = units->flow_per_cfs},
        {"nodes_affected", CG_COLUMN_COUNT, &o->affected_count, .stride_bytes = sizeof *o},
        {"min_pressure", CG_COLUMN_NUMBER, &o->min_pressure_ft, sizeof *o, pressure, .scale = per_ft},
        {"volume_lost", CG_COLUMN_NUMBER, j->study.request.duration_s > 0 ? &o->lost_ft3 : NULL, sizeof *o,
         units->si ? "m3" : "ft3", .scale = units->volume_per_ft3},
        {"segment", CG_COLUMN_COUNT, j->valves.sites ? &o->segment_number : NULL, .stride_bytes = sizeof *o},
        {"segment_links", CG_COLUMN_COUNT, j->valves.sites ? &o->segment_link_count : NULL, .stride_bytes = sizeof *o},
        {"valves_to_close", CG_COLUMN_COUNT, j->valves.sites ? &o->valve_count : NULL, .stride_bytes = sizeof *o},
        {"min_pressure_node", CG_COLUMN_NODE, &o->min_pressure_node, .stride_bytes = sizeof *o},
        {"junctions_cut_off", CG_COLUMN_COUNT, &o->cut_off_count, .stride_bytes = sizeof *o},
        {"segment_members", CG_COLUMN_TEXT, (const void *)j->members, .stride_bytes = sizeof *j->members},
        {0},
    };
    const cg_study_condition conditions[] = {
        {"pressure_limit", j->limit, pressure},
        {"no_demand_at", cg_study_parameter(&j->study, CG_MIN_PRESSURE_FT) * per_ft, pressure},
        {"full_demand_at", cg_study_parameter(&j->study, CG_REQUIRED_PRESSURE_FT) * per_ft, pressure},
        {"pressure_exponent", cg_study_parameter(&j->study, CG_PRESSURE_EXPONENT), NULL},
        {0},
    };
    cg_study_report report = {.study = "criticality",
                              .row_count = j->options.link_count,
                              .columns = columns,
                              .conditions = conditions,
                              .rank_column = 1,
                              .worst_is_high = true,
                              .sorts = true};
    CG_TRY(cg_study_standings(&j->study, &report, err));
    summarise(j, &report);
    return cg_study_write(j->call, &j->study, &report, err);
}

static cg_status run(job *j, cg_error *err)
{
    cg_study_request request;
    CG_TRY(cg_study_param(j->call, &request, err));
    j->model = cg_network_model(request.network);
    CG_TRY(read_links(j, err));
    CG_TRY(cg_valves_param(j->call, j->model, &j->valves, err));
    CG_TRY(cg_study_start(&request, &j->study, err));
    CG_TRY(cg_outage_limit_param(j->call, &j->study, &j->limit, err));
    j->options.limit_ft = j->limit / j->model->units.pressure_per_ft;
    if (j->valves.sites) {
        CG_TRY(cg_segments_find(&j->study, j->valves.sites, j->valves.count, &j->segments, err));
        j->options.segments = &j->segments;
        CG_TRY(keep_one_per_segment(j, err));
    }
    CG_TRY(cg_study_shard_param(&j->call->params, &j->options.links, &j->options.link_count, err));
    for (int row = 0; j->members && row < j->options.link_count; row++)
        CG_TRY(list_members(j, row, err));
    CG_TRY(cg_criticality_run(&j->study, &j->options, &j->found, err));
    return write_result(j, err);
}

cg_status cg_method_network_criticality(cg_call *call, cg_error *err)
{
    job j = {.call = call};
    const cg_status status = run(&j, err);
    cg_study_release(&j.study);
    return status;
}
