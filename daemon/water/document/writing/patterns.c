// [PATTERNS] and [CURVES].
#include "water/document/writing/writing.h"

#include <string.h>

enum { FACTORS_PER_LINE = 6 };

// Factors [first, count) of a pattern in which each of `factors` lasts `repeats` periods, after a line or at the end.
static void add_factors(cg_draft *draft, const cg_draft_line *after, const char *id, const double *factors, int repeats,
                        int first, int count)
{
    for (int i = first; i < count && cg_draft_goes_on(draft);) {
        const char *fields[FACTORS_PER_LINE + 2] = {cg_draft_id(draft, id)};
        for (int column = 1; column <= FACTORS_PER_LINE && i < count; column++)
            fields[column] = cg_draft_number(draft, factors[i++ / repeats]);
        if (after)
            cg_draft_insert_after(draft, after, cg_draft_row(draft, fields));
        else
            cg_draft_append(draft, CG_INP_PATTERNS, cg_draft_row(draft, fields));
    }
}

static int repeats_of(const cg_writing *w, int count)
{
    return count == 1 ? 1 : w->old->times.pattern_step_s / w->pattern_step_s;
}

static const char *add_pattern(cg_writing *w, const double *factors, int count, int repeats)
{
    const char *id = NULL;
    do
        id = cg_draft_format(w->draft, "scenario%d", ++w->last_pattern_number);
    while (cg_draft_goes_on(w->draft) &&
           (cg_model_find(w->old, CG_PATTERNS, id) != CG_NONE || strcmp(id, w->old->default_pattern_id) == 0));
    add_factors(w->draft, NULL, id, factors, repeats, 0, count * repeats);
    return id;
}

static bool are_alike(const double *a, const double *b, int count)
{
    for (int i = 0; i < count; i++)
        if (cg_differs(a[i], b[i]))
            return false;
    return true;
}

const char *cg_make_pattern(cg_writing *w, const double *factors, int count, int end_s)
{
    for (int i = 0; i < w->made_count && i < CG_RECENT_PATTERNS; i++)
        if (w->recent[i].count == count && are_alike(w->recent[i].factors, factors, count))
            return w->recent[i].id;
    double *kept = cg_draft_alloc(w->draft, (size_t)count, sizeof *kept);
    if (!kept)
        return "";
    memcpy(kept, factors, (size_t)count * sizeof *kept);
    if (end_s != CG_NONE)
        cg_draft_append(
            w->draft, CG_INP_PATTERNS,
            cg_draft_format(w->draft, ";Timed changes, for runs that end before %s", cg_clock_time(end_s).text));
    cg_made_pattern *made = &w->recent[w->made_count++ % CG_RECENT_PATTERNS];
    *made = (cg_made_pattern){add_pattern(w, factors, count, 1), kept, count};
    return made->id;
}

const char *cg_constant_pattern(cg_writing *w)
{
    return cg_make_pattern(w, (const double[]){1}, 1, CG_NONE);
}

const char *cg_pattern_id(cg_writing *w, int pattern)
{
    if (pattern < w->old->pattern_count)
        return pattern == CG_NONE ? NULL : w->old->patterns[pattern].id;
    if (!w->spare_ids)
        w->spare_ids = (const char **)cg_draft_alloc(w->draft, (size_t)w->now->pattern_count, sizeof(char *));
    if (!w->spare_ids)
        return "";
    const cg_pattern *spare = &w->now->patterns[pattern];
    if (!w->spare_ids[pattern])
        w->spare_ids[pattern] =
            add_pattern(w, w->now->factors + spare->first, spare->count, repeats_of(w, spare->count));
    return w->spare_ids[pattern];
}

// How far the lines of a pattern or a curve have been rewritten.
typedef struct progress {
    bool is_changed;
    int done;
    const cg_draft_line *last;
} progress;

static void rewrite_factors(cg_writing *w, cg_draft_line *line, const cg_pattern *pattern, progress *p)
{
    const int repeats = repeats_of(w, pattern->count), field_count = cg_draft_split(w->draft, line)->field_count;
    int field = 1;
    // A line too long for EPANET is dropped, and its factors go on new ones.
    for (; field_count < CG_INP_MAX_FIELDS && field < field_count && p->done < pattern->count * repeats; field++)
        cg_draft_set_number(w->draft, line, field, w->now->factors[pattern->first + p->done++ / repeats]);
    line->is_dropped = field == 1;
    cg_draft_erase(w->draft, line, field, CG_INP_MAX_FIELDS);
    p->last = line;
}

void cg_write_patterns(cg_writing *w)
{
    const cg_model *old = w->old, *now = w->now;
    progress *all = cg_draft_alloc(w->draft, (size_t)old->pattern_count, sizeof *all);
    for (int i = 0; all && i < old->pattern_count; i++) {
        const cg_pattern *a = &old->patterns[i], *b = &now->patterns[i];
        all[i].is_changed = a->count != b->count || repeats_of(w, b->count) > 1 ||
                            !are_alike(old->factors + a->first, now->factors + b->first, a->count);
    }
    CG_EACH_LINE(line, w->draft, CG_INP_PATTERNS)
    {
        const int i = cg_draft_element(w->draft, line, 0, old, CG_PATTERNS);
        if (all && i != CG_NONE && all[i].is_changed)
            rewrite_factors(w, line, &now->patterns[i], &all[i]);
    }
    for (int i = 0; all && i < old->pattern_count; i++) {
        const cg_pattern *pattern = &now->patterns[i];
        const int repeats = repeats_of(w, pattern->count);
        if (all[i].is_changed)
            add_factors(w->draft, all[i].last, pattern->id, now->factors + pattern->first, repeats, all[i].done,
                        pattern->count * repeats);
    }
}

void cg_write_curves(cg_writing *w)
{
    const cg_model *now = w->now;
    cg_draft *draft = w->draft;
    progress *all = cg_draft_alloc(draft, (size_t)now->curve_count, sizeof *all);
    if (!all || now->curves == w->old->curves)
        return;
    CG_EACH_LINE(line, draft, CG_INP_CURVES)
    {
        const int i = cg_draft_element(draft, line, 0, w->old, CG_CURVES);
        if (i == CG_NONE)
            continue;
        all[i].last = line;
        line->is_dropped = all[i].done == now->curves[i].count;
        if (line->is_dropped)
            continue;
        const cg_point point = now->curve_points[now->curves[i].first + all[i].done++];
        cg_draft_set_number(draft, line, 1, point.x);
        cg_draft_set_number(draft, line, 2, point.y);
    }
    for (int i = 0; i < w->old->curve_count && cg_draft_goes_on(draft); i++) {
        for (const cg_curve *curve = &now->curves[i]; all[i].done < curve->count; all[i].done++) {
            const cg_point point = now->curve_points[curve->first + all[i].done];
            cg_draft_insert_after(
                draft, all[i].last,
                cg_draft_row(draft, CG_FIELDS(cg_draft_id(draft, curve->id), cg_draft_number(draft, point.x),
                                              cg_draft_number(draft, point.y))));
        }
    }
}
