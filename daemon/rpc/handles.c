#include "rpc/handles.h"

#include "base/clock.h"
#include "methods/table.h"
#include "rpc/job.h"

#include <assert.h>

// Keeps the pin until the job ends. Returns the model, or NULL without memory.
static void *hold(cg_job *job, cg_cache_entry *entry)
{
    cg_bytes_append(&job->pins, (const void *)&entry, sizeof(cg_cache_entry *));
    if (job->pins.status == CG_OK)
        return cg_cache_value(entry);
    cg_cache_unpin(job->service->cache, entry);
    return NULL;
}

static cg_cache_entry *held_entry(const cg_job *job, const void *model)
{
    cg_cache_entry **pins = (cg_cache_entry **)job->pins.data;
    for (size_t i = 0; i < job->pins.size / sizeof(cg_cache_entry *); i++)
        if (cg_cache_value(pins[i]) == model)
            return pins[i];
    assert(!"the model belongs to this call");
    return NULL;
}

cg_key cg_model_key(const cg_call *call, const void *data, size_t size_bytes)
{
    return cg_cache_extend_key(cg_cache_first_key(((const cg_job *)call)->service->cache), data, size_bytes);
}

cg_key cg_model_key_extend(cg_key key, const void *data, size_t size_bytes)
{
    return cg_cache_extend_key(key, data, size_bytes);
}

void *cg_model_recall(cg_call *call, const cg_cache_kind *kind, cg_key key)
{
    cg_job *job = cg_job_of(call);
    cg_cache_entry *entry = cg_cache_find(job->service->cache, kind, key);
    return entry ? hold(job, entry) : NULL;
}

cg_status cg_model_store(cg_call *call, const cg_cache_kind *kind, cg_key key, void **model, size_t size_bytes,
                         cg_error *err)
{
    cg_job *job = cg_job_of(call);
    void *built = *model;
    *model = NULL;
    cg_cache *cache = job->service->cache;
    // A job that holds a model might be waiting for itself.
    for (double since_us = cg_clock_us();
         job->pins.size == 0 && cg_cache_is_crowded(cache, kind, key, size_bytes) && cg_job_may_wait(job, since_us);
         cg_job_rest(job))
        job->service->wants_cache = true;
    cg_cache_entry *entry = NULL;
    CG_TRY(cg_cache_store(cache, kind, key, built, size_bytes, &entry, err));
    *model = hold(job, entry);
    return *model ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the job");
}

void cg_model_grow(cg_call *call, const void *model, size_t extra_bytes)
{
    cg_job *job = cg_job_of(call);
    if (extra_bytes > 0)
        cg_cache_grow(job->service->cache, held_entry(job, model), extra_bytes);
}

void cg_model_mark_irreplaceable(cg_call *call, const void *model)
{
    cg_job *job = cg_job_of(call);
    cg_cache_mark_irreplaceable(job->service->cache, held_entry(job, model));
}

static cg_status read_handle(const cg_params *params, const char **handle, cg_error *err)
{
    CG_TRY(cg_params_require(params, "handle", err));
    return cg_params_string(params, "handle", handle, err);
}

static cg_status unknown_handle(const cg_params *params, cg_error *err)
{
    return cg_params_fail(params, "handle", err,
                          "is unknown: it was released, made way for newer models, or is from an earlier daemon; "
                          "load the model again");
}

cg_status cg_model_open(const cg_params *params, const cg_cache_kind *kind, void **model, cg_error *err)
{
    cg_job *job = cg_job_of(params->call);
    const char *handle = "";
    *model = NULL;
    CG_TRY(read_handle(params, &handle, err));
    cg_cache_entry *entry = cg_cache_open(job->service->cache, handle, job->request->received_us);
    if (!entry)
        return unknown_handle(params, err);
    void *value = hold(job, entry);
    if (!value)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the job");
    if (cg_cache_kind_of(entry) != kind)
        return cg_params_fail(params, "handle", err, "names a %s, not a %s", cg_cache_kind_of(entry)->name, kind->name);
    *model = value;
    return CG_OK;
}

void cg_model_release(const cg_params *params)
{
    const cg_job *job = cg_job_of(params->call);
    cg_cache_release(job->service->cache, cJSON_GetStringValue(cg_params_get(params, "handle")),
                     job->request->received_us);
}

cg_status cg_model_write_handle(cg_call *call, const void *model, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    char handle[CG_HANDLE_BYTES];
    bool temporary = false;
    CG_TRY(cg_params_bool(&call->params, "temporary", &temporary, err));
    CG_TRY(cg_cache_add_handle(job->service->cache, held_entry(job, model), handle, err));
    if (temporary)
        cg_cache_tie(job->service->cache, handle, job->request->origin);
    cg_write_string(call->result, "handle", handle);
    return CG_OK;
}

cg_status cg_method_release(cg_call *call, cg_error *err)
{
    const cg_job *job = cg_job_of(call);
    const char *handle = "";
    CG_TRY(read_handle(&call->params, &handle, err));
    if (!cg_cache_release(job->service->cache, handle, job->request->received_us) &&
        !cg_residents_release(job->service, handle))
        return unknown_handle(&call->params, err);
    cg_write_bool(call->result, "released", true);
    return CG_OK;
}
