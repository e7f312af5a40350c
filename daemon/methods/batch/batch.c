// network.batch.
#include "water/ensemble/batch.h"
#include "methods/batch/end_states.h"
#include "methods/batch/totals.h"
#include "methods/network/describe.h"
#include "methods/network/findings.h"
#include "methods/table.h"
#include "water/simulation/saved_state.h"

enum { CHUNK_BYTES = 1 << 20 };

typedef struct job {
    cg_call *call;
    cg_batch_request request;
    cg_result_columns result;
    int capacity; // rows in a message
    cg_held_states end_states;
    cg_shared_batch *shared; // or NULL
    cg_batch_log log;
    cg_batch_totals totals;
} job;

// The first chunk also says what the rows hold, for clients that use them as they come.
static cg_status begin_chunk(job *j, int first, cg_error *err)
{
    cg_writer *writer = cg_call_begin_chunk(j->call, (size_t)first);
    int left = j->request.set.scenarios.count - first, count = left < j->capacity ? left : j->capacity;
    cg_write_int(writer, "count", count);
    if (first == 0) {
        cg_call_write_backend(j->call, writer, j->request.options.gpu);
        cg_network_write_units(writer, j->request.model);
    }
    return cg_result_columns_open(&j->result, writer, first, count, first == 0, err);
}

static cg_status take_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    job *j = context;
    cg_result_columns *result = &j->result;
    cg_batch_totals_add(&j->totals, rows);
    CG_TRY(cg_held_states_add(&j->end_states, j->call, &j->request, j->request.set.scenarios.count, rows, err));
    for (cg_batch_rows part = *rows; part.first < rows->first + rows->count; part.first += part.count) {
        if (!result->writer)
            CG_TRY(begin_chunk(j, part.first, err));
        const int room = result->first + result->count - part.first, left = rows->first + rows->count - part.first;
        part = cg_result_columns_part(result, rows, part.first, part.first + (left < room ? left : room));
        cg_result_columns_fill(result, &part);
        if (j->call->stream && part.count == room) {
            cg_result_columns_close(result);
            CG_TRY(cg_call_send_chunk(j->call, err));
        }
    }
    return CG_OK;
}

static cg_status choose_backend(job *j, cg_error *err)
{
    cg_batch_request *request = &j->request;
    cg_batch_options *options = &request->options;
    options->pool = j->call->pool;
    CG_TRY(cg_call_gpu(j->call, &options->gpu, err));
    cg_scenarios *scenarios = &request->set.scenarios;
    if (request->shares_hydraulics) {
        CG_TRY(cg_scenarios_gather(j->call, scenarios, err));
        return cg_shared_batch_create(request->network, scenarios, options, j->call->backend == CG_BACKEND_GPU,
                                      j->call->limits->memory_bytes / 4, &j->call->task, &j->shared, err);
    }
    const bool is_on_card = cg_scenarios_are_on_card(scenarios) || cg_result_columns_are_on_card(&j->result);
    if (options->gpu && j->call->backend == CG_BACKEND_AUTO && !is_on_card &&
        cg_batch_backend(request->network, scenarios, options, &j->call->task) != CG_BACKEND_GPU)
        options->gpu = NULL;
    const bool needs_cells = !options->gpu && cg_scenarios_are_on_card(scenarios);
    return needs_cells ? cg_scenarios_gather(j->call, scenarios, err) : CG_OK;
}

static cg_status run(job *j, cg_error *err)
{
    cg_call *call = j->call;
    cg_batch_request *request = &j->request;
    j->capacity = request->set.scenarios.count;
    cg_call_prefer_whole(call, (size_t)j->capacity * j->result.row_bytes);
    call->stream &= !j->result.has_out;
    int fitting = (int)(CHUNK_BYTES / (call->result->binary ? j->result.row_bytes : j->result.text_bytes));
    if (call->stream && fitting + 1 < j->capacity)
        j->capacity = fitting + 1;
    CG_TRY(cg_result_columns_reserve(&j->result, call, j->capacity, err));
    if (!call->stream) {
        CG_TRY(cg_result_columns_open(&j->result, call->result, 0, j->capacity, true, err));
        CG_TRY(cg_result_columns_direct(&j->result, call, request->options.gpu && !j->shared, &request->options, err));
    }
    CG_TRY(j->shared ? cg_shared_batch_run(j->shared, take_rows, j, err)
                     : cg_batch_run(request->network, &request->set.scenarios, &request->options, &call->task,
                                    take_rows, j, &j->log, err));
    if (call->stream)
        cg_batch_write_selection(call->result, request);
    else
        cg_result_columns_close(&j->result);
    CG_TRY(cg_held_states_write(&j->end_states, call, request->model, err));
    return cg_result_columns_upload(&j->result, call->pool, err);
}

static void write_totals(const job *j)
{
    const cg_batch_request *request = &j->request;
    cg_writer *writer = j->call->result;
    cg_call_write_verdict(j->call, j->totals.verdict_counts[CG_VERDICT_NOT_CONVERGED] == 0, request->options.gpu);
    cg_write_object(writer, "verdicts");
    for (int verdict = 0; verdict < CG_VERDICT_WORDS; verdict++)
        cg_write_int(writer, cg_verdict_words[verdict], j->totals.verdict_counts[verdict]);
    cg_write_end(writer);
    cg_write_object(writer, "iterations");
    cg_write_int(writer, "count", j->totals.trial_count);
    cg_write_int(writer, "slices", j->log.slice_count);
    cg_write_list(writer, "microseconds");
    for (int i = 0; i < j->log.slice_count && i < CG_BATCH_TIMED_SLICES; i++)
        cg_write_double(writer, NULL, j->log.slice_us[i]);
    cg_write_end(writer);
    cg_write_end(writer);
    cg_batch_totals_warn(j->call, &j->totals, request->set.scenarios.count);
}

cg_status cg_method_network_batch(cg_call *call, cg_error *err)
{
    bool only_surveys = false;
    CG_TRY(cg_params_bool(&call->params, "survey", &only_surveys, err));
    if (only_surveys)
        return cg_batch_survey(call, err);
    job j = {.call = call};
    const cg_batch_request *request = &j.request;
    CG_TRY(cg_batch_request_read(call, &j.request, err));
    cg_write_int(call->result, "count", request->set.scenarios.count);
    cg_write_int(call->result, "duration", request->run.duration_s);
    cg_write_double(call->result, "threshold", request->threshold);
    cg_network_write_units(call->result, request->model);
    cg_batch_write_sensors(call->result, request);
    cg_result_columns_init(&j.result, request);
    CG_TRY(cg_result_columns_read_out(&j.result, call, err));
    if (request->only_checks) {
        cg_batch_write_selection(call->result, request);
    } else {
        const cg_status status = choose_backend(&j, err) == CG_OK ? run(&j, err) : err->status;
        cg_shared_batch_destroy(j.shared);
        CG_TRY(status);
        write_totals(&j);
    }
    cg_network_warn_notices(call, request->model);
    return CG_OK;
}
