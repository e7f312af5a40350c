// Analysing a model: the elimination order, and from it the engine's numbering.
#include "water/model/plan.h"

#include <stdlib.h>

// A trial cannot be cancelled, and this many products take a core some seconds.
static const size_t max_products = 4000000000;
// Listing a product takes 12 bytes. Past this many, only those of the first levels are listed.
static const size_t max_listed_products = 1000000;
enum { LISTED_LEVELS = 12 };
// Larger networks are likely to have a core, and are seldom run side by side.
static const int most_branched_junctions = 50000;

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to analyse the network");
}

static cg_status order_junctions(const cg_model *model, const bool *is_early, cg_task *task, cg_levels *levels,
                                 cg_error *err)
{
    int *ends = malloc((2 * (size_t)model->link_count + 1) * sizeof *ends);
    if (!ends)
        return no_memory(err);
    int end_count = 0;
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        if (link->from < model->junction_count && link->to < model->junction_count) {
            ends[end_count++] = link->from;
            ends[end_count++] = link->to;
        }
    }
    cg_status status =
        cg_levels_find(model->junction_count, end_count / 2, ends, is_early, max_products, task, levels, err);
    free(ends);
    return status;
}

static void number_nodes(cg_network *network, const cg_levels *levels)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    net->junction_count = model->junction_count;
    net->junction_slots = (int)cg_padded(model->junction_count);
    net->tank_count = model->tank_count;
    net->node_count = net->junction_slots + net->tank_count;
    for (int j = net->junction_count; j < net->junction_slots; j++)
        network->node_source[j] = CG_NONE;
    for (int i = 0; i < model->node_count; i++) {
        int tank = i - model->junction_count;
        network->node_at[i] = tank < 0 ? levels->position[i] : net->junction_slots + tank;
        network->node_source[network->node_at[i]] = i;
    }
}

// After those of the branches, pipes sort by the end that is eliminated first, which keeps the factorisation's reads
// together. Devices follow, as pumps, regulators and other valves.
static int link_rank(const cg_network *network, const cg_link *link)
{
    int from = network->node_at[link->from], to = network->node_at[link->to];
    if (link->type <= CG_PIPE)
        return from < to ? from : to;
    return network->net.node_count + (link->type == CG_PUMP ? 0 : link->type <= CG_PSV ? 1 : 2);
}

static bool number_links(cg_network *network, const cg_branches *branches)
{
    const cg_model *model = network->model;
    cg_net *net = &network->net;
    int *first = calloc((size_t)net->node_count + 4, sizeof *first);
    if (!first)
        return false;
    for (int k = 0; k < model->link_count; k++)
        network->link_at[k] = CG_NONE;
    for (; first[0] < net->branch_pipe_count; first[0]++)
        network->link_at[branches->pipes[first[0]]] = first[0];
    for (int k = 0; k < model->link_count; k++)
        first[link_rank(network, &model->links[k]) + 1] += network->link_at[k] == CG_NONE;
    net->pump_count = first[net->node_count + 1];
    net->regulator_count = first[net->node_count + 2];
    cg_accumulate(first, net->node_count + 3);
    int pipe_count = first[net->node_count];
    net->pipe_slots = (int)cg_padded(pipe_count);
    net->device_count = model->link_count - pipe_count;
    net->link_count = net->pipe_slots + net->device_count;
    for (int k = 0; k < model->link_count; k++) {
        if (network->link_at[k] != CG_NONE)
            continue;
        int place = first[link_rank(network, &model->links[k])]++;
        network->link_at[k] = place < pipe_count ? place : place - pipe_count + net->pipe_slots;
    }
    free(first);
    return true;
}

static bool allocate_maps(cg_network *network)
{
    const cg_model *model = network->model;
    network->node_at = calloc((size_t)model->node_count + 1, sizeof(int));
    network->node_source = calloc((size_t)model->node_count + CG_PADDING, sizeof(int));
    network->link_at = calloc((size_t)model->link_count + 1, sizeof(int));
    network->category_at = calloc((size_t)model->demand_count + 1, sizeof(int));
    network->control_at = calloc((size_t)model->control_count + 1, sizeof(int));
    network->can_switch = calloc((size_t)model->link_count + 1, sizeof(bool));
    network->is_open_pipe = calloc((size_t)model->link_count + CG_PADDING, sizeof(bool));
    network->resident = calloc(1, sizeof *network->resident);
    if (network->resident)
        pthread_mutex_init(&network->resident->lock, NULL);
    return network->node_at && network->node_source && network->link_at && network->category_at &&
           network->control_at && network->can_switch && network->is_open_pipe && network->resident;
}

static cg_status analyse(cg_network *network, cg_branches *branches, cg_levels *levels, cg_panels *panels,
                         cg_task *task, cg_error *err)
{
    const bool has_branches = network->model->junction_count <= most_branched_junctions;
    if (!allocate_maps(network) || (has_branches && !cg_branches_find(network->model, branches)))
        return no_memory(err);
    CG_TRY(order_junctions(network->model, branches->holds, task, levels, err));
    if (levels->pair_count > max_listed_products) {
        cg_branches_free(branches);
        CG_TRY(cg_panels_cut(levels, LISTED_LEVELS, task, panels, err));
    }
    number_nodes(network, levels);
    cg_branches_orient(branches, network->model, network->node_at);
    cg_count_branches(&network->net, branches, levels);
    if (!number_links(network, branches) || !cg_count_logic(network))
        return no_memory(err);
    cg_count_elements(network);
    cg_count_factor(network, levels, panels);
    CG_TRY(cg_net_allocate(&network->net, task, err));
    cg_fill_elements(network);
    return cg_fill_factor(network, branches, levels, panels) && cg_fill_logic(network) ? CG_OK : no_memory(err);
}

cg_status cg_network_create(cg_model *model, cg_task *task, cg_network **out, cg_error *err)
{
    *out = NULL;
    cg_network *network = calloc(1, sizeof *network);
    if (!network) {
        cg_model_destroy(model);
        return no_memory(err);
    }
    network->model = model;
    network->fingerprint = cg_fingerprint_of(model);
    cg_branches branches = {0};
    cg_levels levels = {0};
    cg_panels panels = {0};
    cg_status status = analyse(network, &branches, &levels, &panels, task, err);
    cg_panels_free(&panels);
    cg_levels_free(&levels);
    cg_branches_free(&branches);
    if (status == CG_OK)
        *out = network;
    else
        cg_network_destroy(network);
    return status;
}

void cg_network_destroy(cg_network *network)
{
    if (!network)
        return;
    cg_resident *resident = network->resident;
    if (resident && resident->gpu) {
        cg_gpu_release(resident->gpu, resident->real_tables);
        cg_gpu_release(resident->gpu, resident->int_tables);
    }
    if (resident) {
        pthread_mutex_destroy(&resident->lock);
        free(resident->base.carried);
    }
    free(resident);
    cg_blocks_free(&network->net.blocks);
    free(network->node_at);
    free(network->node_source);
    free(network->link_at);
    free(network->category_at);
    free(network->control_at);
    free(network->can_switch);
    free(network->is_open_pipe);
    cg_model_destroy(network->model);
    free(network);
}

const cg_model *cg_network_model(const cg_network *network)
{
    return network->model;
}

size_t cg_network_size_bytes(const cg_network *network)
{
    const cg_model *model = network->model;
    size_t map_count = 2 * (size_t)model->node_count + (size_t)model->link_count + (size_t)model->demand_count;
    size_t base_count = 2 * (size_t)model->link_count + 6 * (size_t)model->node_count; // at most, of the warm base
    return model->size_bytes + (network->net.blocks.real_count + base_count) * sizeof(double) +
           (network->net.blocks.int_count + map_count) * sizeof(int);
}
