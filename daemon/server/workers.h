// The threads that run jobs. Each job gets a thread of its own, up to a limit, so a small job never waits for a long
// one to end: the kernel shares the cores between them. Threads start on demand and are kept.
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef struct cg_workers cg_workers;

// Owned by the caller, and not touched again once `run` has begun.
typedef struct cg_work {
    struct cg_work *next;
    void (*run)(void *context);
    void *context;
} cg_work;

cg_status cg_workers_create(size_t max_threads, cg_workers **out, cg_error *err);
void cg_workers_destroy(cg_workers *workers); // runs what is queued first; accepts NULL

void cg_workers_submit(cg_workers *workers, cg_work *work); // first come, first served
