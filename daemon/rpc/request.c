#include "rpc/request.h"

#include "base/clock.h"
#include "methods/table.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ID_BYTES = 1024, MAX_IMMEDIATE_BYTES = 4096 };

// Empty if the key is absent, or lies beyond what was kept of a line that was too long.
static cg_extent envelope_value(const cg_message *message, cg_envelope_key key)
{
    cg_extent extent = message->scan.values[key];
    return extent.start + extent.size <= message->text_size ? extent : (cg_extent){0};
}

static cJSON *read_id(const cg_message *message)
{
    cg_extent extent = envelope_value(message, CG_KEY_ID);
    if (extent.size == 0 || extent.size > MAX_ID_BYTES)
        return NULL;
    cJSON *id = cJSON_ParseWithLength(message->text + extent.start, extent.size);
    if (cJSON_IsString(id) || cJSON_IsNull(id) || isfinite(cJSON_GetNumberValue(id)))
        return id;
    cJSON_Delete(id);
    return NULL;
}

static const cg_method *read_method(const cg_message *message)
{
    cg_extent quoted = envelope_value(message, CG_KEY_METHOD);
    return quoted.size < 2 ? NULL : cg_method_find(message->text + quoted.start + 1, quoted.size - 2);
}

void cg_request_init(cg_request *request, cg_message *message, const cg_peer *peer)
{
    const cg_method *method = read_method(message);
    errno = 0;
    cJSON *id = read_id(message);
    *request = (cg_request){.message = *message,
                            .peer = peer,
                            .id = id,
                            .lost_id = !id && errno == ENOMEM,
                            .immediate = method && method->kind == CG_METHOD_IMMEDIATE &&
                                         message->text_size <= MAX_IMMEDIATE_BYTES,
                            .method = method,
                            .received_us = cg_clock_us()};
    *message = (cg_message){0};
}

void cg_request_free(cg_request *request)
{
    cg_message_free(&request->message);
    cJSON_Delete(request->id);
    request->id = NULL;
    if (request->has_descriptor)
        close(request->descriptor);
    request->has_descriptor = false;
}

bool cg_request_has_id(const cg_request *request, const cJSON *id)
{
    if (cJSON_IsString(id) && cJSON_IsString(request->id))
        return strcmp(id->valuestring, request->id->valuestring) == 0;
    return cJSON_GetNumberValue(id) == cJSON_GetNumberValue(request->id); // NaN unless both are numbers
}

static bool is_integer_text(const char *text, size_t size)
{
    size_t sign = text[0] == '-';
    return size > sign && text[sign] != '0' && strspn(text + sign, "0123456789") >= size - sign;
}

static void write_id(const cg_request *request, cg_writer *writer)
{
    cg_extent extent = envelope_value(&request->message, CG_KEY_ID);
    if (!cJSON_IsNumber(request->id))
        cg_write_string(writer, "id", cJSON_GetStringValue(request->id));
    else if (is_integer_text(request->message.text + extent.start, extent.size))
        cg_write_raw(writer, "id", request->message.text + extent.start, extent.size); // it may not fit a double
    else
        cg_write_double(writer, "id", request->id->valuedouble);
}

static void begin_message(cg_writer *writer)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "jsonrpc", "2.0");
}

void cg_request_begin_result(const cg_request *request, cg_writer *writer)
{
    begin_message(writer);
    write_id(request, writer);
    cg_write_object(writer, "result");
}

void cg_request_begin_notification(const cg_request *request, const char *method, cg_writer *writer)
{
    begin_message(writer);
    cg_write_string(writer, "method", method);
    cg_write_object(writer, "params");
    write_id(request, writer);
}

cg_rpc_code cg_rpc_code_of(cg_status status)
{
    switch (status) {
    case CG_ERR_INPUT:
        return CG_RPC_INPUT;
    case CG_ERR_LIMIT:
        return CG_RPC_LIMIT;
    case CG_ERR_UNAVAILABLE:
        return CG_RPC_UNAVAILABLE;
    case CG_ERR_CANCELLED:
        return CG_RPC_CANCELLED;
    case CG_ERR_MEMORY:
        return CG_RPC_MEMORY;
    case CG_ERR_DEVICE:
        return CG_RPC_DEVICE;
    default:
        return CG_RPC_SYSTEM;
    }
}

void cg_request_count(const cg_request *request, cg_service *service)
{
    if (!request->method)
        return;
    cg_tally *tally = &service->tallies[request->method - cg_method_table];
    tally->counts[request->outcome]++;
    tally->time_us += (size_t)(cg_clock_us() - request->received_us);
}

cg_ending cg_ending_of(cg_rpc_code code)
{
    switch (code) {
    case CG_RPC_PARSE:
    case CG_RPC_REQUEST:
    case CG_RPC_METHOD:
    case CG_RPC_INPUT:
        return CG_OUTCOME_BAD_INPUT;
    case CG_RPC_LIMIT:
        return CG_OUTCOME_LIMIT;
    case CG_RPC_CANCELLED:
        return CG_OUTCOME_CANCELLED;
    default:
        return CG_OUTCOME_FAILED;
    }
}

void cg_request_refuse(cg_request *request, cg_rpc_code code, const cg_error *error, const cg_bytes *errors)
{
    cg_writer reply = {0};
    begin_message(&reply);
    write_id(request, &reply);
    cg_write_object(&reply, "error");
    cg_write_int(&reply, "code", code);
    cg_write_string(&reply, "message", error->message);
    if (error->line > 0 || error->field[0] || errors)
        cg_write_object(&reply, "data");
    if (error->line > 0)
        cg_write_int(&reply, "line", error->line);
    if (error->field[0])
        cg_write_string(&reply, "field", error->field);
    if (errors)
        cg_write_raw(&reply, "errors", errors->data, errors->size);
    cg_write_finish(&reply);
    request->outcome = cg_ending_of(code);
    request->answered = true;
    request->peer->send(request, &reply);
}
