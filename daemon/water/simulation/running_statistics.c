#include "water/simulation/running_statistics.h"

#include <math.h>
#include <stdlib.h>

cg_status cg_statistics_start(cg_running_statistics *statistics, int pick_count, const double *centres, double limit,
                              cg_task *task, cg_error *err)
{
    // Enough strands to occupy a GPU. Their number must depend on nothing but the picks.
    int strand_count = 256;
    while (strand_count > 4 && pick_count > 65536 / strand_count)
        strand_count /= 2;
    *statistics = (cg_running_statistics){
        .pick_count = pick_count, .strand_count = strand_count, .centres = centres, .limit = limit};
    size_t sum_count = (size_t)strand_count * ((size_t)pick_count + 1) * CG_STATISTICS_SLOTS;
    size_t bin_count = (size_t)pick_count * (size_t)CG_STATISTICS_BINS;
    if (bin_count >> 30)
        return cg_fail(err, CG_ERR_LIMIT, "%d nodes are too many for statistics: choose fewer", pick_count);
    CG_TRY(cg_task_reserve(task, sum_count * sizeof(double) + bin_count * sizeof(int), err));
    statistics->sums = calloc(sum_count, sizeof(double));
    statistics->bins = calloc(bin_count + 1, sizeof(int));
    return statistics->sums && statistics->bins ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the statistics");
}

void cg_statistics_free(cg_running_statistics *statistics)
{
    free(statistics->sums);
    free(statistics->bins);
    *statistics = (cg_running_statistics){0};
}

static const double *slots_of(const cg_running_statistics *statistics, int strand, int item)
{
    return statistics->sums +
           ((size_t)strand * ((size_t)statistics->pick_count + 1) + (size_t)item) * CG_STATISTICS_SLOTS;
}

cg_census cg_statistics_census(const cg_running_statistics *statistics)
{
    cg_census census = {0};
    for (int strand = 0; strand < statistics->strand_count; strand++) {
        const double *slots = slots_of(statistics, strand, statistics->pick_count);
        for (int verdict = 0; verdict <= CG_VERDICT_NOT_CONVERGED; verdict++)
            census.verdict_counts[verdict] += (int)slots[CG_STATISTICS_VERDICTS + verdict];
        census.failing_count += (int)slots[CG_STATISTICS_FAILING];
        census.departures |= (int)slots[CG_STATISTICS_DEPARTURES];
        census.quirks |= (int)slots[CG_STATISTICS_QUIRKS];
        census.trial_count += slots[CG_STATISTICS_TRIALS];
    }
    return census;
}

cg_moments cg_statistics_moments(const cg_running_statistics *statistics, int pick)
{
    cg_moments moments = {.mean = NAN, .deviation = NAN, .least = NAN, .most = NAN};
    double sum = 0.0, squares = 0.0;
    for (int strand = 0; strand < statistics->strand_count; strand++) {
        const double *slots = slots_of(statistics, strand, pick);
        moments.missing_count += (int)slots[CG_STATISTICS_MISSING];
        if (slots[CG_STATISTICS_COUNT] == 0.0)
            continue;
        moments.count += (int)slots[CG_STATISTICS_COUNT];
        moments.below_count += (int)slots[CG_STATISTICS_BELOW];
        moments.least = fmin(moments.least, slots[CG_STATISTICS_LEAST]);
        moments.most = fmax(moments.most, slots[CG_STATISTICS_MOST]);
        sum += slots[CG_STATISTICS_SUM];
        squares += slots[CG_STATISTICS_SQUARES];
    }
    if (moments.count > 0)
        moments.mean = statistics->centres[pick] + sum / moments.count;
    if (moments.count > 1)
        moments.deviation = sqrt(fmax(squares - sum * sum / moments.count, 0.0) / (moments.count - 1));
    return moments;
}

// The distance from the centre at which a bin begins. The outermost ones are open.
static double lower_edge(int bin)
{
    int steps = abs(bin - CG_STATISTICS_SIDE), octave = steps / CG_STATISTICS_OCTAVE;
    double fraction = (double)(steps % CG_STATISTICS_OCTAVE) / CG_STATISTICS_OCTAVE;
    double size = steps == CG_STATISTICS_SIDE ? HUGE_VAL : octave == 0 ? fraction : ldexp(1.0 + fraction, octave - 1);
    return (bin < CG_STATISTICS_SIDE ? -size : size) * CG_STATISTICS_FINEST;
}

double cg_statistics_quantile(const cg_running_statistics *statistics, int pick, const cg_moments *moments,
                              double fraction)
{
    const int *bins = statistics->bins + (size_t)pick * (size_t)CG_STATISTICS_BINS;
    double rank = fraction * moments->count;
    for (int bin = 0; bin < CG_STATISTICS_BINS; bin++) {
        if (bins[bin] == 0 || rank > bins[bin]) {
            rank -= bins[bin];
            continue;
        }
        double low = fmax(statistics->centres[pick] + lower_edge(bin), moments->least);
        double high = fmin(statistics->centres[pick] + lower_edge(bin + 1), moments->most);
        return low + (high - low) * rank / bins[bin];
    }
    return moments->most;
}
