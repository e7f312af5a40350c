#include "methods/service.h"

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

static void *warm(void *argument)
{
    cg_service *service = argument;
    if (service->options.no_gpu)
        cg_fail(&service->why_no_gpu, CG_ERR_UNAVAILABLE, "the daemon was started with --no-gpu");
    else if (cg_gpu_create(&service->options.gpu, &service->gpu, &service->why_no_gpu) != CG_OK)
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
    cg_cache_destroy(service->cache); // first, because models hold device memory
    cg_gpu_destroy(service->gpu);
    cg_pool_destroy(service->pool);
    free(service);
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
