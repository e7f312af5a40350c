// The order in which nodes are visited, upstream first, with the links that feed and leave each. Ties and
// circulations are settled as EPANET settles them, since the answer depends on it.
#pragma once
#include "base/task.h"
#include "water/model/model.h"

#include <stdint.h>

typedef struct cg_visit {
    int node, inflow_count, outflow_count;
} cg_visit;

typedef struct cg_order {
    // [link_count] both set by the caller: the sign of each flow, where 0 does not constrain the order, and the way
    // in which the link is listed as flowing, 1 or -1.
    int8_t *direction, *facing;
    int visit_count;         // 0 until the first sort, then the node count
    cg_visit *visits;        // [node_count]
    int *inflows, *outflows; // [link_count] links, grouped by visit

    int *first_end;            // [node_count + 1]
    struct cg_link_end *ends;  // [2 link_count] grouped by node, in descending link number
    int *waiting, *ready;      // [node_count] workspace: unplaced inflows, and the stack of nodes with none
    int *searched_end, *trail; // [node_count] workspace for breaking circulations
} cg_order;

// The caller releases a zeroed or half-built order too.
cg_status cg_order_init(cg_order *order, const cg_model *model, cg_task *task, cg_error *err);
void cg_order_release(cg_order *order);

// Rebuilds the visits from the directions, in linear time.
void cg_order_sort(cg_order *order, int node_count);
