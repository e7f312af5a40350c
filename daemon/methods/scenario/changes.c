// A change to one element, as the edits that have the effect of making it in the file.
#include "methods/scenario/editor.h"

#include <math.h>
#include <string.h>

// One change on its way into the editor.
typedef struct step {
    cg_editor *editor;
    const cg_model *model;
    const cg_change *change;
    int element, start_s, end_s;
    cg_error *err;
} step;

static bool has(const step *s, cg_property property)
{
    return s->change->given & CG_BIT(property);
}

static bool scales(const step *s, cg_property property)
{
    return s->change->scaled & CG_BIT(property);
}

static cg_status add_at(const step *s, int time_s, int kind, int index, int operation, double operand)
{
    cg_edit edit = cg_edit_of(kind, index, operation, operand);
    edit.time_s = time_s;
    if (s->change->column != CG_NONE) {
        edit.column = s->change->column;
        edit.factor = operand;
        edit.offset = 0;
    }
    return cg_editor_add(s->editor, edit, s->err);
}

// At the change's end, a sum is taken away again, and anything else returns to `original`.
static cg_status add(const step *s, int kind, int index, int operation, double operand, double original)
{
    CG_TRY(add_at(s, s->start_s, kind, index, operation, operand));
    if (s->end_s == CG_NONE)
        return CG_OK;
    return operation == CG_ADD ? add_at(s, s->end_s, kind, index, CG_ADD, -operand)
                               : add_at(s, s->end_s, kind, index, CG_SET, original);
}

// Multiplies by the reciprocal, as the engine does with a cell, so that a table and a list give the same bits.
static cg_status set_or_scale(const step *s, cg_property property, int kind, int index, double file_per_internal,
                              double original)
{
    if (!has(s, property))
        return CG_OK;
    double value = s->change->value[property];
    return scales(s, property) ? add(s, kind, index, CG_SCALE, value, original)
                               : add(s, kind, index, CG_SET, value * (1 / file_per_internal), original);
}

// A demand that is set goes to the junction's first category, and the others fall to zero.
static cg_status change_demands(const step *s)
{
    const cg_node *node = &s->model->nodes[s->element];
    const char *category = s->change->category;
    bool is_first = true;
    for (int d = node->first_demand; d < node->first_demand + node->demand_count; d++) {
        const cg_demand *demand = &s->model->demands[d];
        if (category && (!demand->category || strcmp(demand->category, category) != 0))
            continue;
        if (is_first || scales(s, CG_PROPERTY_DEMAND))
            CG_TRY(set_or_scale(s, CG_PROPERTY_DEMAND, CG_EDIT_BASE_DEMAND, d, s->model->units.flow_per_cfs,
                                demand->base_cfs));
        else if (has(s, CG_PROPERTY_DEMAND))
            CG_TRY(add(s, CG_EDIT_BASE_DEMAND, d, CG_SET, 0, demand->base_cfs));
        CG_TRY(set_or_scale(s, CG_PROPERTY_PATTERN, CG_EDIT_DEMAND_PATTERN, d, 1, demand->pattern));
        is_first = false;
    }
    return cg_editor_work(s->editor, (unsigned)node->demand_count, s->err);
}

static cg_status change_junction(const step *s)
{
    cg_editor *editor = s->editor;
    if (editor->focuses && !editor->has_focus && editor->scenario != CG_NONE) {
        editor->has_focus = true;
        CG_TRY(cg_editor_add(editor, cg_edit_of(CG_EDIT_PARAMETER, CG_FOCUS_NODE, CG_SET, s->element), s->err));
    }
    if (has(s, CG_PROPERTY_DEMAND) || has(s, CG_PROPERTY_PATTERN))
        CG_TRY(change_demands(s));
    if (has(s, CG_PROPERTY_ADD_DEMAND))
        CG_TRY(add(s, CG_EDIT_EXTRA_DEMAND, s->element, CG_ADD,
                   s->change->value[CG_PROPERTY_ADD_DEMAND] * (1 / s->model->units.flow_per_cfs), 0));
    if (!has(s, CG_PROPERTY_EMITTER))
        return CG_OK;
    return set_or_scale(s, CG_PROPERTY_EMITTER, CG_EDIT_EMITTER, s->element, 1,
                        s->model->nodes[s->element].emitter_coefficient);
}

static cg_status change_tank(const step *s)
{
    const cg_tank *tank = &s->model->tanks[s->element - s->model->junction_count];
    const cg_node *node = &s->model->nodes[s->element];
    const double per_ft = s->model->units.length_per_ft, slack_ft = 1e-6;
    CG_TRY(set_or_scale(s, CG_PROPERTY_HEAD, CG_EDIT_HEAD, s->element, per_ft, tank->initial_head_ft));
    CG_TRY(set_or_scale(s, CG_PROPERTY_PATTERN, CG_EDIT_HEAD_PATTERN, s->element, 1, tank->head_pattern));
    if (!has(s, CG_PROPERTY_LEVEL))
        return CG_OK;
    double level = s->change->value[CG_PROPERTY_LEVEL], head_ft = node->elevation_ft + level / per_ft;
    if (scales(s, CG_PROPERTY_LEVEL))
        return add(s, CG_EDIT_HEAD, s->element, CG_SCALE, level, 0);
    if (head_ft < tank->min_head_ft - slack_ft || head_ft > tank->max_head_ft + slack_ft)
        return cg_fail(s->err, CG_ERR_INPUT, "the level of tank '%.100s' must be from %g to %g, not %.15g", node->id,
                       (tank->min_head_ft - node->elevation_ft) * per_ft,
                       (tank->max_head_ft - node->elevation_ft) * per_ft, level);
    return add(s, CG_EDIT_HEAD, s->element, CG_SET, head_ft, 0);
}

static cg_status track_leaks(cg_editor *editor, cg_error *err)
{
    const cg_model *model = editor->model;
    editor->leaks = cg_call_alloc(editor->call, 2 * (size_t)model->link_count, sizeof *editor->leaks, err);
    if (!editor->leaks)
        return err->status;
    for (int i = 0; i < 2 * model->link_count; i++) {
        double value = i % 2 ? model->links[i / 2].leak_expansion : model->links[i / 2].leak_area;
        editor->leaks[i] = (cg_leak_value){value, value, CG_NONE};
        editor->has_leaks |= value != 0;
    }
    return CG_OK;
}

static cg_status change_leak(const step *s, cg_property property)
{
    cg_editor *editor = s->editor;
    if (!has(s, property))
        return CG_OK;
    if (!editor->leaks)
        CG_TRY(track_leaks(editor, s->err));
    int grows = property == CG_PROPERTY_LEAK_EXPANSION;
    cg_leak_value *leak = &editor->leaks[2 * s->element + grows];
    double before = leak->scenario == editor->scenario ? leak->own : leak->shared;
    double after = s->change->value[property] * (scales(s, property) ? before : 1);
    editor->has_leaks |= after != 0;
    if (scales(s, property) && !editor->has_leaks)
        cg_editor_note(editor, CG_SCALES_NO_LEAK, CG_LINKS, s->element, 0);
    if (s->end_s == CG_NONE)
        *leak = (cg_leak_value){editor->scenario == CG_NONE ? after : leak->shared, after, editor->scenario};

    double shares[2];
    cg_leak_shares(s->model, s->element, &shares[0], &shares[1]);
    const int ends[] = {s->model->links[s->element].from, s->model->links[s->element].to};
    for (int i = 0; i < 2 && after != before; i++)
        if (ends[i] < s->model->junction_count)
            CG_TRY(add(s, CG_EDIT_FIXED_LEAK + grows, ends[i], CG_ADD, (after - before) * shares[grows], 0));
    return CG_OK;
}

static bool has_setting(const cg_link *link)
{
    return link->type > CG_PIPE && link->type != CG_GPV && link->setting != CG_NO_SETTING;
}

// In the order of lines in [STATUS]: the setting, and then a status that closes the link or fixes a valve open.
static cg_status switch_link(const step *s, const cg_link *link)
{
    const int k = s->element;
    const cg_property knob = has(s, CG_PROPERTY_SPEED) ? CG_PROPERTY_SPEED : CG_PROPERTY_SETTING;
    if (has(s, CG_PROPERTY_SPEED) && has(s, CG_PROPERTY_SETTING))
        return cg_fail(s->err, CG_ERR_INPUT, "a pump's setting is its speed; give only one of them");
    if (has(s, knob) && scales(s, knob) && s->start_s == CG_NONE && has_setting(link)) {
        // Of the file's setting: a resumed run's has been scaled already.
        CG_TRY(add_at(s, CG_NONE, CG_EDIT_SETTING, k, CG_SET, link->setting * s->change->value[knob]));
    } else if (has(s, knob)) {
        double per_internal = scales(s, knob) ? 1 : cg_model_setting_scale(s->model, link->type);
        CG_TRY(add_at(s, s->start_s, CG_EDIT_SETTING, k, scales(s, knob) ? CG_SCALE : CG_SET,
                      s->change->value[knob] / per_internal));
    }
    int status = has(s, CG_PROPERTY_STATUS) ? (int)s->change->value[CG_PROPERTY_STATUS] : CG_NONE;
    if (status == CG_STATUS_ACTIVE && (link->type <= CG_PUMP || !(has(s, knob) || has_setting(link))))
        return cg_fail(s->err, CG_ERR_INPUT, "'%.100s' cannot be active: only a valve with a setting can", link->id);
    if (status == CG_STATUS_ACTIVE && !has(s, knob))
        CG_TRY(add_at(s, s->start_s, CG_EDIT_SETTING, k, CG_SET, link->setting));
    if (status == CG_STATUS_CLOSED || (status == CG_STATUS_OPEN && !(link->type == CG_PUMP && has(s, knob))))
        CG_TRY(add_at(s, s->start_s, CG_EDIT_STATUS, k, CG_SET, status));
    if (s->end_s == CG_NONE)
        return CG_OK;
    if (link->state > CG_CLOSED && has_setting(link))
        return add_at(s, s->end_s, CG_EDIT_SETTING, k, CG_SET, link->setting);
    return add_at(s, s->end_s, CG_EDIT_STATUS, k, CG_SET, link->state > CG_CLOSED);
}

static cg_status operate_link(const step *s, const cg_link *link)
{
    const double *value = s->change->value;
    bool switches = has(s, CG_PROPERTY_STATUS) || has(s, CG_PROPERTY_SETTING) || has(s, CG_PROPERTY_SPEED);
    bool closes = has(s, CG_PROPERTY_STATUS) && value[CG_PROPERTY_STATUS] == CG_STATUS_CLOSED;
    bool is_timed = s->change->given & CG_OF_TIME, is_check_valve = link->type == CG_CHECK_VALVE;
    bool holds = has(s, CG_PROPERTY_HOLD) ? value[CG_PROPERTY_HOLD] != 0 : closes && is_timed;
    holds = holds || (closes && is_check_valve);
    if (switches)
        CG_TRY(switch_link(s, link));
    // A timed status ends the hold of the closure before it.
    if (holds || has(s, CG_PROPERTY_HOLD) || (has(s, CG_PROPERTY_STATUS) && (is_timed || is_check_valve)))
        CG_TRY(add(s, CG_EDIT_HOLD, s->element, CG_SET, holds, 0));
    if (link->type != CG_PUMP || !(has(s, CG_PROPERTY_SCHEDULE) || (holds && switches)))
        return CG_OK;
    double pattern = has(s, CG_PROPERTY_SCHEDULE) ? value[CG_PROPERTY_SCHEDULE] : CG_NONE;
    return add(s, CG_EDIT_SPEED_PATTERN, s->element, CG_SET, pattern, s->model->pumps[link->pump].speed_pattern);
}

static cg_status change_link(const step *s)
{
    const cg_link *link = &s->model->links[s->element];
    const cg_units *units = &s->model->units;
    CG_TRY(set_or_scale(s, CG_PROPERTY_ROUGHNESS, CG_EDIT_ROUGHNESS, s->element, units->roughness_per_internal,
                        link->roughness));
    CG_TRY(
        set_or_scale(s, CG_PROPERTY_DIAMETER, CG_EDIT_DIAMETER, s->element, units->diameter_per_ft, link->diameter_ft));
    CG_TRY(change_leak(s, CG_PROPERTY_LEAK_AREA));
    CG_TRY(change_leak(s, CG_PROPERTY_LEAK_EXPANSION));
    return operate_link(s, link);
}

// Keeps what the warnings about times and overrides need. Most rows of a large batch need nothing.
static cg_status note_period(const step *s, cg_name_space space)
{
    const unsigned of_state = CG_BIT(CG_PROPERTY_LEVEL) | CG_BIT(CG_PROPERTY_STATUS) | CG_BIT(CG_PROPERTY_SETTING) |
                              CG_BIT(CG_PROPERTY_SPEED);
    const unsigned changed = s->change->given & ~(unsigned)CG_OF_TIME;
    const bool is_timed = s->start_s != CG_NONE;
    if (!is_timed && s->editor->scenario != CG_NONE)
        return CG_OK;
    if (is_timed && !changed) {
        cg_editor_note(s->editor, CG_ELEMENT_WITHOUT_VALUE, space, s->element, 0);
        return CG_OK;
    }
    const double *value = s->change->value;
    const cg_period period = {
        .scenario = s->editor->scenario,
        .space = space,
        .element = s->element,
        .start_s = s->start_s,
        .end_s = s->end_s,
        .closes = has(s, CG_PROPERTY_STATUS) ? value[CG_PROPERTY_STATUS] == CG_STATUS_CLOSED : CG_NONE,
        .sets_setting = has(s, CG_PROPERTY_SETTING) || has(s, CG_PROPERTY_SPEED),
        .sets_schedule = has(s, CG_PROPERTY_SCHEDULE),
        .only_sets_state = !(changed & ~of_state),
        .yields = has(s, CG_PROPERTY_HOLD) && value[CG_PROPERTY_HOLD] == 0,
    };
    return is_timed || cg_period_operates(&period) ? cg_editor_add_period(s->editor, period, s->err) : CG_OK;
}

cg_status cg_change_element(cg_editor *editor, const cg_change *change, cg_name_space space, int element, cg_error *err)
{
    const cg_model *model = editor->model;
    unsigned lacking = change->given & ~cg_element_properties(model, space, element);
    if (lacking)
        return cg_element_refuse(model, space, element, lacking, err);
    step s = {editor, model, change, element, CG_NONE, CG_NONE, err};
    if (has(&s, CG_PROPERTY_START))
        s.start_s = (int)change->value[CG_PROPERTY_START];
    if (has(&s, CG_PROPERTY_END))
        s.end_s = (int)change->value[CG_PROPERTY_END];
    if (s.end_s != CG_NONE && s.start_s == CG_NONE)
        s.start_s = 0;
    if (s.end_s != CG_NONE && s.end_s <= s.start_s)
        return cg_fail(err, CG_ERR_INPUT, "end (%d s) must come after start (%d s)", s.end_s, s.start_s);
    CG_TRY(cg_editor_work(editor, 1, err));
    CG_TRY(note_period(&s, space));
    if (space == CG_LINKS)
        return change_link(&s);
    return element < model->junction_count ? change_junction(&s) : change_tank(&s);
}

cg_status cg_change_network(cg_editor *editor, const cg_change *change, cg_error *err)
{
    cg_inheritance *now = &editor->now;
    for (unsigned left = change->given; left; left &= left - 1) {
        int property = __builtin_ctz(left);
        double value = change->value[property];
        if (property == CG_PROPERTY_DEMAND_MODEL)
            now->pressure_driven = value != 0;
        if (property == CG_PROPERTY_MIN_PRESSURE || property == CG_PROPERTY_REQUIRED_PRESSURE) {
            *(property == CG_PROPERTY_MIN_PRESSURE ? &now->min_pressure : &now->required_pressure) = value;
            value /= editor->model->units.pressure_per_ft;
        }
        cg_edit edit = cg_edit_of(CG_EDIT_PARAMETER, CG_DEMAND_MULTIPLIER + property - CG_PROPERTY_MULTIPLIER,
                                  property == CG_PROPERTY_MULTIPLIER ? CG_SCALE : CG_SET, value);
        CG_TRY(cg_editor_add(editor, edit, err));
    }
    const double least_span = 0.1 - 1e-9; // as a file must have it
    if (change->given > CG_BIT(CG_PROPERTY_MULTIPLIER) && now->pressure_driven &&
        now->required_pressure - now->min_pressure < least_span)
        return cg_fail(err, CG_ERR_INPUT, "required_pressure (%g) must be at least 0.1 above minimum_pressure (%g)",
                       now->required_pressure, now->min_pressure);
    return CG_OK;
}
