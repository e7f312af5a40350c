// The readings' derivatives. Groups are few and may be of any property, so they take differences, all in one batch.
// Pipes are many, and take the engine's own Jacobian.
#include "water/study/calibrate/fit.h"

#include <string.h>

// Long enough to rise above the noise of a solve, and the rounding of a switch to a second.
static const double step_share = 0.01; // of a group's range

typedef struct differences {
    cg_fit *fit;
    const double *point;
} differences;

// A pump that switches across a reading makes one side jump, and then the other side tells the slope.
static double join_sides(double up, double down)
{
    if (isnan(up) || isnan(down))
        return isnan(up) ? down : up;
    const double lesser = fabs(up) < fabs(down) ? up : down;
    return fabs(up - down) > 2 * fabs(lesser) ? lesser : (up + down) / 2;
}

// Points come in pairs: one step to each side, or near a bound one and two steps away from it.
static double step_of(const cg_fit *fit, const double *point, int k)
{
    const cg_parameter *p = &fit->parameters[k / 2];
    const double step = step_share * (p->high - p->low), inwards = point[k / 2] + step > p->high ? -step : step;
    return k % 2 == 0 ? inwards : point[k / 2] - inwards < p->low || inwards < 0 ? 2 * inwards : -inwards;
}

static void take_difference(void *context, int k, const double *modelled)
{
    const differences *d = context;
    const cg_fit *fit = d->fit;
    const double step = step_of(fit, d->point, k);
    const bool goes_further = k % 2 == 1 && step * step_of(fit, d->point, k - 1) > 0;
    double *column = cg_fit_column(fit, k / 2);
    for (int j = 0; j < fit->m; j++) {
        const double slope = (modelled[j] - fit->modelled[j]) / step;
        column[j] = k % 2 == 0 ? slope : join_sides(column[j], goes_further ? 2 * slope - column[j] : slope);
    }
}

static cg_status differentiate_groups(cg_fit *fit, const double *point, cg_error *err)
{
    for (int k = 0; k < 2 * fit->group_count; k++) {
        double *moved = memcpy(cg_point_at(fit, fit->offspring, k), point, (size_t)fit->n * sizeof *point);
        moved[k / 2] += step_of(fit, point, k);
    }
    return cg_fit_run(fit, fit->offspring, 2 * fit->group_count, take_difference, &(differences){fit, point}, err);
}

typedef struct chain {
    cg_fit *fit;
    const double *point;
    const cg_model *model; // as the point has it
    unsigned variables;
} chain;

// The junction whose first demand this is, or CG_NONE.
static int junction_of(const cg_model *model, int demand)
{
    int low = 0, high = model->junction_count - 1;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (model->nodes[middle].first_demand < demand)
            low = middle + 1;
        else
            high = middle;
    }
    return model->nodes[low].first_demand == demand ? low : CG_NONE;
}

// Whether the engine has the derivative by all that the parameter sets or scales.
static bool is_chained(const chain *c, int i)
{
    const cg_parameter *p = &c->fit->parameters[i];
    bool has_all = p->form.property == CG_PROPERTY_ROUGHNESS || p->form.property == CG_PROPERTY_DEMAND;
    for (const cg_edit *e = p->edits; has_all && e < p->edits + p->edit_count && e->kind == CG_EDIT_BASE_DEMAND; e++)
        has_all = c->point[i] > 0 &&
                  (junction_of(c->model, e->index) != CG_NONE || c->model->demands[e->index].base_cfs == 0);
    return has_all;
}

// A value is in proportion to the operand of its edit.
static void chain_edit(const chain *c, const double *jacobian, const cg_edit *edit, int i)
{
    const cg_fit *fit = c->fit;
    const cg_model *model = c->model;
    const bool is_demand = edit->kind == CG_EDIT_BASE_DEMAND;
    const double value = is_demand ? model->demands[edit->index].base_cfs * model->units.flow_per_cfs
                                   : model->links[edit->index].roughness * model->units.roughness_per_internal;
    if (value == 0)
        return;
    const int at =
        is_demand ? cg_variable_at(model, c->variables, CG_BY_DEMAND) + junction_of(model, edit->index) : edit->index;
    const double slope = value * edit->factor / (edit->factor * c->point[i] + edit->offset);
    cg_reading_set_model(fit->readings, fit->m, jacobian + at,
                         (size_t)cg_variable_at(model, c->variables, CG_VARIABLE_COUNT), fit->trial);
    for (int j = 0; j < fit->m; j++)
        cg_fit_column(fit, i)[j] += slope * fit->trial[j];
}

static cg_status take_jacobian(void *context, const cg_batch_rows *rows, cg_error *err)
{
    const chain *c = context;
    const cg_fit *fit = c->fit;
    const double *jacobian = rows->values + (size_t)fit->options.time_count * (size_t)fit->options.pick_count;
    for (int i = 0; i < fit->n; i++) {
        if (!is_chained(c, i))
            continue;
        memset(cg_fit_column(fit, i), 0, (size_t)fit->m * sizeof(double));
        for (int e = 0; e < fit->parameters[i].edit_count; e++)
            chain_edit(c, jacobian, &fit->parameters[i].edits[e], i);
        CG_TRY(cg_shift_poll(&fit->equations.shift, err));
    }
    return CG_OK;
}

// Pipes can stand in for groups almost exactly, and the errors of differences would pass for what tells them apart. So
// groups of roughness and of demand take their columns from here too.
static cg_status differentiate_pipes(cg_fit *fit, const double *point, cg_error *err)
{
    cg_scenarios one = fit->scenarios;
    one.count = 1;
    one.cells = point;
    cg_task unmetered = {0}; // the study has reserved as much for its own
    cg_edited_model edited;
    chain c = {fit, point, &edited.model, 1U << CG_BY_ROUGHNESS};
    cg_status status = cg_edited_model_init(&edited, fit->study->model, &one, 0, 0, &unmetered, err);
    for (int i = 0; status == CG_OK && i < fit->group_count; i++)
        c.variables |=
            fit->parameters[i].form.property == CG_PROPERTY_DEMAND && is_chained(&c, i) ? 1U << CG_BY_DEMAND : 0;
    cg_batch_options options = fit->options;
    options.derivatives = (cg_derivative_options){c.variables, .is_jacobian = true};
    fit->equations.shift.progress = cg_search_spent(fit->search);
    if (status == CG_OK)
        status = cg_search_run(fit->search, &one, &options, take_jacobian, &c, err);
    cg_edited_model_release(&edited);
    return status;
}

cg_status cg_fit_jacobian(cg_fit *fit, const double *point, cg_error *err)
{
    CG_TRY(differentiate_groups(fit, point, err));
    if (fit->n > fit->group_count)
        CG_TRY(differentiate_pipes(fit, point, err));
    for (double *value = cg_fit_column(fit, 0); value < cg_fit_column(fit, fit->n); value++)
        *value = isfinite(*value) ? *value : 0;
    return CG_OK;
}

void cg_fit_weigh(cg_fit *fit, const double *worth, double scale)
{
    double *roots = fit->equations.scratch;
    for (int j = 0; j < fit->m; j++)
        roots[j] = sqrt(cg_reading_weight(fit->readings, j, fit->modelled[j]) *
                        (worth ? worth[fit->readings->each[j].gauge] : 1));
    for (int i = 0; i < fit->n; i++)
        for (int j = 0; j < fit->m; j++)
            cg_fit_column(fit, i)[j] *= roots[j] * scale * fit->parameters[i].spread;
}
