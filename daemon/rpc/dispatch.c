// The path of one request: bound it, parse it, check its envelope, run its method, reply.
#include "base/clock.h"
#include "methods/table.h"
#include "rpc/job.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    RESULT_DEPTH = 2,          // the reply, and its "result"
    ELEMENT_BYTES = 112,       // a cJSON node with its key, as malloc holds them
    SMALL_PARSE_BYTES = 16384, // is not claimed, so that `info` and `cancel` work when the budget is spent
};

static cg_status bound_parse(cg_job *job, cg_error *err)
{
    const cg_message *message = &job->request->message;
    const cg_limits *limits = job->call.limits;
    if (message->scan.max_depth > limits->nesting)
        return cg_fail(err, CG_ERR_LIMIT, "the message nests %zu deep, past the limit of %zu (nesting)",
                       message->scan.max_depth, limits->nesting);
    if (message->scan.elements > limits->elements)
        return cg_fail(err, CG_ERR_LIMIT,
                       "the message has %zu values, past the limit of %zu (elements); send arrays as a binary payload",
                       message->scan.elements, limits->elements);
    size_t size_bytes = message->scan.elements * ELEMENT_BYTES + message->text_size;
    return size_bytes <= SMALL_PARSE_BYTES ? CG_OK : cg_task_reserve(&job->call.task, size_bytes, err);
}

static cg_status refuse_repeats(const cJSON *json, cg_error *err)
{
    static const char *const names[] = {"jsonrpc", "id", "method", "params", "bytes", "payload_in", "reply_in"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int count = 0;
        for (const cJSON *item = json->child; item; item = item->next)
            count += strcmp(item->string, names[i]) == 0;
        if (count > 1)
            return cg_fail_field(err, names[i], "%s is given twice", names[i]);
    }
    return CG_OK;
}

static cg_status check_envelope(const cg_request *request, const cJSON *json, cg_error *err)
{
    if (!cJSON_IsObject(json))
        return cg_fail(err, CG_ERR_INPUT, "a request must be a JSON object; send several as one to a line");
    CG_TRY(refuse_repeats(json, err));
    const char *version = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "jsonrpc"));
    if (!version || strcmp(version, "2.0") != 0)
        return cg_fail_field(err, "jsonrpc", "a request must have \"jsonrpc\": \"2.0\"");
    if (cJSON_GetObjectItemCaseSensitive(json, "id") && !request->id)
        return cg_fail_field(err, "id", "id must be a number or a short string");
    if (!cJSON_IsString(cJSON_GetObjectItemCaseSensitive(json, "method")))
        return cg_fail_field(err, "method", "a request must name its method with a string");
    return CG_OK;
}

static cg_status refuse_method(const char *name, cg_error *err)
{
    char known[sizeof err->message] = "";
    size_t used = 0;
    for (const cg_method *method = cg_method_table; method->name && used < sizeof known; method++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", method->name);
    return cg_fail_field(err, "method", "unknown method '%.60s'; there are %s", name, known);
}

static cg_status read_common_params(cg_job *job, const cg_method *method, const cJSON *json, cg_error *err)
{
    cg_call *call = &job->call;
    const cJSON *given = cJSON_GetObjectItemCaseSensitive(json, "params");
    if (cJSON_IsObject(given))
        call->params.json = given;
    else if (given && !cJSON_IsNull(given) && !(cJSON_IsArray(given) && !given->child))
        return cg_fail_field(err, "params", "params must be an object");

    call->params.members = method->spec->params;
    CG_TRY(cg_params_check(&call->params, err));
    int backend = CG_BACKEND_AUTO;
    CG_TRY(cg_params_one_of(&call->params, "backend", &backend, err));
    call->backend = (cg_backend)backend;
    CG_TRY(cg_params_bool(&call->params, "binary", &job->reply.binary, err));
    CG_TRY(cg_params_bool(&call->params, "progress", &job->progress, err));
    return cg_params_bool(&call->params, "stream", &call->stream, err);
}

static void write_microseconds(cg_writer *writer, const char *key, double time_us)
{
    cg_write_double(writer, key, round(time_us * 1e3) / 1e3);
}

static void write_timing(cg_job *job)
{
    cg_writer *reply = &job->reply;
    const cg_timing *timing = &job->call.task.timing;
    cg_write_object(reply, "timing");
    write_microseconds(reply, "queue", job->started_us - job->request->received_us);
    write_microseconds(reply, "parse", timing->parse_us);
    write_microseconds(reply, "setup", timing->setup_us);
    write_microseconds(reply, "upload", timing->upload_us);
    write_microseconds(reply, "solve", timing->solve_us);
    write_microseconds(reply, "download", timing->download_us);
    write_microseconds(reply, "total", cg_clock_us() - job->request->received_us);
    cg_write_end(reply);
}

static void write_warnings(cg_job *job)
{
    cg_writer *warnings = &job->warnings;
    if (warnings->depth == 0)
        cg_write_list(warnings, NULL);
    cg_write_end(warnings);
    cg_write_raw(&job->reply, "warnings", warnings->text.data, warnings->text.size);
    if (cg_writer_status(warnings) != CG_OK)
        job->reply.text.status = cg_writer_status(warnings);
}

// A job that the GPU failed gets one more try, unless rows have gone out: `auto` on the CPU, and `gpu` once the context
// is back and what no job needs has left the device.
static cg_status run_with_retry(cg_job *job, const cg_method *method, cg_error *err)
{
    cg_job_begin_reply(job);
    size_t parse_bytes = job->claimed_bytes;
    cg_status status = method->run(&job->call, err);
    if ((status != CG_ERR_DEVICE && status != CG_ERR_MEMORY) || !job->share.gpu_failed || job->has_streamed)
        return status;

    cg_job_release(job);
    cg_service_charge(job->service, parse_bytes);
    job->claimed_bytes = parse_bytes;
    cg_writer_free(&job->reply);
    cg_writer_free(&job->warnings);
    cg_writer_free(&job->errors);
    char message[sizeof err->message + 64];
    (void)snprintf(message, sizeof message, "the job was run a second time, because %s", err->message);
    cg_call_warn(&job->call, &(cg_call_warning){.code = "retried", .message = message});
    job->avoids_gpu = true;
    if (job->call.backend == CG_BACKEND_GPU)
        CG_TRY(cg_gpu_make_room(job->gpu, err));
    cg_job_begin_reply(job);
    return method->run(&job->call, err);
}

static cg_status run_method(cg_job *job, const cg_method *method, const cJSON *json, cg_error *err)
{
    if (method->kind == CG_METHOD_IMMEDIATE && !job->request->immediate && !method->spec->keeps_order)
        return cg_fail(err, CG_ERR_INPUT, "a %s request must be short, and spell its method plainly", method->name);
    CG_TRY(read_common_params(job, method, json, err));
    CG_TRY(cg_job_hold_shared(job, json, err));
    CG_TRY(run_with_retry(job, method, err));
    while (job->reply.depth > RESULT_DEPTH)
        cg_write_end(&job->reply);
    if (method->kind == CG_METHOD_SOLVE) {
        write_warnings(job);
        write_timing(job);
        job->service->jobs++;
    }
    return CG_OK;
}

// Returns 0, or the code of the error.
static cg_rpc_code serve(cg_job *job, cJSON **json, cg_error *err)
{
    if (job->request->lost_id)
        return cg_rpc_code_of(cg_fail(err, CG_ERR_MEMORY, "no memory for the request"));
    if (cg_job_check(job, err) != CG_OK || bound_parse(job, err) != CG_OK)
        return cg_rpc_code_of(err->status);
    if (cg_message_parse(&job->request->message, json, err) != CG_OK)
        return err->status == CG_ERR_MEMORY ? CG_RPC_MEMORY : CG_RPC_PARSE;
    job->call.task.timing.parse_us = cg_clock_us() - job->started_us;
    if (check_envelope(job->request, *json, err) != CG_OK)
        return CG_RPC_REQUEST;

    const char *name = cJSON_GetObjectItemCaseSensitive(*json, "method")->valuestring;
    const cg_method *method = cg_method_find(name, strlen(name));
    if (!method) {
        refuse_method(name, err);
        return CG_RPC_METHOD;
    }
    cg_status status = run_method(job, method, *json, err);
    return status == CG_OK ? 0 : cg_rpc_code_of(status);
}

static void send_error(cg_job *job, cg_rpc_code code, bool parsed, const cg_error *error)
{
    // A message that was never understood may not have been meant as a notification.
    bool understood = parsed ? code != CG_RPC_REQUEST : code == CG_RPC_CANCELLED;
    if (!job->request->id && understood)
        return;
    bool listed = job->errors.depth > 0;
    if (listed)
        cg_write_end(&job->errors);
    listed &= cg_writer_status(&job->errors) == CG_OK;
    cg_request_refuse(job->request, code, error, listed ? &job->errors.text : NULL);
}

void cg_request_serve(cg_request *request, cg_service *service)
{
    cg_job job;
    cg_job_init(&job, request, service);
    cg_error error = {0};
    cJSON *json = NULL;
    request->started_us = job.started_us;
    cg_share_adopt(&job.share);
    cg_rpc_code code = serve(&job, &json, &error);
    cg_share_adopt(NULL);

    // Before the reply, so that the client's next request finds the memory and the models free.
    cg_job_release(&job);
    request->answered = true;
    if (code == 0 && cg_job_send(&job, &job.reply, &error) != CG_OK)
        code = cg_rpc_code_of(error.status);
    if (code != 0) {
        request->outcome = cg_ending_of(code);
        send_error(&job, code, json != NULL, &error);
    }

    cJSON_Delete(json);
    cg_writer_free(&job.reply);
    cg_writer_free(&job.chunk);
    cg_writer_free(&job.warnings);
    cg_writer_free(&job.errors);
    cg_job_release_shared(&job);
}
