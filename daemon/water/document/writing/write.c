#include "water/document/writing/write.h"
#include "water/document/writing/writing.h"
#include "water/scenario/properties.h"

#include <stdlib.h>

static int compare_places(cg_edit_target target, int index, const cg_edit *edit)
{
    const cg_edit_target other = cg_edit_kinds[edit->kind].target;
    return target != other ? (int)target - (int)other : index - edit->index;
}

// A listed edit has no column, so that member holds its place in time while they are sorted.
static int compare_edits(const void *left, const void *right)
{
    const cg_edit *a = left, *b = right;
    const int by_place = compare_places(cg_edit_kinds[a->kind].target, a->index, b);
    return by_place != 0 ? by_place : a->column - b->column;
}

static void sort_later_edits(cg_edited_model *edited)
{
    for (int i = 0; i < edited->later_count; i++)
        edited->later[i].column = i;
    if (edited->later_count > 1)
        qsort(edited->later, (size_t)edited->later_count, sizeof(cg_edit), compare_edits);
    for (int i = 0; i < edited->later_count; i++)
        edited->later[i].column = CG_NONE;
}

cg_edit_range cg_later_edits(const cg_writing *w, cg_edit_target target, int index)
{
    int low = 0;
    for (int high = w->later_count; low < high;) {
        const int middle = (low + high) / 2;
        if (compare_places(target, index, &w->later[middle]) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    int end = low;
    while (end < w->later_count && compare_places(target, index, &w->later[end]) == 0)
        end++;
    return w->later ? (cg_edit_range){w->later + low, w->later + end} : (cg_edit_range){NULL, NULL};
}

// The field behind an edit that no control or pattern can stand for, or NULL.
static const char *untimeable_field(const cg_model *model, const cg_edit *edit)
{
    switch (edit->kind) {
    case CG_EDIT_BASE_DEMAND:
    case CG_EDIT_DEMAND_PATTERN:
    case CG_EDIT_EXTRA_DEMAND:
    case CG_EDIT_HEAD_PATTERN:
    case CG_EDIT_SOURCE_TYPE:
    case CG_EDIT_SOURCE_STRENGTH:
    case CG_EDIT_SOURCE_PATTERN:
    case CG_EDIT_STATUS:
    case CG_EDIT_SETTING:
    case CG_EDIT_HOLD:
    case CG_EDIT_SPEED_PATTERN:
    case CG_EDIT_WATCH:
    case CG_EDIT_FIXED_LEAK: // another edit names its cause
    case CG_EDIT_GROWING_LEAK:
        return NULL;
    case CG_EDIT_HEAD:
        return model->tanks[edit->index - model->junction_count].area_ft2 > 0 ? "level" : NULL;
    default:
        for (cg_property property = 0; property < CG_PROPERTY_COUNT; property++)
            if (cg_properties[property].edit == edit->kind)
                return cg_properties[property].name;
        return "value";
    }
}

static void refuse_untimeable(cg_writing *w)
{
    for (int i = 0; i < w->later_count && cg_draft_goes_on(w->draft); i++) {
        const cg_edit *edit = &w->later[i];
        const char *field = untimeable_field(w->old, edit);
        const cg_edit_target target = cg_edit_kinds[edit->kind].target;
        if (field)
            cg_draft_refuse(w->draft, "a file cannot change the %s of '%.100s' at %s; give it no start or end", field,
                            target == CG_EDITS_LINKS   ? w->old->links[edit->index].id
                            : target == CG_EDITS_NODES ? w->old->nodes[edit->index].id
                                                       : "the network",
                            cg_clock_time(edit->time_s).text);
    }
}

// The reader has the last word on what a file may say.
static cg_status check_written(const cg_bytes *file, cg_task *task, cg_error *err)
{
    cg_model *model = NULL;
    cg_inp_errors errors;
    cg_error fault;
    const cg_status status = cg_inp_read(file->data, file->size, task, &model, &errors, &fault);
    cg_model_destroy(model);
    if (status == CG_ERR_INPUT)
        return cg_fail_field(err, "scenario", "scenario: a file cannot say this: %s", fault.message);
    if (status != CG_OK)
        *err = fault;
    return status;
}

static cg_status write_edited(cg_edited_model *edited, cg_draft *draft, cg_bytes *out)
{
    static void (*const PARTS[])(cg_writing *) = {refuse_untimeable, cg_choose_pattern_step, cg_write_options,
                                                  cg_write_patterns, cg_write_curves,        cg_write_nodes,
                                                  cg_write_links,    cg_write_operation,     cg_write_chemistry};
    sort_later_edits(edited);
    cg_writing w = {.draft = draft,
                    .old = edited->original,
                    .now = &edited->model,
                    .later = edited->later,
                    .later_count = edited->later_count};
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS && draft->status == CG_OK; i++)
        PARTS[i](&w);
    return cg_draft_finish(draft, out);
}

cg_status cg_document_write(const cg_model *model, const cg_scenarios *scenarios, int scenario, cg_task *task,
                            cg_bytes *out, cg_error *err)
{
    cg_edited_model edited;
    cg_draft draft = {0};
    cg_status status = cg_edited_model_init(&edited, model, scenarios, scenario, 0, task, err);
    if (status == CG_OK)
        status = cg_draft_open(&draft, (cg_span){model->source, model->source_bytes}, task, err);
    if (status == CG_OK)
        status = write_edited(&edited, &draft, out);
    cg_draft_release(&draft);
    cg_edited_model_release(&edited);
    return status == CG_OK ? check_written(out, task, err) : status;
}
