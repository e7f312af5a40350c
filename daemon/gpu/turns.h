// The queue of slices. The next turn goes to the user who has had the least GPU time lately, and among that user's
// jobs to the one that has had the least. So users share the device evenly, and a new job overtakes a long one.
#pragma once
#include "base/share.h"
#include "gpu/gpu.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct cg_turn {
    cg_slice slice;
    void *context;
    cg_error *err;
    cg_share *share;
    cg_status status;
    sem_t done;
    TAILQ_ENTRY(cg_turn) link;
} cg_turn;

typedef struct cg_turns {
    pthread_mutex_t lock; // also guards the accounts in every share and party
    TAILQ_HEAD(, cg_turn) waiting;
    atomic_uint arrivals;
    cg_share *latest; // had the last turn, and has not left
    double leading_party_us;
} cg_turns;

bool cg_turns_add(cg_turns *turns, cg_turn *turn); // returns whether it is alone in the queue
void cg_turns_leave(cg_turns *turns, const cg_share *share);

// For the context's thread. `take` gives NULL if nothing waits, and says whether the last turn was another job's. Time
// is charged to the job of the last `begin`.
cg_turn *cg_turns_take(cg_turns *turns, bool *changes_job);
void cg_turns_begin(cg_turns *turns, cg_share *share);
void cg_turns_charge(cg_turns *turns, double time_us);
