// A job's edits: in the engine's numbering, and sorted as shaders/water/round/edits.h needs them.
#include "water/scenario/edit_kinds.h"
#include "water/simulation/workload.h"

#include <stdlib.h>
#include <string.h>

#define NOTE_VALUE(X, number, code, name) job->varies_##name |= has[number];
#define NOTE_LINK_VALUE(X, number, code, name) job->varies_links |= has[number];
#define IS_KIND(X, number, code, name) || edit->kind == (number)

static void need_outflows(cg_workload *job, int kinds)
{
    job->outflow_kinds = kinds > job->outflow_kinds ? kinds : job->outflow_kinds;
}

// Whether it leaves the demands alone, other than by adding to one.
static bool spares_demands(const cg_edit *edit)
{
    const int kind = edit->kind;
    return kind == CG_EDIT_EXTRA_DEMAND || kind == CG_EDIT_STATUS || kind == CG_EDIT_SETTING || kind == CG_EDIT_HOLD ||
           kind == CG_EDIT_WATCH || kind == CG_EDIT_SPEED_PATTERN || kind == CG_EDIT_EMITTER ||
           (kind == CG_EDIT_PARAMETER && edit->index == CG_FOCUS_NODE) CG_LINK_VALUES(IS_KIND, _);
}

static void note_features(const cg_net *net, const cg_edit *edits, int count, bool are_shared, cg_workload *job)
{
    bool has[CG_MAX_EDIT_KINDS] = {0};
    for (const cg_edit *edit = edits; edit < edits + count; edit++) {
        has[edit->kind] = true;
        job->shares_demands &=
            (are_shared && edit->column == CG_NONE && edit->time_column == CG_NONE) || spares_demands(edit);
        if (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_PRESSURE_DRIVEN)
            need_outflows(job, CG_CONSUMERS + 1);
        // A study that asks for an accuracy of its own needs it.
        job->varies_accuracy |= edit->kind == CG_EDIT_PARAMETER && edit->index == CG_ACCURACY && job->accuracy == 0;
        job->varies_backflow |= edit->kind == CG_EDIT_PARAMETER && edit->index == CG_EMITTER_BACKFLOW;
        job->is_corrected |= edit->kind == CG_EDIT_PARAMETER && edit->index == CG_CORRECTED;
    }
    for (int kind = 0; kind < CG_MAX_EDIT_KINDS; kind++)
        need_outflows(job, has[kind] ? cg_edit_kinds[kind].outflow_kinds : 0);
    CG_PLAIN_VALUES(NOTE_VALUE, _)
    CG_LINK_VALUES(NOTE_LINK_VALUE, _)
    job->varies_resistance = job->varies_minor = job->varies_links;
    need_outflows(job, has[CG_EDIT_LEAK_OPENING] ? CG_GROWING_LEAK + 1 : 0);
    job->varies_curves |= has[CG_EDIT_CURVE] || has[CG_EDIT_LINK_CURVE];
    job->varies_tanks |= has[CG_EDIT_TANK_AREA] || has[CG_EDIT_MIN_LEVEL] || has[CG_EDIT_MAX_LEVEL] ||
                         has[CG_EDIT_ELEVATION] || has[CG_EDIT_CURVE];
    job->varies_controls |= has[CG_EDIT_CONTROL_HEAD] || has[CG_EDIT_CONTROL_TIME] || has[CG_EDIT_CONTROL_ENABLED];
    job->varies_demands |= has[CG_EDIT_BASE_DEMAND];
    job->varies_demand_patterns |= has[CG_EDIT_DEMAND_PATTERN];
    job->tracks_orders |=
        cg_has_orders(net) && (has[CG_EDIT_STATUS] || has[CG_EDIT_SETTING] || has[CG_EDIT_SPEED_PATTERN]);
    job->watches_links |= job->is_batch && has[CG_EDIT_WATCH];
    job->edit_count += count;
}

void cg_count_edits(const cg_net *net, const cg_workload_request *request, cg_workload *job)
{
    const cg_scenarios *scenarios = request->scenarios;
    if (!scenarios)
        return;
    job->shared_edit_count = scenarios->shared_count;
    job->series_count = scenarios->series_count;
    job->pattern_slots += scenarios->spare_pattern_count;
    if (scenarios->shared_count > 0)
        note_features(net, scenarios->shared, scenarios->shared_count, true, job);
    const int *first = scenarios->listed_first ? scenarios->listed_first + request->first : NULL;
    if (first && first[request->count] > first[0]) {
        job->listed_count = request->count;
        note_features(net, scenarios->listed + first[0], first[request->count] - first[0], false, job);
    }
}

static int engine_index(const cg_network *network, const cg_edit *edit)
{
    switch (cg_edit_kinds[edit->kind].target) {
    case CG_EDITS_PATTERNS:
        return edit->index + 1;
    case CG_EDITS_DEMANDS:
        return network->category_at[edit->index];
    case CG_EDITS_CONTROLS:
        return network->control_at[edit->index];
    case CG_EDITS_NODES:
        return network->node_at[edit->index];
    case CG_EDITS_LINKS:
        return network->link_at[edit->index];
    default:
        return edit->index;
    }
}

// Some operands are indices too.
static double engine_offset(const cg_network *network, const cg_edit *edit)
{
    if (cg_edit_kinds[edit->kind].gives_pattern)
        return edit->offset + 1.0;
    if (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_FOCUS_NODE)
        return network->node_at[(int)edit->offset];
    return edit->offset;
}

// Of the shared edits, those that shaders/water/round/bulk_edits.h takes come first.
typedef enum part { BULK_PIPES, BULK_DEMANDS, ONE_BY_ONE } part;

static part part_of(const cg_network *network, const cg_edit *edit)
{
    if (edit->time_s != CG_NONE)
        return ONE_BY_ONE;
    if (false CG_LINK_VALUES(IS_KIND, _))
        return network->link_at[edit->index] < network->net.pipe_slots ? BULK_PIPES : ONE_BY_ONE;
    return edit->kind == CG_EDIT_BASE_DEMAND ? BULK_DEMANDS : ONE_BY_ONE;
}

typedef struct key {
    part part;
    int index, time_s, place;
} key;

static int compare_keys(const void *left, const void *right)
{
    const key *a = left, *b = right;
    if (a->part != b->part)
        return (int)a->part - (int)b->part;
    if (a->index != b->index)
        return a->index - b->index;
    return a->time_s != b->time_s ? (a->time_s > b->time_s ? 1 : -1) : a->place - b->place;
}

static void fill_list(const cg_network *network, const cg_edit *edits, int count, key *keys, cg_workload *job, int e,
                      bool may_be_bulk)
{
    for (int i = 0; i < count; i++) {
        const cg_edit *edit = &edits[i];
        may_be_bulk &= edit->time_column == CG_NONE; // what follows it may have to come after it
        const part part = may_be_bulk ? part_of(network, edit) : ONE_BY_ONE;
        keys[i] = (key){part, part == ONE_BY_ONE ? engine_index(network, edit) : edit->index,
                        edit->time_s == CG_AT_ADVANCE ? CG_NEVER_S : edit->time_s, i};
        job->bulk_pipe_edit_count += part == BULK_PIPES;
        job->bulk_edit_count += part != ONE_BY_ONE;
    }
    if (count > 1)
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    for (int i = 0; i < count; i++, e++) {
        const cg_edit *edit = &edits[keys[i].place];
        job->edit_kind[e] = edit->kind;
        job->edit_index[e] = engine_index(network, edit);
        job->edit_operation[e] = edit->operation;
        job->edit_column[e] = edit->column;
        // A source that starts or ends cuts no hydraulic step, so that it leaves the flows as they were.
        job->edit_time_s[e] = CG_EDITS_QUALITY(edit->kind) ? CG_NEVER_S : edit->time_s;
        job->edit_time_column[e] = CG_EDITS_QUALITY(edit->kind) ? CG_NONE : edit->time_column;
        job->edit_factor[e] = edit->factor;
        job->edit_offset[e] = engine_offset(network, edit);
    }
}

bool cg_fill_edits(const cg_network *network, const cg_workload_request *request, cg_workload *job)
{
    const cg_scenarios *scenarios = request->scenarios;
    if (job->edit_count == 0)
        return true;
    key *keys = malloc((size_t)job->edit_count * sizeof *keys);
    if (!keys)
        return false;
    if (job->series_count > 0)
        memcpy(job->series, scenarios->series, (size_t)job->series_count * sizeof(double));
    fill_list(network, scenarios->shared, scenarios->shared_count, keys, job, 0, true);
    job->edit_first[0] = job->shared_edit_count;
    for (int i = 0; i < job->listed_count; i++) {
        const int *first = scenarios->listed_first + request->first + i;
        fill_list(network, scenarios->listed + first[0], first[1] - first[0], keys, job, job->edit_first[i], false);
        job->edit_first[i + 1] = job->edit_first[i] + first[1] - first[0];
    }
    free(keys);
    return true;
}
