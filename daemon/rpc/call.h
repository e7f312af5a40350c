// What a method sees of one request. A method runs on a worker thread, may block, and alone uses its call. It writes
// the fields of its result to `result` and returns CG_OK, or fails, and then what it wrote is dropped.
#pragma once
#include "base/pool.h"
#include "base/task.h"
#include "gpu/gpu.h"
#include "proto/writer.h"
#include "rpc/limits.h"
#include "rpc/params.h"

typedef struct cg_call {
    cg_params params;
    cg_task task;       // for the solver; a solve's timing is added to its result
    cg_backend backend; // as asked
    bool stream;        // rows go out as chunks
    cg_pool *pool;
    const cg_limits *limits;
    cg_writer *result; // inside the open result object; result->binary is as asked
} cg_call;

// The GPU that this call may use, or NULL for the CPU. For `gpu` it waits until the context is warm, and fails with
// CG_ERR_UNAVAILABLE and the reason if there is none. For `auto` it gives a warm hardware device if there is one,
// and the method decides whether that pays.
cg_status cg_call_gpu(cg_call *call, cg_gpu **out, cg_error *err);
// The same, but `auto` gets it only if it pays for this work.
cg_status cg_call_gpu_for(cg_call *call, cg_work_kind kind, double size, cg_gpu **out, cg_error *err);

// Uninitialised memory that counts against the budget and is freed when the method returns. NULL on failure, with
// the status in err->status.
void *cg_call_alloc(cg_call *call, size_t count, size_t element_bytes, cg_error *err);

// Refuses, ahead of the work, a result of about this size if it would pass the limit on replies.
cg_status cg_call_expect_reply(cg_call *call, size_t size_bytes, cg_error *err);

void cg_call_write_backend(cg_call *call, cg_writer *writer, const cg_gpu *gpu); // backend and device

// Every solve writes these two. `gpu` is the one that did the work, or NULL.
void cg_call_write_verdict(cg_call *call, bool converged, const cg_gpu *gpu); // status, backend and device
// Leaves the "iterations" object open for more fields: close it with cg_write_end.
void cg_call_begin_iterations(cg_call *call, size_t count, const double *residual, const double *microseconds);

// Adds to a solve's "warnings", at any point in the method.
typedef struct cg_call_warning {
    const char *code, *message;
    bool timed;
    double time_s;
    const char *const *ids; // [id_count]
    size_t id_count;
    int line; // 0 for none
} cg_call_warning;
void cg_call_warn(cg_call *call, const cg_call_warning *warning);

// Adds to "data.errors", which is sent if the method then fails. List the error that the method returns too.
void cg_call_list_error(cg_call *call, int line, const char *message);

// A `chunk` notification: begin gives a writer inside its params, after `id` and `first`. Sending waits while the
// client has too much unread, and fails like cg_task_poll. Never call it from a GPU slice.
cg_writer *cg_call_begin_chunk(cg_call *call, size_t first);
cg_status cg_call_send_chunk(cg_call *call, cg_error *err);
