// A job's edits: in the engine's numbering, and sorted as shaders/water/round/edits.h needs them.
#include "water/simulation/workload.h"

#include <stdlib.h>
#include <string.h>

static void note_features(const cg_net *net, const cg_edit *edits, int count, cg_workload *job)
{
    for (const cg_edit *edit = edits; edit < edits + count; edit++) {
        int kinds = 0;
        if (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_PRESSURE_DRIVEN)
            kinds = CG_CONSUMERS + 1;
        else if (edit->kind >= CG_EDIT_EMITTER && edit->kind <= CG_EDIT_GROWING_LEAK)
            kinds = (edit->kind == CG_EDIT_EMITTER ? CG_EMITTER : CG_GROWING_LEAK) + 1;
        job->outflow_kinds = kinds > job->outflow_kinds ? kinds : job->outflow_kinds;
        job->varies_links |= edit->kind == CG_EDIT_ROUGHNESS || edit->kind == CG_EDIT_DIAMETER;
        job->varies_demands |= edit->kind == CG_EDIT_BASE_DEMAND;
        job->varies_demand_patterns |= edit->kind == CG_EDIT_DEMAND_PATTERN;
        job->is_corrected |= edit->kind == CG_EDIT_PARAMETER && edit->index == CG_CORRECTED;
        job->tracks_orders |= cg_has_orders(net) && (edit->kind == CG_EDIT_STATUS || edit->kind == CG_EDIT_SETTING ||
                                                     edit->kind == CG_EDIT_SPEED_PATTERN);
        job->adds_demand |= edit->kind == CG_EDIT_EXTRA_DEMAND;
    }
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
        note_features(net, scenarios->shared, scenarios->shared_count, job);
    const int *first = scenarios->listed_first ? scenarios->listed_first + request->first : NULL;
    if (first && first[request->count] > first[0]) {
        job->listed_count = request->count;
        note_features(net, scenarios->listed + first[0], first[request->count] - first[0], job);
    }
}

static int engine_index(const cg_network *network, const cg_edit *edit)
{
    if (edit->kind <= CG_EDIT_PATTERN)
        return edit->index + (edit->kind == CG_EDIT_PATTERN);
    if (edit->kind <= CG_EDIT_DEMAND_PATTERN)
        return network->category_at[edit->index];
    return (edit->kind < CG_EDIT_ROUGHNESS ? network->node_at : network->link_at)[edit->index];
}

// Some operands are indices too.
static double engine_offset(const cg_network *network, const cg_edit *edit)
{
    if (edit->kind == CG_EDIT_DEMAND_PATTERN || edit->kind == CG_EDIT_HEAD_PATTERN ||
        edit->kind == CG_EDIT_SPEED_PATTERN)
        return edit->offset + 1.0;
    if (edit->kind == CG_EDIT_PARAMETER && edit->index == CG_FOCUS_NODE)
        return network->node_at[(int)edit->offset];
    return edit->offset;
}

typedef struct key {
    int index, time_s, place;
} key;

static int compare_keys(const void *left, const void *right)
{
    const key *a = left, *b = right;
    if (a->index != b->index)
        return a->index - b->index;
    return a->time_s != b->time_s ? (a->time_s > b->time_s ? 1 : -1) : a->place - b->place;
}

static void fill_list(const cg_network *network, const cg_edit *edits, int count, key *keys, cg_workload *job, int e)
{
    for (int i = 0; i < count; i++)
        keys[i] =
            (key){engine_index(network, &edits[i]), edits[i].time_s == CG_AT_ADVANCE ? CG_NEVER_S : edits[i].time_s, i};
    if (count > 1)
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    for (int i = 0; i < count; i++, e++) {
        const cg_edit *edit = &edits[keys[i].place];
        job->edit_kind[e] = edit->kind;
        job->edit_index[e] = keys[i].index;
        job->edit_operation[e] = edit->operation;
        job->edit_column[e] = edit->column;
        job->edit_time_s[e] = edit->time_s;
        job->edit_time_column[e] = edit->time_column;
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
    fill_list(network, scenarios->shared, scenarios->shared_count, keys, job, 0);
    job->edit_first[0] = job->shared_edit_count;
    for (int i = 0; i < job->listed_count; i++) {
        const int *first = scenarios->listed_first + request->first + i;
        fill_list(network, scenarios->listed + first[0], first[1] - first[0], keys, job, job->edit_first[i]);
        job->edit_first[i + 1] = job->edit_first[i] + first[1] - first[0];
    }
    free(keys);
    return true;
}
