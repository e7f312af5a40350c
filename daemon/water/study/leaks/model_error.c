#include "water/study/leaks/model_error.h"

#include "water/simulation/saved_state.h"

#include <math.h>
#include <string.h>

enum { SAMPLE_COUNT = 768 };

// Standard deviations: of the share of a window for which a switch is wrong; of a tank's level at the first reading
// and of its jump in a later window, as shares of its range; of the total demand in one window.
static const double switch_share = 0.5, first_level_share = 0.25, jump_share = 0.02, surge_share = 0.05;
// Of the samples' errors: the part that differs from window to window, and the part that all pipes have in common.
static const double fleeting_share = 0.3, common_share = 0.5;
static const double probe_rise_ft = 0.1;

// After the tanks and the switches, the trials of a window are these.
enum { SURGE, AGEING, OTHER_TRIALS };

typedef struct survey {
    cg_study *study;
    const cg_locate_request *request;
    cg_windows *windows;
    bool has_leak;
    size_t row_size; // windows times picks
    cg_variation variation;
    double *samples; // [SAMPLE_COUNT * row_size]

    int switch_count, trial_count;
    cg_edit *holds;    // [switch_count]
    cg_pick *statuses; // [switch_count]
    double *are_open;  // [switch_count]
    int *first;        // [trial_count + 1]
    cg_edit *edits;    // of the trials
    double *trials;    // [trial_count * row_size]
    double *changes;   // [row_size] scratch
} survey;

static cg_status find_switches(survey *s, cg_error *err)
{
    const cg_model *model = s->study->model;
    bool *is_switch = cg_study_alloc(s->study, (size_t)model->link_count, sizeof *is_switch, err);
    s->holds = cg_study_alloc(s->study, (size_t)model->link_count, sizeof *s->holds, err);
    s->statuses = cg_study_alloc(s->study, (size_t)model->link_count, sizeof *s->statuses, err);
    s->are_open = cg_study_alloc(s->study, (size_t)model->link_count, sizeof *s->are_open, err);
    if (!is_switch || !s->holds || !s->statuses || !s->are_open)
        return err->status;
    for (int c = 0; c < model->control_count; c++)
        is_switch[model->controls[c].link] |= model->controls[c].trigger <= CG_ABOVE;
    for (int a = 0; a < model->action_count; a++)
        is_switch[model->actions[a].link] = true;
    for (int k = 0; k < model->link_count; k++) {
        s->holds[s->switch_count] = cg_edit_of(CG_EDIT_HOLD, k, CG_SET, 1.0);
        s->statuses[s->switch_count] = (cg_pick){CG_FIELD_STATUS, k, 1.0};
        s->switch_count += is_switch[k];
    }
    return CG_OK;
}

static cg_status prepare(survey *s, cg_error *err)
{
    cg_study *study = s->study;
    CG_TRY(find_switches(s, err));
    s->row_size = (size_t)s->windows->count * (size_t)s->windows->pick_count;
    s->trial_count = s->windows->tank_count + s->switch_count + OTHER_TRIALS;
    const size_t trial_count = (size_t)s->trial_count;
    s->first = cg_study_alloc(study, trial_count + 1, sizeof *s->first, err);
    s->edits = cg_study_alloc(study, trial_count + (size_t)study->model->link_count, sizeof *s->edits, err);
    s->changes = cg_study_alloc(study, 1 + trial_count + SAMPLE_COUNT, s->row_size * sizeof(double), err);
    if (!s->first || !s->edits || !s->changes)
        return err->status;
    s->trials = s->changes + s->row_size;
    s->samples = s->trials + trial_count * s->row_size;
    return cg_variation_make(study, &s->request->uncertainty, &s->variation, err);
}

// Towards the middle of the tank, so that no limit is in the way.
static double rise_to_try_ft(const survey *s, int tank)
{
    const cg_tank *t = cg_windows_tank(s->windows, tank);
    const int node = s->windows->picks[s->windows->sensor_count + tank].index;
    const double head_ft = cg_state_tank_head_ft(s->study->model, s->study->start_state, node);
    return 2.0 * head_ft < t->min_head_ft + t->max_head_ft ? probe_rise_ft : -probe_rise_ft;
}

static cg_scenarios list_trials(survey *s)
{
    const cg_windows *windows = s->windows;
    const cg_model *model = windows->model;
    cg_edit *edit = s->edits;
    for (int tank = 0; tank < windows->tank_count; tank++)
        *edit++ = cg_edit_of(CG_EDIT_HEAD, windows->picks[windows->sensor_count + tank].index, CG_ADD,
                             rise_to_try_ft(s, tank));
    for (int i = 0; i < s->switch_count; i++)
        *edit++ = cg_edit_of(CG_EDIT_STATUS, s->holds[i].index, CG_SET, s->are_open[i] > 0.0 ? 0.0 : 1.0);
    *edit++ = cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER, CG_SCALE, 1.0 + surge_share);
    const double ageing = 1.0 - common_share * s->request->uncertainty.roughness_spread;
    for (int k = 0; k < model->link_count; k++)
        if (model->links[k].type <= CG_PIPE)
            *edit++ = cg_edit_of(CG_EDIT_ROUGHNESS, k, CG_SCALE, ageing);
    for (int i = 0; i < s->trial_count; i++)
        s->first[i] = i;
    s->first[s->trial_count] = (int)(edit - s->edits);
    cg_scenarios scenarios = s->study->base;
    scenarios.count = s->trial_count;
    scenarios.listed_first = s->first;
    scenarios.listed = s->edits;
    return scenarios;
}

static cg_status probe_window(survey *s, int w, double progress_to, cg_error *err)
{
    cg_study *study = s->study;
    cg_window *window = &s->windows->each[w];
    const size_t picks = (size_t)s->windows->pick_count, at = (size_t)w * picks;
    window->picked = cg_study_alloc(study, 1 + (size_t)s->windows->tank_count, picks * sizeof(double), err);
    if (!window->picked)
        return err->status;
    window->per_foot = window->picked + picks;
    cg_probe probe = {.pick_count = s->switch_count, .picks = s->statuses};
    if (s->switch_count > 0)
        CG_TRY(cg_probe_base(study, &probe, s->are_open, err));
    probe = (cg_probe){s->windows->pick_count, s->windows->picks, NULL, s->trials + at, s->row_size, 0, NULL};
    CG_TRY(cg_probe_base(study, &probe, window->picked, err));
    cg_scenarios scenarios = list_trials(s);
    CG_TRY(cg_probe_run(study, &scenarios, &probe, err));
    for (int tank = 0; tank < s->windows->tank_count; tank++) {
        for (size_t p = 0; p < picks; p++) {
            const double change = probe.changes[(size_t)tank * s->row_size + p];
            window->per_foot[(size_t)tank * picks + p] = isnan(change) ? 0.0 : change / rise_to_try_ft(s, tank);
        }
    }
    probe.changes = s->samples + at;
    study->progress_to = progress_to;
    CG_TRY(cg_variation_scenarios(study, &s->variation, SAMPLE_COUNT, &scenarios, err));
    return s->variation.edit_count > 0 ? cg_probe_run(study, &scenarios, &probe, err) : CG_OK;
}

static cg_status visit_window(survey *s, int w, double progress_to, cg_error *err)
{
    cg_study *study = s->study;
    cg_window *window = &s->windows->each[w];
    study->progress_from = study->progress_to;
    CG_TRY(cg_study_move_on(study, window->time_s, err));
    const cg_scenarios unheld = study->base;
    study->base.shared_count -= s->has_leak;
    CG_TRY(cg_study_share(study, s->holds, s->switch_count, err));
    window->base = study->base;
    window->state = study->start_state;
    window->pressure_ft = study->pressure_ft;
    CG_TRY(probe_window(s, w, progress_to, err));
    study->base = unheld;
    return CG_OK;
}

// A tank's jump is an inflow in one window; its error at the start is one that no time is left to even out.
static bool fold_upset(const survey *s, int trial, int w, double *vector)
{
    const cg_windows *windows = s->windows;
    const size_t picks = (size_t)windows->pick_count;
    double *changes = (double *)memset(s->changes, 0, s->row_size * sizeof(double)) + (size_t)w * picks;
    if (trial >= windows->tank_count) {
        const double scale = trial < windows->tank_count + s->switch_count ? switch_share : 1.0;
        for (size_t p = 0; p < picks; p++)
            changes[p] = scale * s->trials[(size_t)trial * s->row_size + (size_t)w * picks + p];
        return cg_windows_fold(windows, s->changes, vector);
    }
    const cg_tank *tank = cg_windows_tank(windows, trial);
    const cg_window *window = &windows->each[w];
    const double jump_ft = (w == 0 ? first_level_share : jump_share) * (tank->max_head_ft - tank->min_head_ft);
    changes[windows->sensor_count + trial] = window->length_s > 0 ? jump_ft * tank->area_ft2 / window->length_s : 0.0;
    const double early_share = window->end - window->first == 1 ? 1.0 : w == 0 ? 0.5 : 0.0;
    for (int sensor = 0; sensor < windows->sensor_count; sensor++)
        changes[sensor] = early_share * jump_ft * window->per_foot[(size_t)trial * picks + (size_t)sensor];
    return cg_windows_fold(windows, s->changes, vector);
}

// The samples are folded where they lie, each ahead of the next one's changes. Those without a solution are left out.
static cg_status add_samples(const survey *s, const cg_shift *shift, double *c, cg_error *err)
{
    const cg_windows *windows = s->windows;
    const int n = windows->entry_count;
    int count = 0;
    for (size_t k = 0; k < SAMPLE_COUNT; k++) {
        memcpy(s->changes, s->samples + k * s->row_size, s->row_size * sizeof(double));
        count += cg_windows_fold(windows, s->changes, s->samples + (size_t)count * (size_t)n);
    }
    CG_TRY(cg_covariance_add(shift, c, n, s->samples, NULL, count, err));
    for (int i = 0; i < n && count > 0; i++) {
        for (int j = 0; j <= i; j++) {
            const bool is_one_window = i / windows->sensor_count == j / windows->sensor_count;
            c[i * n + j] *= (1.0 + (is_one_window ? fleeting_share * fleeting_share : 0.0)) / count;
        }
    }
    const double *ageing = s->trials + (size_t)(s->trial_count - OTHER_TRIALS + AGEING) * s->row_size;
    return cg_covariance_add(shift, c, n, s->samples, NULL, cg_windows_fold(windows, ageing, s->samples), err);
}

static void add_bias(const cg_windows *windows, double bias_ft, double *c)
{
    const int n = windows->entry_count, m = windows->sensor_count;
    for (int i = 0; i < n; i++)
        for (int j = i % m; j <= i && windows->picks[i % m].field != CG_FIELD_FLOW; j += m)
            c[i * n + j] += bias_ft * bias_ft * windows->weights[i] * windows->weights[j];
}

cg_status cg_model_error_find(cg_study *study, const cg_locate_request *request, bool has_leak, cg_windows *windows,
                              const cg_shift *shift, cg_model_error *out, cg_error *err)
{
    survey s = {.study = study, .request = request, .windows = windows, .has_leak = has_leak};
    const double progress_from = study->progress_to, progress = shift->progress - progress_from;
    CG_TRY(prepare(&s, err));
    for (int w = 0; w < windows->count; w++)
        CG_TRY(visit_window(&s, w, progress_from + progress * (w + 1) / windows->count, err));
    const size_t n = (size_t)windows->entry_count;
    const int kinds = s.trial_count - OTHER_TRIALS + SURGE + 1;
    *out = (cg_model_error){0};
    out->covariance = cg_study_alloc(study, n + (size_t)kinds * (size_t)windows->count, n * sizeof(double), err);
    if (!out->covariance)
        return err->status;
    out->upsets = out->covariance + n * n;
    for (int trial = 0; trial < kinds; trial++) {
        for (int w = 0; w < windows->count; w++)
            out->upset_count += fold_upset(&s, trial, w, out->upsets + (size_t)out->upset_count * n);
        CG_TRY(cg_shift_poll(shift, err));
    }
    CG_TRY(add_samples(&s, shift, out->covariance, err));
    add_bias(windows, request->bias_ft, out->covariance);
    return CG_OK;
}
