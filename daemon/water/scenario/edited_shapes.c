#include "water/scenario/edited_shapes.h"
#include "water/model/pump_curves.h"
#include "water/model/scalar.h"

#include <string.h>

static void refit_tank(cg_model *model, int t)
{
    cg_tank *tank = &model->tanks[t];
    if (tank->volume_curve != CG_NONE)
        tank->min_volume_ft3 = cg_model_tank_volume_ft3(model, t, tank->min_head_ft);
    else if (!tank->has_min_volume)
        tank->min_volume_ft3 =
            tank->area_ft2 * (tank->min_head_ft - model->nodes[model->junction_count + t].elevation_ft);
    tank->max_volume_ft3 = cg_model_tank_volume_ft3(model, t, tank->max_head_ft);
    tank->initial_head_ft = fmin(fmax(tank->initial_head_ft, tank->min_head_ft), tank->max_head_ft);
    tank->initial_volume_ft3 = cg_model_tank_volume_ft3(model, t, tank->initial_head_ft);
}

static void edit_elevation(cg_model *model, const cg_edit *edit)
{
    cg_node *node = &model->nodes[edit->index];
    const double before_ft = node->elevation_ft;
    node->elevation_ft = cg_edit_applied(edit, before_ft);
    const int t = edit->index - model->junction_count;
    if (t < 0) {
        model->elevation_ft[edit->index] = node->elevation_ft;
        return;
    }
    model->tanks[t].min_head_ft += node->elevation_ft - before_ft;
    model->tanks[t].max_head_ft += node->elevation_ft - before_ft;
    model->tanks[t].initial_head_ft += node->elevation_ft - before_ft;
}

static void edit_tank(cg_model *model, const cg_edit *edit)
{
    const int t = edit->index - model->junction_count;
    cg_tank *tank = &model->tanks[t];
    if (edit->kind == CG_EDIT_TANK_AREA)
        tank->area_ft2 = edit->offset;
    else
        *(edit->kind == CG_EDIT_MIN_LEVEL ? &tank->min_head_ft : &tank->max_head_ft) =
            model->nodes[edit->index].elevation_ft + edit->offset;
}

static void edit_curve(cg_model *model, const cg_edit *edit, const double *points)
{
    cg_curve *curve = &model->curves[edit->index];
    curve->first = model->curve_point_count;
    curve->count = (int)edit->offset;
    memcpy(model->curve_points + curve->first, points, (size_t)curve->count * sizeof(cg_point));
    model->curve_point_count += curve->count;
}

static void edit_price(cg_model *model, double price_per_kwh)
{
    model->price_per_kwh = price_per_kwh;
    for (cg_pump *pump = model->pumps; pump < model->pumps + model->pump_count; pump++)
        pump->price_per_kwh = pump->has_own_price ? pump->price_per_kwh : price_per_kwh;
}

bool cg_shape_edit_model(cg_model *model, const cg_model *original, const cg_edit *edit, const double *points)
{
    const int i = edit->index;
    if (edit->kind == CG_EDIT_ELEVATION)
        edit_elevation(model, edit);
    else if (CG_EDITS_TANK_SIZE(edit->kind))
        edit_tank(model, edit);
    else if (edit->kind == CG_EDIT_CURVE)
        edit_curve(model, edit, points);
    else if (edit->kind == CG_EDIT_LINK_CURVE && original->links[i].type == CG_PUMP)
        model->pumps[original->links[i].pump].curve = (int)edit->offset;
    else if (edit->kind == CG_EDIT_LINK_CURVE)
        model->links[i].curve = (int)edit->offset;
    else if (edit->kind == CG_EDIT_CONTROL_HEAD)
        model->controls[i].head_ft = edit->offset;
    else if (edit->kind == CG_EDIT_CONTROL_TIME)
        model->controls[i].time_s = (int)edit->offset;
    else if (edit->kind == CG_EDIT_CONTROL_ENABLED)
        model->controls[i].enabled = edit->offset > 0;
    else if (edit->kind == CG_EDIT_PARAMETER && i == CG_ENERGY_PRICE)
        edit_price(model, edit->offset);
    else
        return false;
    return true;
}

static bool is_new(const cg_model *model, const cg_model *original, int curve)
{
    return curve != CG_NONE && model->curves[curve].first != original->curves[curve].first;
}

static void follow_curves(cg_model *model, const cg_model *original)
{
    for (int p = 0; model->pumps != original->pumps && p < model->pump_count; p++) {
        cg_pump *pump = &model->pumps[p];
        if (pump->curve != original->pumps[p].curve || is_new(model, original, pump->curve))
            cg_pump_fit(&model->units, model->curve_points + model->curves[pump->curve].first,
                        model->curves[pump->curve].count, pump);
    }
    for (int t = 0; model->curves != original->curves && t < model->tank_count; t++) {
        cg_tank *tank = &model->tanks[t];
        if (tank->area_ft2 == 0 || !is_new(model, original, tank->volume_curve))
            continue;
        const cg_point *first = model->curve_points + model->curves[tank->volume_curve].first;
        const cg_point *last = first + model->curves[tank->volume_curve].count - 1;
        const double per_ft = model->units.length_per_ft;
        tank->area_ft2 = (last->y - first->y) / (last->x - first->x) / (per_ft * per_ft);
    }
}

static bool is_reshaped(const cg_model *model, const cg_model *original, int t)
{
    const cg_tank *now = &model->tanks[t], *old = &original->tanks[t];
    return now->area_ft2 > 0 && (now->area_ft2 != old->area_ft2 || now->min_head_ft != old->min_head_ft ||
                                 now->max_head_ft != old->max_head_ft || is_new(model, original, now->volume_curve));
}

void cg_shape_finish_model(cg_model *model, const cg_model *original)
{
    follow_curves(model, original);
    for (int t = 0; model->tanks != original->tanks && t < model->tank_count; t++)
        if (is_reshaped(model, original, t))
            refit_tank(model, t);
    for (int c = 0; model->controls != original->controls && c < model->control_count; c++) {
        const int node = model->controls[c].node;
        if (node != CG_NONE)
            model->controls[c].head_ft += model->nodes[node].elevation_ft - original->nodes[node].elevation_ft;
    }
    for (int k = 0; model->links != original->links && k < model->link_count; k++) {
        cg_link *link = &model->links[k];
        if (link->type > CG_PIPE || link->diameter_ft > CG_ABSENT_FT)
            continue;
        link->diameter_ft = original->links[k].diameter_ft;
        link->wall_per_day = cg_model_wall_per_day(model, link);
        link->leak_area = link->leak_expansion = 0;
        link->state = CG_CLOSED;
        link->is_absent = link->is_held = true;
    }
}
