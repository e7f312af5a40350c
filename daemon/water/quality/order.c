#include "water/quality/order.h"
#include "water/quality/prelude.h"

#include <stdlib.h>
#include <string.h>

typedef const cg_order *cg_stage;
#define CG_RARE_FN static
#define CG_TEAM_SIZE 1
#define PLAN(name) (s->name)
#define PLANNED_WHOLE(name, i) (s->name[i])
#define WHOLE(name, i) (s->name[i])
#define QUEUE(k) ((cg_queue){.direction = s->direction[k], .facing = s->facing[k]})
#include "shaders/water/quality/order.h"

void cg_list_link_ends(const cg_model *model, int *first_end, int *ends)
{
    for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
        first_end[link->from]++;
        first_end[link->to]++;
    }
    for (int node = 0; node < model->node_count; node++)
        first_end[node + 1] += first_end[node];
    for (int k = 0; k < model->link_count; k++) {
        const cg_link *link = &model->links[k];
        int *at_start = ends + 2 * (size_t)--first_end[link->from], *at_end = ends + 2 * (size_t)--first_end[link->to];
        at_start[0] = at_end[0] = k;
        at_start[1] = 2 * link->to + 1;
        at_end[1] = 2 * link->from;
    }
}

cg_status cg_order_init(cg_order *order, const cg_model *model, cg_task *task, cg_error *err)
{
    const size_t nodes = (size_t)model->node_count + 2, links = (size_t)model->link_count + 1;
    const size_t size_bytes = (14 * nodes + 8 * links) * sizeof(int) + 2 * links;
    CG_TRY(cg_task_reserve(task, size_bytes, err));
    *order = (cg_order){.node_count = model->node_count, .first_end = calloc(size_bytes, 1)};
    if (!order->first_end)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to order %d nodes for water quality", model->node_count);
    order->ends = order->first_end + nodes;
    order->visits = order->ends + 4 * links;
    order->links_at = order->visits + 4 * nodes;
    order->places = order->links_at + 2 * links;
    order->beyond = order->places + 4 * nodes;
    order->level_first = order->beyond + 2 * links;
    order->ready = order->level_first + nodes;
    order->placed = order->ready + nodes;
    order->trail = order->placed + nodes;
    order->direction = (int8_t *)(order->trail + 2 * nodes);
    order->facing = memset(order->direction + links, 1, links);
    cg_list_link_ends(model, order->first_end, order->ends);
    return CG_OK;
}

void cg_order_release(cg_order *order)
{
    free(order->first_end);
}

void cg_order_sort(cg_order *order)
{
    for (int node = 0; node < order->node_count; node++)
        cg_list_links(order, node);
    cg_sort_some(order, cg_begin_sort(order), order->node_count);
    for (int node = 0; node < order->node_count; node++)
        cg_list_visit(order, node);
    order->visit_count = order->node_count;
}

cg_visit cg_order_visit(const cg_order *order, int position)
{
    const cg_stop stop = cg_stop_at(order, position);
    const int *links = order->links_at + stop.first;
    return (cg_visit){stop.node, stop.inflow_count, stop.link_count - stop.inflow_count, links,
                      links + stop.inflow_count};
}
