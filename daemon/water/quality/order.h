// The stage's order of visits (shaders/water/quality/order.h), for a caller on the host that has flows of its own.
#pragma once
#include "base/task.h"
#include "water/model/model.h"

#include <stdint.h>

typedef struct cg_visit {
    int node, inflow_count, outflow_count;
    const int *inflows, *outflows; // links
} cg_visit;

typedef struct cg_order {
    // [link_count] both set by the caller: the sign of each flow, where 0 does not constrain the order, and the way
    // in which the link is listed as flowing, 1 or -1.
    int8_t *direction, *facing;
    int visit_count; // 0 until the first sort, then the node count
    int node_count;
    int *first_end, *ends, *visits, *links_at, *places, *beyond, *level_first, *ready, *placed, *trail; // in one block
} cg_order;

// The caller releases a zeroed or half-built order too.
cg_status cg_order_init(cg_order *order, const cg_model *model, cg_task *task, cg_error *err);
void cg_order_release(cg_order *order);

void cg_order_sort(cg_order *order); // in linear time
cg_visit cg_order_visit(const cg_order *order, int position);

// Fills the tables of these names in shaders/water/quality/layout.h. The first must be zeroed.
void cg_list_link_ends(const cg_model *model, int *first_end, int *ends);
