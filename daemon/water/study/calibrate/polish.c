// The local search: Gauss-Newton steps on reweighted least squares, damped as by Levenberg when they fall short. Each
// step tries several lengths in one batch. A reading that a switch is about to cross stands in the way like a wall, so
// the batch also has points scattered about the step, as widely as the parameters are uncertain.
#include "water/study/calibrate/fit.h"

#include <string.h>

enum { MAX_STEPS = 40, MAX_SETBACKS = 2, SCATTERED_POINTS = 24 };
static const double lengths[CG_STEP_LENGTHS] = {1, 2, 1.4, 0.7, 0.4, 0.2, 0.07, 0.02};
static const double least_gain = 0.05; // of the loss; a move of one standard error is worth 0.5

// Leaves it in fit->step, in spreads over `scale`. A parameter that is pressed against a bound stays there.
static cg_status find_step(cg_fit *fit, const double *point, double scale, cg_error *err)
{
    CG_TRY(cg_fit_jacobian(fit, point, err));
    cg_fit_weigh(fit, NULL, scale);
    double *misses = fit->equations.scratch;
    for (int j = 0; j < fit->m; j++)
        misses[j] *= isnan(fit->modelled[j]) ? 0 : fit->modelled[j] - fit->readings->each[j].value;
    for (int i = 0; i < fit->n; i++) {
        const cg_parameter *p = &fit->parameters[i];
        fit->step[i] = -cg_dot(cg_fit_column(fit, i), misses, fit->m) - scale * (point[i] - p->prior) / p->spread;
        if (fit->step[i] > 0 ? point[i] >= p->high : point[i] <= p->low) {
            fit->step[i] = 0;
            memset(cg_fit_column(fit, i), 0, (size_t)fit->m * sizeof(double));
        }
    }
    fit->equations.shift.progress = cg_search_spent(fit->search);
    CG_TRY(cg_normal_factor(&fit->equations, err));
    cg_normal_solve(&fit->equations, fit->step);
    return CG_OK;
}

// H^-1 (A' e + f), for standard normal e and f, has the covariance H^-1.
static void draw_from_posterior(cg_fit *fit)
{
    double *noise = fit->best_trial;
    for (int j = 0; j < fit->m; j++)
        noise[j] = cg_random_bits(&fit->random) & 1 ? 1 : -1;
    for (int i = 0; i < fit->n; i++)
        fit->draw[i] =
            fit->step[i] == 0 ? 0 : cg_dot(cg_fit_column(fit, i), noise, fit->m) + cg_random_normal(&fit->random);
    cg_normal_solve(&fit->equations, fit->draw);
}

static void propose(cg_fit *fit, const double *point, double scale, int k)
{
    const bool is_scattered = k >= CG_STEP_LENGTHS;
    const double length = is_scattered ? cg_random_fraction(&fit->random) : lengths[k];
    const double width = is_scattered ? cg_random_fraction(&fit->random) : 0;
    if (is_scattered)
        draw_from_posterior(fit);
    for (int i = 0; i < fit->n; i++) {
        const cg_parameter *p = &fit->parameters[i];
        const double value = point[i] + scale * p->spread * (length * fit->step[i] + width * fit->draw[i]);
        cg_point_at(fit, fit->offspring, k)[i] = fmin(fmax(value, p->low), p->high);
    }
}

typedef struct line_search {
    cg_fit *fit;
    double least_loss;
    int best;
} line_search;

static double loss_of(const cg_fit *fit, const double *point, const double *modelled)
{
    return cg_loss(fit->readings, modelled, fit->m) + cg_fit_prior_loss(fit, point);
}

static void keep_least(void *context, int k, const double *modelled)
{
    line_search *line = context;
    cg_fit *fit = line->fit;
    const double loss = loss_of(fit, cg_point_at(fit, fit->offspring, k), modelled);
    if (!(loss < line->least_loss))
        return;
    *line = (line_search){fit, loss, k};
    memcpy(fit->best_trial, modelled, (size_t)fit->m * sizeof *modelled);
}

// In many dimensions a scattered point is always worse.
static int count_trials(const cg_fit *fit)
{
    return CG_STEP_LENGTHS + (fit->n == fit->group_count ? SCATTERED_POINTS : 0);
}

// Moves the point if that gains anything.
static cg_status take_step(cg_fit *fit, double *point, double *damping, double *gain, cg_error *err)
{
    const double scale = 1 / sqrt(1 + *damping), loss = loss_of(fit, point, fit->modelled);
    CG_TRY(find_step(fit, point, scale, err));
    for (int k = 0; k < count_trials(fit); k++)
        propose(fit, point, scale, k);
    line_search line = {fit, loss, CG_NONE};
    CG_TRY(cg_fit_run(fit, fit->offspring, count_trials(fit), keep_least, &line, err));
    *gain = loss - line.least_loss;
    const bool fell_short = line.best == CG_NONE || (line.best < CG_STEP_LENGTHS && lengths[line.best] < 0.3);
    *damping = fell_short ? 10 * (*damping + 1) : *damping / 10;
    if (line.best == CG_NONE)
        return CG_OK;
    memcpy(point, cg_point_at(fit, fit->offspring, line.best), (size_t)fit->n * sizeof *point);
    memcpy(fit->modelled, fit->best_trial, (size_t)fit->m * sizeof *point);
    cg_fit_score(fit, point, fit->modelled);
    cg_estimate_noise(fit->readings, fit->modelled, fit->m, fit->gauge_scratch);
    return CG_OK;
}

cg_status cg_fit_polish(cg_fit *fit, double *point, cg_error *err)
{
    CG_TRY(cg_fit_model(fit, point, fit->modelled, err));
    cg_estimate_noise(fit->readings, fit->modelled, fit->m, fit->gauge_scratch);
    const int cost = 2 * fit->group_count + (fit->n > fit->group_count) + count_trials(fit);
    double damping = 0, gain = 0;
    for (int step = 0, setbacks = 0; step < MAX_STEPS && setbacks < MAX_SETBACKS && cg_fit_can_afford(fit, cost);
         step++) {
        CG_TRY(take_step(fit, point, &damping, &gain, err));
        setbacks = gain < least_gain * (1 + fit->n / 20.0) ? setbacks + 1 : 0;
    }
    return CG_OK;
}
