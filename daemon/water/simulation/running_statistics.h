// Statistics of a batch's picks, gathered where the scenarios are solved. They have the same bits however the batch
// is sliced. A scenario's value of a pick is the least over the batch's times.
#pragma once
#include "base/task.h"
#include "shaders/water/sampling/running_statistics.h"

enum { CG_STATISTICS_MAX_TIMES = 4096 };

typedef struct cg_running_statistics {
    int pick_count, strand_count;
    const double *centres; // [pick_count] borrowed; finite, and near the values, since the bins are finest there
    double limit;
    double *sums; // [strand_count * (pick_count + 1) * CG_STATISTICS_SLOTS]
    int *bins;    // [pick_count * CG_STATISTICS_BINS]
} cg_running_statistics;

// Of one pick, over the scenarios that converged. What cannot be told from `count` values is NaN.
typedef struct cg_moments {
    int count, missing_count; // scenarios with and without a value
    int below_count;          // values under the limit
    double mean, deviation, least, most;
} cg_moments;

typedef struct cg_census {
    int verdict_counts[CG_VERDICT_NOT_CONVERGED + 1];
    int failing_count;      // converged scenarios in which a watched junction failed
    int departures, quirks; // the bits that any scenario had
    double trial_count;
} cg_census;

// For one batch. The caller releases it with cg_statistics_free, also on failure.
cg_status cg_statistics_start(cg_running_statistics *statistics, int pick_count, const double *centres, double limit,
                              cg_task *task, cg_error *err);
void cg_statistics_free(cg_running_statistics *statistics);

cg_census cg_statistics_census(const cg_running_statistics *statistics);
cg_moments cg_statistics_moments(const cg_running_statistics *statistics, int pick);

// The value that `fraction` of the values lie below, interpolated within its bin. A bin spans at most a sixteenth of
// its distance from the centre, or of CG_STATISTICS_FINEST.
double cg_statistics_quantile(const cg_running_statistics *statistics, int pick, const cg_moments *moments,
                              double fraction);
