#include "base/clock.h"
#include "rpc/job.h"
#include "rpc/shared_arrays.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL_US = 100000, CHECK_INTERVAL_US = 20000, MAX_LISTED_ERRORS_BYTES = 1 << 20 };

const char cg_stop_with_best[] = "the request was cancelled before it had an answer";

cg_status cg_job_check(const cg_job *job, cg_error *err)
{
    const char *stop = job->request->stop;
    if (stop && !(stop == cg_stop_with_best && job->is_search))
        return cg_fail(err, CG_ERR_CANCELLED, "%s", stop);
    size_t run_seconds = job->call.limits->run_seconds;
    if (cg_clock_us() - job->started_us > (double)run_seconds * 1e6)
        return cg_fail(err, CG_ERR_LIMIT, "the job ran past the limit of %zu s (run_seconds)", run_seconds);
    return CG_OK;
}

static void send_progress(cg_job *job, double done, double total)
{
    cg_request *request = job->request;
    job->next_progress_us = cg_clock_us() + PROGRESS_INTERVAL_US;
    if (!request->id || !request->peer->await_room(request, 0))
        return;
    cg_writer message = {0};
    cg_request_begin_notification(request, "progress", &message);
    cg_write_double(&message, "done", done);
    cg_write_double(&message, "total", total);
    if (job->is_search) {
        cg_write_double(&message, "best", job->best.is_feasible ? job->best.value : NAN);
        cg_write_double(&message, "evaluations", job->best.evaluations);
    }
    cg_write_finish(&message);
    request->peer->send(request, &message);
}

bool cg_call_show_best(cg_call *call, cg_best_so_far best)
{
    cg_job *job = cg_job_of(call);
    job->is_search = true;
    job->best = best;
    return job->request->stop != cg_stop_with_best;
}

double cg_call_seconds_left(cg_call *call)
{
    return (double)call->limits->run_seconds - (cg_clock_us() - cg_job_of(call)->started_us) / 1e6;
}

static cg_status poll_job(void *owner, double done, double total, cg_error *err)
{
    cg_job *job = owner;
    CG_TRY(cg_job_check(job, err));
    cg_request *request = job->request;
    atomic_store_explicit(&request->done, done, memory_order_relaxed);
    atomic_store_explicit(&request->total, total, memory_order_relaxed);
    atomic_store_explicit(&request->on_gpu, job->share.generation != 0, memory_order_relaxed);
    double now_us = cg_clock_us();
    if (job->progress && now_us >= job->next_progress_us)
        send_progress(job, done, total);
    return cg_job_pace(job, now_us, err);
}

// The event loop and the threads that serve other jobs must not wait, and a job must not have its own client dropped.
bool cg_job_may_wait(cg_job *job, double since_us)
{
    cg_request *request = job->request;
    return cg_clock_us() - since_us < CG_MEMORY_WAIT_MS * 1e3 && !request->stop && !request->immediate &&
           cg_share_current() == &job->share && request->peer->await_room(request, 0);
}

void cg_job_rest(cg_job *job)
{
    cg_job_stand_down(job);
    usleep(CHECK_INTERVAL_US);
}

static cg_status claim_patiently(cg_job *job, size_t size_bytes, cg_error *err)
{
    if (cg_service_claim(job->service, size_bytes, err) == CG_OK)
        return CG_OK;
    for (double since_us = cg_clock_us();
         cg_job_may_wait(job, since_us) && cg_service_ask_back(job->service, size_bytes, 0);) {
        cg_job_rest(job);
        CG_TRY(cg_job_check(job, err));
        if (cg_service_claim(job->service, size_bytes, err) == CG_OK)
            return CG_OK;
    }
    return cg_service_claim(job->service, size_bytes, err); // it may have come back just now
}

static cg_status reserve_for_job(void *owner, size_t size_bytes, cg_error *err)
{
    cg_job *job = owner;
    CG_TRY(claim_patiently(job, size_bytes, err));
    job->claimed_bytes += size_bytes;
    atomic_store_explicit(&job->request->claimed_bytes, job->claimed_bytes, memory_order_relaxed);
    return CG_OK;
}

void cg_job_init(cg_job *job, cg_request *request, cg_service *service)
{
    const cg_limits *limits = &service->options.limits;
    const cg_writer bounded = {.text.limit = limits->reply_bytes, .payload.limit = limits->reply_bytes};
    *job = (cg_job){.call = {.params.call = &job->call,
                             .task = {.owner = job, .poll = poll_job, .reserve = reserve_for_job},
                             .pool = service->pool,
                             .limits = limits,
                             .result = &job->reply},
                    .request = request,
                    .service = service,
                    .started_us = cg_clock_us(),
                    .reply = bounded,
                    .chunk = bounded,
                    .warnings = bounded};
    job->share.party = request->party ? request->party : &service->anonymous;
    job->stint_us = job->started_us;
}

void cg_job_give_back(cg_service *service, cg_bytes *blocks, cg_bytes *pins)
{
    for (size_t i = 0; i < blocks->size / sizeof(void *); i++)
        free(((void **)blocks->data)[i]);
    for (size_t i = 0; i < pins->size / sizeof(cg_cache_entry *); i++)
        cg_cache_unpin(service->cache, ((cg_cache_entry **)pins->data)[i]);
    cg_bytes_free(blocks);
    cg_bytes_free(pins);
}

void cg_job_release(cg_job *job)
{
    cg_job_stand_down(job);
    if (job->gpu)
        cg_gpu_leave(job->gpu, &job->share);
    cg_job_give_back(job->service, &job->blocks, &job->pins);
    cg_service_refund(job->service, job->claimed_bytes);
    job->claimed_bytes = 0;
}

cg_status cg_job_keep(cg_job *job, void *block, cg_error *err)
{
    cg_bytes_append(&job->blocks, (const void *)&block, sizeof block);
    if (job->blocks.status == CG_OK)
        return CG_OK;
    free(block);
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the job");
}

void *cg_call_alloc(cg_call *call, size_t count, size_t element_bytes, cg_error *err)
{
    size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &size_bytes))
        size_bytes = SIZE_MAX;
    if (cg_task_reserve(&call->task, size_bytes, err) != CG_OK)
        return NULL;
    void *block = malloc(size_bytes ? size_bytes : 1);
    if (!block) {
        cg_fail(err, CG_ERR_MEMORY, "no memory for %zu bytes", size_bytes);
        return NULL;
    }
    return cg_job_keep(cg_job_of(call), block, err) == CG_OK ? block : NULL;
}

cg_status cg_job_await_ready(cg_job *job, cg_error *err)
{
    while (!cg_service_await_ready(job->service, CHECK_INTERVAL_US))
        CG_TRY(cg_job_check(job, err));
    return CG_OK;
}

cg_status cg_call_gpu(cg_call *call, cg_gpu **out, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    const cg_service *service = job->service;
    *out = NULL;
    if (call->backend == CG_BACKEND_AUTO && service->ready && service->gpu && !cg_gpu_device(service->gpu)->software &&
        cg_gpu_is_usable(service->gpu) && !job->avoids_gpu)
        *out = job->gpu = service->gpu;
    if (call->backend != CG_BACKEND_GPU)
        return CG_OK;

    CG_TRY(cg_job_await_ready(job, err));
    *out = job->gpu = service->gpu;
    if (*out)
        return CG_OK;
    cg_fail_field(err, "backend", "the gpu backend is not available: %s", service->why_no_gpu.message);
    err->status = CG_ERR_UNAVAILABLE;
    return err->status;
}

cg_status cg_call_gpu_for(cg_call *call, cg_work_kind kind, double size, cg_gpu **out, cg_error *err)
{
    const cg_device *device = cg_service_device(cg_job_of(call)->service);
    *out = NULL;
    if (call->backend == CG_BACKEND_AUTO && !(device && cg_gpu_pays(&device->speeds, kind, size)))
        return CG_OK;
    return cg_call_gpu(call, out, err);
}

cg_status cg_call_expect_reply(cg_call *call, size_t size_bytes, cg_error *err)
{
    if (size_bytes <= call->limits->reply_bytes || (!call->stream && cg_call_has_reply_room(call, size_bytes)))
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT, "the reply would pass the limit of %zu bytes (reply_bytes); ask for less%s",
                   call->limits->reply_bytes, call->stream ? "" : ", or for \"stream\": true");
}

cg_status cg_job_send(cg_job *job, cg_writer *message, cg_error *err)
{
    cg_write_finish(message);
    cg_status status = cg_writer_status(message);
    if (status == CG_ERR_MEMORY)
        return cg_fail(err, status, "no memory for the reply");
    CG_TRY(
        cg_call_expect_reply(&job->call, status == CG_OK ? message->text.size + message->payload.size : SIZE_MAX, err));
    if (job->request->id)
        job->request->peer->send(job->request, message);
    return CG_OK;
}

cg_writer *cg_call_begin_chunk(cg_call *call, size_t first)
{
    cg_job *job = cg_job_of(call);
    cg_writer_free(&job->chunk);
    job->chunk.binary = job->reply.binary;
    cg_request_begin_notification(job->request, "chunk", &job->chunk);
    cg_write_int(&job->chunk, "first", (int64_t)first);
    return &job->chunk;
}

cg_status cg_call_send_chunk(cg_call *call, cg_error *err)
{
    cg_job *job = cg_job_of(call);
    CG_TRY(cg_job_check(job, err));
    while (!job->request->peer->await_room(job->request, CHECK_INTERVAL_US)) {
        cg_job_stand_down(job);
        CG_TRY(cg_job_check(job, err));
    }
    job->has_streamed = true;
    return cg_job_send(job, &job->chunk, err);
}

void cg_call_write_backend(cg_call *call, cg_writer *writer, const cg_gpu *gpu)
{
    cg_job_of(call)->request->on_gpu = gpu != NULL;
    cg_write_string(writer, "backend", gpu ? "gpu" : "cpu");
    cg_write_string(writer, "device", gpu ? cg_gpu_device(gpu)->name : cg_job_of(call)->service->processor);
}

void cg_call_write_verdict(cg_call *call, bool converged, const cg_gpu *gpu)
{
    cg_job_of(call)->request->outcome = converged ? CG_OUTCOME_OK : CG_OUTCOME_NOT_CONVERGED;
    cg_write_string(call->result, "status", converged ? "solved" : "not_converged");
    cg_call_write_backend(call, call->result, gpu);
}

void cg_call_begin_iterations(cg_call *call, size_t count, const double *residual, const double *microseconds)
{
    cg_write_object(call->result, "iterations");
    cg_write_int(call->result, "count", (int64_t)count);
    cg_write_doubles(call->result, "residual", residual, count);
    cg_write_doubles(call->result, "microseconds", microseconds, count);
}

static void begin_item(cg_writer *list)
{
    if (list->depth == 0)
        cg_write_list(list, NULL);
    cg_write_object(list, NULL);
}

void cg_call_warn(cg_call *call, const cg_call_warning *warning)
{
    cg_writer *list = &cg_job_of(call)->warnings;
    begin_item(list);
    cg_write_string(list, "code", warning->code);
    cg_write_string(list, "message", warning->message);
    if (warning->timed)
        cg_write_double(list, "time", warning->time_s);
    if (warning->line > 0)
        cg_write_int(list, "line", warning->line);
    if (warning->id_count > 0) {
        cg_write_list(list, "ids");
        for (size_t i = 0; i < warning->id_count; i++)
            cg_write_string(list, NULL, warning->ids[i]);
        cg_write_end(list);
    }
    cg_write_end(list);
}

void cg_call_list_error(cg_call *call, int line, const char *message)
{
    cg_writer *list = &cg_job_of(call)->errors;
    if (list->text.size > MAX_LISTED_ERRORS_BYTES)
        return;
    begin_item(list);
    if (line > 0)
        cg_write_int(list, "line", line);
    cg_write_string(list, "message", message);
    cg_write_end(list);
}
