// Junctions where nothing flows. EPANET gives such a junction the quality of whatever trickle the solver leaves in its
// links, or else the mean of all its pipes' ends. Its own water is that of the pipes which flowed last.
#ifndef CG_QUALITY_IDLE_H
#define CG_QUALITY_IDLE_H

#define CG_NO_SHARE (-1.0)

// The node beyond the largest inflow, or CG_NONE.
CG_FN int cg_feeder_of(cg_stage s, int node)
{
    int feeder = CG_NONE;
    double largest_cfs = 0.0;
    for (int e = PLANNED_WHOLE(first_end, node); e < PLANNED_WHOLE(first_end, node + 1); e++) {
        int other = PLANNED_WHOLE(ends, 2 * e + 1);
        double inflow_cfs =
            cg_double(FED_SINGLE(flow_cfs, PLANNED_WHOLE(ends, 2 * e))) * ((other & 1) != 0 ? -1.0 : 1.0);
        feeder = inflow_cfs > 0.0 && inflow_cfs >= largest_cfs ? other >> 1 : feeder;
        largest_cfs = cg_max(largest_cfs, inflow_cfs);
    }
    return feeder;
}

// A junction that passes a trickle on to a consumer is not idle. Threads whose ways upstream meet store the same.
CG_FN void cg_wake_suppliers(cg_stage s, int consumer)
{
    for (int node = cg_feeder_of(s, consumer); node != CG_NONE && NODE_IS(node, CG_NODE_IS_IDLE);
         node = cg_feeder_of(s, node))
        NODE(node).flags &= ~CG_NODE_IS_IDLE;
}

// Takes the frame's demands. A team function.
CG_FN void cg_find_idle(cg_stage s)
{
    int has_trickling_demand = 0;
    CG_SHARED(i, PLAN(junction_count))
    {
        int flags = NODE(i).flags;
        if (PLAN(is_corrected) != 0 && (flags & CG_NODE_IS_IDLE) == 0)
            REAL(own_share, i) = CG_NO_SHARE;
        bool is_still = (flags & CG_NODE_IS_STILL) != 0;
        bool is_idle = is_still && cg_abs(cg_double(FED_SINGLE(demand_cfs, i))) < CG_IDLE_DEMAND_CFS;
        NODE(i).demand_cfs = FED_SINGLE(demand_cfs, i);
        NODE(i).flags = (flags & ~CG_NODE_IS_IDLE) | (is_idle ? CG_NODE_IS_IDLE : 0);
        has_trickling_demand |= is_still && !is_idle ? 1 : 0;
    }
    if (cg_team_or(s, has_trickling_demand) == 0)
        return;
    CG_SHARED(i, PLAN(junction_count))
    if (NODE_IS(i, CG_NODE_IS_STILL) && cg_double(NODE(i).demand_cfs) >= CG_IDLE_DEMAND_CFS)
        cg_wake_suppliers(s, i);
    cg_barrier(); // before the flags are read
}

// EPANET's quality for a junction that no water reaches, by which it goes on reacting.
CG_FN double cg_mean_of_ends(cg_stage s, cg_stop visit)
{
    double sum = 0.0;
    int count = 0;
    for (int i = 0; i < visit.link_count; i++) {
        cg_queue queue = QUEUE(WHOLE(links_at, visit.first + i));
        if (queue.count == 0)
            continue;
        sum += SEGMENT(cg_place(queue, i < visit.inflow_count ? 0 : queue.count - 1)).quality + RUN(clock_h);
        count++;
    }
    return count > 0 ? sum / cg_double(count) : 0.0;
}

// The water of a pipe next to a node, beyond what a trickle has just put there.
CG_FN double cg_quality_beside(cg_stage s, int k, int node, double step_s)
{
    cg_queue queue = QUEUE(k);
    bool is_at_outlet = (PLANNED_WHOLE(link_to, k) == node) == (queue.outlet > 0);
    double skipped_ft3 = 0.0;
    double quality = 0.0;
    for (int depth = 0; depth < queue.count; depth++) {
        cg_segment water = SEGMENT(cg_place(queue, is_at_outlet ? depth : queue.count - 1 - depth));
        skipped_ft3 += water.volume_ft3;
        quality = water.quality;
        if (skipped_ft3 > cg_double(queue.flow_cfs) * step_s)
            break;
    }
    return quality + RUN(clock_h);
}

CG_STRUCT(cg_own_water)
{
    double least, most;
};

// Where no pipe holds any, or nothing reacts, it is what the junction has kept.
CG_FN cg_own_water cg_find_own_water(cg_stage s, cg_stop visit, double kept, double step_s)
{
    int link_count = RUN_HAS(CG_RUN_IS_REACTING) ? visit.link_count : 0;
    int latest_s = CG_NONE;
    for (int i = 0; i < link_count; i++) {
        int until_s = WHOLE(flowed_until_s, WHOLE(links_at, visit.first + i));
        latest_s = until_s > latest_s ? until_s : latest_s;
    }
    cg_own_water own;
    own.least = CG_HUGE;
    own.most = -CG_HUGE;
    for (int i = 0; i < link_count; i++) {
        int k = WHOLE(links_at, visit.first + i);
        if (WHOLE(flowed_until_s, k) != latest_s || !cg_holds_water(s, k) || QUEUE(k).count == 0)
            continue;
        double beside = cg_quality_beside(s, k, visit.node, step_s);
        own.least = cg_min(own.least, beside);
        own.most = cg_max(own.most, beside);
    }
    if (own.least > own.most)
        own.least = own.most = kept;
    return own;
}

// Corrects an idle junction's new quality, or notes that it is not that of its own water.
CG_RARE_FN double cg_settle_idle(cg_stage s, cg_stop visit, double before, double quality, double step_s)
{
    double aged_h = RUN(mode) == CG_QUALITY_AGE ? step_s / CG_SECONDS_PER_HOUR : 0.0;
    double kept = before + aged_h;
    if (PLAN(is_corrected) == 0 && (!cg_differs(s, quality, kept) || cg_is_traced(s, visit.node)))
        return quality;
    cg_own_water own = cg_find_own_water(s, visit, kept, step_s);
    double right = cg_bounded(kept, own.least, own.most);
    double span = own.most - own.least;
    if (PLAN(is_corrected) == 0) {
        if (cg_abs(quality - right) > PLAN(least_effect) + aged_h) // neighbours differ by a step's age
            cg_note(s, CG_QUIRK_IDLE_JUNCTION, visit.node);
        return quality;
    }
    // It keeps its place between the waters beside it, and so reacts as they do.
    if (REAL(own_share, visit.node) == CG_NO_SHARE)
        REAL(own_share, visit.node) = span > 0.0 ? (right - own.least) / span : 0.5;
    return own.least + REAL(own_share, visit.node) * span;
}

// While there is no order of visits.
CG_FN void cg_watch_unvisited(cg_stage s, int q)
{
    bool is_link = q < PLAN(link_count);
    int node = is_link ? PLANNED_WHOLE(link_to, q) : PLAN(junction_count) + q - PLAN(link_count);
    if (QUEUE(q).count == 0 || (is_link && node >= PLAN(junction_count)))
        return;
    if (cg_differs(s, CG_OUTLET(q).quality + (is_link ? RUN(clock_h) : 0.0), NODE(node).quality))
        cg_note(s, CG_QUIRK_NO_FLOW_YET, node);
}

#endif
