// The threads that run jobs. Each job gets a thread of its own, up to a limit, so a small job never waits for a long
// one to end: the kernel shares the cores between them. Threads start on demand and are kept.
#pragma once
#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef struct cg_workers cg_workers;

TAILQ_HEAD(cg_work_list, cg_work);

// One user's work. Past its share of the threads the rest waits here, so that others still find one.
typedef struct cg_lane {
    size_t admitted;
    struct cg_work_list backlog;
} cg_lane;

// Owned by the caller, and not touched again once `run` has begun.
typedef struct cg_work {
    void (*run)(void *context);
    void *context;
    cg_lane *lane;
    double watch_us; // for which its thread then looks out for more work before it sleeps
    TAILQ_ENTRY(cg_work) link;
    struct cg_work_list *waits_in; // NULL once it has been taken
} cg_work;

cg_status cg_workers_create(size_t max_threads, size_t lane_threads, cg_workers **out, cg_error *err);
void cg_workers_destroy(cg_workers *workers); // runs what is queued first; accepts NULL

void cg_workers_submit(cg_workers *workers, cg_work *work);   // first come, first served
bool cg_workers_withdraw(cg_workers *workers, cg_work *work); // false if a thread has taken it

// Whether the work waits for a thread that it would come nearer to if a running job of this lane ended.
bool cg_workers_is_behind(cg_workers *workers, const cg_work *work, const cg_lane *lane);
