// Shares the cores by user. Each job has a thread, so the kernel alone would give ten times as much to a user with ten
// jobs. While several users have long jobs on the CPU, those of a user with too many take turns.
#include "base/clock.h"
#include "rpc/job.h"

#include <unistd.h>

static const double STINT_US = 50000, NAP_US = 2000;

void cg_job_stand_down(cg_job *job)
{
    if (!job->is_long)
        return;
    job->is_long = false;
    job->share.party->turns_ended++;
    if (atomic_fetch_sub(&job->share.party->long_jobs, 1) == 1)
        job->service->busy_parties--;
}

// The pool's threads are shared by user already, so a user whose jobs use them needs only one job awake.
static bool may_run(const cg_job *job, long turn)
{
    int parties = job->service->busy_parties;
    if (parties < 2)
        return true;
    int seats = job->share.used_pool ? 1 : (cg_pool_threads(job->call.pool) + parties - 1) / parties;
    return turn < job->share.party->turns_ended + seats;
}

cg_status cg_job_pace(cg_job *job, double now_us, cg_error *err)
{
    // A job's polls may also come from threads of the pool, which serve others too.
    if (cg_share_current() != &job->share || now_us - job->stint_us < STINT_US)
        return CG_OK;
    if (job->share.generation != 0) { // the GPU's queue paces it
        cg_job_stand_down(job);
        return CG_OK;
    }
    cg_party *party = job->share.party;
    if (job->is_long)
        party->turns_ended++;
    else if (atomic_fetch_add(&party->long_jobs, 1) == 0)
        job->service->busy_parties++;
    job->is_long = true;
    // The wait has an end, in case a job ahead is slow to poll.
    for (long turn = party->turns_asked++;
         !may_run(job, turn) && cg_clock_us() - now_us < 4 * STINT_US * party->long_jobs;) {
        CG_TRY(cg_job_check(job, err));
        usleep((useconds_t)NAP_US);
    }
    job->stint_us = cg_clock_us();
    return CG_OK;
}
