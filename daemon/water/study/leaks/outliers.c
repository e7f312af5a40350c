// With u the whitened unit vector of an entry, u'r / |u| is how far that entry lies from what the others predict of it,
// in standard errors. Projecting a vector out of r and of every u fits it alongside.
#include "water/study/leaks/outliers.h"

#include "water/study/leaks/screening.h"
#include "water/study/leaks/windows.h"

#include <math.h>
#include <string.h>

static const double least_score = 7.0, median_per_deviation = 0.6745;

static double *unit_vector(const cg_outlier_search *search, int entry)
{
    return search->scratch + (size_t)entry * (size_t)search->n;
}

static void whiten_unit(void *context, int entry)
{
    const cg_outlier_search *search = context;
    double *u = memset(unit_vector(search, entry), 0, (size_t)search->n * sizeof *u);
    u[entry] = 1.0;
    cg_whiten(search->factor, search->n, u);
}

static void project_out(const cg_outlier_search *search, const double *v)
{
    const int n = search->n;
    const double vv = cg_dot(v, v, n);
    for (int entry = 0; entry <= n && vv > 0.0; entry++) {
        double *x = entry < n ? unit_vector(search, entry) : search->residual;
        const double share = x == v ? 0.0 : cg_dot(x, v, n) / vv;
        for (int i = 0; i < n; i++)
            x[i] -= share * v[i];
    }
}

// The score of the entry that stands out most. Where all of them fit badly, it is measured against their own spread.
static double find_worst(const cg_outlier_search *search, int *worst)
{
    double sizes[CG_MAX_ENTRIES], largest = 0.0;
    int count = 0;
    for (int entry = 0; entry < search->n; entry++) {
        const double *u = unit_vector(search, entry), length = sqrt(cg_dot(u, u, search->n));
        if (search->weights[entry] == 0.0 || search->is_outlier[entry] || !(length > 0.0))
            continue;
        const double score = fabs(cg_dot(u, search->residual, search->n)) / length;
        sizes[count++] = score;
        if (score > largest && search->odd_readings[entry] != CG_NONE) {
            largest = score;
            *worst = entry;
        }
    }
    return count > 0 ? largest / fmax(cg_median(sizes, count) / median_per_deviation, 1.0) : 0.0;
}

cg_status cg_outliers_find(const cg_shift *shift, const cg_outlier_search *search, int *count, cg_error *err)
{
    cg_outlier_search shared = *search;
    CG_TRY(cg_shift_run(shift, search->n, whiten_unit, &shared, err));
    project_out(search, search->leak);
    double least = least_score;
    for (*count = 0; *count < search->most_count; ++*count) {
        int worst = 0;
        const double score = find_worst(search, &worst);
        if (!(score > least))
            break;
        least = fmax(least, score / 2.0);
        search->is_outlier[worst] = true;
        project_out(search, unit_vector(search, worst));
        CG_TRY(cg_shift_poll(shift, err));
    }
    return CG_OK;
}
