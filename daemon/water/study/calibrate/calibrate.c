#include "water/model/plan.h"
#include "water/study/calibrate/fit.h"

#include <string.h>

enum { FIRST_GENERATIONS = 8, MOST_STARTS = 5 };

typedef struct single_run {
    const cg_reading_set *readings;
    const cg_model *model;
    double *picked;
    int row;
    bool has_converged;
} single_run;

static void pick_values(void *context, const cg_instant *instant)
{
    single_run *run = context;
    const cg_reading_set *set = run->readings;
    run->has_converged &= instant->converged;
    if (run->row == set->time_count || instant->time_s != set->times_s[run->row])
        return;
    double *picked = run->picked + (size_t)run->row++ * (size_t)set->pick_count;
    for (const cg_pick *pick = set->picks; pick < set->picks + set->pick_count; pick++) {
        const double datum_ft = pick->field == CG_FIELD_PRESSURE ? run->model->nodes[pick->index].elevation_ft : 0;
        *picked++ =
            pick->field == CG_FIELD_FLOW ? instant->flow_cfs[pick->index] : instant->head_ft[pick->index] - datum_ft;
    }
}

// The parameters at their values, by a single run over all the readings.
static cg_status confirm(cg_calibration *c, const cg_parameters *parameters, double *modelled, cg_error *err)
{
    cg_study *study = c->search->study;
    const cg_reading_set *set = c->readings;
    const size_t cell_count = (size_t)set->time_count * (size_t)set->pick_count;
    const cg_scenarios base = study->base;
    cg_scenarios scenario;
    CG_TRY(cg_study_share(study, set->edits + set->hydrant_edit_count, set->edit_count - set->hydrant_edit_count, err));
    CG_TRY(cg_parameters_at_values(parameters, study, &scenario, err));
    study->base = base;
    single_run run = {set, NULL, cg_study_alloc(study, cell_count, sizeof(double), err), 0, true};
    if (!run.picked)
        return err->status;
    for (size_t i = 0; i < cell_count; i++)
        run.picked[i] = NAN;
    cg_edited_model edited;
    cg_status status = cg_edited_model_init(&edited, study->model, &scenario, 0, 0, study->request.task, err);
    run.model = &edited.model;
    const cg_run_options options = {.duration_s = set->times_s[set->time_count - 1], .scenarios = &scenario};
    if (status == CG_OK)
        status = cg_search_confirm(c->search, &options, pick_values, &run, err);
    cg_edited_model_release(&edited);
    cg_reading_set_model(set, set->count, run.picked, 1, modelled);
    c->has_converged = run.has_converged;
    return status;
}

// Each start searches for longer than the one before. Scores closer than a few units are the same optimum, polished
// to a slightly different end.
static cg_status fit_groups(cg_calibration *c, cg_fit *fit, double *best, double *point, cg_error *err)
{
    const double share = c->parameters->count > fit->n ? 0.4 : 0.7, same = 3 + 0.005 * fit->m;
    const size_t point_bytes = (size_t)fit->n * sizeof *point;
    double best_score = INFINITY;
    do {
        memcpy(point, best, point_bytes);
        const int generations = (FIRST_GENERATIONS + fit->n / 4) << c->start_count;
        CG_TRY(cg_fit_explore(fit, generations, share, c->start_count == 0, point, err));
        CG_TRY(cg_fit_polish(fit, point, err));
        const double score = cg_fit_score(fit, point, fit->modelled);
        c->starts_agree = fabs(score - best_score) < same && cg_search_goes_on(c->search);
        if (score < best_score) {
            best_score = score;
            memcpy(best, point, point_bytes);
        }
    } while (++c->start_count < MOST_STARTS && !c->starts_agree && cg_search_spent(c->search) < share &&
             cg_search_goes_on(c->search));
    return CG_OK;
}

static void set_values(cg_parameters *parameters, const double *point)
{
    for (int i = 0; i < parameters->count; i++)
        parameters->each[i].value = point[i];
}

static void choose_backend(cg_calibration *c, const cg_fit *fit)
{
    cg_study *study = c->search->study;
    const bool lacks_jacobian =
        c->parameters->count > c->parameters->group_count && study->request.network->net.core_count > 0;
    if (lacks_jacobian && !study->request.must_use)
        study->gpu = NULL;
    // Half of the batches are a polishing step's, of a few dozen.
    cg_scenarios usual = fit->scenarios;
    usual.count = 32 + 4 * fit->n;
    study->request.duration_s = fit->options.duration_s;
    cg_search_choose_backend(c->search, &usual);
}

static cg_status fit_parameters(cg_calibration *c, cg_fit *fit, cg_error *err)
{
    cg_parameters *parameters = c->parameters;
    const cg_reading_set *set = c->readings;
    const int n = parameters->count;
    double *point = cg_study_alloc(fit->study, 2 * (size_t)n, sizeof *point, err), *spare = point + n;
    if (!point)
        return err->status;
    for (int i = 0; i < n; i++)
        point[i] = parameters->each[i].prior;
    CG_TRY(cg_fit_choose(fit, parameters, parameters->group_count, set->kept_count, err));
    choose_backend(c, fit);
    CG_TRY(fit_groups(c, fit, point, spare, err));
    CG_TRY(cg_fit_choose(fit, parameters, n, set->kept_count, err));
    if (n > parameters->group_count)
        CG_TRY(cg_fit_polish(fit, point, err));
    set_values(parameters, point);
    if (set->kept_count < set->count)
        CG_TRY(confirm(c, parameters, c->forecast, err));
    if (set->kept_count < set->count && c->uses_held_out && cg_search_goes_on(c->search)) {
        CG_TRY(cg_fit_choose(fit, parameters, n, set->count, err));
        CG_TRY(cg_fit_polish(fit, point, err));
        set_values(parameters, point);
    }
    c->fitted_count = fit->m;
    const double evaluations = c->search->evaluations;
    CG_TRY(cg_fit_errors(fit, point, spare, err));
    c->search->evaluations = fmin(evaluations, c->search->most_evaluations); // the errors are no part of the search
    for (int i = 0; i < n; i++)
        parameters->each[i].error = spare[i];
    return confirm(c, parameters, c->after, err);
}

static cg_status calibrate(cg_calibration *c, cg_fit *fit, cg_error *err)
{
    cg_reading_set *set = c->readings;
    const size_t count = (size_t)set->count;
    c->before = cg_study_alloc(fit->study, 3 * count, sizeof(double), err);
    if (!c->before)
        return err->status;
    c->after = c->before + count;
    c->forecast = c->after + count;
    CG_TRY(cg_fit_allocate(fit, c->parameters->count, err));
    CG_TRY(cg_study_share(fit->study, set->edits, set->hydrant_edit_count, err));
    CG_TRY(confirm(c, &(cg_parameters){.each = c->parameters->each}, c->before, err));
    memcpy(c->after, c->before, count * sizeof(double));
    memcpy(c->forecast, c->before, count * sizeof(double));
    if (c->parameters->count > 0) {
        CG_TRY(fit_parameters(c, fit, err));
    } else {
        fit->study->gpu = fit->study->request.must_use ? fit->study->gpu : NULL;
        CG_TRY(cg_fit_choose(fit, c->parameters, 0, set->count, err));
        CG_TRY(cg_fit_model(fit, NULL, c->after, err));
        cg_estimate_noise(set, c->after, set->count, fit->gauge_scratch);
    }
    c->misfit_before = cg_misfit(cg_unlikeliness(set, c->before, set->count, fit->gauge_scratch), set->count);
    c->misfit_after = cg_misfit(cg_unlikeliness(set, c->after, set->count, fit->gauge_scratch), set->count);
    cg_search_settle(c->search, c->misfit_after, c->has_converged);
    return CG_OK;
}

cg_status cg_calibrate(cg_calibration *calibration, cg_error *err)
{
    cg_study *study = calibration->search->study;
    const cg_scenarios base = study->base; // without the hydrant tests
    cg_fit fit = {.search = calibration->search,
                  .study = study,
                  .parameters = calibration->parameters->each,
                  .group_count = calibration->parameters->group_count,
                  .readings = calibration->readings,
                  .random = cg_random_stream(calibration->search->seed, 0)};
    const cg_status status = calibrate(calibration, &fit, err);
    study->base = base;
    return status;
}
