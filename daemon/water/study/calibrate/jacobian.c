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

static double *column_of(const cg_fit *fit, int parameter)
{
    return fit->equations.columns + (size_t)parameter * (size_t)fit->m;
}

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
    double *column = column_of(fit, k / 2);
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

typedef struct pipes {
    cg_fit *fit;
    const double *point;
    const cg_model *model; // as the point has it
} pipes;

// Adds the derivative by the logarithm of a pipe's roughness, times `share`.
static void add_pipe(const pipes *p, const double *jacobian, int k, double share, double *column)
{
    const cg_fit *fit = p->fit;
    const double roughness = p->model->links[k].roughness * p->model->units.roughness_per_internal;
    cg_reading_set_model(fit->readings, fit->m, jacobian + k, (size_t)p->model->link_count, fit->trial);
    for (int j = 0; j < fit->m; j++)
        column[j] += share * roughness * fit->trial[j];
}

// The readings cannot tell a group's roughness from that of its pipes. Differences would seem to, by their own errors,
// so such a group's column is made from the pipes'.
static void sum_group(const pipes *p, const double *jacobian, int i)
{
    const cg_fit *fit = p->fit;
    const cg_parameter *group = &fit->parameters[i];
    double *column = memset(column_of(fit, i), 0, (size_t)fit->m * sizeof *column);
    for (const cg_edit *edit = group->edits; edit < group->edits + group->edit_count; edit++) {
        const double share = edit->factor / (edit->factor * p->point[i] + edit->offset);
        add_pipe(p, jacobian, edit->index, share, column);
    }
}

static cg_status take_jacobian(void *context, const cg_batch_rows *rows, cg_error *err)
{
    (void)err;
    const pipes *p = context;
    const cg_fit *fit = p->fit;
    const double *jacobian = rows->values + (size_t)fit->options.time_count * (size_t)fit->options.pick_count;
    memset(column_of(fit, fit->group_count), 0, (size_t)(fit->n - fit->group_count) * (size_t)fit->m * sizeof(double));
    for (int i = 0; i < fit->n; i++) {
        if (i >= fit->group_count)
            add_pipe(p, jacobian, fit->parameters[i].pipe, 1 / p->point[i], column_of(fit, i));
        else if (fit->parameters[i].form.property == CG_PROPERTY_ROUGHNESS)
            sum_group(p, jacobian, i);
    }
    return CG_OK;
}

static cg_status differentiate_pipes(cg_fit *fit, const double *point, cg_error *err)
{
    cg_scenarios one = fit->scenarios;
    one.count = 1;
    one.cells = point;
    cg_batch_options options = fit->options;
    options.derivatives = (cg_derivative_options){1U << CG_BY_ROUGHNESS, .is_jacobian = true};
    cg_task unmetered = {0}; // the study has reserved as much for its own
    cg_edited_model edited;
    cg_status status = cg_edited_model_init(&edited, fit->study->model, &one, 0, 0, &unmetered, err);
    if (status == CG_OK)
        status = cg_search_run(fit->search, &one, &options, take_jacobian, &(pipes){fit, point, &edited.model}, err);
    cg_edited_model_release(&edited);
    return status;
}

cg_status cg_fit_jacobian(cg_fit *fit, const double *point, cg_error *err)
{
    CG_TRY(differentiate_groups(fit, point, err));
    if (fit->n > fit->group_count)
        CG_TRY(differentiate_pipes(fit, point, err));
    for (double *value = column_of(fit, 0); value < column_of(fit, fit->n); value++)
        *value = isfinite(*value) ? *value : 0;
    return CG_OK;
}
