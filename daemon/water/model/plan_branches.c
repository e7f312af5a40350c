// The tables of shaders/water/factor/branches.h, and the skeleton's links.
#include "water/model/plan.h"

#include <string.h>

void cg_count_branches(cg_net *net, const cg_branches *branches, const cg_levels *levels)
{
    net->tree_count = branches->tree_count;
    net->branch_count = branches->tree_count + branches->chain_count;
    net->branch_pipe_count = net->branch_count > 0 ? branches->first[net->branch_count] : 0;
    net->branch_level_count = net->branch_count > 0 ? levels->early_level_count : 0;
}

static int *ints_of(const cg_net *net, int k)
{
    return net->branch_pipes + CG_BRANCH_INTS * (size_t)k;
}

// The stems of the twigs on one junction are neighbours. A chain leaves those at its end to the skeleton.
static void list_stems(const cg_net *net, int *ints)
{
    const int far = ints[CG_BRANCH_FAR];
    for (int i = net->incidence_first[far]; i < net->incidence_first[far + 1]; i++) {
        const int k = net->incidence_link[i];
        if (k >= net->branch_first[net->tree_count] || ints_of(net, k)[CG_BRANCH_NEAR] != far)
            continue;
        if (ints[CG_BRANCH_END_STEM] == 0)
            ints[CG_BRANCH_FIRST_STEM] = k;
        ints[CG_BRANCH_END_STEM] = k + 1;
    }
}

void cg_fill_branches(cg_network *network, const cg_branches *branches)
{
    cg_net *net = &network->net;
    memcpy(net->branch_first, branches->first, ((size_t)net->branch_count + 1) * sizeof(int));
    for (int k = 0; k < net->branch_pipe_count; k++) {
        const int near = ints_of(net, k)[CG_BRANCH_NEAR] = network->node_at[branches->near[k]];
        ints_of(net, k)[CG_BRANCH_FAR] = cg_far_end(net, k, near);
        net->branch_sign[k] = net->link_from[k] == near ? 1.0 : -1.0;
    }
    for (int k = 0; k < net->branch_pipe_count; k++)
        list_stems(net, ints_of(net, k));
}

void cg_join_skeleton(const cg_net *net, int *link_from, int *link_to)
{
    memcpy(link_from, net->link_from, (size_t)net->link_count * sizeof(int));
    memcpy(link_to, net->link_to, (size_t)net->link_count * sizeof(int));
    for (int k = 0; k < net->branch_pipe_count; k++)
        link_from[k] = link_to[k] = ints_of(net, k)[CG_BRANCH_NEAR];
    for (int chain = net->tree_count; chain < net->branch_count; chain++) {
        const int first = net->branch_first[chain], last = net->branch_first[chain + 1] - 1;
        link_to[first] = link_from[last] = link_to[last] = ints_of(net, last)[CG_BRANCH_FAR];
    }
}
