// Patterns, curves, controls and rules are put into words, and the two models' statements are matched in sorted order.
#include "proto/clock_time.h"
#include "water/study/compare/differences.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_BYTES = 200 };

typedef struct statement {
    const char *id, *text;
} statement;

// Writes the text of one item, and returns its ID; or NULL for one that is to be passed over.
typedef const char *wording(FILE *out, const cg_model *model, const cg_model *units_of, int index);

static const char *word_pattern(FILE *out, const cg_model *model, const cg_model *units_of, int index)
{
    (void)units_of;
    const cg_pattern *pattern = &model->patterns[index];
    for (int i = 0; i < pattern->count; i++)
        fprintf(out, "%s%.9g", i ? " " : "", model->factors[pattern->first + i]);
    return pattern->id ? pattern->id : "(a list)";
}

static const char *word_curve(FILE *out, const cg_model *model, const cg_model *units_of, int index)
{
    (void)units_of;
    const cg_curve *curve = &model->curves[index];
    for (int i = curve->first; i < curve->first + curve->count; i++)
        fprintf(out, "%s(%.9g, %.9g)", i > curve->first ? " " : "", model->curve_points[i].x, model->curve_points[i].y);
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
        fprintf(out, "%s at %.7g", link->id, action.setting * cg_model_setting_scale(units_of, link->type));
}

static const char *word_control(FILE *out, const cg_model *model, const cg_model *units_of, int index)
{
    const cg_control *control = &model->controls[index];
    word_action(out, model, units_of, (cg_action){control->link, control->state, control->setting});
    if (control->trigger == CG_AT_TIME || control->trigger == CG_AT_CLOCK) {
        fprintf(out, " at %s %s", control->trigger == CG_AT_TIME ? "time" : "clock time",
                cg_clock_time(control->time_s).text);
    } else {
        const cg_node *node = &model->nodes[control->node];
        const cg_units *units = &units_of->units;
        const double per_ft = control->node < model->junction_count ? units->pressure_per_ft : units->length_per_ft;
        fprintf(out, " if %s %s %.7g", node->id, control->trigger == CG_ABOVE ? "above" : "below",
                (control->head_ft - node->elevation_ft) * per_ft);
    }
    return control->enabled ? model->links[control->link].id : NULL;
}

static void word_premise(FILE *out, const cg_model *model, const cg_premise *premise)
{
    static const char *const variables[] = {"demand", "head",   "level",   "pressure", "fill time", "drain time",
                                            "flow",   "status", "setting", "demand",   "time",      "clock time"};
    static const char *const relations[] = {"=", "<>", "<", "<=", ">", ">="};
    const char *subject = premise->variable >= CG_SYSTEM_DEMAND ? "system"
                          : premise->variable >= CG_LINK_FLOW   ? model->links[premise->element].id
                                                                : model->nodes[premise->element].id;
    fprintf(out, "%s %s %s ", subject, variables[premise->variable], relations[premise->relation]);
    if (premise->variable == CG_LINK_STATUS)
        fputs(premise->value == CG_ACTIVE ? "active" : premise->value == CG_OPEN ? "open" : "closed", out);
    else
        fprintf(out, "%.9g", premise->value);
}

static const char *word_rule(FILE *out, const cg_model *model, const cg_model *units_of, int index)
{
    const cg_rule *rule = &model->rules[index];
    for (int i = 0; i < rule->premise_count; i++) {
        const cg_premise *premise = &model->premises[rule->first_premise + i];
        fputs(i == 0 ? "if " : premise->joined_by_or ? " or " : " and ", out);
        word_premise(out, model, premise);
    }
    for (int i = 0; i < rule->then_count + rule->else_count; i++) {
        fputs(i == 0 ? " then " : i == rule->then_count ? " else " : " and ", out);
        word_action(out, model, units_of, model->actions[rule->first_action + i]);
    }
    fprintf(out, ", priority %g", rule->priority);
    return rule->enabled ? rule->id : NULL;
}

static int compare_statements(const void *left, const void *right)
{
    const statement *a = left, *b = right;
    const int order = strcmp(a->id, b->id);
    return order ? order : strcmp(a->text, b->text);
}

typedef struct statements {
    const cg_model *model;
    int count; // of the model's items at first, and then of the list
    statement *list;
    char *texts; // from malloc
} statements;

static cg_status gather(cg_study *study, wording *word, const cg_model *units_of, statements *s, cg_error *err)
{
    size_t size_bytes = 0;
    s->list = cg_study_alloc(study, (size_t)s->count, sizeof *s->list, err);
    if (!s->list)
        return err->status;
    FILE *out = open_memstream(&s->texts, &size_bytes);
    for (int i = 0; out && i < s->count; i++) {
        s->list[i].id = word(out, s->model, units_of, i);
        fputc('\0', out);
    }
    const bool has_failed = !out || ferror(out);
    if ((out && fclose(out) != 0) || has_failed)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to compare the networks");
    int kept = 0;
    const char *text = s->texts;
    for (int i = 0; i < s->count; i++, text += strlen(text) + 1)
        if (s->list[i].id)
            s->list[kept++] = (statement){s->list[i].id, text};
    s->count = kept;
    qsort(s->list, (size_t)kept, sizeof *s->list, compare_statements);
    return cg_task_poll(study->request.task, 0, 1, err);
}

// A long text is shown from a little ahead of where it leaves the other.
static cg_stated excerpt(char *room, const statement *s, const statement *other)
{
    if (!s)
        return (cg_stated){NULL, NAN};
    size_t from = 0;
    while (other && s->text[from] && s->text[from] == other->text[from])
        from++;
    from = from < SHOWN_BYTES / 2 ? 0 : from - SHOWN_BYTES / 8;
    while (from > 0 && s->text[from - 1] != ' ' && s->text[from])
        from++;
    const int most = SHOWN_BYTES - 8;
    snprintf(room, SHOWN_BYTES, "%s%.*s%s", from ? "... " : "", most, s->text + from,
             strlen(s->text + from) > (size_t)most ? "..." : "");
    return (cg_stated){room, NAN};
}

// Where IDs are names, two statements with the same one are a change. Otherwise one is removed and the other added.
static void match(const statements *a, const statements *b, const char *kind, bool ids_are_names,
                  cg_difference_sink sink)
{
    for (int i = 0, k = 0; i < a->count || k < b->count;) {
        const statement *before = i < a->count ? &a->list[i] : NULL, *after = k < b->count ? &b->list[k] : NULL;
        const int order = !before         ? 1
                          : !after        ? -1
                          : ids_are_names ? strcmp(before->id, after->id)
                                          : compare_statements(before, after);
        before = order <= 0 ? &a->list[i++] : NULL;
        after = order >= 0 ? &b->list[k++] : NULL;
        if (before && after && strcmp(before->text, after->text) == 0)
            continue;
        char rooms[2][SHOWN_BYTES];
        const char *property = order == 0 ? "changed" : order < 0 ? "removed" : "added";
        sink.take(sink.context,
                  &(cg_difference){kind, order <= 0 ? a->list[i - 1].id : b->list[k - 1].id, property,
                                   excerpt(rooms[0], before, after), excerpt(rooms[1], after, before), NULL});
    }
}

cg_status cg_differences_of_operation(cg_study *study, const cg_model *before, const cg_model *after,
                                      cg_difference_sink sink, cg_error *err)
{
    const struct {
        const char *name;
        wording *word;
        int counts[2];
    } kinds[] = {{"pattern", word_pattern, {before->pattern_count, after->pattern_count}},
                 {"curve", word_curve, {before->curve_count, after->curve_count}},
                 {"control", word_control, {before->control_count, after->control_count}},
                 {"rule", word_rule, {before->rule_count, after->rule_count}}};
    cg_status status = CG_OK;
    for (size_t i = 0; status == CG_OK && i < sizeof kinds / sizeof *kinds; i++) {
        statements a = {before, .count = kinds[i].counts[0]}, b = {after, .count = kinds[i].counts[1]};
        status = gather(study, kinds[i].word, before, &a, err);
        if (status == CG_OK)
            status = gather(study, kinds[i].word, before, &b, err);
        if (status == CG_OK)
            match(&a, &b, kinds[i].name, kinds[i].word != word_control, sink);
        free(a.texts);
        free(b.texts);
    }
    return status;
}
