#include "water/ensemble/variations.h"
#include "water/scenario/edit_kinds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_of_source_or_start(const cg_edit *edit)
{
    return edit->kind == CG_EDIT_INITIAL_QUALITY || edit->kind == CG_EDIT_SOURCE_TYPE ||
           edit->kind == CG_EDIT_SOURCE_STRENGTH || edit->kind == CG_EDIT_SOURCE_PATTERN;
}

bool cg_variations_may_differ(const cg_variations *v, const cg_edit *edit)
{
    return is_of_source_or_start(edit) || (edit->kind == CG_EDIT_PATTERN && !v->is_hydraulic[edit->index]);
}

int cg_variations_edit_count(const cg_variations *v, int scenario)
{
    const int *first = v->scenarios->listed_first;
    return v->own_shared_count + (first ? first[scenario + 1] - first[scenario] : 0);
}

const cg_edit *cg_variations_edit(const cg_variations *v, int scenario, int index)
{
    const cg_scenarios *all = v->scenarios;
    return index < v->own_shared_count ? &all->shared[v->own_shared[index]]
                                       : &all->listed[all->listed_first[scenario] + index - v->own_shared_count];
}

static const double *cell_at(const cg_scenarios *scenarios, int scenario, int column)
{
    return scenarios->cells + (size_t)scenario * (size_t)scenarios->column_count + column;
}

bool cg_edit_resolve(const cg_scenarios *scenarios, int scenario, cg_edit *edit)
{
    if (edit->time_column != CG_NONE) {
        const double time_s = *cell_at(scenarios, scenario, edit->time_column);
        if (!(time_s <= CG_MAX_TIME_S))
            return false;
        edit->time_s = time_s > 0 ? (int)time_s : 0;
        edit->time_column = CG_NONE;
    }
    if (edit->column == CG_NONE)
        return true;
    const double cell = *cell_at(scenarios, scenario, edit->column);
    if (edit->kind != CG_EDIT_PATTERN) {
        edit->offset += edit->factor * cell;
        edit->factor = 0;
        edit->column = CG_NONE;
    }
    return !isnan(cell);
}

static void mark_pattern(cg_variations *v, int pattern)
{
    if (pattern != CG_NONE)
        v->is_hydraulic[pattern] = true;
}

static void mark_assigned(cg_variations *v, const cg_edit *edits, int count)
{
    for (int e = 0; e < count; e++)
        if (edits[e].kind == CG_EDIT_DEMAND_PATTERN || edits[e].kind == CG_EDIT_HEAD_PATTERN ||
            edits[e].kind == CG_EDIT_SPEED_PATTERN)
            mark_pattern(v, (int)edits[e].offset);
}

static void find_hydraulic_patterns(cg_variations *v, const cg_model *model)
{
    const cg_scenarios *all = v->scenarios;
    for (int d = 0; d < model->demand_count; d++)
        mark_pattern(v, model->demands[d].pattern);
    for (int t = 0; t < model->tank_count; t++)
        mark_pattern(v, model->tanks[t].head_pattern);
    for (int p = 0; p < model->pump_count; p++) {
        mark_pattern(v, model->pumps[p].speed_pattern);
        mark_pattern(v, model->pumps[p].price_pattern);
    }
    mark_assigned(v, all->shared, all->shared_count);
    mark_assigned(v, all->listed, all->listed_first ? all->listed_first[1] : 0);
}

// A constant source or initial quality is common too, so long as no edit that has to come before it is left out.
static void split(cg_variations *v)
{
    const cg_scenarios *all = v->scenarios;
    int count = 0;
    bool is_in_order = true;
    for (int e = 0; e < all->shared_count; e++) {
        const cg_edit *edit = &all->shared[e];
        const bool is_constant = edit->column == CG_NONE && edit->time_column == CG_NONE;
        const bool is_own = cg_variations_may_differ(v, edit);
        is_in_order &= !is_own || is_constant;
        const bool is_common = !is_own || (is_in_order && edit->time_s == CG_NONE);
        if (is_common)
            v->common_edits[count++] = *edit;
        if (!is_common || !is_constant)
            v->own_shared[v->own_shared_count++] = e;
    }
    for (int e = v->own_shared_count; e < cg_variations_edit_count(v, 0); e++)
        if (!cg_variations_may_differ(v, cg_variations_edit(v, 0, e)))
            v->common_edits[count++] = *cg_variations_edit(v, 0, e);
    v->common = *all;
    v->common.count = 1;
    v->common.shared = v->common_edits;
    v->common.shared_count = count;
    v->common.listed_first = NULL;
}

// The next edit that must be as in every other scenario; false at the end.
static bool next_fixed(const cg_variations *v, int scenario, int *index, cg_edit *edit)
{
    while (*index < cg_variations_edit_count(v, scenario)) {
        *edit = *cg_variations_edit(v, scenario, (*index)++);
        if (!cg_variations_may_differ(v, edit) && cg_edit_resolve(v->scenarios, scenario, edit))
            return true;
    }
    return false;
}

static const double *factors_of(const cg_scenarios *all, int scenario, const cg_edit *edit)
{
    return edit->column == CG_NONE ? all->series + (int)edit->factor : cell_at(all, scenario, edit->column);
}

static bool has_edit_like(const cg_variations *v, int scenario, const cg_edit *other)
{
    cg_edit edit;
    for (int i = 0; next_fixed(v, scenario, &i, &edit);)
        if (edit.kind == other->kind && edit.index == other->index)
            return true;
    return false;
}

// The field in which the scenario differs from the first, or NULL.
static const char *find_difference(const cg_variations *v, int scenario)
{
    cg_edit a, b;
    for (int i = 0, k = 0;;) {
        const bool has_a = next_fixed(v, 0, &i, &a), has_b = next_fixed(v, scenario, &k, &b);
        if (!has_a || !has_b)
            return has_a == has_b ? NULL : cg_edit_field_name(has_a ? &a : &b);
        if (a.kind != b.kind || a.index != b.index || a.operation != b.operation || a.time_s != b.time_s ||
            a.offset != b.offset)
            return cg_edit_field_name(has_edit_like(v, scenario, &a) ? &b : &a);
        for (int f = 0; a.kind == CG_EDIT_PATTERN && f < (int)a.offset; f++)
            if (factors_of(v->scenarios, 0, &a)[f] != factors_of(v->scenarios, scenario, &b)[f])
                return cg_edit_field_name(&a);
    }
}

static cg_status check_scenarios(cg_variations *v, cg_task *task, bool *has_cell_patterns, cg_error *err)
{
    for (int scenario = 0; scenario < v->scenarios->count; scenario++) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        const char *field = find_difference(v, scenario);
        if (field)
            return cg_fail_field(err, "shared_hydraulics",
                                 "shared_hydraulics needs scenarios that differ only in their sources and initial "
                                 "qualities, but scenario %d differs from scenario 0 in %s",
                                 scenario, field);
        int dose_count = v->source_count;
        for (int e = 0; e < cg_variations_edit_count(v, scenario); e++) {
            const cg_edit *edit = cg_variations_edit(v, scenario, e);
            dose_count += is_of_source_or_start(edit);
            *has_cell_patterns |= edit->kind == CG_EDIT_PATTERN && edit->column != CG_NONE;
        }
        v->most_doses = dose_count > v->most_doses ? dose_count : v->most_doses;
    }
    return CG_OK;
}

static cg_status join_factors(cg_variations *v, bool has_cells, cg_task *task, cg_error *err)
{
    const cg_scenarios *all = v->scenarios;
    const double *const parts[] = {v->edited.model.factors, all->series, all->cells};
    const size_t sizes[] = {(size_t)v->edited.model.factor_count, (size_t)all->series_count,
                            has_cells ? (size_t)all->count * (size_t)all->column_count : 0};
    const size_t count = sizes[0] + sizes[1] + sizes[2];
    if (count > INT32_MAX)
        return cg_fail(err, CG_ERR_LIMIT,
                       "the sources' patterns have too many factors; send fewer scenarios at a time");
    CG_TRY(cg_task_reserve(task, count * sizeof(double), err));
    v->factors = calloc(count + 1, sizeof(double));
    if (!v->factors)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the sources' patterns");
    for (size_t i = 0; i < sizeof parts / sizeof *parts; v->factor_count += (int)sizes[i++])
        if (sizes[i] > 0)
            memcpy(v->factors + v->factor_count, parts[i], sizes[i] * sizeof(double));
    return CG_OK;
}

cg_status cg_variations_find(const cg_model *model, const cg_scenarios *scenarios, cg_task *task, cg_variations *v,
                             cg_error *err)
{
    const size_t edits =
        (size_t)scenarios->shared_count + (size_t)(scenarios->listed_first ? scenarios->listed_first[1] : 0) + 1;
    const size_t patterns = (size_t)model->pattern_count + (size_t)scenarios->spare_pattern_count + 1;
    *v = (cg_variations){.scenarios = scenarios};
    CG_TRY(cg_task_reserve(task, edits * (sizeof(cg_edit) + sizeof(int)) + patterns, err));
    v->common_edits = calloc(edits, sizeof(cg_edit));
    v->own_shared = calloc(edits, sizeof(int));
    v->is_hydraulic = calloc(patterns, sizeof(bool));
    v->source_nodes = calloc((size_t)model->node_count, sizeof(int));
    if (!v->common_edits || !v->own_shared || !v->is_hydraulic || !v->source_nodes)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to compare the scenarios");
    find_hydraulic_patterns(v, model);
    split(v);
    CG_TRY(cg_edited_model_init(&v->edited, model, &v->common, 0, 0, task, err));
    for (int i = 0; i < model->node_count; i++)
        if (v->edited.model.nodes[i].source_type != CG_SOURCE_NONE)
            v->source_nodes[v->source_count++] = i;
    bool has_cell_patterns = false;
    CG_TRY(check_scenarios(v, task, &has_cell_patterns, err));
    return join_factors(v, has_cell_patterns, task, err);
}

void cg_variations_release(cg_variations *v)
{
    cg_edited_model_release(&v->edited);
    free(v->factors);
    free(v->common_edits);
    free(v->is_hydraulic);
    free(v->own_shared);
    free(v->source_nodes);
    *v = (cg_variations){0};
}
