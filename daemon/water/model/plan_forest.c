// The tables of shaders/water/logic/cutoff.h: a forest that spans the network from its tanks and reservoirs, through
// links open or not.
#include "water/model/plan.h"

// Gives the junctions around `node` their link to it, unless they have one, and returns how many are in the order.
static int branch(cg_net *net, int node, int count)
{
    for (int i = net->incidence_first[node]; i < net->incidence_first[node + 1]; i++) {
        int k = net->incidence_link[i], j = cg_far_end(net, k, node);
        if (j < net->junction_count && net->stem_link[j] == CG_NONE) {
            net->stem_link[j] = k;
            net->stem_node[j] = node < net->junction_slots ? node : net->junction_slots;
            net->forest_order[count++] = j;
        }
    }
    return count;
}

static bool is_stem(const cg_net *net, int k, int node)
{
    return node < net->junction_count && net->stem_link[node] == k;
}

void cg_fill_forest(cg_net *net)
{
    int count = 0;
    for (int j = 0; j < net->junction_count; j++)
        net->stem_link[j] = CG_NONE;
    for (int node = net->junction_slots; node < net->node_count; node++)
        count = branch(net, node, count);
    for (int i = 0; i < count; i++)
        count = branch(net, net->forest_order[i], count);
    for (int j = 0; j < net->junction_count; j++)
        if (net->stem_link[j] == CG_NONE)
            net->forest_order[count++] = j;

    net->chord_count = 0;
    for (int k = 0; k < net->link_count; k++)
        if (net->link_source[k] != CG_NONE && !is_stem(net, k, net->link_from[k]) && !is_stem(net, k, net->link_to[k]))
            net->chord_link[net->chord_count++] = k;
}
