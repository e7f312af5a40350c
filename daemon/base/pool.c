// A solver may call cg_pool_run several times in an iteration of some microseconds, so work is handed out with
// atomics, and a thread that runs dry watches for a moment before it sleeps.
#include "base/pool.h"

#include "base/allowance.h"
#include "base/clock.h"
#include "base/share.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 16, CACHE_LINE_BYTES = 64 };
// Waking many threads takes as long as a small batch, so with cores to spare they watch until a client's next call.
enum { WATCH_US = 50, LONG_WATCH_US = 1000, LONG_WATCH_THREADS = 8 };

// One call of cg_pool_run. The plain fields may be read only by a thread that has claimed an index.
typedef struct batch {
    alignas(CACHE_LINE_BYTES) atomic_int unclaimed; // may go below 0
    atomic_int unfinished;
    atomic_bool taken;
    _Atomic(const cg_party *) party;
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
    atomic_uint first_turns;
    double watch_us;
    int started;
    pthread_t *threads; // [started]
};

static void wait_until(cg_pool *pool, sleepers *group, bool (*ready)(void *subject), void *subject)
{
    // Yielding, unlike spinning, lets the thread that we wait for run when it shares our core.
    for (double end_us = cg_clock_us() + pool->watch_us; cg_clock_us() < end_us; sched_yield())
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

// Users take turns, and within a user's turn so do its jobs. NULL if there is no work.
static batch *choose_batch(cg_pool *pool, unsigned turn)
{
    const cg_party *parties[BATCHES];
    batch *open[BATCHES][BATCHES];
    unsigned party_count = 0, open_counts[BATCHES];
    for (batch *each = pool->batches; each < pool->batches + BATCHES; each++) {
        if (each->unclaimed <= 0)
            continue;
        const cg_party *party = each->party;
        unsigned i = 0;
        while (i < party_count && parties[i] != party)
            i++;
        if (i == party_count) {
            parties[party_count] = party;
            open_counts[party_count++] = 0;
        }
        open[i][open_counts[i]++] = each;
    }
    return party_count ? open[turn % party_count][turn / party_count % open_counts[turn % party_count]] : NULL;
}

static void *serve(void *argument)
{
    cg_pool *pool = argument;
    for (unsigned turn = pool->first_turns++; !pool->stopping; turn++) {
        batch *chosen = choose_batch(pool, turn);
        if (chosen)
            run_one(pool, chosen);
        else
            wait_until(pool, &pool->for_work, has_work_or_stops, pool);
    }
    return NULL;
}

cg_status cg_pool_create(int threads, cg_pool **out, cg_error *err)
{
    *out = NULL;
    if (threads <= 0)
        threads = cg_allowed_cores("");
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
                      .watch_us =
                          threads >= LONG_WATCH_THREADS && threads <= cg_allowed_cores("") ? LONG_WATCH_US : WATCH_US,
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
    cg_share *share = cg_share_current();
    if (share)
        share->used_pool = true;
    own->party = share ? share->party : NULL;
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
