#include "rpc/residents.h"

#include "rpc/job.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

struct cg_resident_state {
    LIST_ENTRY(cg_resident_state) link;
    char handle[CG_HANDLE_BYTES];
    const void *origin;
    const cg_cache_kind *kind;
    void *value;
    cg_bytes blocks, pins; // from the job that made it
    size_t block_bytes, size_bytes;
    bool is_in_use, is_released;
};

static size_t most_bytes(const cg_service *service)
{
    return service->options.limits.memory_bytes / 2;
}

size_t cg_resident_room_bytes(cg_call *call)
{
    const cg_service *service = cg_job_of(call)->service;
    const size_t used_bytes = service->residents.size_bytes;
    return used_bytes < most_bytes(service) ? most_bytes(service) - used_bytes : 0;
}

static void resize(cg_service *service, cg_resident_state *resident, size_t size_bytes)
{
    cg_service_charge(service, size_bytes);
    cg_service_refund(service, resident->size_bytes);
    service->residents.size_bytes += size_bytes - resident->size_bytes;
    resident->size_bytes = size_bytes;
}

static cg_status keep_models(cg_service *service, const cg_bytes *pins, cg_error *err)
{
    cg_status status = CG_OK;
    for (size_t i = 0; i < pins->size / sizeof(cg_cache_entry *); i++)
        if (cg_cache_keep(service->cache, ((cg_cache_entry **)pins->data)[i], err) != CG_OK)
            status = err->status;
    return status;
}

// It is in no list by now.
static void destroy(cg_service *service, cg_resident_state *resident)
{
    resident->kind->destroy(resident->value);
    for (size_t i = 0; i < resident->pins.size / sizeof(cg_cache_entry *); i++)
        cg_cache_unkeep(service->cache, ((cg_cache_entry **)resident->pins.data)[i]);
    cg_job_give_back(service, &resident->blocks, &resident->pins);
    resize(service, resident, 0);
    free(resident);
}

static cg_status admit(cg_call *call, cg_resident_state *resident, size_t size_bytes, cg_error *err)
{
    cg_service *service = cg_job_of(call)->service;
    cg_residents *residents = &service->residents;
    const char *name = resident->kind->name;
    if (residents->count >= call->limits->handles)
        return cg_fail(err, CG_ERR_LIMIT, "the limit of %zu open %ss is reached (handles); release one",
                       call->limits->handles, name);
    if (size_bytes > cg_resident_room_bytes(call))
        return cg_fail(err, CG_ERR_LIMIT,
                       "the %s takes %zu bytes, and %zu are free of the %zu that %ss may keep (half of memory_bytes)",
                       name, size_bytes, cg_resident_room_bytes(call), most_bytes(service), name);
    resize(service, resident, size_bytes);
    LIST_INSERT_HEAD(&residents->list, resident, link);
    residents->count++;
    return CG_OK;
}

cg_status cg_resident_store(cg_call *call, const cg_cache_kind *kind, void *value, size_t size_bytes, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    cg_resident_state *resident = malloc(sizeof *resident);
    if (!resident) {
        kind->destroy(value);
        return cg_fail(err, CG_ERR_MEMORY, "no memory to keep the %s", kind->name);
    }
    *resident = (cg_resident_state){
        .origin = job->request->origin, .kind = kind, .value = value, .blocks = job->blocks, .pins = job->pins};
    job->blocks = job->pins = (cg_bytes){0};
    for (size_t i = 0; i < resident->blocks.size / sizeof(void *); i++)
        resident->block_bytes += malloc_usable_size(((void **)resident->blocks.data)[i]);
    cg_status status = keep_models(job->service, &resident->pins, err);
    if (status == CG_OK)
        status = cg_draw_handle(resident->handle, err);
    if (status == CG_OK) {
        cg_write_string(call->result, "handle", resident->handle);
        pthread_mutex_lock(&job->service->residents.lock);
        status = admit(call, resident, resident->block_bytes + size_bytes, err);
        pthread_mutex_unlock(&job->service->residents.lock);
    }
    if (status != CG_OK)
        destroy(job->service, resident);
    return status;
}

static cg_resident_state *find(cg_residents *residents, const char *handle)
{
    cg_resident_state *resident = LIST_FIRST(&residents->list);
    while (resident && strcmp(resident->handle, handle) != 0)
        resident = LIST_NEXT(resident, link);
    return resident;
}

cg_status cg_resident_open(cg_call *call, const cg_cache_kind *kind, void **value, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    cg_residents *residents = &job->service->residents;
    const char *handle = "";
    CG_TRY(cg_params_string(&call->params, "handle", &handle, err));
    pthread_mutex_lock(&residents->lock);
    cg_resident_state *resident = find(residents, handle);
    const bool is_known = resident && resident->kind == kind, is_free = is_known && !resident->is_in_use;
    if (is_free)
        resident->is_in_use = true;
    pthread_mutex_unlock(&residents->lock);
    if (!is_known)
        return cg_params_fail(&call->params, "handle", err,
                              "names no open %s: it was released, the connection that opened it has closed, or it is "
                              "a handle of another kind",
                              kind->name);
    if (!is_free)
        return cg_params_fail(&call->params, "handle", err, "names a %s that another connection is using", kind->name);
    job->resident = resident;
    *value = resident->value;
    return CG_OK;
}

void cg_resident_close(cg_call *call, size_t size_bytes)
{
    cg_job *job = cg_job_of(call);
    cg_resident_state *resident = job->resident;
    job->resident = NULL;
    pthread_mutex_lock(&job->service->residents.lock);
    resize(job->service, resident, resident->block_bytes + size_bytes);
    resident->is_in_use = false;
    const bool is_released = resident->is_released;
    pthread_mutex_unlock(&job->service->residents.lock);
    if (is_released)
        destroy(job->service, resident);
}

// Releases the first that has this handle, or else this origin, or else any. Returns whether there was one.
static bool release_first(cg_service *service, const char *handle, const void *origin)
{
    cg_residents *residents = &service->residents;
    pthread_mutex_lock(&residents->lock);
    cg_resident_state *resident = handle ? find(residents, handle) : LIST_FIRST(&residents->list);
    while (resident && origin && resident->origin != origin)
        resident = LIST_NEXT(resident, link);
    const bool is_found = resident != NULL, is_free = is_found && !resident->is_in_use;
    if (is_found) {
        LIST_REMOVE(resident, link);
        resident->is_released = true;
        residents->count--;
    }
    pthread_mutex_unlock(&residents->lock);
    if (is_free)
        destroy(service, resident);
    return is_found;
}

bool cg_residents_release(cg_service *service, const char *handle)
{
    return release_first(service, handle, NULL);
}

void cg_residents_release_of(cg_service *service, const void *origin)
{
    while (release_first(service, NULL, origin))
        continue;
}

void cg_residents_release_all(cg_service *service)
{
    cg_residents_release_of(service, NULL);
}
