// Waiting on a condition variable for a bounded time.
#pragma once
#include "base/clock.h"

#include <pthread.h>
#include <stdbool.h>

// Like pthread_cond_wait, but returns false once cg_clock_us has reached the deadline.
static inline bool cg_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_us)
{
    time_t seconds = (time_t)(deadline_us / 1e6);
    long nanoseconds = (long)((deadline_us - (double)seconds * 1e6) * 1e3);
    const struct timespec deadline = {seconds, nanoseconds > 0 ? nanoseconds : 0};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline) == 0;
}
