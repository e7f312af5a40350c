// Shares the cores by user. Each job has a thread, so the kernel alone would give ten times as much to a user with ten
// jobs. While several users have long jobs on the CPU, those of a user with too many rest in proportion.
#include "base/clock.h"
#include "methods/job.h"

#include <math.h>
#include <unistd.h>

static const double STINT_US = 50000, NAP_US = 10000;

void cg_job_stand_down(cg_job *job)
{
    if (job->is_long && atomic_fetch_sub(&job->share.party->long_jobs, 1) == 1)
        job->service->busy_parties--;
    job->is_long = false;
}

// How many times its working time a job should rest. The pool's threads are shared by user already, so a job that
// uses them needs only one of its user's jobs to be awake.
static double rest_ratio(const cg_job *job)
{
    int parties = job->service->busy_parties;
    if (parties < 2)
        return 0;
    double fair_threads = job->share.used_pool ? 1 : fmax(1, (double)cg_pool_threads(job->call.pool) / parties);
    return job->share.party->long_jobs / fair_threads - 1;
}

cg_status cg_job_pace(cg_job *job, double now_us, cg_error *err)
{
    // A job's polls may also come from threads of the pool, which serve others too.
    if (cg_share_current() != &job->share || now_us - job->stint_us < STINT_US)
        return CG_OK;
    double worked_us = fmin(now_us - job->stint_us, 4 * STINT_US);
    if (job->share.generation != 0) {
        cg_job_stand_down(job); // the GPU's queue paces it
    } else if (!job->is_long) {
        job->is_long = true;
        if (atomic_fetch_add(&job->share.party->long_jobs, 1) == 0)
            job->service->busy_parties++;
    }
    while (job->is_long && cg_clock_us() - now_us < worked_us * rest_ratio(job)) {
        CG_TRY(cg_job_check(job, err));
        usleep((useconds_t)NAP_US);
    }
    job->stint_us = cg_clock_us();
    return CG_OK;
}
