#include "methods/service/metrics.h"

#include "base/clock.h"
#include "methods/table.h"
#include "rpc/job.h"

#include <stdlib.h>
#include <string.h>

static void describe(FILE *stream, const char *name, const char *help)
{
    (void)fprintf(stream, "# HELP cgd_%s %s\n# TYPE cgd_%s %s\n", name, help, name,
                  strstr(name, "_total") ? "counter" : "gauge");
}

static void print(FILE *stream, const char *name, double value, const char *help)
{
    describe(stream, name, help);
    (void)fprintf(stream, "cgd_%s %.15g\n", name, value);
}

static void print_requests(FILE *stream, const cg_service *service)
{
    describe(stream, "requests_total", "Requests that were answered.");
    const cg_tally *tally = service->tallies;
    for (const cg_method *method = cg_method_table; method->name; method++, tally++)
        for (int outcome = 0; outcome < CG_OUTCOMES; outcome++)
            if (outcome == CG_OUTCOME_OK || tally->counts[outcome] > 0)
                (void)fprintf(stream, "cgd_requests_total{method=\"%s\",outcome=\"%s\"} %zu\n", method->name,
                              cg_outcome_names[outcome], (size_t)tally->counts[outcome]);
    describe(stream, "request_seconds_total", "Time from the arrival of requests to their replies.");
    tally = service->tallies;
    for (const cg_method *method = cg_method_table; method->name; method++, tally++)
        (void)fprintf(stream, "cgd_request_seconds_total{method=\"%s\"} %.6f\n", method->name,
                      (double)tally->time_us / 1e6);
}

static void print_gpu(FILE *stream, const cg_gpu *gpu)
{
    const cg_gpu_counters count = gpu ? cg_gpu_count(gpu) : (cg_gpu_counters){0};
    print(stream, "gpu_up", gpu && cg_gpu_is_usable(gpu) && !cg_gpu_device(gpu)->software,
          "1 while a hardware GPU takes jobs.");
    print(stream, "gpu_memory_bytes", (double)count.allocated_bytes, "Device memory held.");
    print(stream, "gpu_memory_limit_bytes", gpu ? (double)cg_gpu_device(gpu)->memory_bytes : 0,
          "Device memory that may be held.");
    print(stream, "gpu_busy_seconds_total", (double)count.busy_us / 1e6, "Time that the GPU's thread has worked.");
    print(stream, "gpu_allocations_total", (double)count.allocations, "Device buffers allocated.");
    print(stream, "gpu_rebuilds_total", (double)count.rebuilds, "Contexts rebuilt after a fault.");
    print(stream, "shaders_compiled_total", (double)count.shaders_compiled, "Kernels compiled.");
}

void cg_metrics_print(FILE *stream, cg_service *service)
{
    const cg_cache_counters cache = cg_cache_count(service->cache);
    bool ready = service->ready;
    print(stream, "ready", ready, "1 once the context is warm, or known to be absent.");
    print(stream, "uptime_seconds", (cg_clock_us() - service->started_us) / 1e6, "Time since the start.");
    print(stream, "connections", (double)service->connection_count, "Open connections.");
    print(stream, "stalled_clients_total", (double)service->stalled_clients,
          "Clients dropped for standing still on what others needed.");
    print(stream, "jobs_running", (double)service->running_count, "Jobs on a thread.");
    print(stream, "jobs_queued", (double)service->queued_count, "Jobs that wait for a thread.");
    print(stream, "jobs_total", (double)service->jobs, "Solves that gave a result.");
    print_requests(stream, service);
    print(stream, "memory_bytes", (double)service->claimed_bytes, "Memory of messages, jobs and unread output.");
    print(stream, "unread_bytes", (double)service->unread_bytes, "The part of it that is unread output.");
    print(stream, "memory_limit_bytes", (double)service->options.limits.memory_bytes, "The limit on that memory.");
    print(stream, "cache_bytes", (double)cache.size_bytes, "Memory of loaded models.");
    print(stream, "cache_models", (double)cache.models, "Loaded models.");
    print(stream, "cache_hits_total", (double)cache.hits, "Models that were found already loaded.");
    print(stream, "cache_misses_total", (double)cache.misses, "Models that had to be loaded.");
    print_gpu(stream, ready ? service->gpu : NULL);
}

cg_status cg_method_metrics(cg_call *call, cg_error *err)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        cg_metrics_print(stream, cg_job_of(call)->service);
    bool is_whole = stream && fclose(stream) == 0;
    if (is_whole)
        cg_write_text(call->result, "text", text, size);
    free(text);
    return is_whole ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the metrics");
}
