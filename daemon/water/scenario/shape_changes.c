// Changes to tanks' sizes, curves and controls. What a file would refuse is refused here, which takes knowing each tank
// and curve as the changes so far leave it.
#include "water/model/pump_curves.h"
#include "water/scenario/change_step.h"
#include "water/scenario/steps.h"

#include <math.h>
#include <string.h>

enum { DAY_S = 86400 };
enum { AS_HEAD = 1, AS_VOLUME = 2, AS_LOSS = 4 }; // the uses of a curve that ask something of it

// A tank's levels in the file's units, or a curve's place and number of points among the builder's series.
typedef struct pair {
    double first, second;
} pair;

typedef struct tracked {
    pair shared, own;
    int scenario; // whose `own` it is
    int uses;     // of a curve: in the file, or in any scenario so far
} tracked;

struct cg_shapes {
    tracked *curves; // [curve_count]
    tracked tanks[]; // [tank_count]
};

static int use_by(const cg_link *link)
{
    return link->type == CG_PUMP ? AS_HEAD : link->type == CG_GPV ? AS_LOSS : 0;
}

static pair file_levels(const cg_model *model, int t)
{
    const double floor_ft = model->nodes[model->junction_count + t].elevation_ft, per_ft = model->units.length_per_ft;
    return (pair){(model->tanks[t].min_head_ft - floor_ft) * per_ft, (model->tanks[t].max_head_ft - floor_ft) * per_ft};
}

static cg_status start_tracking(cg_builder *builder, cg_error *err)
{
    const cg_model *model = builder->model;
    const size_t count = (size_t)model->tank_count + (size_t)model->curve_count;
    if (builder->shapes)
        return CG_OK;
    struct cg_shapes *shapes = cg_builder_alloc(builder, 1, sizeof *shapes + count * sizeof(tracked), err);
    if (!shapes)
        return err->status;
    const struct cg_shapes *base = builder->steps ? builder->steps->base_builder.shapes : NULL;
    shapes->curves = shapes->tanks + model->tank_count;
    for (size_t i = 0; i < count; i++)
        shapes->tanks[i] = (tracked){.scenario = CG_NONE};
    for (int t = 0; t < model->tank_count; t++) {
        shapes->tanks[t].shared = base ? base->tanks[t].shared : file_levels(model, t);
        if (model->tanks[t].volume_curve != CG_NONE)
            shapes->curves[model->tanks[t].volume_curve].uses |= AS_VOLUME;
    }
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        const int curve = link->type == CG_PUMP ? model->pumps[link->pump].curve : link->curve;
        if (curve != CG_NONE)
            shapes->curves[curve].uses |= use_by(link);
    }
    builder->shapes = shapes;
    return CG_OK;
}

// In the present scenario, or in all while changes are shared.
static pair *present(const cg_builder *builder, tracked *item)
{
    if (builder->scenario == CG_NONE)
        return &item->shared;
    if (item->scenario != builder->scenario)
        item->own = item->shared;
    item->scenario = builder->scenario;
    return &item->own;
}

static const cg_point *present_points(const cg_builder *builder, int curve, int *count)
{
    const pair *place = present(builder, &builder->shapes->curves[curve]);
    const cg_model *model = builder->model;
    *count = place->second > 0 ? (int)place->second : model->curves[curve].count;
    return place->second > 0 ? (const cg_point *)builder->series.items + (size_t)place->first
                             : model->curve_points + model->curves[curve].first;
}

static cg_status check_curve(cg_builder *builder, int curve, cg_error *err)
{
    int count = 0;
    const cg_point *points = present_points(builder, curve, &count);
    const int uses = builder->shapes->curves[curve].uses;
    const char *id = builder->model->curves[curve].id;
    if ((uses & AS_HEAD) &&
        !(cg_pump_fit(&builder->model->units, points, count, &(cg_pump){0}) && cg_heads_fall(points, count)))
        return cg_fail(err, CG_ERR_INPUT,
                       "curve '%.100s' cannot be a pump's: the head must start above zero and fall steadily as the "
                       "flow rises",
                       id);
    if ((uses & (AS_VOLUME | AS_LOSS)) && count < 2)
        return cg_fail(err, CG_ERR_INPUT, "curve '%.100s' needs at least two points for a %s", id,
                       uses & AS_VOLUME ? "tank" : "valve");
    for (int i = 1; (uses & AS_VOLUME) && i < count; i++)
        if (points[i].y <= points[i - 1].y)
            return cg_fail(err, CG_ERR_INPUT, "the volume curve '%.100s' must rise with the level", id);
    return cg_builder_work(builder, (unsigned)count, err);
}

cg_status cg_change_curve(cg_builder *builder, int curve, const cg_point *points, size_t count, cg_error *err)
{
    const double least_step = 1e-12;
    CG_TRY(start_tracking(builder, err));
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(points[i].x) <= CG_MOST && fabs(points[i].y) <= CG_MOST))
            return cg_fail(err, CG_ERR_INPUT, "point %zu must be two numbers from -1e+12 to 1e+12", i);
        if (i > 0 && points[i].x - points[i - 1].x < least_step)
            return cg_fail(err, CG_ERR_INPUT, "the x values must increase, but %g follows %g", points[i].x,
                           points[i - 1].x);
    }
    cg_growing_list *series = &builder->series;
    CG_TRY(cg_builder_make_room(builder, series, 2 * count + 1, sizeof(double), err));
    if (series->count % 2 != 0) // the engine counts points from the start of the series
        ((double *)series->items)[series->count++] = 0;
    cg_edit edit = cg_edit_of(CG_EDIT_CURVE, curve, CG_SET, (double)count);
    edit.factor = series->count;
    *present(builder, &builder->shapes->curves[curve]) = (pair){edit.factor / 2, edit.offset};
    memcpy((double *)series->items + series->count, points, count * sizeof *points);
    series->count += 2 * (int)count;
    CG_TRY(check_curve(builder, curve, err));
    return cg_builder_add(builder, edit, err);
}

static cg_status check_tank(const cg_builder *builder, int t, cg_error *err)
{
    const cg_model *model = builder->model;
    const pair levels = *present(builder, &builder->shapes->tanks[t]);
    const char *id = model->nodes[model->junction_count + t].id;
    const int curve = model->tanks[t].volume_curve;
    if (levels.first > levels.second)
        return cg_fail(err, CG_ERR_INPUT, "the min_level of tank '%.100s' (%g) is above its max_level (%g)", id,
                       levels.first, levels.second);
    int count = 0;
    const cg_point *points = curve == CG_NONE ? NULL : present_points(builder, curve, &count);
    const double slack = 1e-6;
    if (points && (levels.first < points[0].x - slack || levels.second > points[count - 1].x + slack))
        return cg_fail(err, CG_ERR_INPUT,
                       "the volume curve '%.100s' covers levels %g to %g, but tank '%.100s' runs from %g to %g",
                       model->curves[curve].id, points[0].x, points[count - 1].x, id, levels.first, levels.second);
    return CG_OK;
}

cg_status cg_builder_check_tanks(cg_builder *builder, cg_error *err)
{
    for (int t = 0; builder->shapes && t < builder->model->tank_count; t++)
        CG_TRY(check_tank(builder, t, err));
    return cg_builder_work(builder, (unsigned)builder->model->tank_count, err);
}

void cg_step_tank_levels(const cg_change_step *s, double *least, double *most)
{
    const int t = s->element - s->model->junction_count;
    const pair levels =
        s->builder->shapes ? *present(s->builder, &s->builder->shapes->tanks[t]) : file_levels(s->model, t);
    // Earlier steps may have moved the limits, and the engine keeps a level within them.
    const bool is_known =
        !s->builder->steps || !(s->builder->steps->reshapes_tanks || s->builder->steps->base_builder.shapes);
    *least = is_known ? levels.first : 0;
    *most = is_known ? levels.second : CG_MOST;
}

static cg_status change_level_limit(const cg_change_step *s, cg_property property, double *level)
{
    if (!cg_step_has(s, property))
        return CG_OK;
    *level = s->change->value[property];
    return cg_step_edit(s, cg_properties[property].edit, s->element, CG_SET, *level / s->model->units.length_per_ft, 0);
}

cg_status cg_step_tank_size(const cg_change_step *s)
{
    const int t = s->element - s->model->junction_count;
    if (cg_step_has(s, CG_PROPERTY_TANK_DIAMETER)) {
        if (s->model->tanks[t].volume_curve != CG_NONE)
            return cg_fail(s->err, CG_ERR_INPUT,
                           "tank '%.100s' is shaped by the curve '%.100s' and not by a diameter; change that in curves",
                           s->model->nodes[s->element].id, s->model->curves[s->model->tanks[t].volume_curve].id);
        const double diameter_ft = s->change->value[CG_PROPERTY_TANK_DIAMETER] / s->model->units.length_per_ft;
        CG_TRY(cg_step_edit(s, CG_EDIT_TANK_AREA, s->element, CG_SET, M_PI * diameter_ft * diameter_ft / 4, 0));
    }
    if (!cg_step_has(s, CG_PROPERTY_MIN_LEVEL) && !cg_step_has(s, CG_PROPERTY_MAX_LEVEL))
        return CG_OK;
    CG_TRY(start_tracking(s->builder, s->err));
    pair *levels = present(s->builder, &s->builder->shapes->tanks[t]);
    CG_TRY(change_level_limit(s, CG_PROPERTY_MAX_LEVEL, &levels->second));
    CG_TRY(change_level_limit(s, CG_PROPERTY_MIN_LEVEL, &levels->first));
    if (s->builder->steps)
        s->builder->steps->reshapes_tanks = true;
    return check_tank(s->builder, t, s->err);
}

cg_status cg_step_link_curve(const cg_change_step *s)
{
    if (!cg_step_has(s, CG_PROPERTY_CURVE))
        return CG_OK;
    const cg_link *link = &s->model->links[s->element];
    const int curve = (int)s->change->value[CG_PROPERTY_CURVE];
    CG_TRY(start_tracking(s->builder, s->err));
    s->builder->shapes->curves[curve].uses |= use_by(link);
    CG_TRY(check_curve(s->builder, curve, s->err));
    return cg_step_edit(s, CG_EDIT_LINK_CURVE, s->element, CG_SET, curve, 0);
}

cg_status cg_control_find(const cg_model *model, const char *position, int *out, cg_error *err)
{
    const size_t digits = strspn(position, "0123456789");
    int wanted = digits > 0 && digits < 10 && position[digits] == '\0' ? 0 : CG_NONE;
    for (size_t i = 0; wanted != CG_NONE && i < digits; i++)
        wanted = 10 * wanted + (position[i] - '0');
    *out = wanted < model->control_count ? wanted : model->control_count - 1;
    while (*out >= 0 && model->controls[*out].position > wanted)
        --*out;
    if (*out >= 0 && model->controls[*out].position == wanted)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT,
                   "there is no control '%.40s'; controls are numbered from 0 in the file's order, and the network has "
                   "%d",
                   position, model->control_count);
}

cg_status cg_change_control(cg_builder *builder, const cg_change *change, int index, cg_error *err)
{
    const cg_model *model = builder->model;
    const cg_control *control = &model->controls[index];
    const bool is_timed = control->trigger >= CG_AT_TIME;
    if (change->given & CG_BIT(is_timed ? CG_PROPERTY_CONTROL_LEVEL : CG_PROPERTY_CONTROL_TIME))
        return cg_fail(err, CG_ERR_INPUT, "the control on line %d acts at a %s, so it takes no %s", control->line,
                       is_timed ? "time" : "level or pressure", is_timed ? "level" : "time");
    for (cg_property_set left = change->given; left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        double operand = change->value[property];
        if (property == CG_PROPERTY_CONTROL_LEVEL)
            operand = model->nodes[control->node].elevation_ft + operand / (control->node < model->junction_count
                                                                                ? model->units.pressure_per_ft
                                                                                : model->units.length_per_ft);
        else if (property == CG_PROPERTY_CONTROL_TIME && control->trigger == CG_AT_CLOCK)
            operand = (int)operand % DAY_S;
        else if (property == CG_PROPERTY_CONTROL_ENABLED && operand == 0)
            operand = CG_CONTROL_WITHDRAWN;
        CG_TRY(cg_builder_add(builder, cg_edit_of(cg_properties[property].edit, index, CG_SET, operand), err));
    }
    return cg_builder_work(builder, 1, err);
}
