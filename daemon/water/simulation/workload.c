#include "water/simulation/workload.h"

#include "water/model/field_kinds.h"
#include "water/simulation/saved_state.h"

#include <limits.h>
#include <string.h>

// The most doubles in a scenario's result, so that a ring of a few rows fits one storage block.
static const size_t max_result_size = (size_t)1 << 27;

static bool is_metered(int field)
{
    return field == CG_FIELD_POWER || field == CG_FIELD_EFFICIENCY;
}

static bool needs_energy(const cg_batch_options *batch)
{
    bool needs = batch->wants_energy;
    for (int p = 0; p < batch->pick_count; p++)
        needs |= is_metered(batch->picks[p].field);
    for (int o = 0; o < batch->observation_count; o++)
        needs |= is_metered(batch->observations[o].field);
    return needs;
}

static void count_features(const cg_network *network, const cg_workload_request *request, cg_workload *job)
{
    const cg_batch_options *batch = request->batch;
    job->accuracy = request->accuracy;
    job->is_batch = batch != NULL;
    job->is_resumed = request->start_state_count > 0;
    job->start_s = job->is_resumed ? cg_state_time_s(request->start_states) : 0;
    job->duration_s = request->duration_s;
    job->report_start_s = request->report_start_s;
    job->outflow_kinds = network->has_leaks      ? CG_GROWING_LEAK + 1
                         : network->has_emitters ? CG_EMITTER + 1
                                                 : network->model->options.pressure_driven;
    job->pattern_slots = network->net.pattern_count;
    job->wants_energy = !batch || needs_energy(batch);
    job->goes_on_unbalanced = !batch || batch->goes_on_unbalanced;
    job->tracks_orders = (request->duration_s > 0 || request->has_started) && cg_has_orders(&network->net);
    job->kept_count = request->has_started ? request->count : 0;
    job->writes_kept = request->writes_kept;
    job->ring_size = 1;
    job->is_split = request->trials.is_split;
    job->share_count = request->trials.share_count;
    if (!batch)
        return;
    job->most_instants = batch->most_instants;
    job->takes_out_branches = network->net.branch_count > 0 && !job->is_split;
    job->shares_demands = request->duration_s == 0 && !request->has_started && request->start_state_count <= 1 &&
                          !job->is_split && !network->net.reads_system_demand; // until an edit says otherwise
    job->wants_velocity = batch->wants_velocity;
    job->wants_margin = batch->wants_margin;
    job->pick_count = batch->pick_count;
    job->observation_count = batch->observation_count;
    job->mark_count = batch->time_count + batch->observation_count; // a bound, until they are merged
}

static cg_status size_rows(const cg_workload_request *request, cg_workload *job, cg_error *err)
{
    size_t picked = request->batch ? (size_t)job->pick_count * (size_t)request->batch->time_count : 0;
    if (picked > max_result_size)
        return cg_fail(err, CG_ERR_LIMIT, "%zu values for each scenario are too many: pick fewer elements or times",
                       picked);
    job->result_size = CG_TALLIES + (int)picked;
    if (job->slope_count != 0) {
        job->derivatives_at = job->result_size;
        job->result_size += (job->wants_jacobian ? (int)picked : 1) * job->derivative_count;
    }
    if (request->wants_end_states) {
        job->end_state_at = job->result_size;
        job->result_size += job->carried_size;
    }
    job->cell_count = request->scenarios ? request->scenarios->column_count : 0;
    job->start_state_at = CG_NONE;
    if (request->start_state_count > 1) {
        job->start_state_at = job->cell_count;
        job->cell_count += job->carried_size;
    }
    job->weights_at = request->batch && request->batch->derivatives.weights ? job->cell_count : CG_NONE;
    job->cell_count += job->weights_at == CG_NONE ? 0 : (int)picked;
    return CG_OK;
}

static int element_at(const cg_network *network, int field, int index)
{
    return cg_field_kinds[field].space == CG_NODES ? network->node_at[index] : network->link_at[index];
}

static void merge_marks(const cg_batch_options *batch, cg_workload *job)
{
    int row = 0, o = 0;
    for (job->mark_count = 0; row < batch->time_count || o < batch->observation_count; job->mark_count++) {
        int picked_s = row < batch->time_count ? batch->times_s[row] : INT_MAX;
        int observed_s = o < batch->observation_count ? batch->observations[o].time_s : INT_MAX;
        int time_s = picked_s < observed_s ? picked_s : observed_s;
        while (o < batch->observation_count && batch->observations[o].time_s == time_s)
            o++;
        job->mark_after_s[job->mark_count] = job->kept_count > 0 ? time_s : time_s - job->start_s;
        job->mark_row[job->mark_count] = picked_s == time_s ? row++ : CG_NONE;
        job->observed_first[job->mark_count + 1] = o;
    }
}

static void fill_wishes(const cg_network *network, const cg_batch_options *batch, cg_workload *job)
{
    for (int i = 0; i < network->net.junction_count; i++) {
        int j = network->node_at[i];
        job->watch[j] = batch->watch ? batch->watch[i] : CG_WATCH_WITH_DEMAND;
        job->pressure_limit_ft[j] = batch->pressure_limit_ft ? batch->pressure_limit_ft[i] : batch->min_pressure_ft;
    }
    for (int p = 0; p < batch->pick_count; p++) {
        job->pick_field[p] = batch->picks[p].field;
        job->pick_index[p] = element_at(network, batch->picks[p].field, batch->picks[p].index);
        job->pick_scale[p] = batch->picks[p].scale;
    }
    for (int o = 0; o < batch->observation_count; o++) {
        const cg_observation *observation = &batch->observations[o];
        job->observed_field[o] = observation->field;
        job->observed_index[o] = element_at(network, observation->field, observation->index);
        job->observed_value[o] = observation->value;
        job->observed_weight[o] = observation->weight;
    }
    merge_marks(batch, job);
    cg_fill_derivatives(network, batch->derivatives.variables, job);
}

cg_workload_request cg_workload_request_of(const cg_scenarios *scenarios, const cg_batch_options *options)
{
    return (cg_workload_request){.scenarios = scenarios,
                                 .count = scenarios ? scenarios->count : 0,
                                 .duration_s = options->duration_s,
                                 .report_start_s = options->report_start_s,
                                 .start_states = options->start_states,
                                 .start_state_count = options->start_state_count,
                                 .wants_end_states = options->wants_end_states,
                                 .accuracy = options->accuracy};
}

cg_status cg_workload_build(const cg_network *network, const cg_workload_request *request, cg_task *task,
                            cg_workload *job, cg_error *err)
{
    *job = (cg_workload){0};
    count_features(network, request, job);
    if (job->start_s + job->duration_s > CG_MAX_TIME_S)
        return cg_fail_field(err, "duration", "the run would end after %d s, the latest time", CG_MAX_TIME_S);
    if (job->takes_out_branches)
        CG_TRY(cg_complete_plan(network, err));
    cg_count_edits(&network->net, request, job);
    CG_TRY(cg_count_derivatives(network, request, job, err));
    CG_TRY(cg_workload_allocate(&network->net, job, task, err));
    CG_TRY(size_rows(request, job, err));
    if (!cg_fill_edits(network, request, job))
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the scenarios");
    cg_fill_preset(network, job);
    if (request->start_state_count == 1)
        cg_read_state(network, job, request->start_states, job->preset);
    if (request->has_started)
        memcpy(job->has_started, request->has_started, (size_t)job->kept_count * sizeof(int));
    if (request->batch)
        fill_wishes(network, request->batch, job);
    return CG_OK;
}

void cg_workload_fill_cells(const cg_network *network, const cg_workload_request *request, const cg_workload *job,
                            int i, double *cells)
{
    const cg_scenarios *scenarios = request->scenarios;
    size_t row = (size_t)request->first + (size_t)i, column_count = scenarios ? (size_t)scenarios->column_count : 0;
    for (int s = 0; scenarios && s < scenarios->source_count; s++)
        if (scenarios->sources[s].place.host)
            cg_cell_source_copy(&scenarios->sources[s], (int)row, cells);
    if (column_count > 0 && scenarios->source_count == 0)
        memcpy(cells, scenarios->cells + row * column_count, column_count * sizeof *cells);
    if (job->weights_at != CG_NONE) {
        const size_t count = (size_t)(job->cell_count - job->weights_at);
        memcpy(cells + job->weights_at, request->batch->derivatives.weights + row * count, count * sizeof *cells);
    }
    if (job->start_state_at == CG_NONE)
        return;
    double *carried = memcpy(cells + job->start_state_at, job->preset, (size_t)job->carried_size * sizeof *cells);
    cg_read_state(network, job, request->start_states + row * cg_state_length(network->model), carried);
}
