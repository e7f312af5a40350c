#include "water/study/peak.h"

#include <math.h>

enum { DAY_S = 86400 };

typedef struct series {
    const double *factors;
    int count;        // 0 for a constant 1
    double users_cfs; // the positive base demands that follow it
} series;

// The demands as the scenario's edits have left them.
typedef struct demands {
    const cg_model *model;
    const cg_scenarios *scenario;
    cg_demand *categories; // [demand_count]
    double *extra_cfs;     // [junction_count]
    series *patterns;      // [pattern_count], indexed from CG_NONE
    int pattern_count;
    double multiplier, total_extra_cfs;
} demands;

static void apply(demands *d, const cg_edit *edit)
{
    const int i = edit->index;
    if (edit->kind == CG_EDIT_PARAMETER && i == CG_DEMAND_MULTIPLIER)
        d->multiplier = cg_edit_applied(edit, d->multiplier);
    else if (edit->kind == CG_EDIT_PATTERN)
        d->patterns[i + 1] = (series){d->scenario->series + (int)edit->factor, (int)edit->offset, 0};
    else if (edit->kind == CG_EDIT_BASE_DEMAND)
        d->categories[i].base_cfs = cg_edit_applied(edit, d->categories[i].base_cfs);
    else if (edit->kind == CG_EDIT_DEMAND_PATTERN)
        d->categories[i].pattern = (int)edit->offset;
    else if (edit->kind == CG_EDIT_EXTRA_DEMAND)
        d->extra_cfs[i] = cg_edit_applied(edit, d->extra_cfs[i]);
}

// Applies the edits of this time, and returns the time of the next.
static int apply_due(demands *d, int time_s)
{
    int next_s = CG_MAX_TIME_S + 1;
    for (int e = 0; e < d->scenario->shared_count; e++) {
        const cg_edit *edit = &d->scenario->shared[e];
        const int due_s = edit->time_s == CG_NONE ? 0 : edit->time_s;
        if (due_s == time_s)
            apply(d, edit);
        else if (due_s > time_s && due_s < next_s)
            next_s = due_s;
    }
    for (int p = 0; p < d->pattern_count; p++)
        d->patterns[p].users_cfs = 0;
    for (int c = 0; c < d->model->demand_count; c++)
        d->patterns[d->categories[c].pattern + 1].users_cfs += fmax(d->categories[c].base_cfs, 0);
    d->total_extra_cfs = 0;
    for (int j = 0; j < d->model->junction_count; j++)
        d->total_extra_cfs += fmax(d->extra_cfs[j], 0);
    return next_s;
}

static double total_cfs(const demands *d, int period)
{
    double sum_cfs = 0;
    for (const series *p = d->patterns; p < d->patterns + d->pattern_count; p++)
        sum_cfs += p->users_cfs * (p->count > 0 ? fmax(p->factors[period % p->count], 0) : 1);
    return sum_cfs * d->multiplier + d->total_extra_cfs;
}

static cg_status read_demands(cg_study *study, demands *d, cg_error *err)
{
    const cg_model *model = study->model;
    *d = (demands){.model = model, .scenario = &study->base, .multiplier = model->options.demand_multiplier};
    d->pattern_count = 1 + model->pattern_count + study->base.spare_pattern_count;
    d->categories = cg_study_alloc(study, (size_t)model->demand_count, sizeof *d->categories, err);
    d->extra_cfs = cg_study_alloc(study, (size_t)model->junction_count, sizeof *d->extra_cfs, err);
    d->patterns = cg_study_alloc(study, (size_t)d->pattern_count, sizeof *d->patterns, err);
    if (!d->categories || !d->extra_cfs || !d->patterns)
        return CG_ERR_MEMORY;
    for (int c = 0; c < model->demand_count; c++)
        d->categories[c] = model->demands[c];
    for (int p = 0; p < model->pattern_count; p++)
        d->patterns[p + 1] = (series){model->factors + model->patterns[p].first, model->patterns[p].count, 0};
    return CG_OK;
}

cg_status cg_study_find_peak(cg_study *study, int *time_s, cg_error *err)
{
    const double rounding = 1e-12; // equal peaks go to the first
    const cg_times *times = &study->model->times;
    demands d;
    if (read_demands(study, &d, err) != CG_OK)
        return err->status;
    int edit_s = apply_due(&d, 0);
    double peak_cfs = -1;
    *time_s = 0;
    for (int now_s = 0; now_s <= times->duration_s || now_s < DAY_S;) {
        CG_TRY(cg_task_poll(study->request.task, 0, 1, err));
        if (now_s == edit_s)
            edit_s = apply_due(&d, now_s);
        const int shifted_s = now_s + times->pattern_start_s;
        const double now_cfs = total_cfs(&d, shifted_s / times->pattern_step_s);
        if (now_cfs > peak_cfs * (1 + rounding)) {
            peak_cfs = now_cfs;
            *time_s = now_s;
        }
        now_s += times->pattern_step_s - shifted_s % times->pattern_step_s;
        now_s = edit_s < now_s ? edit_s : now_s;
    }
    return CG_OK;
}
