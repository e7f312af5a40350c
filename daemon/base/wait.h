// Waiting for a lock, and on a condition variable for a bounded time.
#pragma once
#include "base/clock.h"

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
    time_t seconds = (time_t)(deadline_us / 1e6);
    long nanoseconds = (long)((deadline_us - (double)seconds * 1e6) * 1e3);
    const struct timespec deadline = {seconds, nanoseconds > 0 ? nanoseconds : 0};
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline) == 0;
}

// Takes the event if it comes within `spin_us`, without sleeping: to wake a thread costs as much as a small job.
static inline bool cg_watch_for(sem_t *event, double spin_us)
{
    for (double until_us = cg_clock_us() + spin_us; cg_clock_us() < until_us; sched_yield())
        if (sem_trywait(event) == 0)
            return true;
    return false;
}
