// A scenario's sources and initial qualities as doses: one for each stretch of time in which a source stays the same.
#include "water/ensemble/variations.h"
#include "water/scenario/quality_edits.h"

#include <stdlib.h>

enum { FEW_EDITS = 32 };

typedef struct change {
    cg_edit edit; // resolved
    int place;
} change;

typedef struct lister {
    const cg_variations *variations;
    const cg_model *model;
    int scenario;
    change *changes; // by node and time; those of patterns follow
    int node_change_count, change_count;
    cg_dose *next;
} lister;

static int compare_changes(const void *left, const void *right)
{
    const change *a = left, *b = right;
    const int by_kind = (a->edit.kind == CG_EDIT_PATTERN) - (b->edit.kind == CG_EDIT_PATTERN);
    if (by_kind != 0 || a->edit.index != b->edit.index)
        return by_kind != 0 ? by_kind : a->edit.index - b->edit.index;
    return a->edit.time_s != b->edit.time_s ? a->edit.time_s - b->edit.time_s : a->place - b->place;
}

static void gather_changes(lister *l)
{
    const cg_variations *v = l->variations;
    for (int e = 0; e < cg_variations_edit_count(v, l->scenario); e++) {
        cg_edit edit = *cg_variations_edit(v, l->scenario, e);
        if (!cg_variations_may_differ(v, &edit) || !cg_edit_resolve(v->scenarios, l->scenario, &edit))
            continue;
        l->changes[l->change_count++] = (change){edit, e};
        l->node_change_count += edit.kind != CG_EDIT_PATTERN;
    }
    qsort(l->changes, (size_t)l->change_count, sizeof *l->changes, compare_changes);
}

static void find_factors(const lister *l, int pattern, cg_dose *dose)
{
    const cg_scenarios *all = l->variations->scenarios;
    if (pattern != CG_NONE && pattern < l->model->pattern_count) {
        dose->first_factor = l->model->patterns[pattern].first;
        dose->factor_count = l->model->patterns[pattern].count;
    }
    for (const change *c = l->changes + l->node_change_count; c < l->changes + l->change_count; c++) {
        if (c->edit.index != pattern)
            continue;
        dose->first_factor =
            l->model->factor_count + (c->edit.column == CG_NONE
                                          ? (int)c->edit.factor
                                          : all->series_count + l->scenario * all->column_count + c->edit.column);
        dose->factor_count = (int)c->edit.offset;
    }
}

static void add_source(lister *l, int index, const cg_node *node, int from_s, int until_s)
{
    static const int kinds[] = {[CG_SOURCE_CONCENTRATION] = CG_DOSE_CONCENTRATION,
                                [CG_SOURCE_MASS] = CG_DOSE_MASS,
                                [CG_SOURCE_SETPOINT] = CG_DOSE_SETPOINT,
                                [CG_SOURCE_FLOW_PACED] = CG_DOSE_FLOW_PACED};
    if (l->model->quality.mode != CG_QUALITY_CHEMICAL || node->source_type == CG_SOURCE_NONE ||
        node->source_strength == 0 || until_s <= from_s)
        return;
    *l->next = (cg_dose){.node = index,
                         .kind = kinds[node->source_type],
                         .from_s = from_s,
                         .until_s = until_s,
                         .strength = node->source_strength};
    find_factors(l, node->source_pattern, l->next++);
}

// Takes this node's changes, if they come next, and returns the change after them.
static const change *add_node(lister *l, int index, const change *c)
{
    cg_node node = l->model->nodes[index];
    cg_model alone = {.nodes = &node};
    int from_s = 0;
    for (; c < l->changes + l->node_change_count && c->edit.index == index; c++) {
        add_source(l, index, &node, from_s, c->edit.time_s);
        from_s = c->edit.time_s > from_s ? c->edit.time_s : from_s;
        cg_edit edit = c->edit;
        edit.index = 0;
        cg_quality_edit_model(&alone, &alone, &edit);
    }
    add_source(l, index, &node, from_s, CG_MAX_TIME_S);
    if (node.initial_quality != l->model->nodes[index].initial_quality)
        *l->next++ = (cg_dose){.node = index, .kind = CG_DOSE_INITIAL, .from_s = -1, .strength = node.initial_quality};
    return c;
}

int cg_variations_list_doses(const cg_variations *v, int scenario, cg_dose *doses)
{
    change few[FEW_EDITS];
    const size_t count = (size_t)cg_variations_edit_count(v, scenario);
    lister l = {.variations = v, .model = &v->edited.model, .scenario = scenario, .next = doses};
    l.changes = count <= FEW_EDITS ? few : calloc(count, sizeof(change));
    if (!l.changes)
        return -1;
    gather_changes(&l);
    const change *c = l.changes, *const end = l.changes + l.node_change_count;
    for (int source = 0; source < v->source_count || c < end;) {
        const bool is_source = source < v->source_count && (c == end || v->source_nodes[source] <= c->edit.index);
        c = add_node(&l, is_source ? v->source_nodes[source++] : c->edit.index, c);
    }
    if (l.changes != few)
        free(l.changes);
    return (int)(l.next - doses);
}
