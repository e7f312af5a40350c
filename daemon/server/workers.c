#include "server/workers.h"

#include "base/wait.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct worker {
    cg_workers *group;
    pthread_t thread;
    sem_t wake;
    struct worker *next_idle;
} worker;

struct cg_workers {
    pthread_mutex_t lock;
    struct cg_work_list queue;
    worker *idle; // a stack, so that the thread with the warmest cache goes first
    bool waking;  // a thread is on its way to the queue, and will call the next if it leaves work there
    bool stopping;
    size_t started, max_threads, lane_threads;
    worker all[]; // [max_threads]
};

static void *serve(void *argument);

// With the lock held. Returns the thread to wake once it is released, if any. When no thread can start, the work
// waits for a running one.
static worker *call_worker(cg_workers *group)
{
    if (group->waking)
        return NULL;
    worker *chosen = group->idle;
    if (chosen) {
        group->idle = chosen->next_idle;
        group->waking = true;
    } else if (group->started < group->max_threads && !group->stopping) {
        worker *added = &group->all[group->started];
        added->group = group;
        sem_init(&added->wake, 0, 0);
        group->waking = pthread_create(&added->thread, NULL, serve, added) == 0;
        group->started += group->waking;
    }
    return chosen;
}

static void unlock_and_wake(cg_workers *group, worker *chosen)
{
    pthread_mutex_unlock(&group->lock);
    if (chosen)
        sem_post(&chosen->wake);
}

static void enlist(cg_work *work, struct cg_work_list *list)
{
    work->waits_in = list;
    TAILQ_INSERT_TAIL(list, work, link);
}

static void delist(cg_work *work)
{
    TAILQ_REMOVE(work->waits_in, work, link);
    work->waits_in = NULL;
}

static void free_place(cg_workers *group, cg_lane *lane)
{
    cg_work *next = TAILQ_FIRST(&lane->backlog);
    if (next) {
        delist(next);
        enlist(next, &group->queue);
    } else {
        lane->admitted--;
    }
}

static void *serve(void *argument)
{
    worker *self = argument;
    cg_workers *group = self->group;
    pthread_mutex_lock(&group->lock);
    group->waking = false;
    double watch_us = 0;
    while (!TAILQ_EMPTY(&group->queue) || !group->stopping) {
        cg_work *work = TAILQ_FIRST(&group->queue);
        if (work) {
            cg_lane *lane = work->lane;
            watch_us = work->watch_us;
            delist(work);
            unlock_and_wake(group, TAILQ_EMPTY(&group->queue) ? NULL : call_worker(group));
            work->run(work->context);
            pthread_mutex_lock(&group->lock);
            free_place(group, lane);
        } else {
            self->next_idle = group->idle;
            group->idle = self;
            pthread_mutex_unlock(&group->lock);
            if (!cg_watch_for(&self->wake, watch_us))
                while (sem_wait(&self->wake) != 0)
                    continue;
            pthread_mutex_lock(&group->lock);
            group->waking = false;
        }
    }
    pthread_mutex_unlock(&group->lock);
    return NULL;
}

cg_status cg_workers_create(size_t max_threads, size_t lane_threads, cg_workers **out, cg_error *err)
{
    *out = NULL;
    cg_workers *group = calloc(1, sizeof *group + max_threads * sizeof(worker));
    if (!group)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the workers");
    group->lock = (pthread_mutex_t)CG_BRIEF_LOCK;
    group->max_threads = max_threads;
    group->lane_threads = lane_threads;
    TAILQ_INIT(&group->queue);

    pthread_mutex_lock(&group->lock);
    call_worker(group);
    bool started = group->started > 0;
    pthread_mutex_unlock(&group->lock);
    if (!started) {
        free(group);
        return cg_fail(err, CG_ERR_SYSTEM, "cannot start a worker thread");
    }
    *out = group;
    return CG_OK;
}

void cg_workers_destroy(cg_workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->started; i++)
        sem_post(&workers->all[i].wake);
    for (size_t i = 0; i < workers->started; i++)
        pthread_join(workers->all[i].thread, NULL);
    free(workers);
}

void cg_workers_submit(cg_workers *workers, cg_work *work)
{
    pthread_mutex_lock(&workers->lock);
    bool is_admitted = work->lane->admitted < workers->lane_threads;
    work->lane->admitted += is_admitted;
    enlist(work, is_admitted ? &workers->queue : &work->lane->backlog);
    unlock_and_wake(workers, is_admitted ? call_worker(workers) : NULL);
}

bool cg_workers_withdraw(cg_workers *workers, cg_work *work)
{
    pthread_mutex_lock(&workers->lock);
    const struct cg_work_list *list = work->waits_in;
    if (list)
        delist(work);
    if (list == &workers->queue)
        free_place(workers, work->lane);
    pthread_mutex_unlock(&workers->lock);
    return list != NULL;
}

bool cg_workers_is_behind(cg_workers *workers, const cg_work *work, const cg_lane *lane)
{
    pthread_mutex_lock(&workers->lock);
    bool is_behind =
        work->waits_in == &lane->backlog || (work->waits_in == &workers->queue && !workers->idle && !workers->waking);
    pthread_mutex_unlock(&workers->lock);
    return is_behind;
}
