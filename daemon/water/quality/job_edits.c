// The edits that concern water quality, sorted as shaders/water/quality/edits.h needs them.
#include "water/quality/job.h"
#include "water/scenario/edit_kinds.h"

#include <stdlib.h>

typedef struct edit_list {
    const cg_edit *edits;
    int first, end;
} edit_list;

// The shared edits for CG_NONE.
static edit_list edits_of(const cg_quality_request *request, int scenario)
{
    const cg_scenarios *all = request->scenarios;
    if (!all || (scenario != CG_NONE && !all->listed_first))
        return (edit_list){0};
    if (scenario == CG_NONE)
        return (edit_list){all->shared, 0, all->shared_count};
    const int *first = all->listed_first + request->first + scenario;
    return (edit_list){all->listed, first[0], first[1]};
}

static bool is_for_stage(const cg_model *model, const cg_edit *edit)
{
    return CG_EDITS_QUALITY(edit->kind) ||
           (edit->kind == CG_EDIT_HEAD && model->tanks[edit->index - model->junction_count].area_ft2 != 0);
}

static void count_list(const cg_model *model, edit_list list, cg_quality_plan *plan)
{
    for (int e = list.first; e < list.end; e++) {
        const cg_edit *edit = &list.edits[e];
        plan->edit_count += is_for_stage(model, edit);
        plan->varies_links |= cg_edit_is_link_value(edit);
        plan->has_chemical |= edit->kind == CG_EDIT_QUALITY_TYPE && edit->offset == CG_QUALITY_CHEMICAL;
        plan->has_negative_factors |= edit->kind == CG_EDIT_PATTERN && edit->column != CG_NONE;
        plan->is_corrected |= edit->kind == CG_EDIT_PARAMETER && edit->index == CG_CORRECTED;
    }
}

void cg_count_quality_edits(const cg_quality_request *request, cg_quality_plan *plan)
{
    const cg_scenarios *scenarios = request->scenarios;
    if (!scenarios)
        return;
    plan->pattern_count += scenarios->spare_pattern_count;
    for (int i = 0; i < scenarios->series_count; i++)
        plan->has_negative_factors |= scenarios->series[i] < 0;
    count_list(request->model, edits_of(request, CG_NONE), plan);
    plan->shared_edit_count = plan->edit_count;
    for (int i = 0; scenarios->listed_first && i < request->count; i++)
        count_list(request->model, edits_of(request, i), plan);
    plan->listed_count = plan->edit_count > plan->shared_edit_count ? request->count : 0;
}

static int sorting_time_s(const cg_edit *edit)
{
    return edit->time_s == CG_AT_ADVANCE ? CG_NEVER_S : edit->time_s;
}

// While they are sorted, `kind` holds each one's place in its list.
static int compare_edits(const void *left, const void *right)
{
    const cg_edit *a = left, *b = right;
    if (a->index != b->index)
        return a->index - b->index;
    const int a_s = sorting_time_s(a), b_s = sorting_time_s(b);
    return a_s != b_s ? (a_s > b_s ? 1 : -1) : a->kind - b->kind;
}

// Returns where the next list begins.
static int fill_list(const cg_model *model, edit_list list, cg_edit *sorted, cg_quality_job *job, int at)
{
    size_t count = 0;
    for (int e = list.first; e < list.end; e++) {
        if (!is_for_stage(model, &list.edits[e]))
            continue;
        sorted[count] = list.edits[e];
        if (cg_edit_kinds[sorted[count].kind].target == CG_EDITS_PARAMETERS)
            sorted[count].index = CG_NONE;
        sorted[count++].kind = e;
    }
    if (count > 1)
        qsort(sorted, count, sizeof *sorted, compare_edits);
    for (const cg_edit *edit = sorted; edit < sorted + count; edit++, at++) {
        CG_QUALITY_WHOLE_TABLE(job, edit_kind)[at] = list.edits[edit->kind].kind;
        CG_QUALITY_WHOLE_TABLE(job, edit_index)[at] = edit->index;
        CG_QUALITY_WHOLE_TABLE(job, edit_operation)[at] = edit->operation;
        CG_QUALITY_WHOLE_TABLE(job, edit_column)[at] = edit->column;
        CG_QUALITY_WHOLE_TABLE(job, edit_time_s)[at] = edit->time_s;
        CG_QUALITY_WHOLE_TABLE(job, edit_time_column)[at] = edit->time_column;
        CG_QUALITY_REAL_TABLE(job, edit_factor)[at] = edit->factor;
        CG_QUALITY_REAL_TABLE(job, edit_offset)[at] = edit->offset;
    }
    return at;
}

void cg_fill_quality_edits(const cg_quality_request *request, cg_quality_job *job, cg_edit *workspace)
{
    int *first = CG_QUALITY_WHOLE_TABLE(job, edit_first);
    for (int i = CG_NONE; i < job->plan.listed_count; i++)
        first[i + 1] = fill_list(request->model, edits_of(request, i), workspace, job, i == CG_NONE ? 0 : first[i]);
}
