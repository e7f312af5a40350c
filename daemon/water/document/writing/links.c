// [PIPES], [PUMPS], [VALVES], [STATUS] and [LEAKAGE].
#include "water/document/writing/writing.h"

typedef struct link_writing {
    cg_writing *w;
    cg_keyed_lines statuses, leaks;
    int index;
    const cg_link *old, *now;
    cg_draft_line *line;
} link_writing;

// Sets the fields that differ, and any before them that the line leaves to their defaults.
static void write_numbers(const link_writing *l, int first_field, const double *old, const double *now, int count)
{
    cg_draft *draft = l->w->draft;
    while (count > 0 && !cg_differs(old[count - 1], now[count - 1]))
        count--;
    for (int i = 0; i < count; i++)
        if (cg_differs(old[i], now[i]) || cg_draft_split(draft, l->line)->field_count <= first_field + i)
            cg_draft_set_number(draft, l->line, first_field + i, now[i]);
}

// Whether [STATUS] may overrule the line that defines the link.
static bool has_status_line(link_writing *l)
{
    return cg_keyed_line(l->w, &l->statuses, l->index) || l->statuses.last_range;
}

static void write_status_line(link_writing *l)
{
    const cg_link *now = l->now;
    const bool is_plain = now->setting == CG_NO_SETTING || (now->type == CG_PUMP && now->setting == 1);
    const char *status = now->state == CG_CLOSED ? "Closed" : "Open";
    if (now->state != CG_CLOSED && !is_plain)
        status = cg_draft_number(l->w->draft, now->setting * cg_model_setting_scale(l->w->old, now->type));
    cg_keyed_set(l->w, &l->statuses, l->index, CG_FIELDS(status));
}

enum { PIPE_NUMBERS = 4, PIPE_STATUS_FIELD = 7 };

static void list_pipe(const cg_units *units, const cg_link *pipe, double numbers[PIPE_NUMBERS])
{
    numbers[0] = pipe->length_ft * units->length_per_ft;
    numbers[1] = pipe->diameter_ft * units->diameter_per_ft;
    numbers[2] = pipe->roughness * units->roughness_per_internal;
    numbers[3] = pipe->minor_loss;
}

static void write_pipe(link_writing *l)
{
    cg_draft *draft = l->w->draft;
    double old[PIPE_NUMBERS], now[PIPE_NUMBERS], number = 0;
    list_pipe(&l->w->old->units, l->old, old);
    list_pipe(&l->w->old->units, l->now, now);
    const bool switches = l->old->state != l->now->state;
    const bool switches_here = switches && (l->old->type == CG_CHECK_VALVE || !has_status_line(l));
    const cg_inp *in = cg_draft_split(draft, l->line);
    int status_field = PIPE_STATUS_FIELD;
    if (in->field_count == PIPE_STATUS_FIELD && !cg_inp_parse(in->fields[PIPE_STATUS_FIELD - 1], &number)) {
        status_field--; // it stands in place of the minor loss
        if (cg_differs(old[PIPE_NUMBERS - 1], now[PIPE_NUMBERS - 1]))
            cg_draft_set(draft, l->line, ++status_field, cg_draft_format(draft, "%.*s", CG_INP_SHOW(in->fields[6])));
    }
    write_numbers(l, 3, old, now, PIPE_NUMBERS);
    for (int i = 0; switches_here && 3 + i < status_field; i++)
        cg_draft_fill(draft, l->line, 3 + i, cg_draft_number(draft, now[i]));
    if (switches_here)
        cg_draft_set(draft, l->line, status_field, l->now->state == CG_CLOSED ? "Closed" : "Open");
    if (switches && has_status_line(l))
        write_status_line(l);
    if (cg_differs(l->old->leak_area, l->now->leak_area) || cg_differs(l->old->leak_expansion, l->now->leak_expansion))
        cg_keyed_set(
            l->w, &l->leaks, l->index,
            CG_FIELDS(cg_draft_number(draft, l->now->leak_area), cg_draft_number(draft, l->now->leak_expansion)));
}

// Sets the value after a keyword of a pump's line, or with NULL takes both away.
static void write_pump_property(const link_writing *l, const char *keyword, const char *name, const char *value)
{
    cg_draft *draft = l->w->draft;
    int field = 3;
    for (double number = 0;
         field < cg_draft_split(draft, l->line)->field_count && cg_inp_parse(draft->split.fields[field], &number);)
        field++;
    bool is_written = false;
    while (field + 1 < cg_draft_split(draft, l->line)->field_count && cg_draft_goes_on(draft)) {
        const bool matches = cg_inp_is(&draft->split, field, keyword);
        if (matches && value)
            cg_draft_set(draft, l->line, field + 1, cg_draft_id(draft, value));
        if (matches && !value)
            cg_draft_erase(draft, l->line, field, 2);
        else
            field += 2;
        is_written |= matches;
    }
    if (value && !is_written) {
        cg_draft_set(draft, l->line, field, name);
        cg_draft_set(draft, l->line, field + 1, cg_draft_id(draft, value));
    }
}

static void write_pump(link_writing *l)
{
    const cg_pump *old = &l->w->old->pumps[l->old->pump], *now = &l->w->now->pumps[l->old->pump];
    const char *pattern = cg_pump_pattern(l->w, l->index);
    if (old->curve != now->curve) {
        write_pump_property(l, "POWER", "POWER", NULL);
        write_pump_property(l, "HEAD", "HEAD", l->w->now->curves[now->curve].id);
    }
    if (pattern != cg_pattern_id(l->w, old->speed_pattern))
        write_pump_property(l, "PATTern", "PATTERN", pattern);
    if (l->old->state != l->now->state || (l->now->state != CG_CLOSED && cg_differs(l->old->setting, l->now->setting)))
        write_status_line(l);
}

static void write_valve(link_writing *l)
{
    cg_draft *draft = l->w->draft;
    const cg_model *model = l->w->old;
    const bool switches = l->old->state != l->now->state || cg_differs(l->old->setting, l->now->setting);
    if (cg_differs(l->old->diameter_ft, l->now->diameter_ft))
        cg_draft_set_number(draft, l->line, 3, l->now->diameter_ft * model->units.diameter_per_ft);
    if (switches && l->now->state == CG_ACTIVE && !has_status_line(l))
        cg_draft_set_number(draft, l->line, 5, l->now->setting * cg_model_setting_scale(model, l->now->type));
    else if (switches)
        write_status_line(l);
    const bool has_new_curve = l->old->curve != l->now->curve;
    if (cg_differs(l->old->minor_loss, l->now->minor_loss) || (has_new_curve && l->now->type == CG_PCV)) {
        cg_draft_fill(draft, l->line, 5, "0");
        cg_draft_set_number(draft, l->line, 6, l->now->minor_loss);
    }
    if (has_new_curve)
        cg_draft_set(draft, l->line, l->now->type == CG_GPV ? 5 : 7,
                     cg_draft_id(draft, l->w->now->curves[l->now->curve].id));
}

void cg_write_links(cg_writing *w)
{
    link_writing l = {.w = w,
                      .statuses = {.section = CG_INP_STATUS, .space = CG_LINKS, .range_fields = 3},
                      .leaks = {.section = CG_INP_LEAKAGE, .space = CG_LINKS}};
    for (cg_inp_section section = CG_INP_PIPES; section <= CG_INP_VALVES; section++) {
        CG_EACH_LINE(line, w->draft, section)
        {
            l.index = cg_draft_element(w->draft, line, 0, w->old, CG_LINKS);
            if (l.index == CG_NONE || w->draft->split.field_count < (section == CG_INP_VALVES ? 5 : 3))
                continue;
            l.old = &w->old->links[l.index];
            l.now = &w->now->links[l.index];
            l.line = line;
            (section == CG_INP_PIPES ? write_pipe : section == CG_INP_PUMPS ? write_pump : write_valve)(&l);
        }
    }
}
