// [STATUS] and [CONTROLS].
#include "water/document/sections.h"

#include <math.h>

enum { DAY_S = 86400 };

static int match_state(const cg_inp *in, int field)
{
    static const char *const WORDS[] = {"CLOSED", "OPEN", "ACTIVE", NULL};
    const int word = cg_inp_match(in, field, WORDS);
    return word == CG_NONE ? CG_NONE : CG_CLOSED + word;
}

// Reads a status word, or else a number as written.
static bool read_wish(cg_inp *in, int field, cg_inp_bound bound, cg_action *wish)
{
    *wish = (cg_action){.state = match_state(in, field), .setting = CG_NO_SETTING};
    if (wish->state != CG_NONE)
        return true;
    const cg_span text = in->fields[field];
    if (text.length > 0 && text.data[0] >= 'A' && !cg_inp_parse(text, &wish->setting)) {
        cg_inp_choose(in, field, (const char *const[]){"OPEN", "CLOSED", NULL}, "a status or a number");
        return false;
    }
    return cg_inp_number(in, field, bound, "setting", &wish->setting);
}

bool cg_inp_command(cg_inp *in, int field, int link, cg_action *command)
{
    const cg_link *target = &in->model->links[link];
    if (target->type == CG_CHECK_VALVE)
        return cg_inp_fault(in, "pipe '%s' has a check valve, so its status cannot be set", target->id);
    const bool is_signed = target->type > CG_PUMP && in->block->section == CG_INP_CONTROLS;
    const cg_inp_bound bound = target->type == CG_PUMP ? CG_INP_ZERO_OR_POSITIVE : CG_INP_NOT_NEGATIVE;
    if (!read_wish(in, field, is_signed ? CG_INP_SIGNED : bound, command))
        return false;
    command->link = link;
    if (command->state != CG_NONE)
        return true;
    if (target->type == CG_GPV)
        return cg_inp_fault(in, "'%s' is a general purpose valve, which can be OPEN or CLOSED but takes no setting",
                            target->id);
    command->setting /= cg_model_setting_scale(in->model, target->type);
    if (target->type == CG_PIPE)
        *command = (cg_action){link, command->setting == 0 ? CG_CLOSED : CG_OPEN, CG_NO_SETTING};
    return true;
}

// Fills in the state that goes with a setting, or the speed that goes with a pump's state.
static cg_action complete(int link_type, cg_action command)
{
    if (link_type != CG_PUMP)
        command.state = command.state == CG_NONE ? CG_ACTIVE : command.state;
    else if (command.state == CG_NONE)
        command.state = command.setting == 0 ? CG_CLOSED : CG_OPEN;
    else
        command.setting = command.state == CG_OPEN;
    return command;
}

static void set_status(cg_link *link, cg_action command)
{
    command = complete(link->type, command);
    link->state = command.state;
    link->setting = command.setting;
}

static void set_state_in_range(cg_inp *in, int index, double state)
{
    cg_link *link = &in->model->links[index];
    if (link->type != CG_CHECK_VALVE)
        set_status(link, (cg_action){index, (int)state, CG_NO_SETTING});
}

static void set_setting_in_range(cg_inp *in, int index, double setting)
{
    cg_link *link = &in->model->links[index];
    if (link->type >= CG_PUMP && link->type != CG_GPV)
        set_status(link, (cg_action){index, CG_NONE, setting / cg_model_setting_scale(in->model, link->type)});
}

static void read_status_range(cg_inp *in)
{
    cg_action wish;
    if (!read_wish(in, in->field_count - 1, CG_INP_ZERO_OR_POSITIVE, &wish))
        return;
    if (wish.state == CG_NONE)
        cg_inp_each_in_range(in, 0, CG_LINKS, set_setting_in_range, wish.setting);
    else if (wish.state != CG_ACTIVE)
        cg_inp_each_in_range(in, 0, CG_LINKS, set_state_in_range, wish.state);
}

void cg_inp_read_status(cg_inp *in)
{
    if (in->field_count > 2) {
        read_status_range(in);
        return;
    }
    const int index = cg_inp_needs(in, 2, "link status") ? cg_inp_lookup(in, 0, CG_LINKS) : CG_NONE;
    cg_action command = {0};
    if (index == CG_NONE || !cg_inp_command(in, 1, index, &command))
        return;
    cg_link *link = &in->model->links[index];
    if (command.state == CG_ACTIVE) { // as some programs write for a valve that is left to regulate
        if (link->state != CG_ACTIVE && link->type != CG_GPV)
            cg_inp_fault(in, "'%s' cannot be ACTIVE: give it OPEN, CLOSED or a setting", link->id);
    } else if (link->type == CG_PIPE && match_state(in, 1) == CG_NONE) {
        cg_inp_notice(in, "ignored_input", "pipe '%s' takes no setting, so its line in [STATUS] is ignored", link->id);
    } else {
        set_status(link, command);
    }
}

static bool read_threshold(cg_inp *in, cg_control *control)
{
    const cg_model *model = in->model;
    if (!cg_inp_needs(in, 8, "LINK ID status IF NODE ID ABOVE|BELOW value' or 'LINK ID status AT TIME|CLOCKTIME time"))
        return false;
    double value = 0;
    control->node = cg_inp_lookup(in, 5, CG_NODES);
    control->trigger = cg_inp_choose(in, 6, (const char *const[]){"BELOW", "ABOVE", NULL}, "a control's condition");
    if (!cg_inp_number(in, 7, CG_INP_FINITE, "threshold", &value) || control->node == CG_NONE)
        return false;
    const double per_ft =
        control->node < model->junction_count ? model->units.pressure_per_ft : model->units.length_per_ft;
    const double far_ft = 1e30;
    control->head_ft = model->nodes[control->node].elevation_ft + fmax(fmin(value / per_ft, far_ft), -far_ft);
    return true;
}

// EPANET rounds these times down, which puts some whole minutes a second early.
static bool read_moment(cg_inp *in, cg_control *control)
{
    double seconds = 0;
    control->trigger = cg_inp_is(in, 4, "TIME") ? CG_AT_TIME : CG_AT_CLOCK;
    if (!cg_inp_time(in, 5, in->field_count, &seconds))
        return false;
    control->time_s = control->trigger == CG_AT_CLOCK ? (int)seconds % DAY_S : (int)seconds;
    return true;
}

void cg_inp_read_control(cg_inp *in)
{
    cg_model *model = in->model;
    cg_control control = {.node = CG_NONE, .line = in->line, .position = model->control_count};
    control.enabled = !cg_inp_is(in, in->field_count - 1, "DISABLED");
    in->field_count -= !control.enabled;
    if (!cg_inp_needs(in, 6, "LINK ID status AT TIME time"))
        return;
    control.link = cg_inp_lookup(in, 1, CG_LINKS);
    cg_action command = {0};
    const bool has_command = control.link != CG_NONE && cg_inp_command(in, 2, control.link, &command);
    const bool is_timed = cg_inp_is(in, 4, "TIME") || cg_inp_is(in, 4, "CLOCKTIME");
    if (!(is_timed ? read_moment(in, &control) : read_threshold(in, &control)) || !has_command)
        return;
    if (command.state == CG_ACTIVE)
        cg_inp_fault(in, "a control cannot make a link ACTIVE: give it OPEN, CLOSED or a setting");
    control.starts_pump = model->links[control.link].type == CG_PUMP && command.state == CG_OPEN;
    command = complete(model->links[control.link].type, command);
    control.state = command.state;
    control.setting = command.setting;
    model->controls[model->control_count++] = control;
}
