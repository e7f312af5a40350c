// What a solver knows of the job it serves: whether to stop, where to report progress, and where its time went.
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef enum cg_backend { CG_BACKEND_AUTO, CG_BACKEND_CPU, CG_BACKEND_GPU } cg_backend;

// Microseconds spent in each stage. Solvers add to these.
typedef struct cg_timing {
    double parse_us, setup_us, upload_us, solve_us, download_us;
} cg_timing;

// A zeroed task never stops a solver and reports nothing.
typedef struct cg_task {
    void *owner;
    cg_status (*poll)(void *owner, double done, double total, cg_error *err);
    cg_status (*reserve)(void *owner, size_t size_bytes, cg_error *err);
    cg_timing timing;
} cg_task;

// Reports progress and asks whether to go on. Fails with CG_ERR_CANCELLED, or CG_ERR_LIMIT when the job is out of
// time. Cheap enough to call every iteration; call it at least every 50 ms, from the job's own thread only.
static inline cg_status cg_task_poll(cg_task *task, double done, double total, cg_error *err)
{
    return task->poll ? task->poll(task->owner, done, total, err) : CG_OK;
}

// Claims memory for the rest of the job, ahead of an allocation whose size the client controls. Fails with
// CG_ERR_LIMIT.
static inline cg_status cg_task_reserve(cg_task *task, size_t size_bytes, cg_error *err)
{
    return task->reserve ? task->reserve(task->owner, size_bytes, err) : CG_OK;
}
