// Waiting for a lock, and on a condition variable for a bounded time.
#pragma once
#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>

// Initialises a mutex that every job takes, but only for a moment: a thread that finds it taken spins before it sleeps.
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define CG_BRIEF_LOCK PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#else
#define CG_BRIEF_LOCK PTHREAD_MUTEX_INITIALIZER
#endif

// Like pthread_cond_wait, but returns false once cg_clock_us has reached the deadline.
static inline bool cg_wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline_us)
{
    // By the calendar's clock, since glibc 2.28 cannot be told another. If that jumps, the wait ends early or late.
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double ahead_ns = fmax(deadline_us - cg_clock_us(), 0) * 1e3 + (double)now.tv_nsec;
    const struct timespec deadline = {now.tv_sec + (time_t)(ahead_ns / 1e9), (long)fmod(ahead_ns, 1e9)};
    return pthread_cond_timedwait(condition, lock, &deadline) == 0;
}

// Takes the event if it comes within `spin_us`, without sleeping: to wake a thread costs as much as a small job.
static inline bool cg_watch_for(sem_t *event, double spin_us)
{
    for (double until_us = cg_clock_us() + spin_us; cg_clock_us() < until_us; sched_yield())
        if (sem_trywait(event) == 0)
            return true;
    return false;
}
