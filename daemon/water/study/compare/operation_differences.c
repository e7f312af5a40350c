// Patterns, curves, controls and rules are put into words, and the two models' statements are matched in sorted order.
#include "water/study/compare/differences.h"
#include "water/study/compare/statements.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 200 };

typedef struct statement {
    const char *id, *text;
    int index; // in its model
} statement;

// Like strcmp, but converted numbers go by their values. Leaves both texts where they part.
static int follow(const char **a, const char **b, double rounding)
{
    while (**a && **a == **b) {
        char *ends[2] = {(char *)*a + 1, (char *)*b + 1};
        if (**a == *CG_CONVERTED) {
            const double x = strtod(*a + 1, &ends[0]), y = strtod(*b + 1, &ends[1]);
            if (!cg_numbers_alike(x, y, rounding))
                return x < y ? -1 : 1;
        }
        *a = ends[0];
        *b = ends[1];
    }
    return (unsigned char)**a - (unsigned char)**b;
}

static int order_of(const statement *a, const statement *b, double rounding)
{
    const int order = strcmp(a->id, b->id);
    const char *texts[2] = {a->text, b->text};
    return order ? order : follow(&texts[0], &texts[1], rounding);
}

static int compare_statements(const void *left, const void *right)
{
    const statement *a = left, *b = right;
    const int order = order_of(a, b, 0);
    return order ? order : a->index - b->index;
}

typedef struct statements {
    cg_speaker speaker;
    int count; // of the model's items at first, and then of the list
    statement *list;
    char *texts; // from malloc
} statements;

static cg_status gather(cg_study *study, cg_wording *word, statements *s, cg_error *err)
{
    size_t size_bytes = 0;
    s->list = cg_study_alloc(study, (size_t)s->count, sizeof *s->list, err);
    if (!s->list)
        return err->status;
    FILE *out = open_memstream(&s->texts, &size_bytes);
    for (int i = 0; out && i < s->count; i++) {
        s->list[i].id = word(out, &s->speaker, i);
        fputc('\0', out);
    }
    const bool has_failed = !out || ferror(out);
    if ((out && fclose(out) != 0) || has_failed)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to compare the networks");
    int kept = 0;
    const char *text = s->texts;
    for (int i = 0; i < s->count; i++, text += strlen(text) + 1)
        if (s->list[i].id)
            s->list[kept++] = (statement){s->list[i].id, text, i};
    s->count = kept;
    qsort(s->list, (size_t)kept, sizeof *s->list, compare_statements);
    return cg_task_poll(study->request.task, 0, 1, err);
}

// A long text is shown from a little ahead of where it parts from the other.
static cg_stated excerpt(char *room, const statement *s, const char *parting)
{
    if (!s)
        return (cg_stated){NULL, NAN};
    const char *at = parting - s->text < SHOWN_BYTES / 3 ? s->text : parting - SHOWN_BYTES / 8;
    while (at > s->text && at < parting && at[-1] != ' ')
        at++;
    int length = snprintf(room, SHOWN_BYTES, "%s", at > s->text ? "... " : "");
    for (; *at && length < SHOWN_BYTES - 4; at++)
        if (*at != *CG_CONVERTED)
            room[length++] = *at;
    snprintf(room + length, 4, "%s", *at ? "..." : "");
    return (cg_stated){room, NAN};
}

typedef struct matching {
    const char *kind, *order_name; // the second is NULL where their order does not matter
    statements a, b;
    double rounding;
    int *partners; // [items of a] the like-named item of b, from 1; or 0
    cg_difference_sink sink;
} matching;

// One of the two may be NULL.
static void tell_if_different(const matching *m, const char *id, const statement *before, const statement *after)
{
    const char *partings[2] = {before ? before->text : NULL, after ? after->text : NULL};
    if (before && after) {
        m->partners[before->index] = after->index + 1;
        if (follow(&partings[0], &partings[1], m->rounding) == 0)
            return;
    }
    char rooms[2][SHOWN_BYTES];
    const char *property = !after ? "removed" : !before ? "added" : "changed";
    m->sink.take(m->sink.context, &(cg_difference){m->kind, id, property, excerpt(rooms[0], before, partings[0]),
                                                   excerpt(rooms[1], after, partings[1]), NULL});
}

// Where IDs are names, two statements with the same one are a change. Otherwise one is removed and the other added.
static void match(const matching *m, bool ids_are_names)
{
    const statement *a = m->a.list, *a_end = a + m->a.count, *b = m->b.list, *b_end = b + m->b.count;
    while (a < a_end || b < b_end) {
        const int order = a == a_end      ? 1
                          : b == b_end    ? -1
                          : ids_are_names ? strcmp(a->id, b->id)
                                          : order_of(a, b, m->rounding);
        tell_if_different(m, order <= 0 ? a->id : b->id, order <= 0 ? a : NULL, order >= 0 ? b : NULL);
        a += order <= 0;
        b += order >= 0;
    }
}

// `latest` holds, for each link, the partner of the latest item that acts on it; or -1 once it has been told of.
static void follow_order(const matching *m, int item, int link, int *latest)
{
    const int partner = m->partners[item];
    if (partner == 0 || latest[link] < 0)
        return;
    const bool is_turned = partner < latest[link];
    latest[link] = is_turned ? -1 : partner;
    if (is_turned)
        m->sink.take(m->sink.context, &(cg_difference){"link",
                                                       m->a.speaker.model->links[link].id,
                                                       m->order_name,
                                                       {"as written", NAN},
                                                       {"another", NAN},
                                                       NULL});
}

// Of those that act on a link at once, the last control wins, and the first rule of a priority.
static cg_status check_order(cg_study *study, const matching *m, bool are_rules, cg_error *err)
{
    const cg_model *model = m->a.speaker.model;
    int *latest = cg_study_alloc(study, (size_t)model->link_count, sizeof *latest, err);
    if (!latest)
        return err->status;
    for (int i = 0; !are_rules && i < model->control_count; i++)
        follow_order(m, i, model->controls[i].link, latest);
    for (int i = 0; are_rules && i < model->rule_count; i++)
        for (int k = 0; k < model->rules[i].then_count + model->rules[i].else_count; k++)
            follow_order(m, i, model->actions[model->rules[i].first_action + k].link, latest);
    return CG_OK;
}

static cg_status compare_kind(cg_study *study, cg_wording *word, matching *m, cg_error *err)
{
    m->partners = cg_study_alloc(study, (size_t)m->a.count, sizeof *m->partners, err);
    if (!m->partners)
        return err->status;
    CG_TRY(gather(study, word, &m->a, err));
    CG_TRY(gather(study, word, &m->b, err));
    match(m, word != cg_word_control);
    return m->order_name ? check_order(study, m, word == cg_word_rule, err) : CG_OK;
}

cg_status cg_differences_of_operation(cg_study *study, cg_model_pair pair, cg_difference_sink sink, cg_error *err)
{
    const cg_model *before = pair.before, *after = pair.after;
    const struct {
        const char *name, *order_name;
        cg_wording *word;
        int counts[2];
    } kinds[] = {{"pattern", NULL, cg_word_pattern, {before->pattern_count, after->pattern_count}},
                 {"curve", NULL, cg_word_curve, {before->curve_count, after->curve_count}},
                 {"control", "order of controls", cg_word_control, {before->control_count, after->control_count}},
                 {"rule", "order of rules", cg_word_rule, {before->rule_count, after->rule_count}}};
    cg_speaker speakers[2];
    for (int i = 0; i < 2; i++) {
        const cg_model *model = i ? after : before;
        cg_curve_use *uses = cg_study_alloc(study, (size_t)model->curve_count, sizeof *uses, err);
        if (!uses)
            return err->status;
        cg_note_curve_uses(model, i ? before : after, uses);
        cg_note_curve_uses(model, model, uses);
        speakers[i] = (cg_speaker){model, pair.units_of, before->units.flow_code != after->units.flow_code, uses};
    }
    cg_status status = CG_OK;
    for (size_t i = 0; status == CG_OK && i < sizeof kinds / sizeof *kinds; i++) {
        matching m = {kinds[i].name,
                      kinds[i].order_name,
                      {speakers[0], .count = kinds[i].counts[0]},
                      {speakers[1], .count = kinds[i].counts[1]},
                      cg_rounding_between(pair),
                      .sink = sink};
        status = compare_kind(study, kinds[i].word, &m, err);
        free(m.a.texts);
        free(m.b.texts);
    }
    return status;
}
