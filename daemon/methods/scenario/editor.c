// The growing lists of edits and factors. Their memory is the call's, so it counts against the budget.
#include "methods/scenario/editor.h"

#include <math.h>
#include <string.h>

enum { MAX_ITEMS = 1 << 27, WORK_PER_POLL = 1 << 16 };

cg_status cg_editor_start(cg_call *call, const cg_model *model, cg_editor *out, cg_error *err)
{
    cg_scenario_notes *notes = cg_call_alloc(call, 1, sizeof *notes, err);
    if (!notes)
        return err->status;
    *notes = (cg_scenario_notes){0};
    const cg_options *options = &model->options;
    *out = (cg_editor){.call = call,
                       .notes = notes,
                       .model = model,
                       .scenario = CG_NONE,
                       .now = {.pressure_driven = options->pressure_driven,
                               .min_pressure = options->min_pressure_ft * model->units.pressure_per_ft,
                               .required_pressure = options->required_pressure_ft * model->units.pressure_per_ft}};
    return CG_OK;
}

static cg_status make_room(cg_editor *editor, cg_growing *list, size_t extra, size_t item_bytes, cg_error *err)
{
    size_t count = (size_t)list->count;
    if (count + extra <= (size_t)list->capacity)
        return CG_OK;
    if (count + extra > MAX_ITEMS)
        return cg_fail(err, CG_ERR_LIMIT, "the scenarios make more than %d changes; send fewer at a time", MAX_ITEMS);
    size_t capacity = 2 * count + extra + 16 < MAX_ITEMS ? 2 * count + extra + 16 : MAX_ITEMS;
    void *items = cg_call_alloc(editor->call, capacity, item_bytes, err);
    if (!items)
        return err->status;
    if (count > 0)
        memcpy(items, list->items, count * item_bytes);
    *list = (cg_growing){items, list->count, (int)capacity};
    return CG_OK;
}

cg_status cg_editor_expect(cg_editor *editor, int scenario_count, cg_error *err)
{
    editor->base = editor->now;
    editor->scenario_count = scenario_count;
    editor->listed_first = cg_call_alloc(editor->call, (size_t)scenario_count + 1, sizeof(int), err);
    if (!editor->listed_first)
        return err->status;
    // Room for a few edits each saves copying, and pages that are never touched cost nothing.
    size_t likely = scenario_count < (1 << 18) ? 3 * (size_t)scenario_count : (size_t)3 << 18;
    return make_room(editor, &editor->listed, likely, sizeof(cg_edit), err);
}

void cg_editor_next(cg_editor *editor)
{
    editor->listed_first[++editor->scenario] = editor->listed.count;
    editor->now = editor->base;
    editor->has_focus = false;
}

cg_scenarios cg_editor_finish(cg_editor *editor)
{
    if (editor->listed_first)
        editor->listed_first[editor->scenario + 1] = editor->listed.count;
    editor->notes->period_count = editor->periods.count;
    editor->notes->periods = editor->periods.items;
    return (cg_scenarios){.count = editor->listed_first ? editor->scenario + 1 : 1,
                          .shared_count = editor->shared.count,
                          .shared = editor->shared.items,
                          .listed_first = editor->listed_first,
                          .listed = editor->listed.items,
                          .series_count = editor->series.count,
                          .series = editor->series.items,
                          .spare_pattern_count = editor->most_spares,
                          .notes = editor->notes};
}

cg_status cg_editor_add(cg_editor *editor, cg_edit edit, cg_error *err)
{
    cg_growing *list = editor->scenario == CG_NONE ? &editor->shared : &editor->listed;
    if (list->count == list->capacity)
        CG_TRY(make_room(editor, list, 1, sizeof edit, err));
    ((cg_edit *)list->items)[list->count++] = edit;
    return CG_OK;
}

cg_status cg_editor_add_period(cg_editor *editor, cg_period period, cg_error *err)
{
    // Where one row has times the rest are likely to, and room for them saves copying.
    const int likely = editor->scenario == CG_NONE ? 1 : editor->scenario_count - editor->scenario;
    if (editor->periods.count == editor->periods.capacity)
        CG_TRY(make_room(editor, &editor->periods, (size_t)likely, sizeof period, err));
    ((cg_period *)editor->periods.items)[editor->periods.count++] = period;
    return CG_OK;
}

void cg_editor_note(cg_editor *editor, cg_no_effect_kind kind, cg_name_space space, int element, unsigned properties)
{
    const char *field = properties ? cg_property_name((cg_property)__builtin_ctz(properties)) : NULL;
    cg_no_effect_note(editor->notes, kind,
                      (cg_no_effect){.scenario = editor->scenario, .space = space, .element = element, .field = field});
}

cg_status cg_editor_work(cg_editor *editor, unsigned steps, cg_error *err)
{
    editor->work += steps;
    if (editor->work < WORK_PER_POLL)
        return CG_OK;
    editor->work = 0;
    return cg_task_poll(&editor->call->task, 0, 0, err);
}

cg_status cg_editor_factors(cg_editor *editor, const double *factors, size_t count, int *pattern, cg_error *err)
{
    if (count == 0)
        return *pattern == CG_NONE ? CG_OK : cg_fail(err, CG_ERR_INPUT, "a pattern needs at least one factor");
    for (size_t i = 0; i < count; i++)
        if (!(fabs(factors[i]) <= 1e12))
            return cg_fail(err, CG_ERR_INPUT, "factor %zu must be a number from -1e+12 to 1e+12", i);
    CG_TRY(make_room(editor, &editor->series, count, sizeof *factors, err));
    if (*pattern == CG_NONE)
        *pattern = editor->model->pattern_count + editor->now.spare_count++;
    if (editor->now.spare_count > editor->most_spares)
        editor->most_spares = editor->now.spare_count;
    cg_edit edit = cg_edit_of(CG_EDIT_PATTERN, *pattern, CG_SET, (double)count);
    edit.factor = editor->series.count;
    memcpy((double *)editor->series.items + editor->series.count, factors, count * sizeof *factors);
    editor->series.count += (int)count;
    return cg_editor_add(editor, edit, err);
}
