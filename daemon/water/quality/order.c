#include "water/quality/order.h"

#include <stdlib.h>
#include <string.h>

typedef struct cg_link_end {
    int link, neighbour;
    int outward; // the direction in which the link leaves this node
} link_end;

// How far a sort has come.
typedef struct progress {
    int ready_count, inflow_count, outflow_count;
    int trail_count, trailed_count; // placed nodes that may have an unplaced neighbour; visits offered to that list
    int lowest_unplaced;
} progress;

static void list_link_ends(cg_order *order, const cg_model *model)
{
    int *first = order->first_end;
    for (int k = 0; k < model->link_count; k++) {
        first[model->links[k].from]++;
        first[model->links[k].to]++;
    }
    for (int node = 0; node < model->node_count; node++)
        first[node + 1] += first[node];
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        order->ends[--first[link->from]] = (link_end){k, link->to, 1};
        order->ends[--first[link->to]] = (link_end){k, link->from, -1};
    }
}

cg_status cg_order_init(cg_order *order, const cg_model *model, cg_task *task, cg_error *err)
{
    // One spare entry each: a link is written to both lists before it is counted in one.
    size_t nodes = (size_t)model->node_count + 1, links = (size_t)model->link_count + 1;
    size_t node_bytes = sizeof(cg_visit) + 5 * sizeof(int), link_bytes = 2 + 2 * (sizeof(int) + sizeof(link_end));
    CG_TRY(cg_task_reserve(task, nodes * node_bytes + links * link_bytes, err));
    *order = (cg_order){
        .direction = calloc(links, sizeof(int8_t)),
        .facing = malloc(links),
        .visits = calloc(nodes, sizeof(cg_visit)),
        .inflows = calloc(links, sizeof(int)),
        .outflows = calloc(links, sizeof(int)),
        .first_end = calloc(nodes, sizeof(int)),
        .ends = calloc(2 * links, sizeof(link_end)),
        .waiting = calloc(nodes, sizeof(int)),
        .ready = calloc(nodes, sizeof(int)),
        .searched_end = calloc(nodes, sizeof(int)),
        .trail = calloc(nodes, sizeof(int)),
    };
    if (!order->direction || !order->facing || !order->visits || !order->inflows || !order->outflows ||
        !order->first_end || !order->ends || !order->waiting || !order->ready || !order->searched_end || !order->trail)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to order %d nodes for water quality", model->node_count);
    memset(order->facing, 1, links);
    list_link_ends(order, model);
    return CG_OK;
}

void cg_order_release(cg_order *order)
{
    free(order->direction);
    free(order->facing);
    free(order->visits);
    free(order->inflows);
    free(order->outflows);
    free(order->first_end);
    free(order->ends);
    free(order->waiting);
    free(order->ready);
    free(order->searched_end);
    free(order->trail);
}

// Counts each node's directed inflows, and stacks the nodes that have none.
static int count_inflows(cg_order *order, int node_count)
{
    memset(order->waiting, 0, (size_t)node_count * sizeof *order->waiting);
    for (int e = 0; e < order->first_end[node_count]; e++) {
        const link_end *end = &order->ends[e];
        order->waiting[end->neighbour] += order->direction[end->link] == end->outward;
    }
    int ready_count = 0;
    for (int node = 0; node < node_count; node++) {
        order->ready[ready_count] = node;
        ready_count += order->waiting[node] == 0;
    }
    return ready_count;
}

// Every unplaced node waits on another. Picks the first unplaced neighbour of the latest placed node that has one,
// or else the lowest unplaced node. A placed node stays placed, so no link end is searched twice.
static int break_circulation(cg_order *order, progress *sort, int placed_count)
{
    for (; sort->trailed_count < placed_count; sort->trailed_count++) {
        int node = order->visits[sort->trailed_count].node;
        order->searched_end[node] = order->first_end[node];
        order->trail[sort->trail_count++] = node;
    }
    for (; sort->trail_count > 0; sort->trail_count--) {
        int node = order->trail[sort->trail_count - 1];
        for (int *e = &order->searched_end[node]; *e < order->first_end[node + 1]; ++*e)
            if (order->waiting[order->ends[*e].neighbour] > 0)
                return order->ends[*e].neighbour;
    }
    while (order->waiting[sort->lowest_unplaced] <= 0)
        sort->lowest_unplaced++;
    return sort->lowest_unplaced;
}

// Lists a node's links and releases its downstream neighbours. Directions are too irregular to branch on, so each
// candidate is written to its list and then counted or not.
static cg_visit place(cg_order *order, progress *sort, int node)
{
    int ready_count = sort->ready_count, inflow_count = sort->inflow_count, outflow_count = sort->outflow_count;
    order->waiting[node] = 0;
    for (int e = order->first_end[node], last = order->first_end[node + 1]; e < last; e++) {
        link_end end = order->ends[e];
        int leaves = order->facing[end.link] == end.outward, feeds = order->direction[end.link] == end.outward;
        order->inflows[inflow_count] = order->outflows[outflow_count] = end.link;
        inflow_count += !leaves;
        outflow_count += leaves;

        int waiting = order->waiting[end.neighbour] -= feeds;
        order->ready[ready_count] = end.neighbour;
        ready_count += feeds & (waiting == 0);
    }
    cg_visit visit = {node, inflow_count - sort->inflow_count, outflow_count - sort->outflow_count};
    sort->ready_count = ready_count;
    sort->inflow_count = inflow_count;
    sort->outflow_count = outflow_count;
    return visit;
}

void cg_order_sort(cg_order *order, int node_count)
{
    progress sort = {.ready_count = count_inflows(order, node_count)};
    for (int placed = 0; placed < node_count; placed++) {
        int node = sort.ready_count > 0 ? order->ready[--sort.ready_count] : break_circulation(order, &sort, placed);
        order->visits[placed] = place(order, &sort, node);
    }
    order->visit_count = node_count;
}
