#include "rpc/service.h"

#include "base/allowance.h"
#include "base/wait.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const cg_outcome_names[CG_OUTCOMES] = {"ok", "not_converged", "bad_input", "limit", "cancelled", "failed"};

static void name_processor(char *name, size_t size)
{
    (void)snprintf(name, size, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, "model name", strlen("model name")) == 0) {
            (void)snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    (void)fclose(file);
}

// A driver that meets `ulimit -v` as it starts may end the process. Mesa maps over 300 MiB, and two stacks for each
// core.
static cg_status check_room_for_driver(cg_error *err)
{
    enum { DRIVER_MIB = 512, CORE_MIB = 16, MOST_CORES = 16 };
    int cores = cg_allowed_cores("");
    size_t needed_mib = DRIVER_MIB + CORE_MIB * (size_t)(cores < MOST_CORES ? cores : MOST_CORES);
    size_t room_mib = cg_allowed_mapping_bytes() >> 20;
    if (room_mib >= needed_mib)
        return CG_OK;
    return cg_fail(err, CG_ERR_UNAVAILABLE, "the daemon's ulimit -v or -d leaves %zu MiB, and a GPU's driver needs %zu",
                   room_mib, needed_mib);
}

static void note_device(void *context, const cg_device *device)
{
    cg_service *service = context;
    service->chosen = *device;
    service->has_device = true;
}

static void *warm(void *argument)
{
    cg_service *service = argument;
    if (service->options.no_gpu)
        cg_fail(&service->why_no_gpu, CG_ERR_UNAVAILABLE, "the daemon was started with --no-gpu");
    else if (check_room_for_driver(&service->why_no_gpu) != CG_OK ||
             cg_gpu_create(&service->options.gpu, &service->gpu, &service->why_no_gpu) != CG_OK)
        service->gpu = NULL;

    pthread_mutex_lock(&service->lock);
    service->ready = true;
    pthread_cond_broadcast(&service->became_ready);
    pthread_mutex_unlock(&service->lock);
    if (service->options.on_ready)
        service->options.on_ready(service);
    return NULL;
}

static cg_status start(cg_service *service, cg_error *err)
{
    const cg_limits *limits = &service->options.limits;
    CG_TRY(cg_pool_create(service->options.threads, &service->pool, err));
    CG_TRY(cg_cache_create(limits->cache_bytes, limits->handles, &service->cache, err));
    service->options.gpu.memory_bytes = limits->device_bytes;
    service->options.gpu.idle_s = (double)limits->device_idle_seconds;
    service->options.gpu.on_chosen = note_device;
    service->options.gpu.context = service;
    name_processor(service->processor, sizeof service->processor);
    service->has_warmer = !service->options.no_gpu && pthread_create(&service->warmer, NULL, warm, service) == 0;
    if (!service->has_warmer)
        warm(service);
    return CG_OK;
}

cg_status cg_service_create(const cg_service_options *options, cg_service **out, cg_error *err)
{
    *out = NULL;
    cg_service *service = malloc(sizeof *service);
    if (!service)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to start");
    *service = (cg_service){.options = *options,
                            .residents.lock = CG_BRIEF_LOCK,
                            .started_us = cg_clock_us(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .became_ready = PTHREAD_COND_INITIALIZER};
    cg_status status = start(service, err);
    if (status == CG_OK)
        *out = service;
    else
        cg_service_destroy(service);
    return status;
}

void cg_service_destroy(cg_service *service)
{
    if (!service)
        return;
    if (service->has_warmer)
        pthread_join(service->warmer, NULL);
    cg_residents_release_all(service); // these two first, because they hold device memory
    cg_cache_destroy(service->cache);
    cg_gpu_destroy(service->gpu);
    cg_pool_destroy(service->pool);
    free(service);
}

const cg_device *cg_service_device(const cg_service *service)
{
    if (service->ready)
        return service->gpu ? cg_gpu_device(service->gpu) : NULL;
    return service->has_device ? &service->chosen : NULL;
}

bool cg_service_await_ready(cg_service *service, double wait_us)
{
    if (service->ready)
        return true;
    double deadline_us = cg_clock_us() + wait_us;
    pthread_mutex_lock(&service->lock);
    while (!service->ready && cg_wait_until(&service->became_ready, &service->lock, deadline_us))
        continue;
    pthread_mutex_unlock(&service->lock);
    return service->ready;
}

cg_status cg_service_claim(cg_service *service, size_t size_bytes, cg_error *err)
{
    size_t limit = service->options.limits.memory_bytes;
    size_t claimed = service->claimed_bytes;
    do {
        if (size_bytes > limit || claimed > limit - size_bytes)
            return cg_fail(err, CG_ERR_LIMIT,
                           "the request needs %zu more bytes of memory, and %zu of the limit of %zu (memory_bytes) "
                           "are free",
                           size_bytes, claimed < limit ? limit - claimed : 0, limit);
    } while (!atomic_compare_exchange_weak(&service->claimed_bytes, &claimed, claimed + size_bytes));
    return CG_OK;
}

void cg_service_charge(cg_service *service, size_t size_bytes)
{
    service->claimed_bytes += size_bytes;
}

void cg_service_refund(cg_service *service, size_t size_bytes)
{
    service->claimed_bytes -= size_bytes;
}

bool cg_service_ask_back(cg_service *service, size_t size_bytes, size_t own_bytes)
{
    size_t limit = service->options.limits.memory_bytes, held_bytes = service->held_by_clients_bytes;
    size_t unread_bytes = service->unread_bytes; // which may have grown since the server counted
    held_bytes = held_bytes > unread_bytes ? held_bytes : unread_bytes;
    if (size_bytes > limit || held_bytes <= own_bytes ||
        service->claimed_bytes + size_bytes > limit + held_bytes - own_bytes)
        return false;
    size_t wanted = service->wanted_bytes;
    while (wanted < size_bytes && !atomic_compare_exchange_weak(&service->wanted_bytes, &wanted, size_bytes))
        continue;
    return true;
}

static size_t backlog_bytes(const cg_service *service)
{
    return service->options.limits.memory_bytes / 4;
}

bool cg_service_is_backlogged(const cg_service *service)
{
    return service->unread_bytes > backlog_bytes(service);
}

size_t cg_service_unread_allowance(const cg_service *service)
{
    size_t limit = service->options.limits.unread_bytes, connections = service->connection_count;
    if (connections == 0 || !cg_service_is_backlogged(service))
        return limit;
    size_t share = backlog_bytes(service) / connections;
    return share < limit ? share : limit;
}
