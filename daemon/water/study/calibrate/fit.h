// What the steps of a calibration share. A point has a value for each parameter that is free.
#pragma once
#include "water/study/calibrate/calibrate.h"
#include "water/study/calibrate/noise.h"
#include "water/study/calibrate/normal_equations.h"

enum { CG_MAX_POINTS = 1024 }; // in one batch

typedef struct cg_fit {
    cg_search *search;
    cg_study *study;
    const cg_parameter *parameters;
    int group_count;
    cg_reading_set *readings;
    cg_random random;

    // As cg_fit_choose has set them: the first n parameters are free, and the first m readings count.
    int n, m;
    cg_scenarios scenarios;
    cg_batch_options options;

    double *points, *offspring;            // [most points][n]
    double *scores;                        // [CG_MAX_POINTS]
    double *modelled, *trial, *best_trial; // [m]
    double *gauge_scratch, *worth;
    double *step, *draw;           // [n]
    cg_normal_equations equations; // whose columns first hold the Jacobian
} cg_fit;

cg_status cg_fit_allocate(cg_fit *fit, int parameter_count, cg_error *err);
cg_status cg_fit_choose(cg_fit *fit, const cg_parameters *parameters, int n, int m, cg_error *err);

static inline double *cg_point_at(const cg_fit *fit, double *points, int i)
{
    return points + (size_t)i * (size_t)fit->n;
}

static inline double *cg_fit_column(const cg_fit *fit, int parameter)
{
    return fit->equations.columns + (size_t)parameter * (size_t)fit->m;
}

// Runs points as one batch, and shows `see` the m modelled values of each, which last until it returns.
typedef void cg_point_sink(void *context, int point, const double *modelled);
cg_status cg_fit_run(cg_fit *fit, const double *points, int count, cg_point_sink *see, void *context, cg_error *err);
cg_status cg_fit_model(cg_fit *fit, const double *point, double *modelled, cg_error *err);

// Whether the budget has this many evaluations left. Otherwise the search ends.
bool cg_fit_can_afford(cg_fit *fit, int evaluations);

double cg_fit_prior_loss(const cg_fit *fit, const double *point);

// cg_unlikeliness with the prior's part. It is also shown as the search's best, if it is that.
double cg_fit_score(cg_fit *fit, const double *point, const double *modelled);

// explore.c: evolves a new population, while less than this share of the budget is spent. `point` is one of its first
// members if `includes_point`, and becomes its best.
cg_status cg_fit_explore(cg_fit *fit, int generations, double share, bool includes_point, double *point, cg_error *err);

// jacobian.c: fills the equations' columns, at a point whose values are in fit->modelled.
cg_status cg_fit_jacobian(cg_fit *fit, const double *point, cg_error *err);

// Multiplies the rows by the roots of their weights, which it leaves in the equations' scratch, and the columns by
// `scale` spreads. `worth` is of each gauge, or NULL.
void cg_fit_weigh(cg_fit *fit, const double *worth, double scale);

// polish.c: leaves the final point's values in fit->modelled, and the gauges' noise at it.
cg_status cg_fit_polish(cg_fit *fit, double *point, cg_error *err);

// errors.c: each parameter's standard deviation.
cg_status cg_fit_errors(cg_fit *fit, const double *point, double *errors, cg_error *err);

enum { CG_STEP_LENGTHS = 8 }; // that a polishing step tries
