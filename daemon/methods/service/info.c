// info and status.
#include "base/clock.h"
#include "methods/table.h"
#include "rpc/job.h"

#include <math.h>
#include <unistd.h>

static void write_size(cg_writer *writer, const char *key, size_t value)
{
    cg_write_int(writer, key, (int64_t)value);
}

static void write_speeds(cg_writer *writer, const cg_speeds *speeds)
{
    cg_write_double(writer, "memory_gb_per_s", round(speeds->memory_bytes_per_us / 1e3));
    cg_write_double(writer, "double_gflops", round(speeds->flops_per_us / 1e3));
    cg_write_double(writer, "dispatch_us", round(speeds->dispatch_us * 10) / 10);
}

void cg_write_device(cg_writer *writer, const cg_service *service)
{
    bool ready = service->ready;
    const cg_device *device = cg_service_device(service);
    const bool has_failed = ready && device && !cg_gpu_is_usable(service->gpu);
    cg_write_object(writer, "device");
    cg_write_string(writer, "name", device ? device->name : "none");
    cg_write_bool(writer, "software", device && device->software);
    cg_write_bool(writer, "available", device && !has_failed);
    if (device && *device->uuid)
        cg_write_string(writer, "uuid", device->uuid);
    if (has_failed)
        cg_write_string(writer, "reason", "it failed, and its context is being rebuilt");
    if (device) {
        cg_write_string(writer, "driver", device->driver);
        write_size(writer, "memory_bytes", device->memory_bytes);
    } else {
        cg_write_string(writer, "reason", ready ? service->why_no_gpu.message : "the context is still warming up");
    }
    if (device && device->speeds.memory_bytes_per_us > 0)
        write_speeds(writer, &device->speeds);
    if (device && device->has_host_clock)
        cg_write_bool(writer, "host_clock", true);
    cg_write_end(writer);
}

static void write_counters(cg_writer *writer, cg_service *service, const cg_gpu *gpu)
{
    cg_gpu_counters device = gpu ? cg_gpu_count(gpu) : (cg_gpu_counters){0};
    cg_cache_counters cache = cg_cache_count(service->cache);
    cg_write_object(writer, "counters");
    write_size(writer, "jobs", service->jobs);
    write_size(writer, "shaders_compiled", device.shaders_compiled);
    write_size(writer, "gpu_allocations", device.allocations);
    write_size(writer, "gpu_bytes", device.allocated_bytes);
    write_size(writer, "gpu_slices", device.slices);
    write_size(writer, "gpu_rebuilds", device.rebuilds);
    write_size(writer, "memory_bytes", service->claimed_bytes);
    write_size(writer, "shared_blocks", service->shared_blocks);
    write_size(writer, "stalled_clients", service->stalled_clients);
    write_size(writer, "models", cache.models);
    write_size(writer, "handles", cache.handles + service->residents.count);
    write_size(writer, "simulations", service->residents.count);
    write_size(writer, "simulation_bytes", service->residents.size_bytes);
    write_size(writer, "cache_bytes", cache.size_bytes);
    write_size(writer, "cache_hits", cache.hits);
    write_size(writer, "cache_misses", cache.misses);
    cg_write_end(writer);
}

static void describe_daemon(cg_call *call)
{
    cg_service *service = cg_job_of(call)->service;
    bool ready = service->ready;
    const cg_gpu *gpu = ready ? service->gpu : NULL;

    cg_writer *result = call->result;
    cg_write_string(result, "version", CG_VERSION);
    cg_write_int(result, "protocol", CG_PROTOCOL);
    cg_write_bool(result, "ready", ready);
    cg_write_int(result, "pid", getpid());
    cg_write_int(result, "uptime_seconds", (int64_t)((cg_clock_us() - service->started_us) / 1e6));
    cg_write_device(result, service);
    cg_write_string(result, "processor", service->processor);
    cg_write_int(result, "threads", cg_pool_threads(call->pool));

    cg_write_list(result, "methods");
    for (const cg_method *method = cg_method_table; method->name; method++)
        cg_write_string(result, NULL, method->name);
    cg_write_end(result);
    cg_write_object(result, "limits");
    for (const cg_limit *limit = cg_limit_table; limit->name; limit++)
        write_size(result, limit->name, cg_limits_get(call->limits, limit));
    cg_write_end(result);
    write_counters(result, service, gpu);
}

cg_status cg_method_info(cg_call *call, cg_error *err)
{
    bool wait = false;
    CG_TRY(cg_params_bool(&call->params, "wait", &wait, err));
    if (wait)
        CG_TRY(cg_job_await_ready(cg_job_of(call), err));
    describe_daemon(call);
    return CG_OK;
}

cg_status cg_method_status(cg_call *call, cg_error *err)
{
    const cg_job *job = cg_job_of(call);
    (void)err;
    describe_daemon(call);
    cg_writer *result = call->result;
    write_size(result, "connections", job->service->connection_count);
    write_size(result, "running", job->service->running_count);
    write_size(result, "queued", job->service->queued_count);
    cg_write_list(result, "jobs");
    job->request->peer->write_jobs(job->request, result);
    return CG_OK;
}
