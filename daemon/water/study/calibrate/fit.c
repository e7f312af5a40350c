#include "water/study/calibrate/fit.h"

#include <string.h>

static const double most_jacobian = 30e6; // values by roughness, and as many by demand

cg_status cg_fit_allocate(cg_fit *fit, int parameter_count, cg_error *err)
{
    const cg_reading_set *set = fit->readings;
    const size_t n = (size_t)parameter_count, m = (size_t)set->count, side = n < m ? n : m;
    const size_t gauges = (size_t)set->gauge_count;
    const double picked = (double)set->time_count * set->pick_count;
    if (parameter_count > fit->group_count &&
        (side > CG_MAX_NORMAL_SIDE ||
         picked * fmax(fit->study->model->link_count, fit->study->model->node_count) > most_jacobian))
        return cg_fail(err, CG_ERR_LIMIT,
                       "%d pipes and %zu readings are too many to fit together: use groups, or fewer readings",
                       parameter_count - fit->group_count, m);
    const size_t cells =
        CG_MAX_POINTS * (size_t)fit->group_count + (2 * (size_t)fit->group_count + CG_STEP_LENGTHS) * n;
    const struct {
        double **array;
        size_t count;
    } arrays[] = {{&fit->points, cells},
                  {&fit->offspring, cells},
                  {&fit->scores, CG_MAX_POINTS},
                  {&fit->modelled, m},
                  {&fit->trial, m},
                  {&fit->best_trial, m},
                  {&fit->gauge_scratch, CG_NOISE_SCRATCH * gauges},
                  {&fit->worth, gauges},
                  {&fit->step, n},
                  {&fit->draw, n},
                  {&fit->equations.columns, n * m},
                  {&fit->equations.factor, side * side},
                  {&fit->equations.scratch, m}};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (!(*arrays[i].array = cg_study_alloc(fit->study, arrays[i].count, sizeof(double), err)))
            return err->status;
    fit->equations.shift = (cg_shift){fit->study->request.pool, fit->study->request.task, 0};
    return CG_OK;
}

cg_status cg_fit_choose(cg_fit *fit, const cg_parameters *parameters, int n, int m, cg_error *err)
{
    const cg_reading_set *set = fit->readings;
    int last_cell = 0;
    for (const cg_gauge_reading *r = set->each; r < set->each + m; r++) {
        const int cell = r->cell > r->less_cell ? r->cell : r->less_cell;
        last_cell = cell > last_cell ? cell : last_cell;
    }
    const int time_count = last_cell / set->pick_count + 1;
    fit->n = fit->equations.parameter_count = n;
    fit->m = fit->equations.reading_count = m;
    fit->options = (cg_batch_options){.duration_s = set->times_s[time_count - 1],
                                      .goes_on_unbalanced = true,
                                      .starts_cold = true,
                                      .pick_count = set->pick_count,
                                      .time_count = time_count,
                                      .picks = set->picks,
                                      .times_s = set->times_s};
    return cg_parameters_in_cells(parameters, n, fit->study, &fit->scenarios, err);
}

typedef struct viewer {
    cg_fit *fit;
    cg_point_sink *see;
    void *context;
} viewer;

static cg_status show_rows(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    const viewer *v = context;
    for (int i = 0; i < rows->count; i++) {
        cg_reading_set_model(v->fit->readings, v->fit->m, rows->values + (size_t)i * rows->stride, 1, v->fit->trial);
        v->see(v->context, rows->first + i, v->fit->trial);
    }
    return CG_OK;
}

cg_status cg_fit_run(cg_fit *fit, const double *points, int count, cg_point_sink *see, void *context, cg_error *err)
{
    cg_scenarios scenarios = fit->scenarios;
    scenarios.count = count;
    scenarios.cells = points;
    return cg_search_run(fit->search, &scenarios, &fit->options, show_rows, &(viewer){fit, see, context}, err);
}

static void leave_in_trial(void *context, int point, const double *modelled)
{
    (void)context, (void)point, (void)modelled;
}

cg_status cg_fit_model(cg_fit *fit, const double *point, double *modelled, cg_error *err)
{
    CG_TRY(cg_fit_run(fit, point, 1, leave_in_trial, NULL, err));
    memcpy(modelled, fit->trial, (size_t)fit->m * sizeof *modelled);
    return CG_OK;
}

bool cg_fit_can_afford(cg_fit *fit, int evaluations)
{
    if (cg_search_goes_on(fit->search) && cg_search_room(fit->search, evaluations) < evaluations)
        fit->search->end = CG_SEARCH_OUT_OF_EVALUATIONS;
    return fit->search->end == CG_SEARCH_FINISHED;
}

double cg_fit_prior_loss(const cg_fit *fit, const double *point)
{
    double loss = 0;
    for (int i = 0; i < fit->n; i++) {
        const double z = (point[i] - fit->parameters[i].prior) / fit->parameters[i].spread;
        loss += z * z / 2;
    }
    return loss;
}

double cg_fit_score(cg_fit *fit, const double *point, const double *modelled)
{
    const double unlikeliness = cg_unlikeliness(fit->readings, modelled, fit->m, fit->gauge_scratch);
    cg_search_offer(fit->search, cg_misfit(unlikeliness, fit->m), true);
    return unlikeliness + cg_fit_prior_loss(fit, point);
}
