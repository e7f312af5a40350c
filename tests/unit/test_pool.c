#include "base/pool.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { INDICES = 37, ROUNDS = 500, CALLERS = 20 };

static void count_visit(void *context, int index)
{
    ((int *)context)[index]++;
}

// Returns the pool if every index had been visited exactly once whenever a run returned.
static void *run_rounds(void *pool)
{
    int visits[INDICES] = {0};
    for (int round = 1; round <= ROUNDS; round++) {
        cg_pool_run(pool, INDICES, count_visit, visits);
        for (int i = 0; i < INDICES; i++)
            if (visits[i] != round)
                return NULL;
    }
    return pool;
}

Test(pool, many_callers_each_get_every_index_once)
{
    cg_pool *pool;
    cg_error error;
    cr_assert_eq(cg_pool_create(4, &pool, &error), CG_OK);
    cr_expect_eq(cg_pool_threads(pool), 4);
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++)
        pthread_create(&callers[i], NULL, run_rounds, pool);
    for (int i = 0; i < CALLERS; i++) {
        void *outcome;
        pthread_join(callers[i], &outcome);
        cr_expect_eq(outcome, pool);
    }
    cg_pool_destroy(pool);
}

static void meet(void *context, int index)
{
    (void)index;
    atomic_int *arrived = context;
    ++*arrived;
    while (*arrived < 3)
        usleep(100);
}

Test(pool, sleeping_threads_wake_and_take_part, .timeout = 60)
{
    cg_pool *pool;
    cg_error error;
    cr_assert_eq(cg_pool_create(3, &pool, &error), CG_OK);
    usleep(20000);
    atomic_int arrived = 0;
    cg_pool_run(pool, 3, meet, &arrived); // ends only if three threads are inside at once
    cr_expect_eq(arrived, 3);
    cg_pool_destroy(pool);
}
