// How uncertain the parameters are, by the linearised problem.
//
// Two groups may stand in for each other exactly. Differences taken one group at a time are each out by a percent, and
// that passes for what tells the two apart. So they are taken again along the columns of L^-T, where H = L L': the
// directions in which the fit is thought to be uncertain by one standard deviation. Along one that the readings cannot
// see, nothing then changes.
#include "water/study/calibrate/fit.h"

#include <string.h>

enum { PASSES = 3 };                                        // each shrinks the false information about twentyfold
static const double longest_step = 4, longest_share = 0.05; // in standard deviations, and of any parameter's range
static const double least_jump = 3;                         // times a reading's noise

static double factor_at(const cg_fit *fit, int row, int column)
{
    return fit->equations.factor[(size_t)row * (size_t)fit->n + (size_t)column];
}

static void add_column(const cg_fit *fit, int to, double scale, int from)
{
    for (int j = 0; j < fit->m; j++)
        cg_fit_column(fit, to)[j] += scale * cg_fit_column(fit, from)[j];
}

// From A to A L^-T, or back.
static cg_status turn_columns(const cg_fit *fit, bool goes_back, cg_error *err)
{
    for (int step = 0; step < fit->n; step++) {
        const int i = goes_back ? fit->n - 1 - step : step;
        if (goes_back)
            add_column(fit, i, factor_at(fit, i, i) - 1, i);
        for (int k = 0; k < i; k++)
            add_column(fit, i, goes_back ? factor_at(fit, i, k) : -factor_at(fit, i, k), k);
        for (int j = 0; j < fit->m && !goes_back; j++)
            cg_fit_column(fit, i)[j] /= factor_at(fit, i, i);
        CG_TRY(cg_shift_poll(&fit->equations.shift, err));
    }
    return CG_OK;
}

// Puts a pair of points on each side along direction d, moved together to lie within the bounds. Returns how far
// apart they are.
static double place_pair(cg_fit *fit, const double *point, int d)
{
    double *direction = memset(fit->draw, 0, (size_t)fit->n * sizeof *direction), length = longest_step;
    direction[d] = 1;
    for (int i = d; i >= 0; i--) {
        direction[i] /= factor_at(fit, i, i);
        for (int k = 0; k < i; k++)
            direction[k] -= factor_at(fit, i, k) * direction[i];
        const cg_parameter *p = &fit->parameters[i];
        if (direction[i] != 0)
            length = fmin(length, longest_share * (p->high - p->low) / (fabs(direction[i]) * p->spread));
    }
    for (int i = 0; i < fit->n; i++) {
        const cg_parameter *p = &fit->parameters[i];
        const double step = length * direction[i] * p->spread;
        const double middle = fmin(fmax(point[i], p->low + fabs(step)), p->high - fabs(step));
        cg_point_at(fit, fit->offspring, 2 * d)[i] = middle + step;
        cg_point_at(fit, fit->offspring, 2 * d + 1)[i] = middle - step;
    }
    return 2 * length;
}

// A reading that a switch has crossed keeps the slope that it had.
static void take_pair(void *context, int k, const double *modelled)
{
    cg_fit *fit = context;
    if (k % 2 == 0) {
        memcpy(fit->best_trial, modelled, (size_t)fit->m * sizeof *modelled);
        return;
    }
    const double *roots = fit->equations.scratch, length = fit->step[k / 2];
    double *column = cg_fit_column(fit, k / 2);
    for (int j = 0; j < fit->m; j++) {
        const double change = (fit->best_trial[j] - modelled[j]) * roots[j];
        const double noise = fit->readings->gauges[fit->readings->each[j].gauge].noise * roots[j];
        if (fabs(change - column[j] * length) < least_jump * noise + fabs(column[j] * length))
            column[j] = change / length;
    }
}

static cg_status measure_again(cg_fit *fit, const double *point, cg_error *err)
{
    for (int d = 0; d < fit->n; d++)
        fit->step[d] = place_pair(fit, point, d);
    CG_TRY(turn_columns(fit, false, err));
    CG_TRY(cg_fit_run(fit, fit->offspring, 2 * fit->n, take_pair, fit, err));
    CG_TRY(turn_columns(fit, true, err));
    return cg_normal_factor(&fit->equations, err);
}

// Fitting takes up some of the noise, so what is left understates it: by the share of readings that it has cost.
cg_status cg_fit_errors(cg_fit *fit, const double *point, double *errors, cg_error *err)
{
    CG_TRY(cg_fit_model(fit, point, fit->modelled, err));
    cg_estimate_noise(fit->readings, fit->modelled, fit->m, fit->gauge_scratch);
    cg_worth_of_weights(fit->readings, fit->modelled, fit->m, fit->gauge_scratch, fit->worth);
    CG_TRY(cg_fit_jacobian(fit, point, err));
    cg_fit_weigh(fit, fit->worth, 1);
    fit->equations.shift.progress = cg_search_spent(fit->search);
    CG_TRY(cg_normal_factor(&fit->equations, err));
    for (int pass = 0; pass < PASSES && fit->n == fit->group_count && fit->n > 1 && fit->n <= fit->m; pass++)
        CG_TRY(measure_again(fit, point, err));
    CG_TRY(cg_normal_variances(&fit->equations, errors, err));
    double spent = 0;
    for (int i = 0; i < fit->n; i++)
        spent += 1 - errors[i];
    const double inflation = (fit->m + 1) / fmax(fit->m + 1 - spent, 1);
    for (int i = 0; i < fit->n; i++)
        errors[i] = fit->parameters[i].spread * sqrt(errors[i] * inflation / (1 + errors[i] * (inflation - 1)));
    return CG_OK;
}
