// A change to one element, as the edits that have the effect of making it in the file.
#include "water/report/fields.h"
#include "water/scenario/change_step.h"
#include "water/scenario/edit_kinds.h"
#include "water/scenario/overrides.h"

#include <string.h>

static cg_status add_at(const cg_change_step *s, int time_s, int kind, int index, int operation, double operand)
{
    cg_edit edit = cg_edit_of(kind, index, operation, operand);
    edit.time_s = time_s;
    if (s->change->column != CG_NONE) {
        edit.column = s->change->column;
        edit.factor = operand;
        edit.offset = 0;
    }
    return cg_builder_add(s->builder, edit, s->err);
}

cg_status cg_step_edit(const cg_change_step *s, int kind, int index, int operation, double operand, double original)
{
    CG_TRY(add_at(s, s->start_s, kind, index, operation, operand));
    if (s->end_s == CG_NONE)
        return CG_OK;
    return operation == CG_ADD ? add_at(s, s->end_s, kind, index, CG_ADD, -operand)
                               : add_at(s, s->end_s, kind, index, CG_SET, original);
}

// Multiplies by the reciprocal, as the engine does with a cell, so that a table and a list give the same bits.
static cg_status set_or_scale(const cg_change_step *s, cg_property property, int kind, int index, double original)
{
    if (!cg_step_has(s, property))
        return CG_OK;
    const cg_property_row *row = &cg_properties[property];
    const double value = s->change->value[property];
    if (cg_step_scales(s, property))
        return cg_step_edit(s, kind, index, CG_SCALE, value, original);
    return cg_step_edit(s, kind, index, row->operation,
                        value * (1 / cg_quantity_scale(&s->model->units, row->quantity)), original);
}

static cg_status change_plain_values(const cg_change_step *s)
{
    for (cg_property_set left = s->change->given & cg_properties_with(CG_PLAIN); left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        const int kind = cg_properties[property].edit;
        const double original = s->end_s == CG_NONE ? 0 : *cg_edit_number(s->model, kind, s->element);
        CG_TRY(set_or_scale(s, property, kind, s->element, original));
    }
    return CG_OK;
}

// A demand that is set goes to the junction's first category, and the others fall to zero.
static cg_status change_demands(const cg_change_step *s)
{
    const cg_node *node = &s->model->nodes[s->element];
    const char *category = s->change->category;
    bool is_first = true;
    for (int d = node->first_demand; d < node->first_demand + node->demand_count; d++) {
        const cg_demand *demand = &s->model->demands[d];
        if (category && (!demand->category || strcmp(demand->category, category) != 0))
            continue;
        if (is_first || cg_step_scales(s, CG_PROPERTY_DEMAND))
            CG_TRY(set_or_scale(s, CG_PROPERTY_DEMAND, CG_EDIT_BASE_DEMAND, d, demand->base_cfs));
        else if (cg_step_has(s, CG_PROPERTY_DEMAND))
            CG_TRY(cg_step_edit(s, CG_EDIT_BASE_DEMAND, d, CG_SET, 0, demand->base_cfs));
        CG_TRY(set_or_scale(s, CG_PROPERTY_PATTERN, CG_EDIT_DEMAND_PATTERN, d, demand->pattern));
        is_first = false;
    }
    return cg_builder_work(s->builder, (unsigned)node->demand_count, s->err);
}

// Limits that came from an earlier change or from a table are not known here. The engine keeps those apart itself.
static cg_status check_own_pressures(const cg_change_step *s)
{
    cg_builder *builder = s->builder;
    const bool has_least = cg_step_has(s, CG_PROPERTY_NODE_MINIMUM),
               has_most = cg_step_has(s, CG_PROPERTY_NODE_REQUIRED);
    if (!has_least && !has_most)
        return CG_OK;
    const bool is_known =
        s->change->column == CG_NONE && (has_least == has_most || (has_most && !builder->has_own_pressures));
    const double least = has_least ? s->change->value[CG_PROPERTY_NODE_MINIMUM] : builder->now.min_pressure;
    builder->has_own_pressures |= has_least;
    if (is_known && s->change->value[CG_PROPERTY_NODE_REQUIRED] <= least)
        return cg_fail(s->err, CG_ERR_INPUT, "node_required_pressure (%g) must be above the minimum pressure (%g)",
                       s->change->value[CG_PROPERTY_NODE_REQUIRED], least);
    return CG_OK;
}

static cg_status change_junction(const cg_change_step *s)
{
    cg_builder *builder = s->builder;
    if (builder->focuses && !builder->has_focus && builder->scenario != CG_NONE) {
        builder->has_focus = true;
        CG_TRY(cg_builder_add(builder, cg_edit_of(CG_EDIT_PARAMETER, CG_FOCUS_NODE, CG_SET, s->element), s->err));
    }
    if (cg_step_has(s, CG_PROPERTY_DEMAND) || cg_step_has(s, CG_PROPERTY_PATTERN))
        CG_TRY(change_demands(s));
    return check_own_pressures(s);
}

static cg_status change_tank(const cg_change_step *s)
{
    const cg_tank *tank = &s->model->tanks[s->element - s->model->junction_count];
    const cg_node *node = &s->model->nodes[s->element];
    const double per_ft = s->model->units.length_per_ft, slack = 1e-6 * per_ft;
    CG_TRY(cg_step_tank_size(s));
    CG_TRY(set_or_scale(s, CG_PROPERTY_HEAD, CG_EDIT_HEAD, s->element, tank->initial_head_ft));
    CG_TRY(set_or_scale(s, CG_PROPERTY_PATTERN, CG_EDIT_HEAD_PATTERN, s->element, tank->head_pattern));
    if (!cg_step_has(s, CG_PROPERTY_LEVEL))
        return CG_OK;
    if (s->end_s != CG_NONE)
        return cg_fail(s->err, CG_ERR_INPUT, "'%.100s' is a tank, whose level takes no end", node->id);
    const double level = s->change->value[CG_PROPERTY_LEVEL];
    if (cg_step_scales(s, CG_PROPERTY_LEVEL))
        return cg_step_edit(s, CG_EDIT_HEAD, s->element, CG_SCALE, level, 0);
    double least = 0, most = 0;
    cg_step_tank_levels(s, &least, &most);
    if (level < least - slack || level > most + slack)
        return cg_fail(s->err, CG_ERR_INPUT, "the level of tank '%.100s' must be from %g to %g, not %.15g", node->id,
                       least, most, level);
    return cg_step_edit(s, CG_EDIT_HEAD, s->element, CG_SET_LEVEL, level / per_ft, 0);
}

static bool has_setting(const cg_link *link)
{
    return link->type > CG_PIPE && link->type != CG_GPV && link->setting != CG_NO_SETTING;
}

// In the order of lines in [STATUS]: the setting, and then a status that closes the link or fixes a valve open.
static cg_status switch_link(const cg_change_step *s, const cg_link *link)
{
    const int k = s->element;
    const cg_property knob = cg_step_has(s, CG_PROPERTY_SPEED) ? CG_PROPERTY_SPEED : CG_PROPERTY_SETTING;
    if (cg_step_has(s, CG_PROPERTY_SPEED) && cg_step_has(s, CG_PROPERTY_SETTING))
        return cg_fail(s->err, CG_ERR_INPUT, "a pump's setting is its speed; give only one of them");
    if (cg_step_has(s, knob) && cg_step_scales(s, knob) && s->start_s == CG_NONE && has_setting(link)) {
        // Of the file's setting: a resumed run's has been scaled already.
        CG_TRY(add_at(s, CG_NONE, CG_EDIT_SETTING, k, CG_SET, link->setting * s->change->value[knob]));
    } else if (cg_step_has(s, knob)) {
        double per_internal = cg_step_scales(s, knob) ? 1 : cg_model_setting_scale(s->model, link->type);
        CG_TRY(add_at(s, s->start_s, CG_EDIT_SETTING, k, cg_step_scales(s, knob) ? CG_SCALE : CG_SET,
                      s->change->value[knob] / per_internal));
    }
    int status = cg_step_has(s, CG_PROPERTY_STATUS) ? (int)s->change->value[CG_PROPERTY_STATUS] : CG_NONE;
    if (status == CG_STATUS_ACTIVE && (link->type <= CG_PUMP || !(cg_step_has(s, knob) || has_setting(link))))
        return cg_fail(s->err, CG_ERR_INPUT, "'%.100s' cannot be active: only a valve with a setting can", link->id);
    if (status == CG_STATUS_ACTIVE && !cg_step_has(s, knob))
        CG_TRY(add_at(s, s->start_s, CG_EDIT_SETTING, k, CG_SET, link->setting));
    if (status == CG_STATUS_CLOSED || (status == CG_STATUS_OPEN && !(link->type == CG_PUMP && cg_step_has(s, knob))))
        CG_TRY(add_at(s, s->start_s, CG_EDIT_STATUS, k, CG_SET, status));
    if (s->end_s == CG_NONE)
        return CG_OK;
    if (link->state > CG_CLOSED && has_setting(link))
        return add_at(s, s->end_s, CG_EDIT_SETTING, k, CG_SET, link->setting);
    return add_at(s, s->end_s, CG_EDIT_STATUS, k, CG_SET, link->state > CG_CLOSED);
}

static cg_status operate_link(const cg_change_step *s, const cg_link *link)
{
    const double *value = s->change->value;
    bool switches =
        cg_step_has(s, CG_PROPERTY_STATUS) || cg_step_has(s, CG_PROPERTY_SETTING) || cg_step_has(s, CG_PROPERTY_SPEED);
    bool closes = cg_step_has(s, CG_PROPERTY_STATUS) && value[CG_PROPERTY_STATUS] == CG_STATUS_CLOSED;
    bool is_timed = s->change->given & CG_TIME_PROPERTIES, is_check_valve = link->type == CG_CHECK_VALVE;
    bool holds = cg_step_has(s, CG_PROPERTY_HOLD) ? value[CG_PROPERTY_HOLD] != 0 : closes && is_timed;
    holds = holds || (closes && is_check_valve);
    if (switches)
        CG_TRY(switch_link(s, link));
    // A timed status ends the hold of the closure before it.
    if (holds || cg_step_has(s, CG_PROPERTY_HOLD) ||
        (cg_step_has(s, CG_PROPERTY_STATUS) && (is_timed || is_check_valve)))
        CG_TRY(cg_step_edit(s, CG_EDIT_HOLD, s->element, CG_SET, holds, 0));
    if (link->type != CG_PUMP || !(cg_step_has(s, CG_PROPERTY_SCHEDULE) || (holds && switches)))
        return CG_OK;
    double pattern = cg_step_has(s, CG_PROPERTY_SCHEDULE) ? value[CG_PROPERTY_SCHEDULE] : CG_NONE;
    return cg_step_edit(s, CG_EDIT_SPEED_PATTERN, s->element, CG_SET, pattern,
                        s->model->pumps[link->pump].speed_pattern);
}

static cg_period period_of(const cg_change_step *s, cg_name_space space)
{
    const double *value = s->change->value;
    return (cg_period){
        .scenario = s->builder->scenario,
        .space = space,
        .element = s->element,
        .start_s = s->start_s,
        .end_s = s->end_s,
        .closes = cg_step_has(s, CG_PROPERTY_STATUS) ? value[CG_PROPERTY_STATUS] == CG_STATUS_CLOSED : CG_NONE,
        .sets_setting = cg_step_has(s, CG_PROPERTY_SETTING) || cg_step_has(s, CG_PROPERTY_SPEED),
        .sets_schedule = cg_step_has(s, CG_PROPERTY_SCHEDULE),
        .only_sets_state = !(s->change->given & ~cg_properties_with(CG_IS_TIME | CG_IN_SAVED_STATE)),
        .yields = cg_step_has(s, CG_PROPERTY_HOLD) && value[CG_PROPERTY_HOLD] == 0,
    };
}

static cg_status find_links_that_take_orders(cg_builder *builder, cg_error *err)
{
    const cg_model *model = builder->model;
    builder->takes_orders = cg_builder_alloc(builder, (size_t)model->link_count, sizeof(bool), err);
    if (!builder->takes_orders)
        return err->status;
    memset(builder->takes_orders, 0, (size_t)model->link_count * sizeof(bool));
    for (int i = 0; i < model->pump_count; i++)
        builder->takes_orders[model->pumps[i].link] = true;
    for (int i = 0; i < model->control_count; i++)
        builder->takes_orders[model->controls[i].link] = true;
    for (int i = 0; i < model->action_count; i++)
        builder->takes_orders[model->actions[i].link] = true;
    return CG_OK;
}

static cg_status watch_link(const cg_change_step *s)
{
    if (!s->builder->takes_orders)
        CG_TRY(find_links_that_take_orders(s->builder, s->err));
    if (!s->builder->takes_orders[s->element])
        return CG_OK;
    const cg_period period = period_of(s, CG_LINKS);
    cg_edit watch = cg_period_watch(&period);
    watch.column = s->change->column;
    return cg_period_operates(&period) ? cg_builder_add(s->builder, watch, s->err) : CG_OK;
}

static cg_status change_link(const cg_change_step *s)
{
    if (cg_step_has(s, CG_PROPERTY_DIAMETER) && s->change->value[CG_PROPERTY_DIAMETER] == 0) {
        if (s->model->links[s->element].type > CG_PIPE)
            return cg_fail(s->err, CG_ERR_INPUT, "a valve's diameter must be above 0; close it instead");
        if (s->start_s != CG_NONE)
            return cg_fail(s->err, CG_ERR_INPUT, "a diameter of 0 takes no start or end; close the pipe instead");
    }
    CG_TRY(cg_step_link_curve(s));
    CG_TRY(cg_step_leakage(s));
    CG_TRY(operate_link(s, &s->model->links[s->element]));
    return watch_link(s);
}

// Keeps what the warnings about times and overrides need. Most rows of a large batch need nothing.
static cg_status note_period(const cg_change_step *s, cg_name_space space)
{
    const bool is_timed = s->start_s != CG_NONE;
    if (!is_timed && s->builder->scenario != CG_NONE)
        return CG_OK;
    if (is_timed && !(s->change->given & ~CG_TIME_PROPERTIES)) {
        cg_builder_note(s->builder, CG_ELEMENT_WITHOUT_VALUE, space, s->element, 0);
        return CG_OK;
    }
    const cg_period period = period_of(s, space);
    return is_timed || cg_period_operates(&period) ? cg_builder_add_period(s->builder, period, s->err) : CG_OK;
}

cg_status cg_change_element(cg_builder *builder, const cg_change *change, cg_name_space space, int element,
                            cg_error *err)
{
    const cg_model *model = builder->model;
    CG_TRY(cg_element_check(model, space, element, change->given, err));
    cg_change_step s = {builder, model, change, element, CG_NONE, CG_NONE, err};
    if (cg_step_has(&s, CG_PROPERTY_START))
        s.start_s = (int)change->value[CG_PROPERTY_START];
    if (cg_step_has(&s, CG_PROPERTY_END))
        s.end_s = (int)change->value[CG_PROPERTY_END];
    if (s.end_s != CG_NONE && s.start_s == CG_NONE)
        s.start_s = 0;
    const cg_property_set untimed = change->given & cg_properties_with(CG_IS_UNTIMED);
    if (untimed && s.start_s != CG_NONE)
        return cg_fail(err, CG_ERR_INPUT, "%s holds for the whole run, so it takes no start or end",
                       cg_properties[cg_property_first(untimed)].name);
    if (s.end_s != CG_NONE && s.end_s <= s.start_s)
        return cg_fail(err, CG_ERR_INPUT, "end (%d s) must come after start (%d s)", s.end_s, s.start_s);
    CG_TRY(cg_builder_work(builder, 1, err));
    CG_TRY(note_period(&s, space));
    CG_TRY(change_plain_values(&s));
    CG_TRY(cg_step_quality(&s));
    if (space == CG_LINKS)
        return change_link(&s);
    return element < model->junction_count ? change_junction(&s) : change_tank(&s);
}

cg_status cg_change_network(cg_builder *builder, const cg_change *change, cg_error *err)
{
    cg_inheritance *now = &builder->now;
    CG_TRY(cg_change_network_quality(builder, change, err));
    for (cg_property_set left = change->given & ~cg_properties_with(CG_OF_QUALITY); left; left &= left - 1) {
        const cg_property property = cg_property_first(left);
        const cg_property_row *row = &cg_properties[property];
        const double value = change->value[property];
        if (property == CG_PROPERTY_DEMAND_MODEL)
            now->pressure_driven = value != 0;
        else if (property == CG_PROPERTY_MIN_PRESSURE)
            now->min_pressure = value;
        else if (property == CG_PROPERTY_REQUIRED_PRESSURE)
            now->required_pressure = value;
        const double operand = value / cg_quantity_scale(&builder->model->units, row->quantity);
        CG_TRY(cg_builder_add(builder, cg_edit_of(CG_EDIT_PARAMETER, row->parameter, row->operation, operand), err));
    }
    const cg_property_set of_demand_model = CG_BIT(CG_PROPERTY_DEMAND_MODEL) | CG_BIT(CG_PROPERTY_MIN_PRESSURE) |
                                            CG_BIT(CG_PROPERTY_REQUIRED_PRESSURE) |
                                            CG_BIT(CG_PROPERTY_PRESSURE_EXPONENT);
    const double least_span = 0.1 - 1e-9; // as a file must have it
    const cg_property_set limits = CG_BIT(CG_PROPERTY_MIN_PRESSURE) | CG_BIT(CG_PROPERTY_REQUIRED_PRESSURE);
    const bool steps_limits = builder->steps && (change->given & limits); // other steps may have changed the rest
    if (steps_limits && (change->given & limits) != limits)
        return cg_fail(err, CG_ERR_INPUT, "a step must give minimum_pressure and required_pressure together");
    if ((change->given & of_demand_model) && (now->pressure_driven || steps_limits) &&
        now->required_pressure - now->min_pressure < least_span)
        return cg_fail(err, CG_ERR_INPUT, "required_pressure (%g) must be at least 0.1 above minimum_pressure (%g)",
                       now->required_pressure, now->min_pressure);
    return CG_OK;
}
