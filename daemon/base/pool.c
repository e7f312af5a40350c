// A solver may call cg_pool_run several times in an iteration of some microseconds, so work is handed out with
// atomics, and a thread that runs dry watches for a moment before it sleeps.
#include "base/pool.h"

#include "base/clock.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 16, WATCH_US = 50, CACHE_LINE_BYTES = 64 };

// One call of cg_pool_run. The plain fields may be read only by a thread that has claimed an index.
typedef struct batch {
    alignas(CACHE_LINE_BYTES) atomic_int unclaimed; // may go below 0
    atomic_int unfinished;
    atomic_bool taken;
    int count;
    void (*work)(void *context, int index);
    void *context;
} batch;

// The threads that wait for one kind of event.
typedef struct sleepers {
    atomic_int count;
    pthread_cond_t wake;
} sleepers;

struct cg_pool {
    batch batches[BATCHES];
    pthread_mutex_t lock;
    sleepers for_work, for_finish;
    atomic_bool stopping;
    int started;
    pthread_t *threads; // [started]
};

static void wait_until(cg_pool *pool, sleepers *group, bool (*ready)(void *subject), void *subject)
{
    // Yielding, unlike spinning, lets the thread that we wait for run when it shares our core.
    for (double end_us = cg_clock_us() + WATCH_US; cg_clock_us() < end_us; sched_yield())
        if (ready(subject))
            return;
    pthread_mutex_lock(&pool->lock);
    group->count++;
    while (!ready(subject))
        pthread_cond_wait(&group->wake, &pool->lock);
    group->count--;
    pthread_mutex_unlock(&pool->lock);
}

static void wake(cg_pool *pool, sleepers *group)
{
    if (group->count == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&group->wake);
    pthread_mutex_unlock(&pool->lock);
}

static bool has_work_or_stops(void *subject)
{
    cg_pool *pool = subject;
    for (int i = 0; i < BATCHES; i++)
        if (pool->batches[i].unclaimed > 0)
            return true;
    return pool->stopping;
}

static bool has_finished(void *subject)
{
    return ((batch *)subject)->unfinished == 0;
}

static bool run_one(cg_pool *pool, batch *from)
{
    int unclaimed = from->unclaimed > 0 ? atomic_fetch_sub(&from->unclaimed, 1) : 0;
    if (unclaimed <= 0)
        return false;
    from->work(from->context, from->count - unclaimed);
    if (atomic_fetch_sub(&from->unfinished, 1) == 1)
        wake(pool, &pool->for_finish);
    return true;
}

static void *serve(void *argument)
{
    cg_pool *pool = argument;
    while (!pool->stopping) {
        bool worked = false;
        for (int i = 0; i < BATCHES; i++) // one index from each, so that jobs share the threads
            worked |= run_one(pool, &pool->batches[i]);
        if (!worked)
            wait_until(pool, &pool->for_work, has_work_or_stops, pool);
    }
    return NULL;
}

static int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

cg_status cg_pool_create(int threads, cg_pool **out, cg_error *err)
{
    *out = NULL;
    if (threads <= 0)
        threads = usable_cores();
    cg_pool *pool = aligned_alloc(alignof(cg_pool), sizeof *pool);
    pthread_t *ids = calloc((size_t)threads, sizeof *ids);
    if (!pool || !ids) {
        free(pool);
        free(ids);
        return cg_fail(err, CG_ERR_MEMORY, "no memory for %d threads", threads);
    }
    *pool = (cg_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .for_work.wake = PTHREAD_COND_INITIALIZER,
                      .for_finish.wake = PTHREAD_COND_INITIALIZER,
                      .threads = ids};
    for (; pool->started < threads - 1; pool->started++) {
        int code = pthread_create(&ids[pool->started], NULL, serve, pool);
        if (code != 0) {
            cg_pool_destroy(pool);
            return cg_fail(err, CG_ERR_SYSTEM, "cannot start %d threads: %s", threads, strerror(code));
        }
    }
    *out = pool;
    return CG_OK;
}

void cg_pool_destroy(cg_pool *pool)
{
    if (!pool)
        return;
    pool->stopping = true;
    wake(pool, &pool->for_work);
    for (int i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool->threads);
    free(pool);
}

int cg_pool_threads(const cg_pool *pool)
{
    return pool ? pool->started + 1 : 1;
}

static batch *take_batch(cg_pool *pool)
{
    for (int i = 0; i < BATCHES; i++)
        if (!atomic_exchange(&pool->batches[i].taken, true))
            return &pool->batches[i];
    return NULL;
}

void cg_pool_run(cg_pool *pool, int count, void (*work)(void *context, int index), void *context)
{
    batch *own = pool && pool->started > 0 && count > 1 ? take_batch(pool) : NULL;
    if (!own) {
        for (int i = 0; i < count; i++)
            work(context, i);
        return;
    }
    own->count = count;
    own->work = work;
    own->context = context;
    own->unfinished = count;
    own->unclaimed = count;
    wake(pool, &pool->for_work);
    while (run_one(pool, own))
        continue;
    wait_until(pool, &pool->for_finish, has_finished, own);
    own->taken = false;
}
