// Changes within one line of a draft.
#include "water/document/writing/draft.h"
#include "water/model/names.h"

#include <math.h>
#include <string.h>

const cg_inp *cg_draft_split(cg_draft *draft, const cg_draft_line *line)
{
    draft->split.text = (cg_text){.data = line->text.data, .size_bytes = line->text.length};
    cg_inp_split(&draft->split, line->text);
    return &draft->split;
}

int cg_draft_element(cg_draft *draft, const cg_draft_line *line, int field, const cg_model *model, cg_name_space space)
{
    const cg_inp *in = cg_draft_split(draft, line);
    return field < in->field_count ? cg_names_find(model->names, space, in->fields[field]) : CG_NONE;
}

// Twelve digits hide what converting the units and back has left in the last ones.
const char *cg_draft_number(cg_draft *draft, double value)
{
    return cg_draft_format(draft, "%.12g", value + 0.0);
}

const char *cg_draft_id(cg_draft *draft, const char *id)
{
    return id[0] && !strpbrk(id, " \t") ? id : cg_draft_format(draft, "\"%s\"", id);
}

const char *cg_draft_time(cg_draft *draft, int time_s)
{
    const int hours = time_s / 3600, minutes = time_s / 60 % 60, seconds = time_s % 60;
    if ((int)(3600 * (hours + minutes / 60.0 + seconds / 3600.0)) != time_s)
        return cg_draft_format(draft, "%.6f", (time_s + 0.01) / 3600);
    return seconds ? cg_draft_format(draft, "%d:%02d:%02d", hours, minutes, seconds)
                   : cg_draft_format(draft, "%d:%02d", hours, minutes);
}

// Replaces the bytes from `from` to `to` by some spaces, a text, and more spaces.
static void replace(cg_draft *draft, cg_draft_line *line, const char *from, const char *to, size_t lead,
                    const char *text, size_t trail)
{
    const size_t before = (size_t)(from - line->text.data), after = (size_t)(line->text.data + line->text.length - to);
    const size_t length = before + lead + strlen(text) + trail + after;
    char *changed = cg_draft_alloc(draft, length, 1);
    if (!changed)
        return;
    memset(changed, ' ', length);
    memcpy(changed, line->text.data, before);
    memcpy(changed + before + lead, text, length - before - lead - trail - after);
    memcpy(changed + length - after, to, after);
    line->text = (cg_span){changed, length};
}

static cg_span with_quotes(const cg_draft_line *line, cg_span field)
{
    if (field.data == line->text.data || field.data[-1] != '"')
        return field;
    const char *end = field.data + field.length;
    return (cg_span){field.data - 1, field.length + 1 + (end < line->text.data + line->text.length && *end == '"')};
}

void cg_draft_set(cg_draft *draft, cg_draft_line *line, int field, const char *text)
{
    const cg_inp *in = cg_draft_split(draft, line);
    if (in->field_count == 0)
        return;
    const bool is_new = field >= in->field_count;
    const cg_span old = with_quotes(line, in->fields[is_new ? in->field_count - 1 : field]);
    const char *to = old.data + old.length, *end = line->text.data + line->text.length;
    if (is_new) {
        replace(draft, line, to, to, 2, text, 0);
        return;
    }
    size_t spaces = 0;
    while (to + spaces < end && to[spaces] == ' ')
        spaces++;
    const size_t length = strlen(text), least = to + spaces < end && to[spaces] == '\t' ? 0 : 1;
    size_t kept = spaces;
    if (spaces > least) // the column is padded
        kept = old.length + spaces >= length + least ? old.length + spaces - length : least;
    replace(draft, line, old.data, to + spaces, 0, text, kept);
}

void cg_draft_set_number(cg_draft *draft, cg_draft_line *line, int field, double value)
{
    const cg_inp *in = cg_draft_split(draft, line);
    double written = NAN;
    if (field >= in->field_count || !cg_inp_parse(in->fields[field], &written) ||
        fabs(written - value) > 1e-12 * fabs(value))
        cg_draft_set(draft, line, field, cg_draft_number(draft, value));
}

void cg_draft_fill(cg_draft *draft, cg_draft_line *line, int field, const char *text)
{
    if (cg_draft_split(draft, line)->field_count <= field)
        cg_draft_set(draft, line, field, text);
}

void cg_draft_erase(cg_draft *draft, cg_draft_line *line, int field, int count)
{
    const cg_inp *in = cg_draft_split(draft, line);
    const int last = (field + count < in->field_count ? field + count : in->field_count) - 1;
    if (last < field)
        return;
    const cg_span before = with_quotes(line, in->fields[field - 1]), final = with_quotes(line, in->fields[last]);
    replace(draft, line, before.data + before.length, final.data + final.length, 0, "", 0);
}

void cg_draft_comment_out(cg_draft *draft, cg_draft_line *line)
{
    if (cg_draft_split(draft, line)->field_count > 0)
        replace(draft, line, line->text.data, line->text.data, 0, ";", 0);
}
