// The tables of shaders/water/factor/factor.h: for each junction and each entry of the factor, what it gathers.
#include "water/model/plan.h"

#include <stdlib.h>
#include <string.h>

#define NET(name) (net->name)

void cg_count_factor(cg_network *network, const cg_levels *levels, const cg_panels *panels)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    int inner_count = 0;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++)
        inner_count += link->from < model->junction_count && link->to < model->junction_count;
    net->level_count = levels->level_count;
    net->entry_count = levels->column_first[levels->node_count];
    net->core_count = panels->column_count;
    net->panel_count = panels->panel_count;
    net->stage_count = panels->stage_count;
    net->push_count = panels->push_count;
    net->chord_count = model->link_count; // a bound, until the forest is grown
    net->incidence_count = 2 * model->link_count + 2 * net->regulator_count;
    // These two are bounds: a link between fixed heads is in no row, and most links are no term.
    net->row_count = levels->column_first[net->junction_count - net->core_count] + model->link_count - inner_count +
                     2 * net->regulator_count;
    net->term_count = (int)levels->pair_count + inner_count;
    cg_count_top(net, levels);
}

static int regulator_of(const cg_net *net, int k)
{
    int regulator = k - net->pipe_slots - net->pump_count;
    return regulator >= 0 && regulator < net->regulator_count ? regulator : CG_NONE;
}

static void fill_incidence(cg_net *net)
{
    int *first = net->incidence_first;
    for (int k = 0; k < net->link_count; k++) {
        int count = net->link_source[k] == CG_NONE ? 0 : regulator_of(net, k) == CG_NONE ? 1 : 2;
        first[net->link_from[k] + 1] += count;
        first[net->link_to[k] + 1] += count;
    }
    cg_accumulate(first, net->node_count);
    for (int k = 0; k < net->link_count; k++) {
        for (int end = 0; end < 2 && net->link_source[k] != CG_NONE; end++) {
            int node = end ? net->link_to[k] : net->link_from[k];
            net->incidence_link[first[node]] = k;
            net->incidence_sign[first[node]++] = end ? 1.0 : -1.0;
            if (regulator_of(net, k) != CG_NONE) {
                net->incidence_link[first[node]] = net->link_count + 2 * regulator_of(net, k) + end;
                net->incidence_sign[first[node]++] = 1.0;
            }
        }
    }
    cg_rewind(first, net->node_count);
}

static void add_to_row(cg_net *net, int j, int slot, int node)
{
    int *pair = net->row_pairs + 2 * (size_t)net->row_first[j]++;
    pair[0] = slot;
    pair[1] = node;
}

// The core's columns are in no row, and so in no term.
static void fill_rows(cg_net *net)
{
    const int core_first = net->junction_count - net->core_count;
    const int first = net->level_first[0];
    for (int e = net->entry_first[first]; e < net->entry_first[core_first]; e++)
        net->row_first[net->entry_node[e] + 1]++;
    for (int j = first; j < net->junction_count; j++)
        for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++)
            net->row_first[j + 1] += cg_far_end(net, net->incidence_link[i], j) >= net->junction_slots;
    cg_accumulate(net->row_first, net->junction_count);
    for (int j = first; j < net->junction_count; j++) {
        for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++) {
            int node = cg_far_end(net, net->incidence_link[i], j);
            if (node >= net->junction_slots)
                add_to_row(net, j, net->incidence_link[i], node);
        }
        for (int e = net->entry_first[j]; j < core_first && e < net->entry_first[j + 1]; e++)
            add_to_row(net, net->entry_node[e], CG_FIRST_ENTRY_SLOT + e, j);
    }
    cg_rewind(net->row_first, net->junction_count);
}

// Counts a term of an entry, and, when `writes`, stores it where `next` says.
static inline void add_term(cg_net *net, bool writes, int *next, int first_slot, int second_slot, int pivot)
{
    if (writes) {
        int *triple = net->term_triples + 3 * (size_t)*next;
        triple[0] = first_slot;
        triple[1] = second_slot;
        triple[2] = pivot;
    }
    ++*next;
}

// Visits the terms of column j. `next` and `entry_of` are indexed by the node at an entry's other end. A link is the
// term w * 1 * 1, and while the terms are counted it offers its slot to the entry.
static inline void visit_terms(cg_net *net, int j, bool writes, int *next, const int *entry_of)
{
    const int first_slot = CG_FIRST_ENTRY_SLOT;
    for (int i = net->incidence_first[j]; i < net->incidence_first[j + 1]; i++) {
        int k = net->incidence_link[i], node = cg_far_end(net, k, j);
        if (node <= j || node >= net->junction_slots)
            continue;
        if (!writes)
            net->entry_slot[entry_of[node]] = k;
        if (!writes || net->entry_slot[entry_of[node]] >= first_slot)
            add_term(net, writes, &next[node], k, CG_ONE_SLOT, net->junction_count);
    }
    for (size_t i = (size_t)net->row_first[j]; i < (size_t)net->row_first[j + 1]; i++) {
        int entry = net->row_pairs[2 * i] - first_slot, k = net->row_pairs[2 * i + 1];
        for (int e = entry + 1, end = k < j ? net->entry_first[k + 1] : e; e < end; e++)
            add_term(net, writes, &next[net->entry_node[e]], net->entry_slot[entry], net->entry_slot[e], k);
        if (writes && k < j)
            net->row_pairs[2 * i] = net->entry_slot[entry];
    }
}

// Also points the rows at the slots of their entries. The core is added to in place, so it borrows no slots.
static void fill_terms(cg_net *net, int *next, int *entry_of)
{
    const int core_first = net->junction_count - net->core_count;
    for (int j = net->level_first[0]; j < net->junction_count; j++) {
        for (int e = net->entry_first[j]; e < net->entry_first[j + 1]; e++) {
            net->entry_slot[e] = CG_NONE;
            entry_of[net->entry_node[e]] = e;
            next[net->entry_node[e]] = 0;
        }
        visit_terms(net, j, false, next, entry_of);
        for (int e = net->entry_first[j]; e < net->entry_first[j + 1]; e++) {
            int *count = &next[net->entry_node[e]];
            bool is_one_link = j < core_first && *count == 1 && net->entry_slot[e] != CG_NONE;
            net->entry_slot[e] = is_one_link ? net->entry_slot[e] : CG_FIRST_ENTRY_SLOT + e;
            net->term_first[e + 1] = net->term_first[e] + (is_one_link ? 0 : *count);
            *count = net->term_first[e];
        }
        visit_terms(net, j, true, next, entry_of);
    }
}

// A link to a fixed head, or to a regulator's virtual node, grounds every junction above it in the elimination tree.
static void find_grounded(cg_net *net)
{
    for (int j = 0; j < net->junction_count; j++) {
        for (size_t i = (size_t)net->row_first[j]; i < (size_t)net->row_first[j + 1]; i++)
            net->is_grounded[j] |= net->row_pairs[2 * i + 1] > j;
        if (net->entry_first[j] < net->entry_first[j + 1])
            net->is_grounded[net->entry_node[net->entry_first[j]]] |= net->is_grounded[j];
    }
}

static void fill_core(cg_net *net, const cg_panels *panels)
{
    size_t stage_bytes = ((size_t)net->stage_count + 1) * sizeof(int);
    memcpy(net->panel_first, panels->panel_first, ((size_t)net->panel_count + 1) * sizeof(int));
    memcpy(net->stage_first, panels->stage_first, stage_bytes);
    memcpy(net->stage_push_first, panels->stage_push_first, stage_bytes);
    memcpy(net->pushes, panels->pushes, 2 * (size_t)net->push_count * sizeof(int));
}

bool cg_fill_factor(cg_network *network, const cg_branches *branches, const cg_levels *levels, const cg_panels *panels)
{
    cg_net *net = &network->net;
    size_t count = (size_t)net->junction_count + 1;
    int *scratch = malloc(2 * count * sizeof *scratch);
    if (!scratch)
        return false;
    memcpy(net->level_first, levels->level_first, ((size_t)net->level_count + 1) * sizeof(int));
    memcpy(net->entry_first, levels->column_first, count * sizeof(int));
    memcpy(net->entry_node, levels->rows, (size_t)net->entry_count * sizeof(int));
    if (net->core_count > 0)
        fill_core(net, panels);
    fill_incidence(net);
    fill_rows(net);
    fill_terms(net, scratch, scratch + count);
    find_grounded(net);
    cg_fill_forest(net);
    if (net->branch_count > 0)
        cg_fill_branches(network, branches);
    free(scratch);
    return true;
}

static bool fill_rest(cg_net net)
{
    size_t count = (size_t)net.junction_count + 1;
    int *scratch = malloc(2 * (count + (size_t)net.link_count) * sizeof *scratch);
    if (!scratch)
        return false;
    cg_fill_top(&net, scratch);
    if (net.branch_count > 0) {
        cg_net skeleton = cg_skeleton_of(&net);
        skeleton.link_from = scratch + 2 * count;
        skeleton.link_to = skeleton.link_from + net.link_count;
        cg_join_skeleton(&net, skeleton.link_from, skeleton.link_to);
        fill_rows(&skeleton);
        fill_terms(&skeleton, scratch, scratch + count);
        cg_fill_top(&skeleton, scratch);
    }
    free(scratch);
    return true;
}

cg_status cg_complete_plan(const cg_network *network, cg_error *err)
{
    cg_resident *resident = network->resident;
    pthread_mutex_lock(&resident->lock);
    const bool is_complete = resident->has_whole_plan = resident->has_whole_plan || fill_rest(network->net);
    pthread_mutex_unlock(&resident->lock);
    return is_complete ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to analyse the network");
}
