// Lines that give one element, or the whole network, a value.
#include "water/document/writing/writing.h"

#include <ctype.h>
#include <string.h>

static void set_values(cg_draft *draft, cg_draft_line *line, int field, const char *const *values)
{
    for (; *values; values++)
        cg_draft_set(draft, line, field++, *values);
    cg_draft_erase(draft, line, field, CG_INP_MAX_FIELDS);
}

static void find_lines(cg_writing *w, cg_keyed_lines *lines)
{
    const int count = lines->space == CG_NODES ? w->old->node_count : w->old->link_count;
    lines->of = (cg_draft_line **)cg_draft_alloc(w->draft, (size_t)count, sizeof(cg_draft_line *));
    CG_EACH_LINE(line, w->draft, lines->section)
    {
        const int element = cg_draft_element(w->draft, line, lines->keyword ? 1 : 0, w->old, lines->space);
        const cg_inp *in = &w->draft->split;
        if (in->field_count == 0 || (lines->keyword && !cg_inp_is(in, 0, lines->keyword)))
            continue;
        if (lines->range_fields > 0 && in->field_count >= lines->range_fields)
            lines->last_range = line;
        else if (element != CG_NONE)
            lines->of[element] = line;
    }
}

cg_draft_line *cg_keyed_line(cg_writing *w, cg_keyed_lines *lines, int element)
{
    if (!lines->of)
        find_lines(w, lines);
    cg_draft_line *line = lines->of ? lines->of[element] : NULL;
    const bool is_overruled = line && lines->last_range && lines->last_range > line;
    // EPANET skips a reaction that stands above its pipe.
    const bool is_too_early = line && lines->keyword && w->draft->places[lines->section].needs_header;
    return is_overruled || is_too_early ? NULL : line;
}

void cg_keyed_set(cg_writing *w, cg_keyed_lines *lines, int element, const char *const *values)
{
    cg_draft_line *line = cg_keyed_line(w, lines, element);
    if (line) {
        set_values(w->draft, line, lines->keyword ? 2 : 1, values);
        return;
    }
    const char *fields[8] = {lines->keyword};
    int count = lines->keyword != NULL;
    fields[count++] =
        cg_draft_id(w->draft, lines->space == CG_NODES ? w->old->nodes[element].id : w->old->links[element].id);
    while (*values)
        fields[count++] = *values++;
    cg_draft_append(w->draft, lines->section, cg_draft_row(w->draft, fields));
}

// A keyword in small letters alone has no capitals to match, and so stands for any word.
static int match_keywords(const cg_inp *in, const char *const *keywords)
{
    int count = 0;
    for (; keywords[count]; count++)
        if (count >= in->field_count || (isupper(keywords[count][0]) && !cg_inp_is(in, count, keywords[count])))
            return 0;
    return count;
}

void cg_write_setting(cg_writing *w, cg_inp_section section, const char *const *keywords, const char *const *values)
{
    bool is_written = false;
    CG_EACH_LINE(line, w->draft, section)
    {
        const int count = match_keywords(cg_draft_split(w->draft, line), keywords);
        if (count > 0)
            set_values(w->draft, line, count, values);
        is_written |= count > 0;
    }
    if (is_written)
        return;
    char name[32] = "";
    for (char *at = name; *keywords; keywords++) {
        for (const char *letter = *keywords; *letter; letter++)
            *at++ = (char)toupper(*letter);
        *at++ = keywords[1] ? ' ' : '\0';
    }
    cg_draft_append(w->draft, section, cg_draft_row(w->draft, CG_FIELDS(name, values[0], values[1])));
}
