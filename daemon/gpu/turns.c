#include "gpu/turns.h"

#include "base/clock.h"

#include <math.h>
#include <sched.h>

// How far an account may fall behind the leader's, and so how long a newcomer has the device to itself.
static const double CREDIT_US = 50000;
// A job is out of the queue between its slices. One that is owed time is waited for this long, or a job of many short
// slices would sit out a long one after each.
static const double PATIENCE_US = 500;

static bool precedes(const cg_share *a, const cg_share *b)
{
    return a->party == b->party ? a->gpu_us < b->gpu_us : a->party->gpu_us < b->party->gpu_us;
}

bool cg_turns_add(cg_turns *turns, cg_turn *turn)
{
    cg_share *share = turn->share;
    pthread_mutex_lock(&turns->lock);
    share->gpu_us = fmax(share->gpu_us, share->party->leading_job_us - CREDIT_US);
    share->party->gpu_us = fmax(share->party->gpu_us, turns->leading_party_us - CREDIT_US);
    bool alone = TAILQ_EMPTY(&turns->waiting);
    TAILQ_INSERT_TAIL(&turns->waiting, turn, link);
    turns->arrivals++;
    pthread_mutex_unlock(&turns->lock);
    return alone;
}

void cg_turns_leave(cg_turns *turns, const cg_share *share)
{
    pthread_mutex_lock(&turns->lock);
    if (turns->latest == share)
        turns->latest = NULL;
    pthread_mutex_unlock(&turns->lock);
}

static cg_turn *most_deserving(cg_turns *turns)
{
    cg_turn *best = TAILQ_FIRST(&turns->waiting);
    for (cg_turn *turn = best; turn; turn = TAILQ_NEXT(turn, link))
        if (precedes(turn->share, best->share))
            best = turn;
    return best;
}

cg_turn *cg_turns_take(cg_turns *turns, bool *changes_job)
{
    pthread_mutex_lock(&turns->lock);
    cg_turn *turn = most_deserving(turns);
    if (turn && turns->latest && precedes(turns->latest, turn->share)) {
        unsigned seen = turns->arrivals;
        pthread_mutex_unlock(&turns->lock);
        for (double until_us = cg_clock_us() + PATIENCE_US; turns->arrivals == seen && cg_clock_us() < until_us;)
            sched_yield();
        pthread_mutex_lock(&turns->lock);
        turn = most_deserving(turns);
    }
    if (turn)
        TAILQ_REMOVE(&turns->waiting, turn, link);
    *changes_job = turn && turns->latest && turns->latest != turn->share;
    pthread_mutex_unlock(&turns->lock);
    return turn;
}

void cg_turns_begin(cg_turns *turns, cg_share *share)
{
    pthread_mutex_lock(&turns->lock);
    turns->latest = share;
    pthread_mutex_unlock(&turns->lock);
}

void cg_turns_charge(cg_turns *turns, double time_us)
{
    pthread_mutex_lock(&turns->lock);
    cg_share *share = turns->latest;
    if (share) {
        cg_party *party = share->party;
        share->gpu_us += time_us;
        party->gpu_us += time_us;
        party->leading_job_us = fmax(party->leading_job_us, share->gpu_us);
        turns->leading_party_us = fmax(turns->leading_party_us, party->gpu_us);
    }
    pthread_mutex_unlock(&turns->lock);
}
