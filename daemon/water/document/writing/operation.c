// [CONTROLS] and [RULES]: what a scenario does to them, its holds, and its timed statuses and settings.
//
// A link that is held throughout loses its controls and its part in rules. They become comments, since EPANET 2.2 has
// no DISABLED and 2.3 overlooks it on some. A hold for part of the run is a rule that outranks the others; a control
// cannot be outranked, so one that would break the hold is refused.
#include "water/document/writing/writing.h"

#include <limits.h>

enum { DAY_S = 86400, NEVER_S = INT_MAX };

typedef struct operation {
    cg_writing *w;
    cg_draft_line **lines; // [control]
    int *first_control;    // [link] of those that still act, plus 1
    int *next_control;     // [control] on the same link, plus 1
    bool *is_silenced;     // [link] held throughout
    bool *is_ruled;        // [link]
    double top_priority;
    int rule_number;
} operation;

// A link between two of its timed changes.
typedef struct stretch {
    int index, from_s, to_s;
    cg_link link;
    int pattern;
    bool is_ordered; // given a status or a setting at from_s
    bool is_scaled;  // from whatever it had
    bool is_known;   // no control or rule can have changed it since its last order
} stretch;

static bool has_logic(const operation *o, int link)
{
    return !o->is_silenced[link] && (o->first_control[link] > 0 || o->is_ruled[link]);
}

static const char *order_text(cg_writing *w, const cg_link *link, bool *is_setting)
{
    *is_setting =
        link->state != CG_CLOSED && link->setting != CG_NO_SETTING && !(link->type == CG_PUMP && link->setting == 1);
    if (*is_setting)
        return cg_draft_number(w->draft, link->setting * cg_model_setting_scale(w->old, link->type));
    return link->state == CG_CLOSED ? "CLOSED" : "OPEN";
}

// The file's own controls act after a scenario's change at the same instant, and the later line wins.
static void write_order(operation *o, const stretch *s)
{
    cg_draft *draft = o->w->draft;
    const cg_clock_string when = cg_clock_time(s->from_s);
    if (s->link.type == CG_CHECK_VALVE)
        cg_draft_refuse(draft, "a file cannot change the status of check valve '%.100s' at %s", s->link.id, when.text);
    if (s->is_scaled && !s->is_known)
        cg_draft_refuse(draft, "a file cannot scale the setting that controls or rules give '%.100s' at %s", s->link.id,
                        when.text);
    bool is_setting = false;
    const char *text = cg_draft_format(draft, "LINK %s %s AT TIME %s", cg_draft_id(draft, s->link.id),
                                       order_text(o->w, &s->link, &is_setting), cg_draft_time(draft, s->from_s));
    if (o->first_control[s->index] > 0)
        cg_draft_insert_before(draft, o->lines[o->first_control[s->index] - 1], text);
    else
        cg_draft_append(draft, CG_INP_CONTROLS, text);
}

static bool may_fire(const cg_model *model, const cg_control *control, const stretch *s)
{
    if (control->trigger == CG_AT_TIME)
        return control->time_s >= s->from_s && control->time_s < s->to_s;
    const int clock_s = (s->from_s + model->times.start_clock_s) % DAY_S;
    return control->trigger != CG_AT_CLOCK || (control->time_s - clock_s + DAY_S) % DAY_S < s->to_s - s->from_s;
}

static void refuse_hold(operation *o, const stretch *s, const char *culprit, const char *remedy)
{
    cg_draft_refuse(o->w->draft,
                    "a file cannot hold '%.100s' against %s for only part of the run (from %s); say \"hold\": false, "
                    "or %s",
                    s->link.id, culprit, cg_clock_time(s->from_s).text, remedy);
}

// Rules are judged at the end of the step before, so ahead of a change at the same time.
static void outrank_rules(operation *o, const stretch *s)
{
    cg_draft *draft = o->w->draft;
    bool is_setting = false;
    const char *order = order_text(o->w, &s->link, &is_setting);
    cg_draft_append(draft, CG_INP_RULES, "");
    cg_draft_append(draft, CG_INP_RULES, cg_draft_format(draft, "RULE hold%d", ++o->rule_number));
    cg_draft_append(draft, CG_INP_RULES,
                    cg_draft_format(draft, "IF SYSTEM TIME > %s", cg_draft_time(draft, s->from_s)));
    if (s->to_s != NEVER_S)
        cg_draft_append(draft, CG_INP_RULES,
                        cg_draft_format(draft, "AND SYSTEM TIME <= %s", cg_draft_time(draft, s->to_s)));
    cg_draft_append(draft, CG_INP_RULES,
                    cg_draft_format(draft, "THEN LINK %s %s IS %s", cg_draft_id(draft, s->link.id),
                                    is_setting ? "SETTING" : "STATUS", order));
    cg_draft_append(draft, CG_INP_RULES,
                    cg_draft_format(draft, "PRIORITY %s", cg_draft_number(draft, o->top_priority + 1)));
}

static void write_hold(operation *o, const stretch *s)
{
    cg_draft *draft = o->w->draft;
    const bool is_fixed = s->is_known && s->pattern == CG_NONE;
    for (int c = o->first_control[s->index] - 1; c >= 0 && cg_draft_goes_on(draft); c = o->next_control[c] - 1) {
        const cg_control *control = &o->w->now->controls[c];
        const bool agrees = is_fixed && control->state == s->link.state && control->setting == s->link.setting;
        if (agrees || !may_fire(o->w->now, control, s))
            continue;
        if (control->trigger == CG_AT_TIME)
            cg_draft_comment_out(draft, o->lines[c]);
        else
            refuse_hold(o, s, cg_draft_format(draft, "the control on line %d", control->line),
                        cg_draft_format(draft, "disable control %d", c));
    }
    if (o->is_ruled[s->index] && !is_fixed)
        refuse_hold(o, s, "its rules", "give it a status or a setting to keep");
    else if (o->is_ruled[s->index])
        outrank_rules(o, s);
}

// Applies the edits that fall due when the stretch ends, which begins the next. Returns the first that is left.
static const cg_edit *next_stretch(stretch *s, const cg_edit *edit, const cg_edit *end)
{
    s->from_s = s->to_s;
    s->is_ordered = s->is_scaled = false;
    for (; edit != end && edit->time_s == s->from_s; edit++) {
        const bool orders = edit->kind == CG_EDIT_STATUS || edit->kind == CG_EDIT_SETTING;
        s->is_ordered |= orders;
        s->is_scaled = orders ? edit->operation != CG_SET : s->is_scaled;
        s->is_known |= orders && edit->operation == CG_SET;
        s->pattern = edit->kind == CG_EDIT_SPEED_PATTERN ? (int)edit->offset : s->pattern;
        cg_link_operate(&s->link, edit);
    }
    s->to_s = edit != end ? edit->time_s : NEVER_S;
    return edit;
}

static stretch first_stretch(const cg_writing *w, int index, cg_edit_range edits)
{
    const cg_link *link = &w->now->links[index];
    return (stretch){.index = index,
                     .to_s = edits.first != edits.end ? edits.first->time_s : NEVER_S,
                     .link = *link,
                     .pattern = link->type == CG_PUMP ? w->now->pumps[link->pump].speed_pattern : CG_NONE,
                     .is_known = true};
}

static bool is_held_throughout(const cg_writing *w, int index)
{
    const cg_edit_range edits = cg_later_edits(w, CG_EDITS_LINKS, index);
    stretch s = first_stretch(w, index, edits);
    for (const cg_edit *edit = edits.first; s.link.is_held && edit != edits.end;)
        edit = next_stretch(&s, edit, edits.end);
    return s.link.is_held;
}

static void write_timeline(operation *o, int index, cg_edit_range edits)
{
    const bool is_series = cg_pump_needs_series(o->w, index);
    stretch s = first_stretch(o->w, index, edits);
    for (const cg_edit *edit = edits.first; cg_draft_goes_on(o->w->draft); edit = next_stretch(&s, edit, edits.end)) {
        if (s.is_ordered && !is_series && s.pattern == CG_NONE && !s.link.is_absent)
            write_order(o, &s);
        if (has_logic(o, index) && s.link.is_held)
            write_hold(o, &s);
        else if (has_logic(o, index) && is_series && s.pattern == CG_NONE)
            cg_draft_refuse(o->w->draft,
                            "a file cannot give pump '%.100s' a schedule for part of the run, and leave it to its "
                            "controls or rules for the rest",
                            s.link.id);
        s.is_known &= s.link.is_held || !has_logic(o, index);
        if (edit == edits.end)
            break;
    }
}

static void write_control(cg_writing *w, cg_draft_line *line, const cg_control *old, const cg_control *now)
{
    const cg_model *model = w->now;
    if (!old->enabled && now->enabled)
        cg_draft_erase(w->draft, line, cg_draft_split(w->draft, line)->field_count - 1, 1);
    if (now->trigger >= CG_AT_TIME && old->time_s != now->time_s) {
        cg_draft_set(w->draft, line, 5, cg_draft_time(w->draft, now->time_s));
        cg_draft_erase(w->draft, line, 6, cg_draft_split(w->draft, line)->field_count - 6 - !now->enabled);
    }
    if (now->trigger >= CG_AT_TIME)
        return;
    const double level_ft = now->head_ft - model->nodes[now->node].elevation_ft, rounding_ft = 1e-9;
    const double per_ft = now->node < model->junction_count ? model->units.pressure_per_ft : model->units.length_per_ft;
    if (fabs(level_ft - (old->head_ft - w->old->nodes[old->node].elevation_ft)) > rounding_ft)
        cg_draft_set_number(w->draft, line, 7, round(level_ft * per_ft * 1e10) / 1e10);
}

static void write_controls(operation *o)
{
    const cg_model *old = o->w->old, *now = o->w->now;
    int count = 0;
    CG_EACH_LINE(line, o->w->draft, CG_INP_CONTROLS)
    if (count < old->control_count)
        o->lines[count++] = line;
    for (int c = count - 1; c >= 0; c--) {
        const cg_control *control = &now->controls[c];
        if (old->controls[c].enabled && (!control->enabled || o->is_silenced[control->link])) {
            cg_draft_comment_out(o->w->draft, o->lines[c]);
        } else if (!o->is_silenced[control->link]) {
            write_control(o->w, o->lines[c], &old->controls[c], control);
            o->next_control[c] = o->first_control[control->link];
            o->first_control[control->link] = control->enabled ? c + 1 : o->next_control[c];
        }
    }
}

static void survey_rules(operation *o)
{
    const cg_model *model = o->w->old;
    for (int r = 0; r < model->rule_count; r++) {
        const cg_rule *rule = &model->rules[r];
        o->top_priority = fmax(o->top_priority, rule->priority);
        for (int a = 0; rule->enabled && a < rule->then_count + rule->else_count; a++)
            o->is_ruled[model->actions[rule->first_action + a].link] = true;
    }
}

void cg_write_operation(cg_writing *w)
{
    cg_draft *draft = w->draft;
    const size_t links = (size_t)w->old->link_count, controls = (size_t)w->old->control_count;
    operation o = {.w = w, .lines = (cg_draft_line **)cg_draft_alloc(draft, controls, sizeof(cg_draft_line *))};
    o.first_control = cg_draft_alloc(draft, links, sizeof(int));
    o.next_control = cg_draft_alloc(draft, controls, sizeof(int));
    o.is_silenced = cg_draft_alloc(draft, links, sizeof(bool));
    o.is_ruled = cg_draft_alloc(draft, links, sizeof(bool));
    if (!o.lines || !o.first_control || !o.next_control || !o.is_silenced || !o.is_ruled)
        return;
    for (int k = 0; k < w->old->link_count; k++)
        o.is_silenced[k] = w->now->links[k].is_absent || (w->now->links[k].is_held && is_held_throughout(w, k));
    survey_rules(&o);
    write_controls(&o);
    cg_drop_rule_actions(draft, w->old, o.is_silenced);
    for (int k = 0; k < w->old->link_count && cg_draft_goes_on(draft); k++) {
        const cg_edit_range edits = cg_later_edits(w, CG_EDITS_LINKS, k);
        if (edits.first != edits.end)
            write_timeline(&o, k, edits);
    }
}
