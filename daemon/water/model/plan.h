// The inside of a cg_network: the engine's tables, and the maps between its numbering and the model's.
#pragma once
#include "linalg/direct/panels.h"
#include "water/model/branches.h"
#include "water/model/fingerprint.h"
#include "water/model/network.h"
#include "water/model/tables.h"
#include "water/simulation/batch.h"

#include <pthread.h>

typedef struct cg_cost {
    double fixed_us, round_us;
} cg_cost;

// What batches of this network have been measured to cost here; zeros where they have not.
typedef struct cg_costs {
    cg_cost one_core, all_cores, gpu; // of one vector of scenarios, of one on every core, and of one scenario
    double gpu_trial_us;              // of each scenario, on a full device
    int width;                        // that was quickest there
} cg_costs;

cg_costs cg_known_costs(const cg_network *network);

// What jobs add to a network.
typedef struct cg_resident {
    pthread_mutex_t lock; // of the next three
    bool has_whole_plan;
    cg_costs costs;
    cg_warm_base base; // of batches with no guess, start state or accuracy of their own
    // The device's copy of the tables. Only slices touch it, so it needs no lock.
    cg_gpu *gpu;
    cg_buffer *real_tables, *int_tables;
} cg_resident;

struct cg_network {
    cg_model *model;
    cg_fingerprint fingerprint;
    cg_net net;
    int *node_at, *link_at, *category_at; // the engine's index of each of the model's nodes, links and demands
    int *control_at;                      // likewise
    int *node_source;                     // [net.node_count] the reverse; CG_NONE for padding
    bool *can_switch;                     // [model links] whether the file lets its state or setting change
    bool *is_open_pipe;                   // [net.link_count] at the start
    bool has_emitters, has_leaks;
    cg_resident *resident;
};

// The steps of cg_network_create. Each pair first sets the counts in network->net, and later fills the tables. Those
// that return bool fail only for want of memory.
void cg_count_elements(cg_network *network);
void cg_fill_elements(cg_network *network);
void cg_count_branches(cg_net *net, const cg_branches *branches, const cg_levels *levels);
void cg_count_factor(cg_network *network, const cg_levels *levels, const cg_panels *panels);
bool cg_fill_factor(cg_network *network, const cg_branches *branches, const cg_levels *levels, const cg_panels *panels);
bool cg_count_logic(cg_network *network);
bool cg_fill_logic(cg_network *network);

// Fills the tables that a single run on the CPU never reads: the skeleton's sums, and the tasks. Only the first call
// does anything, from whichever thread. Fails with CG_ERR_MEMORY.
cg_status cg_complete_plan(const cg_network *network, cg_error *err);

// Parts of the factor's two steps, once the rest of each is done. `scratch` is [junction_count + 1].
void cg_count_top(cg_net *net, const cg_levels *levels);
void cg_fill_top(cg_net *net, int *scratch);
void cg_fill_forest(cg_net *net);
void cg_fill_branches(cg_network *network, const cg_branches *branches);
// The ends of each link, [link_count], as the skeleton sees them: a chain's first pipe reaches the chain's end, and
// every other pipe of a branch leads nowhere.
void cg_join_skeleton(const cg_net *net, int *link_from, int *link_to);

// The node across link k from this one. A regulator's virtual links lead to its virtual node.
static inline int cg_far_end(const cg_net *net, int k, int node)
{
    if (k >= net->link_count)
        return net->node_count + (k - net->link_count) / 2;
    return net->link_from[k] + net->link_to[k] - node;
}

// Turns counts[1..n] into the start of each share, in place, and returns the total.
static inline int cg_accumulate(int *counts, int n)
{
    for (int i = 0; i < n; i++)
        counts[i + 1] += counts[i];
    return counts[n];
}

// Undoes the advance of each start by one share, which filling the shares through `first[i]++` leaves.
static inline void cg_rewind(int *first, int n)
{
    for (int i = n; i > 0; i--)
        first[i] = first[i - 1];
    first[0] = 0;
}
