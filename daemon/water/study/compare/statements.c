#include "water/study/compare/statements.h"

#include "proto/clock_time.h"

const char *cg_word_pattern(FILE *out, const cg_speaker *speaker, int index)
{
    const cg_model *model = speaker->model;
    const cg_pattern *pattern = &model->patterns[index];
    for (int i = 0; i < pattern->count; i++)
        fprintf(out, "%s" CG_CONVERTED "%.9g", i ? " " : "", model->factors[pattern->first + i]);
    return pattern->id ? pattern->id : "(a list)";
}

static void note_use(const cg_model *model, const cg_model *user, int curve, cg_curve_use use, cg_curve_use *uses)
{
    const int namesake = curve == CG_NONE ? CG_NONE : cg_model_find(model, CG_CURVES, user->curves[curve].id);
    if (namesake != CG_NONE)
        uses[namesake] = use;
}

void cg_note_curve_uses(const cg_model *model, const cg_model *user, cg_curve_use *uses)
{
    for (const cg_pump *pump = user->pumps; pump < user->pumps + user->pump_count; pump++) {
        note_use(model, user, pump->curve, CG_HEAD_BY_FLOW, uses);
        note_use(model, user, pump->efficiency_curve, CG_SHARE_BY_FLOW, uses);
    }
    for (int t = 0; t < user->tank_count; t++)
        note_use(model, user, user->tanks[t].volume_curve, CG_VOLUME_BY_LEVEL, uses);
    for (const cg_link *link = user->links; link < user->links + user->link_count; link++)
        if (link->type == CG_GPV || link->type == CG_PCV)
            note_use(model, user, link->curve, link->type == CG_GPV ? CG_HEAD_BY_FLOW : CG_SHARES, uses);
}

const char *cg_word_curve(FILE *out, const cg_speaker *speaker, int index)
{
    const cg_model *model = speaker->model;
    const cg_units *own = &model->units, *units = &speaker->units_of->units;
    const double flow = units->flow_per_cfs / own->flow_per_cfs, length = units->length_per_ft / own->length_per_ft;
    const cg_point ratios[] = {[CG_UNUSED_CURVE] = {1, 1},
                               [CG_HEAD_BY_FLOW] = {flow, length},
                               [CG_SHARE_BY_FLOW] = {flow, 1},
                               [CG_VOLUME_BY_LEVEL] = {length, length * length * length},
                               [CG_SHARES] = {1, 1}};
    const cg_point ratio = ratios[speaker->curve_uses[index]];
    const cg_curve *curve = &model->curves[index];
    if (speaker->curve_uses[index] == CG_UNUSED_CURVE && speaker->has_two_units)
        return NULL; // nothing says what its numbers are
    for (int i = curve->first; i < curve->first + curve->count; i++)
        fprintf(out, "%s(" CG_CONVERTED "%.9g, " CG_CONVERTED "%.9g)", i > curve->first ? " " : "",
                model->curve_points[i].x * ratio.x, model->curve_points[i].y * ratio.y);
    return curve->id;
}

static const char *state_word(int state)
{
    return state == CG_ACTIVE ? "active" : state == CG_OPEN ? "open" : "closed";
}

static void word_action(FILE *out, const cg_model *model, const cg_model *units_of, cg_action action)
{
    const cg_link *link = &model->links[action.link];
    const bool is_plain = action.setting == CG_NO_SETTING || (link->type == CG_PUMP && action.state != CG_NONE &&
                                                              (action.setting == 0 || action.setting == 1));
    if (is_plain || link->type <= CG_PIPE)
        fprintf(out, "%s %s", link->id, state_word(action.state));
    else
        fprintf(out, "%s at " CG_CONVERTED "%.7g", link->id,
                action.setting * cg_model_setting_scale(units_of, link->type));
}

const char *cg_word_control(FILE *out, const cg_speaker *speaker, int index)
{
    const cg_model *model = speaker->model, *units_of = speaker->units_of;
    const cg_control *control = &model->controls[index];
    // A speed of 1 outlasts a pump's pattern, and OPEN does not.
    const bool is_speed = model->links[control->link].type == CG_PUMP && control->setting > 0 && !control->starts_pump;
    word_action(out, model, units_of,
                (cg_action){control->link, is_speed ? CG_NONE : control->state, control->setting});
    if (control->trigger == CG_AT_TIME || control->trigger == CG_AT_CLOCK) {
        fprintf(out, " at %s %s", control->trigger == CG_AT_TIME ? "time" : "clock time",
                cg_clock_time(control->time_s).text);
    } else {
        const cg_node *node = &model->nodes[control->node];
        const cg_units *units = &units_of->units;
        const double per_ft = control->node < model->junction_count ? units->pressure_per_ft : units->length_per_ft;
        fprintf(out, " if %s %s " CG_CONVERTED "%.7g", node->id, control->trigger == CG_ABOVE ? "above" : "below",
                (control->head_ft - node->elevation_ft) * per_ft);
    }
    return control->enabled ? model->links[control->link].id : NULL;
}

static void word_premise(FILE *out, const cg_model *model, const cg_model *units_of, const cg_premise *premise)
{
    static const char *const variables[] = {"demand", "head",   "level",   "pressure", "fill time", "drain time",
                                            "flow",   "status", "setting", "demand",   "time",      "clock time"};
    static const char *const relations[] = {"=", "<>", "<", "<=", ">", ">="};
    const char *subject = premise->variable >= CG_SYSTEM_DEMAND ? "system"
                          : premise->variable >= CG_LINK_FLOW   ? model->links[premise->element].id
                                                                : model->nodes[premise->element].id;
    fprintf(out, "%s %s %s ", subject, variables[premise->variable], relations[premise->relation]);
    cg_model restated = *model;
    restated.units = units_of->units;
    const double ratio = cg_model_premise_scale(&restated, premise) / cg_model_premise_scale(model, premise);
    if (premise->variable == CG_LINK_STATUS)
        fputs(state_word((int)premise->value), out);
    else if (premise->variable >= CG_SYSTEM_TIME)
        fprintf(out, "%.9g", premise->value);
    else
        fprintf(out, CG_CONVERTED "%.9g", premise->value * ratio);
}

const char *cg_word_rule(FILE *out, const cg_speaker *speaker, int index)
{
    const cg_model *model = speaker->model, *units_of = speaker->units_of;
    const cg_rule *rule = &model->rules[index];
    for (int i = 0; i < rule->premise_count; i++) {
        const cg_premise *premise = &model->premises[rule->first_premise + i];
        fputs(i == 0 ? "if " : premise->joined_by_or ? " or " : " and ", out);
        word_premise(out, model, units_of, premise);
    }
    for (int i = 0; i < rule->then_count + rule->else_count; i++) {
        fputs(i == 0 ? " then " : i == rule->then_count ? " else " : " and ", out);
        word_action(out, model, units_of, model->actions[rule->first_action + i]);
    }
    fprintf(out, ", priority %g", rule->priority);
    return rule->enabled ? rule->id : NULL;
}
