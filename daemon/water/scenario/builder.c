// The growing lists of edits and factors.
#include "water/scenario/builder.h"

#include <math.h>
#include <string.h>

enum { MAX_ITEMS = 1 << 27, WORK_PER_POLL = 1 << 16 };

cg_status cg_builder_start(const cg_model *model, cg_allocator memory, cg_task *task, cg_builder *out, cg_error *err)
{
    cg_scenario_notes *notes = memory.allocate(memory.owner, 1, sizeof *notes, err);
    if (!notes)
        return err->status;
    *notes = (cg_scenario_notes){0};
    const cg_options *options = &model->options;
    *out = (cg_builder){.memory = memory,
                        .task = task,
                        .notes = notes,
                        .model = model,
                        .scenario = CG_NONE,
                        .now = {.pressure_driven = options->pressure_driven,
                                .has_trace_node = model->quality.mode == CG_QUALITY_TRACE,
                                .min_pressure = options->min_pressure_ft * model->units.pressure_per_ft,
                                .required_pressure = options->required_pressure_ft * model->units.pressure_per_ft}};
    return CG_OK;
}

cg_status cg_builder_make_room(cg_builder *builder, cg_growing_list *list, size_t extra, size_t item_bytes,
                               cg_error *err)
{
    size_t count = (size_t)list->count;
    if (count + extra <= (size_t)list->capacity)
        return CG_OK;
    if (count + extra > MAX_ITEMS)
        return cg_fail(err, CG_ERR_LIMIT, "the scenarios make more than %d changes; send fewer at a time", MAX_ITEMS);
    size_t capacity = 2 * count + extra + 16 < MAX_ITEMS ? 2 * count + extra + 16 : MAX_ITEMS;
    void *items = cg_builder_alloc(builder, capacity, item_bytes, err);
    if (!items)
        return err->status;
    if (count > 0)
        memcpy(items, list->items, count * item_bytes);
    *list = (cg_growing_list){items, list->count, (int)capacity};
    return CG_OK;
}

cg_status cg_builder_expect(cg_builder *builder, int scenario_count, cg_error *err)
{
    builder->base = builder->now;
    builder->scenario_count = scenario_count;
    builder->listed_first = cg_builder_alloc(builder, (size_t)scenario_count + 1, sizeof(int), err);
    if (!builder->listed_first)
        return err->status;
    // Room for a few edits each saves copying, and pages that are never touched cost nothing.
    size_t likely = scenario_count < (1 << 18) ? 3 * (size_t)scenario_count : (size_t)3 << 18;
    return cg_builder_make_room(builder, &builder->listed, likely, sizeof(cg_edit), err);
}

void cg_builder_next(cg_builder *builder)
{
    builder->listed_first[++builder->scenario] = builder->listed.count;
    builder->now = builder->base;
    builder->has_focus = false;
}

cg_scenarios cg_builder_finish(cg_builder *builder)
{
    if (builder->listed_first)
        builder->listed_first[builder->scenario + 1] = builder->listed.count;
    builder->notes->period_count = builder->periods.count;
    builder->notes->periods = builder->periods.items;
    return (cg_scenarios){.count = builder->listed_first ? builder->scenario + 1 : 1,
                          .shared_count = builder->shared.count,
                          .shared = builder->shared.items,
                          .listed_first = builder->listed_first,
                          .listed = builder->listed.items,
                          .series_count = builder->series.count,
                          .series = builder->series.items,
                          .spare_pattern_count = builder->most_spares,
                          .notes = builder->notes};
}

cg_status cg_builder_add(cg_builder *builder, cg_edit edit, cg_error *err)
{
    cg_growing_list *list = builder->scenario == CG_NONE ? &builder->shared : &builder->listed;
    if (list->count == list->capacity)
        CG_TRY(cg_builder_make_room(builder, list, 1, sizeof edit, err));
    ((cg_edit *)list->items)[list->count++] = edit;
    return CG_OK;
}

cg_status cg_builder_add_period(cg_builder *builder, cg_period period, cg_error *err)
{
    // Where one row has times the rest are likely to, and room for them saves copying.
    const int likely = builder->scenario == CG_NONE ? 1 : builder->scenario_count - builder->scenario;
    if (builder->periods.count == builder->periods.capacity)
        CG_TRY(cg_builder_make_room(builder, &builder->periods, (size_t)likely, sizeof period, err));
    ((cg_period *)builder->periods.items)[builder->periods.count++] = period;
    return CG_OK;
}

void cg_builder_note(cg_builder *builder, cg_no_effect_kind kind, cg_name_space space, int element,
                     cg_property_set properties)
{
    cg_no_effect_note(builder->notes, kind,
                      (cg_no_effect){.scenario = builder->scenario,
                                     .space = space,
                                     .element = element,
                                     .properties = properties ? CG_BIT(cg_property_first(properties)) : 0});
}

cg_status cg_builder_work(cg_builder *builder, unsigned steps, cg_error *err)
{
    builder->work += steps;
    if (builder->work < WORK_PER_POLL)
        return CG_OK;
    builder->work = 0;
    return cg_task_poll(builder->task, 0, 0, err);
}

cg_status cg_builder_factors(cg_builder *builder, const double *factors, size_t count, int *pattern, cg_error *err)
{
    if (count == 0)
        return *pattern == CG_NONE ? CG_OK : cg_fail(err, CG_ERR_INPUT, "a pattern needs at least one factor");
    for (size_t i = 0; i < count; i++)
        if (!(fabs(factors[i]) <= 1e12))
            return cg_fail(err, CG_ERR_INPUT, "factor %zu must be a number from -1e+12 to 1e+12", i);
    CG_TRY(cg_builder_make_room(builder, &builder->series, count, sizeof *factors, err));
    if (*pattern == CG_NONE)
        *pattern = builder->model->pattern_count + builder->now.spare_count++;
    if (builder->now.spare_count > builder->most_spares)
        builder->most_spares = builder->now.spare_count;
    cg_edit edit = cg_edit_of(CG_EDIT_PATTERN, *pattern, CG_SET, (double)count);
    edit.factor = builder->series.count;
    memcpy((double *)builder->series.items + builder->series.count, factors, count * sizeof *factors);
    builder->series.count += (int)count;
    return cg_builder_add(builder, edit, err);
}
