#include "water/study/calibrate/noise.h"

#include <math.h>
#include <string.h>

// With 8 degrees of freedom, t loses 3% of the information in normal noise, and still all but ignores a wild reading.
static const double freedom = 8;
static const double like_kind = 3, like_usual = 2; // readings that a gauge borrows from its kind, and a kind from usage
static const double far_off = 1000, outlying = 5;  // times the noise

static double miss_of(const cg_reading_set *set, int reading, double modelled)
{
    const cg_gauge_reading *r = &set->each[reading];
    return isnan(modelled) ? far_off * set->gauges[r->gauge].usual_noise : modelled - r->value;
}

// Turns each gauge's sum, of something that is 1 at its usual noise, into a mean with the borrowed readings.
static void pool(const cg_reading_set *set, double *sums, const double *counts)
{
    double kind_sums[CG_GAUGE_KINDS] = {0}, kind_counts[CG_GAUGE_KINDS] = {0};
    for (int g = 0; g < set->gauge_count; g++) {
        // By roots, so that one broken sensor does not spoil its kind.
        kind_sums[set->gauges[g].kind] += counts[g] > 0 ? counts[g] * sqrt(sums[g] / counts[g]) : 0;
        kind_counts[set->gauges[g].kind] += counts[g];
    }
    for (int g = 0; g < set->gauge_count; g++) {
        const cg_gauge_kind kind = set->gauges[g].kind;
        const double root = (kind_sums[kind] + like_usual) / (kind_counts[kind] + like_usual);
        sums[g] = (sums[g] + like_kind * root * root) / (counts[g] + like_kind);
    }
}

double cg_unlikeliness(const cg_reading_set *set, const double *modelled, int count, double *scratch)
{
    double *sums = memset(scratch, 0, 2 * (size_t)set->gauge_count * sizeof *scratch),
           *counts = sums + set->gauge_count;
    for (int i = 0; i < count; i++) {
        sums[set->each[i].gauge] += fabs(miss_of(set, i, modelled[i]));
        counts[set->each[i].gauge]++;
    }
    for (int g = 0; g < set->gauge_count; g++)
        sums[g] /= set->gauges[g].usual_noise;
    pool(set, sums, counts);
    double total = 0;
    for (int g = 0; g < set->gauge_count; g++)
        total += counts[g] * log(sums[g]);
    return total;
}

double cg_misfit(double unlikeliness, int count)
{
    return exp(unlikeliness / count);
}

double cg_reading_weight(const cg_reading_set *set, int reading, double modelled)
{
    const double noise = set->gauges[set->each[reading].gauge].noise, miss = modelled - set->each[reading].value;
    return isnan(modelled) ? 0 : (freedom + 1) / (freedom * noise * noise + miss * miss);
}

bool cg_is_outlier(const cg_reading_set *set, int reading, double modelled)
{
    return fabs(miss_of(set, reading, modelled)) > outlying * set->gauges[set->each[reading].gauge].noise;
}

void cg_estimate_noise(cg_reading_set *set, const double *modelled, int count, double *scratch)
{
    const int turns = 12;
    double *sums = scratch, *counts = sums + set->gauge_count;
    for (int turn = 0; turn < turns; turn++) {
        memset(scratch, 0, 2 * (size_t)set->gauge_count * sizeof *scratch);
        for (int i = 0; i < count; i++) {
            const int g = set->each[i].gauge;
            const double miss = miss_of(set, i, modelled[i]), share = set->gauges[g].noise / set->gauges[g].usual_noise;
            sums[g] += cg_reading_weight(set, i, modelled[i]) * miss * miss * share * share;
            counts[g] += !isnan(modelled[i]);
        }
        pool(set, sums, counts);
        for (cg_gauge *gauge = set->gauges; gauge < set->gauges + set->gauge_count; gauge++)
            gauge->noise = gauge->usual_noise * (gauge->is_stated ? 1 : sqrt(sums[gauge - set->gauges]));
    }
}

double cg_loss(const cg_reading_set *set, const double *modelled, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++) {
        const double z = miss_of(set, i, modelled[i]) / set->gauges[set->each[i].gauge].noise;
        total += log1p(z * z / freedom);
    }
    return total * (freedom + 1) / 2;
}

void cg_worth_of_weights(const cg_reading_set *set, const double *modelled, int count, double *scratch, double *worth)
{
    const double most_correlation = 0.98;
    const size_t gauges = (size_t)set->gauge_count;
    double *last = memset(scratch, 0, CG_NOISE_SCRATCH * gauges * sizeof *scratch);
    double *products = last + gauges, *squares = products + gauges;
    for (int i = 0; i < count; i++) {
        const int g = set->each[i].gauge;
        const double score =
            isnan(modelled[i]) ? 0 : cg_reading_weight(set, i, modelled[i]) * miss_of(set, i, modelled[i]);
        products[g] += score * last[g];
        squares[g] += score * score;
        last[g] = score;
    }
    for (size_t g = 0; g < gauges; g++) {
        const double correlation = squares[g] > 0 ? fmin(fmax(products[g] / squares[g], 0), most_correlation) : 0;
        worth[g] = (freedom + 1) / (freedom + 3) * (1 - correlation) / (1 + correlation);
    }
}
