// network.sensors.
#include "base/clock.h"
#include "methods/study/study.h"
#include "methods/table.h"
#include "proto/clock_time.h"
#include "proto/shard.h"
#include "water/quality/prelude.h"
#include "water/study/sensors/injections.h"

#include <math.h>
#include <string.h>

enum { STEADY_DURATION_S = 48 * 3600, USUAL_TABLE_MIB = 4096, CHUNK_BYTES = 1 << 20 };

typedef struct job {
    cg_call *call;
    const cg_model *model;
    cg_sensor_problem problem;
    cg_injection_request request;
    int start_within_s;
    bool is_shard;
    cg_study study;
    cg_injections injections;
    cg_placement placement;
    cg_bytes unsent; // of a shard's records
    size_t chunk_count;
} job;

// Appends the nodes of a param to a list, leaving out those that it has. `is_listed` is by node.
static cg_status add_nodes(job *j, const char *name, int *nodes, int *count, bool *is_listed, cg_error *err)
{
    cg_elements given;
    CG_TRY(cg_network_elements_param(&j->call->params, name, j->model, CG_NODES, &given, err));
    for (int i = 0; i < given.count; i++) {
        if (!is_listed[given.index[i]])
            nodes[(*count)++] = given.index[i];
        is_listed[given.index[i]] = true;
    }
    return given.count > 0 || strcmp(name, "existing") == 0
               ? CG_OK
               : cg_params_fail(&j->call->params, name, err, "must name at least one node");
}

static cg_status read_nodes(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_sensor_problem *p = &j->problem;
    const size_t count = (size_t)j->model->node_count;
    int *nodes = cg_call_alloc(j->call, 2 * count, sizeof *nodes, err);
    const char **ids = (const char **)cg_call_alloc(j->call, 2 * count, sizeof *ids, err);
    bool *is_listed = cg_call_alloc(j->call, 2 * count, sizeof *is_listed, err);
    if (!nodes || !ids || !is_listed)
        return err->status;
    memset(is_listed, 0, 2 * count * sizeof *is_listed);
    CG_TRY(add_nodes(j, "nodes", nodes, &p->source_count, is_listed + count, err));
    int *sites = nodes + p->source_count;
    if (cg_params_get(params, "existing"))
        CG_TRY(add_nodes(j, "existing", sites, &p->site_count, is_listed, err));
    p->existing_count = p->site_count;
    if (p->count == 0 && cg_params_get(params, "candidates"))
        return cg_params_fail(params, "candidates", err, "is for choosing sensors, not for evaluating them");
    CG_TRY(add_nodes(j, p->count > 0 ? "candidates" : "evaluate", sites, &p->site_count, is_listed, err));
    if (p->count > p->site_count - p->existing_count)
        return cg_params_fail(params, "count", err, "is %d, but only %d candidates have no sensor", p->count,
                              p->site_count - p->existing_count);
    for (int i = 0; i < p->source_count + p->site_count; i++)
        ids[i] = j->model->nodes[nodes[i]].id;
    p->source_ids = ids;
    p->site_ids = ids + p->source_count;
    j->request.sources = nodes;
    j->request.sites = sites;
    return CG_OK;
}

static cg_status read_times(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const cg_times *times = &j->model->times;
    cg_sensor_problem *p = &j->problem;
    p->duration_s = times->duration_s > 0 ? times->duration_s : STEADY_DURATION_S;
    p->reading_step_s = times->quality_step_s > 0 ? times->quality_step_s : 1;
    CG_TRY(cg_params_whole(params, "duration", &p->duration_s, err));
    CG_TRY(cg_params_whole(params, "quality_step", &p->reading_step_s, err));
    CG_TRY(cg_params_whole(params, "start_every", &p->start_step_s, err));
    CG_TRY(cg_params_whole(params, "start_within", &j->start_within_s, err));
    CG_TRY(cg_params_whole(params, "inject_for", &j->request.inject_s, err));
    j->start_within_s = j->start_within_s < p->duration_s ? j->start_within_s : p->duration_s;
    p->start_count = (j->start_within_s - 1) / p->start_step_s + 1;
    if (p->start_count > CG_MOST_EVENTS / p->source_count)
        return cg_fail(err, CG_ERR_LIMIT, "%d nodes and %d start times make over %d events; start them less often",
                       p->source_count, p->start_count, CG_MOST_EVENTS);
    if ((p->duration_s - 1) / p->reading_step_s >= CG_MOST_READINGS)
        return cg_fail(
            err, CG_ERR_LIMIT,
            "%s in quality steps of %d s makes over %d readings; shorten the duration or lengthen the quality step",
            cg_clock_time(p->duration_s).text, p->reading_step_s, CG_MOST_READINGS);
    return CG_OK;
}

// Shards take whole blocks of events, so that together they make the records of the whole study.
static cg_status read_shard(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const int block_count = cg_sensor_block_count(&j->problem);
    cg_params shard;
    int index = 1, count = 1;
    CG_TRY(cg_params_object(params, "shard", &shard, err));
    CG_TRY(cg_params_whole(&shard, "count", &count, err));
    CG_TRY(cg_params_whole(&shard, "index", &index, err));
    j->is_shard = shard.json != NULL;
    if (index > count)
        return cg_params_fail(&shard, "index", err, "must be a whole number from 1 to %d", count);
    if (count > block_count)
        return cg_params_fail(params, "shard", err, "asks for %d shards of only %d blocks of %d events", count,
                              block_count, CG_IMPACT_EVENTS);
    if (j->is_shard && !(j->call->stream && j->call->result->binary))
        return cg_params_fail(params, "shard", err, "needs `stream` and `binary`, since its impacts come in chunks");
    j->request.first_block = (int)cg_shard_end((size_t)block_count, index - 1, count);
    j->request.block_count = (int)cg_shard_end((size_t)block_count, index, count) - j->request.first_block;
    return CG_OK;
}

static cg_status read_request(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_sensor_problem *p = &j->problem;
    const size_t part_bytes = j->call->limits->memory_bytes / 4, part_mib = (part_bytes >> 20) + 1;
    j->request = (cg_injection_request){.problem = p, .memory_bytes = part_bytes};
    p->volume_unit = j->model->units.si ? "m3" : "ft3";
    p->table_mib = part_mib > USUAL_TABLE_MIB || cg_params_get(params, "shard") ? USUAL_TABLE_MIB : (int)part_mib;
    CG_TRY(cg_params_whole(params, "table_memory", &p->table_mib, err));
    CG_TRY(cg_params_whole(params, "count", &p->count, err));
    CG_TRY(cg_params_one_of(params, "objective", &p->objective, err));
    CG_TRY(cg_params_number(params, "mass", &j->request.mass_per_minute, err));
    CG_TRY(cg_params_number(params, "decay", &j->request.decay_per_day, err));
    CG_TRY(cg_params_number(params, "threshold", &j->request.threshold, err));
    CG_TRY(cg_params_number(params, "hazard", &j->request.hazard, err));
    CG_TRY(read_nodes(j, err));
    CG_TRY(read_times(j, err));
    return read_shard(j, err);
}

static cg_status send_records(job *j, cg_error *err)
{
    cg_write_file(cg_call_begin_chunk(j->call, j->chunk_count++), "impacts", j->unsent.data, j->unsent.size);
    j->unsent.size = 0;
    return cg_call_send_chunk(j->call, err);
}

static cg_status add_record(void *context, const cg_impact_record *record, cg_error *err)
{
    job *j = context;
    if (j->unsent.size >= CHUNK_BYTES)
        CG_TRY(send_records(j, err));
    cg_bytes_append(&j->unsent, record, record->word_count * sizeof(uint32_t));
    return j->unsent.status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the impacts of the events");
}

static cg_status solve(job *j, cg_error *err)
{
    if (j->is_shard) {
        CG_TRY(cg_injections_simulate(&j->injections, add_record, j, err));
        CG_TRY(send_records(j, err));
        cg_sensor_problem_write(j->call->result, "problem", &j->problem);
        cg_write_list(j->call->result, "summary");
        cg_write_end(j->call->result);
        return CG_OK;
    }
    cg_timing *timing = &j->call->task.timing;
    const cg_timing before = *timing;
    const double start_us = cg_clock_us();
    CG_TRY(cg_placement_make(&j->problem, cg_injections_simulate, &j->injections, &j->call->task, &j->placement, err));
    const double transfers_us = timing->upload_us - before.upload_us + timing->download_us - before.download_us;
    timing->solve_us = before.solve_us + cg_clock_us() - start_us - transfers_us;
    return cg_placement_write(j->call->result, &j->placement, err);
}

static cg_status write_frame(job *j, cg_error *err)
{
    const cg_injection_request *request = &j->request;
    const cg_sensor_problem *p = &j->problem;
    const cg_study_column columns[] = {{"missed", .first = p, .unit = "%"},
                                       {"mean_detection_time", .first = p, .unit = "s"},
                                       {"penalised_time", .first = p, .unit = "s"},
                                       {"volume", .first = p, .unit = p->volume_unit},
                                       {0}};
    const cg_study_condition conditions[] = {
        {"mass", request->mass_per_minute, "mg/min"},
        {"inject_for", request->inject_s, "s"},
        {"start_every", p->start_step_s, "s"},
        {"start_within", j->start_within_s, "s"},
        {"quality_step", p->reading_step_s, "s"},
        {"threshold", request->threshold, "mg/L"},
        {"hazard", request->hazard, "mg/L"},
        {"decay", request->decay_per_day > 0 ? request->decay_per_day : NAN, "1/day"},
        {0}};
    for (int i = 0; i < p->source_count && !j->injections.model.options.corrected; i++) {
        const int tank = request->sources[i] - j->model->junction_count;
        if (tank >= 0 && j->model->tanks[tank].area_ft2 == 0)
            j->study.quirks |= 1 << CG_QUIRK_RESERVOIR_SOURCE;
    }
    const cg_study_report report = {
        .study = "sensors", .columns = columns, .conditions = conditions, .worst_is_high = true, .has_own_table = true};
    return cg_study_write(j->call, &j->study, &report, err);
}

static cg_status run(job *j, cg_error *err)
{
    cg_study_request request = {0};
    CG_TRY(cg_params_number(&j->call->params, "demand_multiplier", &request.demand_multiplier, err));
    CG_TRY(cg_study_network_param(j->call, &request, err));
    j->model = cg_network_model(request.network);
    CG_TRY(read_request(j, err));
    request.duration_s = j->problem.duration_s;
    CG_TRY(cg_study_start(&request, &j->study, err));
    CG_TRY(cg_injections_start(&j->study, &j->request, &j->injections, err));
    CG_TRY(solve(j, err));
    return write_frame(j, err);
}

cg_status cg_method_network_sensors(cg_call *call, cg_error *err)
{
    job j = {.call = call};
    const cg_status status = run(&j, err);
    cg_bytes_free(&j.unsent);
    cg_placement_release(&j.placement);
    cg_injections_release(&j.injections);
    cg_study_release(&j.study);
    return status;
}
