// network.criticality.
#include "water/study/criticality/criticality.h"
#include "methods/study/study.h"
#include "methods/table.h"

#include <math.h>

typedef struct job {
    cg_call *call;
    const cg_model *model;
    double limit; // in the file's unit of pressure
    cg_valve_site *sites;
    int site_count;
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

static cg_status read_valves(job *j, const cg_params *valves, cg_error *err)
{
    const cg_model *model = j->model;
    cg_elements links, nodes;
    CG_TRY(cg_network_elements_param(valves, "link", model, CG_LINKS, &links, err));
    CG_TRY(cg_network_elements_param(valves, "node", model, CG_NODES, &nodes, err));
    if (nodes.count != links.count)
        return cg_params_fail(valves, "node", err, "has %d IDs, but there are %d links", nodes.count, links.count);
    j->site_count = links.count;
    j->sites = cg_call_alloc(j->call, (size_t)links.count + 1, sizeof *j->sites, err);
    if (!j->sites)
        return err->status;
    for (int i = 0; i < links.count; i++) {
        const cg_link *link = &model->links[links.index[i]];
        if (nodes.index[i] != link->from && nodes.index[i] != link->to)
            return cg_params_fail(
                valves, "node", err, "gives '%.60s' for link '%.60s', whose ends are '%.60s' and '%.60s'",
                model->nodes[nodes.index[i]].id, link->id, model->nodes[link->from].id, model->nodes[link->to].id);
        j->sites[i] = (cg_valve_site){links.index[i], nodes.index[i]};
    }
    return CG_OK;
}

// A pressure-driven network brings its own limit.
static cg_status settle_limit(job *j, cg_error *err)
{
    const double least_span = 0.1; // between the pressures of no demand and of full demand, as in an .inp file
    const double per_ft = j->model->units.pressure_per_ft;
    const bool is_pressure_driven = cg_study_parameter(&j->study, CG_PRESSURE_DRIVEN) != 0;
    if (is_pressure_driven && !cg_params_get(&j->call->params, "min_pressure"))
        j->limit = cg_study_parameter(&j->study, CG_REQUIRED_PRESSURE_FT) * per_ft;
    if (!is_pressure_driven && j->limit < least_span)
        return cg_params_fail(&j->call->params, "min_pressure", err,
                              "must be at least %g, since demands fall off between it and 0", least_span);
    j->options.limit_ft = j->limit / per_ft;
    return CG_OK;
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
    cg_study_say(report, "Links", "%d, of which %d lose demand and %d affect customers", report->row_count,
                 losing_count, affecting_count);
    cg_study_end_tallies(j->call, report);
    if (j->sites)
        cg_study_say(report, "Segments", "%d, between %d valves", j->segments.count, j->site_count);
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
        {"segment", CG_COLUMN_COUNT, j->sites ? &o->segment_number : NULL, .stride_bytes = sizeof *o},
        {"segment_links", CG_COLUMN_COUNT, j->sites ? &o->segment_link_count : NULL, .stride_bytes = sizeof *o},
        {"valves_to_close", CG_COLUMN_COUNT, j->sites ? &o->valve_count : NULL, .stride_bytes = sizeof *o},
        {"min_pressure_node", CG_COLUMN_NODE, &o->min_pressure_node, .stride_bytes = sizeof *o},
        {"junctions_cut_off", CG_COLUMN_COUNT, &o->cut_off_count, .stride_bytes = sizeof *o},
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
    cg_params valves;
    CG_TRY(cg_study_param(j->call, &request, err));
    j->model = cg_network_model(request.network);
    CG_TRY(cg_study_pressure_limit_param(j->call, j->model, &j->limit, err));
    CG_TRY(read_links(j, err));
    CG_TRY(cg_study_shard_param(&j->call->params, &j->options.links, &j->options.link_count, err));
    CG_TRY(cg_params_object(&j->call->params, "valves", &valves, err));
    if (valves.json)
        CG_TRY(read_valves(j, &valves, err));
    CG_TRY(cg_study_start(&request, &j->study, err));
    CG_TRY(settle_limit(j, err));
    if (j->sites) {
        CG_TRY(cg_segments_find(&j->study, j->sites, j->site_count, &j->segments, err));
        j->options.segments = &j->segments;
    }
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
