#include "water/scenario/steps.h"

#include "water/model/scalar.h"
#include "water/scenario/edit_kinds.h"

#include <stdlib.h>

typedef struct leak_change {
    cg_leak_factors *place, factors;
} leak_change;

void cg_steps_free(cg_steps *steps)
{
    for (int k = 0; steps->leaks && k < steps->base_builder.model->link_count; k++)
        free(steps->leaks[k]);
    free((void *)steps->leaks);
    steps->leaks = NULL;
}

cg_status cg_steps_begin(cg_steps *steps, cg_allocator memory, cg_task *task, cg_builder *out, cg_error *err)
{
    CG_TRY(cg_builder_start(steps->base_builder.model, memory, task, out, err));
    out->steps = steps;
    out->now = steps->base_builder.now;
    return CG_OK;
}

const cg_leak_factors *cg_steps_earlier_leak(const cg_builder *builder, int pipe)
{
    const cg_leak_factors *leaks = builder->steps->leaks ? builder->steps->leaks[pipe] : NULL;
    return leaks && leaks[builder->scenario].stretch != 0 ? &leaks[builder->scenario] : NULL;
}

static void *keep_zeros(cg_builder *builder, size_t count, size_t item_bytes, cg_error *err)
{
    if (cg_task_reserve(builder->task, count * item_bytes, err) != CG_OK)
        return NULL;
    void *block = calloc(count, item_bytes);
    if (block)
        builder->steps->size_bytes += count * item_bytes;
    else
        cg_fail(err, CG_ERR_MEMORY, "no memory to keep the scenarios");
    return block;
}

cg_status cg_steps_note_leak(cg_builder *builder, int pipe, cg_leak_factors factors, cg_error *err)
{
    cg_steps *steps = builder->steps;
    if (!steps->leaks)
        steps->leaks = (cg_leak_factors **)keep_zeros(builder, (size_t)builder->model->link_count, sizeof(void *), err);
    if (steps->leaks && !steps->leaks[pipe])
        steps->leaks[pipe] = keep_zeros(builder, (size_t)steps->count, sizeof factors, err);
    if (!steps->leaks || !steps->leaks[pipe])
        return err->status;
    cg_growing_list *list = &builder->leak_changes;
    CG_TRY(cg_builder_make_room(builder, list, 1, sizeof(leak_change), err));
    ((leak_change *)list->items)[list->count++] = (leak_change){&steps->leaks[pipe][builder->scenario], factors};
    return CG_OK;
}

void cg_steps_commit(const cg_builder *builder)
{
    const leak_change *changes = builder->leak_changes.items;
    for (int i = 0; i < builder->leak_changes.count; i++)
        *changes[i].place = changes[i].factors;
}

void cg_steps_reset(cg_steps *steps, const bool *chosen)
{
    for (int k = 0; steps->leaks && k < steps->base_builder.model->link_count; k++)
        for (int i = 0; steps->leaks[k] && i < steps->count; i++)
            if (!chosen || chosen[i])
                steps->leaks[k][i].stretch = 0;
}

// Whether the edit builds on a value of the network, and not on a part of the state such as a tank's level. Leaks come
// as differences from the earlier steps' already.
static bool is_relative(const cg_model *model, const cg_edit *edit)
{
    if (edit->operation == CG_SET)
        return false;
    if (edit->kind == CG_EDIT_HEAD)
        return model->tanks[edit->index - model->junction_count].area_ft2 == 0;
    return cg_edit_kinds[edit->kind].is_number || edit->kind == CG_EDIT_BASE_DEMAND ||
           (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_DEMAND_MULTIPLIER);
}

static double file_value(const cg_model *model, const cg_edit *edit)
{
    switch (edit->kind) {
    case CG_EDIT_PARAMETER:
        return model->options.demand_multiplier;
    case CG_EDIT_BASE_DEMAND:
        return model->demands[edit->index].base_cfs;
    case CG_EDIT_HEAD:
        return model->tanks[edit->index - model->junction_count].initial_head_ft;
    default:
        return *cg_edit_number(model, edit->kind, edit->index);
    }
}

// What is known of one value of the network.
typedef struct value_note {
    double in_base;
    bool is_in_base, is_timed; // the base scenario changes it; and does so as time goes by
    int shared_column;         // 1 + the cell from which this step changes it, or 0
} value_note;

typedef struct rebasing {
    cg_builder *builder;
    value_note *notes[CG_MAX_EDIT_KINDS]; // by index, once they are needed
    cg_error *err;
} rebasing;

static value_note *note_of(rebasing *r, const cg_edit *edit)
{
    const cg_model *model = r->builder->model;
    const cg_scenarios *base = &r->builder->steps->base;
    if (r->notes[edit->kind])
        return &r->notes[edit->kind][edit->index];
    const cg_edit_target target = cg_edit_kinds[edit->kind].target;
    const int count = target == CG_EDITS_LINKS     ? model->link_count
                      : target == CG_EDITS_NODES   ? model->node_count
                      : target == CG_EDITS_DEMANDS ? model->demand_count
                                                   : CG_PARAMETERS;
    value_note *notes = r->notes[edit->kind] = cg_builder_alloc(r->builder, (size_t)count, sizeof *notes, r->err);
    for (int i = 0; notes && i < count; i++)
        notes[i] = (value_note){0};
    for (const cg_edit *made = base->shared; notes && made && made < base->shared + base->shared_count; made++) {
        if (made->kind != edit->kind)
            continue;
        value_note *note = &notes[made->index];
        note->in_base = cg_edit_applied(made, note->is_in_base ? note->in_base : file_value(model, made));
        note->is_in_base = true;
        note->is_timed |= made->time_s != CG_NONE;
    }
    return notes ? &notes[edit->index] : NULL;
}

// Copies edits to *next, with the relative ones' values first put back to the base's. A cell that is empty skips both.
// `cells` is the row of a scenario whose own edits these are: they build on what its cells have given.
static cg_status rebase(rebasing *r, const cg_edit *edits, int count, const double *cells, cg_edit **next)
{
    const cg_model *model = r->builder->model;
    for (int e = 0; e < count; e++) {
        const cg_edit *edit = &edits[e];
        const bool builds = is_relative(model, edit);
        if (!builds && (edit->column == CG_NONE || edit->kind == CG_EDIT_SETTING || edit->kind == CG_EDIT_WATCH))
            continue;
        value_note *note = note_of(r, edit);
        if (!note)
            return r->err->status;
        const bool is_given = cells && note->shared_column > 0 && !cg_is_nan(cells[note->shared_column - 1]);
        if (edit->column != CG_NONE)
            note->shared_column = 1 + edit->column;
        if (!builds || is_given)
            continue;
        if (note->is_timed)
            return cg_fail_field(r->err, "table",
                                 "table scales or adds to a value that the simulation's scenario changes with time");
        **next =
            cg_edit_of(edit->kind, edit->index, CG_SET, note->is_in_base ? note->in_base : file_value(model, edit));
        (*next)++->column = edit->column;
    }
    for (int e = 0; e < count; e++)
        *(*next)++ = edits[e];
    return cg_builder_work(r->builder, (unsigned)count, r->err);
}

// Adds to *relative_count.
static cg_status survey(const cg_model *model, const cg_edit *edits, int count, size_t *relative_count, cg_error *err)
{
    for (int e = 0; e < count; e++) {
        if (edits[e].time_s != CG_NONE)
            return cg_fail_field(err, "table",
                                 "table has a start or an end, but a step's changes are made as it begins; give timed "
                                 "changes in the simulation's scenario, or split the step");
        *relative_count += is_relative(model, &edits[e]);
    }
    return CG_OK;
}

cg_status cg_steps_finish(cg_builder *builder, cg_scenarios *changes, cg_error *err)
{
    const int listed_count = builder->listed.count;
    size_t relative_count = 0;
    CG_TRY(survey(builder->model, changes->shared, changes->shared_count, &relative_count, err));
    CG_TRY(survey(builder->model, changes->listed, listed_count, &relative_count, err));
    if (relative_count == 0)
        return CG_OK;
    const size_t most = (size_t)changes->shared_count + (size_t)listed_count + relative_count;
    cg_edit *shared = cg_builder_alloc(builder, most, sizeof *shared, err), *next = shared;
    if (!shared)
        return err->status;
    rebasing r = {.builder = builder, .err = err};
    CG_TRY(rebase(&r, changes->shared, changes->shared_count, NULL, &next));
    const cg_edit *listed = next;
    int *first = builder->listed_first;
    for (int i = 0, from = 0; i < changes->count; i++) {
        const double *cells = changes->cells ? changes->cells + (size_t)i * (size_t)changes->column_count : NULL;
        CG_TRY(rebase(&r, changes->listed + from, first[i + 1] - from, cells, &next));
        from = first[i + 1];
        first[i + 1] = (int)(next - listed);
    }
    changes->shared = shared;
    changes->shared_count = (int)(listed - shared);
    changes->listed = listed;
    return CG_OK;
}
