#include "rpc/shared_arrays.h"

#include "base/copy.h"
#include "base/pages.h"
#include "rpc/job.h"

#include <stdio.h>
#include <string.h>

enum { MEMORY_PARTS = 8, PADDING_BYTES = 16 << 10, PATH_BYTES = 160, SHAPE_BYTES = 24 * CG_MAX_RANK };

static cg_status hold_block(cg_job *job, const cJSON *number, const char *field, cg_shared_block **out, cg_error *err)
{
    const double value = cJSON_GetNumberValue(number);
    if (!(value >= 1 && value <= 0x1p53) || value != (double)(size_t)value)
        return cg_fail_field(err, field, "%s: memory is named by a whole number from 1", field);
    cg_shared_block **held = (cg_shared_block **)job->shared_blocks.data;
    for (size_t i = 0; i < job->shared_blocks.size / sizeof(cg_shared_block *); i++) {
        *out = held[i];
        if (held[i]->number == (size_t)value)
            return CG_OK;
    }
    *out = job->request->shared ? cg_shared_memory_hold(job->request->shared, (size_t)value) : NULL;
    if (!*out)
        return cg_fail_field(err, field, "%s: memory %.0f is not attached to this connection", field, value);
    cg_bytes_append(&job->shared_blocks, (const void *)out, sizeof(cg_shared_block *));
    if (job->shared_blocks.status == CG_OK)
        return CG_OK;
    cg_shared_block_release(*out);
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the job");
}

static cg_status hold_named(cg_job *job, const cJSON *envelope, const char *field, cg_shared_block **out, cg_error *err)
{
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(envelope, field);
    cg_shared_block *block = NULL;
    if (!number || cJSON_IsNull(number))
        return CG_OK;
    CG_TRY(hold_block(job, number, field, &block, err));
    if (!block || !block->data)
        return cg_fail_field(err, field, "%s must name memory on the host", field);
    *out = block;
    return CG_OK;
}

cg_status cg_job_hold_shared(cg_job *job, const cJSON *envelope, cg_error *err)
{
    CG_TRY(hold_named(job, envelope, "payload_in", &job->payload_block, err));
    return hold_named(job, envelope, "reply_in", &job->reply_block, err);
}

void cg_job_release_shared(cg_job *job)
{
    cg_shared_block **held = (cg_shared_block **)job->shared_blocks.data;
    for (size_t i = 0; i < job->shared_blocks.size / sizeof(cg_shared_block *); i++)
        cg_shared_block_release(held[i]);
    cg_bytes_free(&job->shared_blocks);
}

void cg_job_begin_reply(cg_job *job)
{
    if (job->reply_block)
        cg_bytes_borrow(&job->reply.payload, job->reply_block->data, job->reply_block->size_bytes);
    cg_request_begin_result(job->request, &job->reply);
}

bool cg_call_has_reply_room(const cg_call *call, size_t size_bytes)
{
    const cg_bytes *payload = &call->result->payload;
    const size_t room_bytes = payload->capacity - payload->size;
    return call->result->binary && payload->is_borrowed && room_bytes > PADDING_BYTES &&
           size_bytes <= room_bytes - PADDING_BYTES;
}

void cg_call_prefer_whole(cg_call *call, size_t size_bytes)
{
    const size_t claimed_bytes = cg_job_of(call)->service->claimed_bytes, most_bytes = call->limits->memory_bytes;
    if (claimed_bytes < most_bytes && size_bytes <= (most_bytes - claimed_bytes) / MEMORY_PARTS &&
        cg_call_has_reply_room(call, size_bytes))
        call->stream = false;
}

static const char *path_of(const cg_params *params, const char *name, char path[PATH_BYTES])
{
    (void)snprintf(path, PATH_BYTES, "%s%s%.60s", params->path, *params->path ? "." : "", name);
    return path;
}

cg_status cg_params_placed_array(const cg_params *params, const char *name, cg_placed_array *out, cg_error *err)
{
    *out = (cg_placed_array){0};
    CG_TRY(cg_params_require(params, name, err));
    cg_job *job = cg_job_of(params->call);
    char path[PATH_BYTES];
    path_of(params, name, path);
    const cJSON *json = cg_params_get(params, name);
    const cJSON *number = cJSON_IsObject(json) ? cJSON_GetObjectItemCaseSensitive(json, "memory") : NULL;
    cg_shared_block *block = cJSON_IsObject(json) ? job->payload_block : NULL;
    if (number)
        CG_TRY(hold_block(job, number, path, &block, err));
    if (!block)
        return cg_array_open(json, job->request->message.payload, path, &out->array, err);

    CG_TRY(cg_array_open(json, (cg_payload){block->data, block->size_bytes}, path, &out->array, err));
    if (block->device) // the job will have turns on it, whatever its backend
        job->gpu = job->service->gpu;
    out->number = block->number;
    out->device = block->device;
    out->array.data = out->shared = block->data ? block->data + out->array.offset_bytes : NULL;
    return CG_OK;
}

static const char *shape_text(cg_shape shape, char text[SHAPE_BYTES])
{
    for (int axis = 0, used = 0; axis < shape.rank; axis++)
        used += snprintf(text + used, (size_t)(SHAPE_BYTES - used), "%s%zu", axis ? ", " : "", shape.size[axis]);
    return text;
}

cg_status cg_params_out_array(const cg_params *params, const char *name, cg_shape shape, cg_placed_array *out,
                              cg_error *err)
{
    CG_TRY(cg_params_placed_array(params, name, out, err));
    const cg_array *array = &out->array;
    char wanted[SHAPE_BYTES], given[SHAPE_BYTES];
    if (out->number == 0)
        return cg_params_fail(params, name, err, "must be in attached memory, such as an array from cgd.empty");
    if (array->shape.rank != shape.rank ||
        memcmp(array->shape.size, shape.size, (size_t)shape.rank * sizeof *shape.size) != 0)
        return cg_params_fail(params, name, err, "must have the shape [%s], not [%s]", shape_text(shape, wanted),
                              shape_text(array->shape, given));
    if (array->offset_bytes % cg_dtype_bytes(array->dtype) != 0)
        return cg_params_fail(params, name, err, "must begin at a multiple of %zu bytes", cg_dtype_bytes(array->dtype));
    return out->shared ? cg_task_reserve(&params->call->task, array->count * cg_dtype_bytes(array->dtype), err) : CG_OK;
}

void cg_write_placed_array(cg_writer *writer, const char *key, const cg_placed_array *placed)
{
    cg_write_object(writer, key);
    cg_write_int(writer, "memory", (int64_t)placed->number);
    cg_write_reference_members(writer, placed->array.dtype, placed->array.shape, placed->array.offset_bytes);
    cg_write_end(writer);
}

cg_status cg_call_admit_array(cg_call *call, const cg_placed_array *placed, cg_error *err)
{
    const size_t size_bytes = placed->array.count * cg_dtype_bytes(placed->array.dtype);
    if (placed->number == 0)
        return CG_OK;
    if (size_bytes <= call->limits->payload_bytes)
        return placed->shared ? cg_task_reserve(&call->task, size_bytes, err) : CG_OK;
    return cg_fail(err, CG_ERR_LIMIT, "an array of %zu bytes passes the limit of %zu (payload_bytes)", size_bytes,
                   call->limits->payload_bytes);
}

cg_status cg_call_copy_array(cg_call *call, cg_placed_array *placed, cg_error *err)
{
    if (placed->number == 0)
        return CG_OK;
    const size_t size_bytes = placed->array.count * cg_dtype_bytes(placed->array.dtype);
    char *copy = cg_prefer_huge_pages(cg_call_alloc(call, size_bytes, 1, err), size_bytes);
    if (!copy)
        return err->status;
    if (placed->device)
        CG_TRY(cg_imported_read(placed->device, placed->array.offset_bytes, copy, size_bytes, call->pool, err));
    else
        cg_copy_shared(call->pool, copy, placed->shared, size_bytes);
    *placed = (cg_placed_array){.array = placed->array};
    placed->array.data = copy;
    return CG_OK;
}
