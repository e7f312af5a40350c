// Finds the entries of a residual that are at odds with all the others, whatever size the best leak has.
#pragma once
#include "water/study/leaks/whiten.h"

#include <stdbool.h>

typedef struct cg_outlier_search {
    int n, most_count;       // entries, and how many more may be found
    const double *factor;    // [n * n] of the covariance
    const double *weights;   // [n] 0 for an entry without a reading
    double *residual, *leak; // [n] each whitened, and overwritten
    double *scratch;         // [n * n]
    const int
        *odd_readings; // [n] as in cg_windows. An entry without one shows a lasting shift, as of a leak, and stays
    bool *is_outlier;  // [n]
} cg_outlier_search;

// Adds to `is_outlier` the entries that stand out most, and counts them. Lesser ones may be the shadow of a wrong leak,
// and are left for a search after the next fit.
cg_status cg_outliers_find(const cg_shift *shift, const cg_outlier_search *search, int *count, cg_error *err);
