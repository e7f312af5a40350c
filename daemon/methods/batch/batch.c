// network.batch.
#include "methods/batch/quality_runs.h"
#include "methods/network/describe.h"
#include "methods/network/findings.h"
#include "methods/table.h"
#include "water/report/quirks.h"
#include "water/simulation/saved_state.h"

#include <stdio.h>

enum { CHUNK_BYTES = 1 << 20 };

typedef struct job {
    cg_call *call;
    cg_batch_request request;
    cg_result_columns result;
    int capacity; // rows in a message
    size_t quality_run_bytes;
    cg_batch_log log;
    int verdict_counts[CG_VERDICT_WORDS];
    int departure_counts[CG_DEPARTURE_COUNT];
    int quirk_counts[CG_QUIRK_BITS], overridden_count;
    int64_t trial_count;
} job;

static void tally(job *j, const cg_batch_rows *rows)
{
    for (const cg_outcome *outcome = rows->outcomes; outcome < rows->outcomes + rows->count; outcome++) {
        j->verdict_counts[outcome->verdict]++;
        j->trial_count += outcome->trial_count;
        for (int bit = 0; bit < CG_DEPARTURE_COUNT && outcome->departures != 0; bit++)
            j->departure_counts[bit] += outcome->departures >> bit & 1;
        for (int bit = 0; outcome->quirks >> bit != 0; bit++)
            j->quirk_counts[bit] += outcome->quirks >> bit & 1;
        j->overridden_count += outcome->was_overridden;
    }
}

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
    tally(j, rows);
    for (cg_batch_rows part = *rows; part.first < rows->first + rows->count; part.first += part.count) {
        if (!result->writer)
            CG_TRY(begin_chunk(j, part.first, err));
        int skipped = part.first - rows->first, room = result->first + result->count - part.first;
        part.count = rows->count - skipped < room ? rows->count - skipped : room;
        part.outcomes = rows->outcomes + skipped;
        part.values = rows->values + (size_t)skipped * rows->stride;
        if (rows->end_states)
            part.end_states = rows->end_states + (size_t)skipped * cg_state_length(j->request.model);
        cg_result_columns_fill(result, &part);
        if (j->request.has_quality)
            CG_TRY(cg_batch_run_quality(j->call, result, &part, &j->quality_run_bytes, j->quirk_counts, err));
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
    if (options->gpu && j->call->backend == CG_BACKEND_AUTO &&
        (request->has_quality ||
         cg_batch_backend(request->network, &request->set.scenarios, options, &j->call->task) != CG_BACKEND_GPU))
        options->gpu = NULL;
    return CG_OK;
}

static cg_status run(job *j, cg_error *err)
{
    cg_call *call = j->call;
    const cg_batch_request *request = &j->request;
    cg_result_columns_init(&j->result, request);
    j->capacity = request->set.scenarios.count;
    // Single runs go chunk by chunk, and each thread needs some.
    int least = request->has_quality ? cg_pool_threads(call->pool) : 1;
    int fitting = (int)(CHUNK_BYTES / (call->result->binary ? j->result.row_bytes : j->result.text_bytes));
    if (call->stream && fitting + least < j->capacity)
        j->capacity = fitting + least;
    CG_TRY(cg_result_columns_reserve(&j->result, call, j->capacity, err));
    if (!call->stream)
        CG_TRY(cg_result_columns_open(&j->result, call->result, 0, j->capacity, true, err));
    CG_TRY(cg_batch_run(request->network, &request->set.scenarios, &request->options, &call->task, take_rows, j,
                        &j->log, err));
    if (call->stream)
        cg_batch_write_selection(call->result, request);
    else
        cg_result_columns_close(&j->result);
    return CG_OK;
}

static void warn_of(const job *j, const char *code, int count, const char *text, const char *advice)
{
    char message[400];
    snprintf(message, sizeof message, "in %d of %d scenarios, %s%s", count, j->request.set.scenarios.count, text,
             advice);
    if (count > 0)
        cg_call_warn(j->call, &(cg_call_warning){.code = code, .message = message});
}

static void write_totals(const job *j)
{
    const cg_batch_request *request = &j->request;
    cg_writer *writer = j->call->result;
    cg_call_write_verdict(j->call, j->verdict_counts[CG_VERDICT_NOT_CONVERGED] == 0, request->options.gpu);
    cg_write_object(writer, "verdicts");
    for (int verdict = 0; verdict < CG_VERDICT_WORDS; verdict++)
        cg_write_int(writer, cg_verdict_words[verdict], j->verdict_counts[verdict]);
    cg_write_end(writer);
    cg_write_object(writer, "iterations");
    cg_write_int(writer, "count", j->trial_count);
    cg_write_int(writer, "slices", j->log.slice_count);
    cg_write_list(writer, "microseconds");
    for (int i = 0; i < j->log.slice_count && i < CG_BATCH_TIMED_SLICES; i++)
        cg_write_double(writer, NULL, j->log.slice_us[i]);
    cg_write_end(writer);
    cg_write_end(writer);

    warn_of(j, "unbalanced", j->verdict_counts[CG_VERDICT_NOT_CONVERGED], "the flows did not converge", "");
    warn_of(j, "disconnected", j->verdict_counts[CG_VERDICT_CUT_OFF], "junctions were cut off from every source", "");
    for (int bit = 0; bit < CG_DEPARTURE_COUNT; bit++)
        warn_of(j, cg_departure_code(bit), j->departure_counts[bit], cg_departure_text(bit), "");
    for (int bit = 0; bit < CG_QUIRK_BITS; bit++)
        if (j->quirk_counts[bit] > 0)
            warn_of(j, "epanet_quirk", j->quirk_counts[bit], cg_quirk_kind_of(bit)->text, CG_QUIRK_ADVICE);
    warn_of(j, "no_effect", j->overridden_count,
            "a control, rule or speed pattern changed a link that the scenario had set",
            "; give the link \"hold\" to keep controls and rules off it");
}

cg_status cg_method_network_batch(cg_call *call, cg_error *err)
{
    job j = {.call = call};
    const cg_batch_request *request = &j.request;
    CG_TRY(cg_batch_request_read(call, &j.request, err));
    cg_write_int(call->result, "count", request->set.scenarios.count);
    cg_write_int(call->result, "duration", request->run.duration_s);
    cg_write_double(call->result, "threshold", request->threshold);
    cg_network_write_units(call->result, request->model);
    if (request->only_checks) {
        cg_batch_write_selection(call->result, request);
    } else {
        CG_TRY(choose_backend(&j, err));
        CG_TRY(run(&j, err));
        write_totals(&j);
    }
    cg_network_warn_notices(call, request->model);
    return CG_OK;
}
