// The order in which nodes are visited, upstream first. Ties and circulations are settled as EPANET settles them,
// since the answer depends on it, so one thread sorts. For a team it then puts each node in the level after the last
// of its neighbours that come before it: the nodes of a level share no link, so visiting them at once changes nothing.
#ifndef CG_QUALITY_ORDER_H
#define CG_QUALITY_ORDER_H

// A node's links are links_at[first ..], those that feed it first.
CG_STRUCT(cg_stop)
{
    int node, first, inflow_count, link_count;
};

// A node's part of `places`.
#define CG_WAITING(node) \
    WHOLE(places, 4 * (node)) // its directed inflows from unplaced nodes; negative once it is placed
#define CG_LEVEL(node) WHOLE(places, 4 * (node) + 1)
#define CG_RANK_IN_LEVEL(node) WHOLE(places, 4 * (node) + 2)
#define CG_INFLOW_COUNT(node) WHOLE(places, 4 * (node) + 3)

CG_FN cg_stop cg_stop_at(cg_stage s, int v)
{
    cg_stop visit;
    visit.node = WHOLE(visits, 4 * v);
    visit.first = WHOLE(visits, 4 * v + 1);
    visit.inflow_count = WHOLE(visits, 4 * v + 2);
    visit.link_count = WHOLE(visits, 4 * v + 3);
    return visit;
}

// Lists a node's links by the way they face, and makes the node ready for a sort. `beyond` gets each neighbour,
// doubled, and with 1 added if this node feeds it. Returns whether none of the links has a direction.
CG_FN bool cg_list_links(cg_stage s, int node)
{
    int first = PLANNED_WHOLE(first_end, node);
    int end = PLANNED_WHOLE(first_end, node + 1);
    int inflow_count = 0;
    int waiting = 0;
    int directions = 0;
    for (int e = first; e < end; e++) {
        int k = PLANNED_WHOLE(ends, 2 * e);
        int other = PLANNED_WHOLE(ends, 2 * e + 1);
        int outward = 2 * (other & 1) - 1;
        int direction = QUEUE(k).direction;
        int enters = QUEUE(k).facing != outward ? 1 : 0;
        // Directions are too irregular to branch on, so a link is written to both ends of what is left of the list.
        WHOLE(links_at, first + inflow_count) = k;
        WHOLE(links_at, end - 1 - (e - first - inflow_count)) = k;
        WHOLE(beyond, e) = (other & ~1) + (direction == outward ? 1 : 0);
        inflow_count += enters;
        waiting += direction == -outward ? 1 : 0;
        directions |= direction;
    }
    CG_WAITING(node) = waiting;
    CG_LEVEL(node) = 0;
    CG_INFLOW_COUNT(node) = inflow_count;
    return directions == 0;
}

// Stacks the nodes that nothing feeds.
CG_FN cg_sort cg_begin_sort(cg_stage s)
{
    cg_sort sort;
    sort.placed_count = sort.ready_count = sort.trail_count = sort.trailed_count = 0;
    sort.lowest_unplaced = sort.level_count = 0;
    for (int node = 0; node < PLAN(node_count); node++) {
        WHOLE(ready, sort.ready_count) = node;
        sort.ready_count += CG_WAITING(node) == 0 ? 1 : 0;
    }
    return sort;
}

// Every unplaced node waits on another. Stacks the first unplaced neighbour of the latest placed node that has one, or
// else the lowest unplaced node. The trail holds a node and how far its ends have been searched.
CG_RARE_FN cg_sort cg_break_circulation(cg_stage s, cg_sort sort)
{
    for (; sort.trailed_count < sort.placed_count; sort.trailed_count++, sort.trail_count++) {
        int node = WHOLE(placed, sort.trailed_count);
        WHOLE(trail, 2 * sort.trail_count) = node;
        WHOLE(trail, 2 * sort.trail_count + 1) = PLANNED_WHOLE(first_end, node);
    }
    int found = CG_NONE;
    while (found == CG_NONE) {
        int top = 2 * (sort.trail_count - 1);
        if (top < 0)
            found = CG_WAITING(sort.lowest_unplaced) > 0 ? sort.lowest_unplaced : CG_NONE;
        if (top < 0)
            sort.lowest_unplaced++;
        else if (WHOLE(trail, top + 1) == PLANNED_WHOLE(first_end, WHOLE(trail, top) + 1))
            sort.trail_count--;
        else if (CG_WAITING(WHOLE(beyond, WHOLE(trail, top + 1)) >> 1) > 0)
            found = WHOLE(beyond, WHOLE(trail, top + 1)) >> 1;
        else
            WHOLE(trail, top + 1)++;
    }
    WHOLE(ready, sort.ready_count++) = found;
    return sort;
}

// Places the node on top of the stack, and stacks the neighbours that waited for it alone.
CG_FN cg_sort cg_place_node(cg_stage s, cg_sort sort)
{
    int node = WHOLE(ready, --sort.ready_count);
    int level = CG_TEAM_SIZE > 1 ? CG_LEVEL(node) : 0;
    CG_WAITING(node) = -1;
    for (int e = PLANNED_WHOLE(first_end, node), end = PLANNED_WHOLE(first_end, node + 1); e < end; e++) {
        int other = WHOLE(beyond, e) >> 1;
        int feeds = WHOLE(beyond, e) & 1;
        int waiting = CG_WAITING(other);
        if (CG_TEAM_SIZE > 1 && waiting >= 0 && CG_LEVEL(other) <= level)
            CG_LEVEL(other) = level + 1;
        CG_WAITING(other) = waiting - feeds;
        WHOLE(ready, sort.ready_count) = other;
        sort.ready_count += waiting == 1 ? feeds : 0;
    }
    // Until the sort ends, level_first[level + 1] counts the level's nodes.
    int rank = level == sort.level_count ? 0 : WHOLE(level_first, level + 1);
    sort.level_count += level == sort.level_count ? 1 : 0;
    WHOLE(level_first, level + 1) = rank + 1;
    CG_RANK_IN_LEVEL(node) = rank;
    WHOLE(placed, sort.placed_count++) = node;
    return sort;
}

// Places up to `most` more nodes. The sort has ended when all are placed.
CG_FN cg_sort cg_sort_some(cg_stage s, cg_sort sort, int most)
{
    for (int i = 0; i < most && sort.placed_count < PLAN(node_count); i++) {
        if (sort.ready_count == 0)
            sort = cg_break_circulation(s, sort);
        sort = cg_place_node(s, sort);
    }
    WHOLE(level_first, 0) = 0;
    for (int level = 0; sort.placed_count == PLAN(node_count) && level < sort.level_count; level++)
        WHOLE(level_first, level + 1) += WHOLE(level_first, level);
    return sort;
}

// Once the sort has ended.
CG_FN int cg_position_of(cg_stage s, int node)
{
    return WHOLE(level_first, CG_LEVEL(node)) + CG_RANK_IN_LEVEL(node);
}

CG_FN void cg_list_visit(cg_stage s, int node)
{
    int v = cg_position_of(s, node);
    WHOLE(visits, 4 * v) = node;
    WHOLE(visits, 4 * v + 1) = PLANNED_WHOLE(first_end, node);
    WHOLE(visits, 4 * v + 2) = CG_INFLOW_COUNT(node);
    WHOLE(visits, 4 * v + 3) = PLANNED_WHOLE(first_end, node + 1) - PLANNED_WHOLE(first_end, node);
}

#endif
