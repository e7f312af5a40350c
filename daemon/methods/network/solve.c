// network.load and network.solve.
#include "methods/network/describe.h"
#include "methods/network/findings.h"
#include "methods/network/log.h"
#include "methods/network/quality.h"
#include "methods/network/rows.h"
#include "methods/network/state.h"
#include "methods/scenario/no_effect_warnings.h"
#include "methods/table.h"
#include "rpc/handles.h"
#include "rpc/shared_arrays.h"

#include <math.h>
#include <string.h>

enum {
    CHUNK_BYTES = 256 * 1024, // stays in cache, and is still large against the cost of a message
    STEP_TEXT_BYTES = 16,
};

typedef struct job {
    cg_call *call;
    const cg_network *network;
    const cg_model *model;
    cg_observed_run_options options;
    cg_quality_criteria criteria;
    cg_scenarios scenario;
    cg_overrides overrides;
    cg_selection selection;
    int parts; // of the network's description
    cg_observed_run *simulation;
    cg_rows rows;
    cg_log log;
    size_t log_reserved_bytes;
    bool has_sent_ids;
    size_t first_trial_count; // at time 0
    double *first_trials;     // [2][first_trial_count] their errors, then their times
} job;

cg_status cg_method_network_load(cg_call *call, cg_error *err)
{
    int parts = CG_INCLUDE_IDS;
    CG_TRY(cg_network_include_param(&call->params, &parts, err));
    const cg_network *network = NULL, *of_file = NULL;
    CG_TRY(cg_network_and_file_param(call, &network, &of_file, err));
    const cg_model *model = cg_network_model(network);
    cg_network_write_units(call->result, model);
    CG_TRY(cg_network_describe(call, model, parts, err));
    cg_network_warn_notices(call, model);
    return cg_model_write_handle(call, of_file, err);
}

// The scenario, and the state that the run resumes.
static cg_status read_start(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_run_options *run = &j->options.run;
    CG_TRY(cg_scenario_param(params, "scenario", j->model, &j->scenario, err));
    run->scenarios = j->scenario.shared_count > 0 ? &j->scenario : NULL;
    int state_count = 0;
    CG_TRY(cg_start_state_param(j->call, j->model, 1, run, &state_count, err));
    CG_TRY(cg_warn_no_effect_in_run(j->call, j->model, &j->scenario, run, err));
    return cg_overrides_start(j->call, j->model, &j->scenario, &j->overrides, err);
}

// Water quality that only the file asks for gives way to a start state that lacks it.
static cg_status read_quality(job *j, const cg_params *report, cg_error *err)
{
    const cg_params *params = &j->call->params;
    const cg_quality_survey survey = cg_quality_survey_of(j->model, &j->scenario);
    bool wants_quality = false;
    CG_TRY(cg_params_bool(params, "quality", &wants_quality, err));
    if (wants_quality)
        cg_warn_of_idle_quality(report, &survey, &j->options.run);
    if (!wants_quality || survey.options.mode == CG_QUALITY_NONE)
        return CG_OK;
    if (cg_check_resumed_quality(params, &j->options.run, 1, &survey, err) == CG_OK) {
        j->options.quality = &j->criteria;
        return cg_quality_criteria_param(report, j->model, &survey, &j->criteria, err);
    }
    if (cg_params_get(params, "quality") || survey.has_edits)
        return err->status;
    cg_call_warn(j->call, &(cg_call_warning){.code = "ignored_input",
                                             .message = "water quality is not simulated in a run from start_state, "
                                                        "which does not hold it"});
    return CG_OK;
}

static cg_status read_params(job *j, cg_error *err)
{
    const cg_params *params = &j->call->params;
    cg_params report;
    CG_TRY(cg_params_object(params, "report", &report, err));
    CG_TRY(cg_params_bool(&report, "steps", &j->log.has_steps, err));
    CG_TRY(cg_params_bool(&report, "trials", &j->log.has_trials, err));
    CG_TRY(cg_params_bool(&report, "events", &j->log.has_events, err));
    CG_TRY(cg_network_include_param(params, &j->parts, err));

    CG_TRY(cg_network_param(j->call, &j->network, err));
    j->model = cg_network_model(j->network);
    j->options.events = j->log.has_events;
    CG_TRY(cg_network_run_param(j->call, j->network, &j->options.run, err));
    CG_TRY(cg_params_bool(&report, "end_state", &j->options.run.wants_end_state, err));
    CG_TRY(read_start(j, err));
    CG_TRY(read_quality(j, &report, err));
    return cg_selection_param(&report, j->model, &j->options.run, j->options.quality, &j->selection, err);
}

static cg_status make_room(job *j, cg_error *err)
{
    cg_call *call = j->call;
    size_t row_bytes = cg_row_size_bytes(&j->selection, call->result->binary);
    size_t capacity = (size_t)j->selection.time_count;
    if (!j->log.has_steps && !j->log.has_events)
        cg_call_prefer_whole(call, capacity * row_bytes);
    if (call->stream) {
        capacity = capacity < CHUNK_BYTES / row_bytes ? capacity : CHUNK_BYTES / row_bytes;
    } else {
        size_t steps = j->log.has_steps ? (size_t)(j->options.run.duration_s / j->model->times.hydraulic_step_s) : 0;
        CG_TRY(cg_call_expect_reply(call, capacity * row_bytes + steps * STEP_TEXT_BYTES, err));
    }
    return cg_rows_init(&j->rows, call, j->model, &j->selection, capacity, err);
}

static cg_status keep_first_trials(job *j, const cg_instant *instant, cg_error *err)
{
    size_t count = j->first_trial_count = (size_t)instant->trial_count;
    j->first_trials = cg_call_alloc(j->call, 2 * count + 1, sizeof(double), err);
    if (!j->first_trials)
        return err->status;
    memcpy(j->first_trials, instant->trial_error, count * sizeof(double));
    memcpy(j->first_trials + count, instant->trial_us, count * sizeof(double));
    return CG_OK;
}

// The first chunk also says what the rows hold, for clients that use them as they come.
static cg_status send_chunk(job *j, cg_error *err)
{
    cg_writer *writer = cg_call_begin_chunk(j->call, j->rows.first);
    if (!j->has_sent_ids)
        cg_network_write_units(writer, j->model);
    cg_rows_write(&j->rows, writer, CG_ROWS_VALUES | (j->has_sent_ids ? 0 : CG_ROWS_IDS));
    cg_log_write(&j->log, writer);
    j->has_sent_ids = true;
    return cg_call_send_chunk(j->call, err);
}

// Sends what has gathered, or checks that the reply can still hold it: the number of events is not known ahead.
static cg_status keep_bounded(job *j, bool is_last, cg_error *err)
{
    size_t log_bytes = cg_log_size_bytes(&j->log);
    if (j->call->stream) {
        bool is_due = j->rows.count == j->rows.capacity || log_bytes >= CHUNK_BYTES;
        // A run that stops before its first report time still names its fields.
        bool has_more = j->rows.count + log_bytes > 0 || (!j->has_sent_ids && j->selection.time_count > 0);
        return is_due || (is_last && has_more) ? send_chunk(j, err) : CG_OK;
    }
    if (log_bytes <= j->log_reserved_bytes)
        return CG_OK;
    CG_TRY(cg_call_expect_reply(j->call, log_bytes, err));
    j->log_reserved_bytes += log_bytes;
    return cg_task_reserve(&j->call->task, log_bytes, err);
}

// `auto` takes the CPU after all if the device has no room.
static cg_status start(job *j, cg_error *err)
{
    cg_status status = cg_observed_run_create(j->network, &j->options, &j->call->task, &j->simulation, err);
    bool did_not_fit = j->options.run.gpu && (status == CG_ERR_UNAVAILABLE || status == CG_ERR_MEMORY);
    if (!did_not_fit || j->call->backend != CG_BACKEND_AUTO)
        return status;
    j->options.run.gpu = NULL;
    return cg_observed_run_create(j->network, &j->options, &j->call->task, &j->simulation, err);
}

static cg_status simulate(job *j, cg_error *err)
{
    CG_TRY(start(j, err));
    j->model = j->rows.model = j->simulation->model; // from here on, as the scenario has it
    const cg_instant *instant = NULL;
    do {
        CG_TRY(cg_observed_run_step(j->simulation, &instant, err));
        if (!j->first_trials)
            CG_TRY(keep_first_trials(j, instant, err));
        cg_overrides_observe(&j->overrides, instant);
        cg_rows_observe(&j->rows, j->simulation);
        CG_TRY(cg_log_observe(&j->log, j->model, instant, j->simulation->events, err));
        CG_TRY(keep_bounded(j, instant->is_last, err));
    } while (!instant->is_last);
    return CG_OK;
}

// All null if the run stopped short of its duration.
static cg_status write_end_state(job *j, cg_error *err)
{
    const cg_saved_water *water = j->simulation->quality ? cg_quality_end_water(j->simulation->quality) : NULL;
    const bool has_ended = j->simulation->time_s >= cg_run_end_s(&j->options.run);
    const size_t length =
        cg_state_length(j->model) + (water ? cg_saved_water_padded_length(j->model, water->length) : 0);
    double *state = cg_call_alloc(j->call, length, sizeof *state, err);
    if (!state)
        return err->status;
    for (size_t i = 0; i < length; i++)
        state[i] = has_ended ? 0 : NAN;
    if (has_ended)
        cg_run_end_state(j->simulation->run, state);
    if (has_ended && water)
        cg_state_add_water(j->model, water, state);
    cg_write_doubles(j->call->result, "end_state", state, length);
    return CG_OK;
}

static void warn_of_spill(job *j)
{
    int tank = j->simulation->quality ? cg_quality_departed_tank(j->simulation->quality) : CG_NONE;
    if (tank == CG_NONE)
        return;
    cg_call_warn(j->call, &(cg_call_warning){.code = "departure",
                                             .message = "a FIFO or LIFO tank spills its water while it is full; EPANET "
                                                        "asks whether it is full at the end of the run",
                                             .ids = &j->model->nodes[tank].id,
                                             .id_count = 1});
}

static cg_status write_result(job *j, cg_error *err)
{
    cg_call *call = j->call;
    cg_writer *writer = call->result;
    cg_call_write_verdict(call, j->simulation->converged, j->options.run.gpu);
    cg_write_string(writer, "method", j->options.run.iterates ? "cg" : "direct");
    if (j->options.run.iterates)
        cg_write_int(writer, "cg_iterations", (int64_t)cg_run_cg_iterations(j->simulation->run));
    cg_call_begin_iterations(call, j->first_trial_count, j->first_trials, j->first_trials + j->first_trial_count);
    cg_write_end(writer);
    cg_network_write_units(writer, j->model);
    cg_network_write_findings(writer, j->simulation);
    cg_warn_of_overrides(call, j->model, &j->overrides);
    cg_network_warn_run(call, j->model, j->simulation->warnings);
    cg_network_warn_imbalance(call, j->simulation);
    warn_of_spill(j);
    if (j->options.run.wants_end_state)
        CG_TRY(write_end_state(j, err));
    cg_write_object(writer, "network");
    CG_TRY(cg_network_describe(call, j->model, j->parts, err));
    cg_write_end(writer);
    cg_rows_write(&j->rows, writer, CG_ROWS_IDS | (call->stream ? 0 : CG_ROWS_VALUES));
    if (!call->stream)
        cg_log_write(&j->log, writer);
    return CG_OK;
}

static cg_status solve(job *j, cg_error *err)
{
    CG_TRY(read_params(j, err));
    CG_TRY(make_room(j, err));
    CG_TRY(simulate(j, err));
    return write_result(j, err);
}

cg_status cg_method_network_solve(cg_call *call, cg_error *err)
{
    job j = {.call = call};
    cg_status status = solve(&j, err);
    cg_log_free(&j.log);
    cg_observed_run_destroy(j.simulation);
    return status;
}
