// Moves water along the links and mixes it at the nodes, by the Lagrangian time-driven method (Rossman and Boulos,
// 1996). A link's water moves at the visit of its downstream node: what the upstream node has released is poured in,
// and then as much is drawn. A late link is one whose upstream node is visited after that, as in a circulation. It is
// poured into once all nodes have been visited.
#ifndef CG_QUALITY_TRANSPORT_H
#define CG_QUALITY_TRANSPORT_H

// Visits a tank, a reservoir or a junction with a source, and returns the quality that it releases.
CG_RARE_FN double cg_release_from(cg_stage s, cg_stop visit, cg_parcel inflow, double step_s)
{
    int node = visit.node;
    int tank = node - PLAN(junction_count);
    double outflow_cfs = 0.0;
    for (int i = visit.link_count - 1; i >= visit.inflow_count; i--)
        outflow_cfs += FLOW_CFS(WHOLE(links_at, visit.first + i));
    double outflow_ft3 = (outflow_cfs + cg_max(NODE(node).demand_cfs, 0.0)) * step_s;
    if (cg_is_reservoir(s, node)) {
        CG_BALANCE(outflow, inflow.mass);
    } else if (tank >= 0) {
        NODE(node).quality = cg_exchange(s, tank, inflow, outflow_ft3);
        if (cg_ignores_inflow(s, tank, inflow, outflow_ft3) && outflow_cfs >= CG_STAGNANT_CFS &&
            cg_differs(s, inflow.mass / inflow.volume_ft3, NODE(node).quality))
            cg_note(s, CG_QUIRK_LEVEL_TANK, node);
    }
    return cg_apply_source(s, node, outflow_ft3, step_s);
}

CG_FN int cg_upstream_node(cg_stage s, int k)
{
    return QUEUE(k).facing > 0 ? PLANNED_WHOLE(link_from, k) : PLANNED_WHOLE(link_to, k);
}

// After a sort, gives each link its upstream node, or CG_NONE and a place among the late links. A team function.
CG_FN void cg_list_pours(cg_stage s)
{
    CG_SHARED(k, PLAN(link_count))
    {
        int upstream = cg_upstream_node(s, k);
        int downstream = PLANNED_WHOLE(link_from, k) + PLANNED_WHOLE(link_to, k) - upstream;
        bool is_late = cg_position_of(s, upstream) >= cg_position_of(s, downstream);
        WHOLE(poured_from, k) = is_late ? CG_NONE : upstream;
        if (is_late)
            WHOLE(late_links, cg_take_tickets(s, 1)) = k;
    }
    RUN(late_count) = cg_count_tickets(s);
}

// The general case, of which a visit takes a plain junction's itself. Returns the quality that the node releases.
// `v` is its position in the order.
CG_RARE_FN double cg_mix_at_any_node(cg_stage s, int v, double inflow_ft3, double mass, double step_s)
{
    cg_stop visit = cg_stop_at(s, v);
    cg_quality_node node = NODE(visit.node);
    double quality = node.quality;
    if (visit.node < PLAN(junction_count)) {
        // Water from a negative demand has quality 0.
        double volume_ft3 = inflow_ft3 + cg_positive_part(-cg_double(node.demand_cfs)) * step_s;
        if (volume_ft3 > 0.0)
            quality = mass / volume_ft3;
        else if (RUN_HAS(CG_RUN_IS_REACTING))
            quality = cg_mean_of_ends(s, visit);
        if ((node.flags & CG_NODE_IS_IDLE) != 0 &&
            (PLAN(is_corrected) != 0 || cg_wants_quirk(s, CG_QUIRK_IDLE_JUNCTION)))
            quality = cg_settle_idle(s, visit, node.quality, quality, step_s);
        NODE(visit.node).quality = quality;
    }
    if ((node.flags & CG_NODE_IS_SPECIAL) != 0)
        quality = cg_release_from(s, visit, cg_parcel_of(inflow_ft3, mass), step_s);
    return quality;
}

// Returns the water that the links which feed the node gain.
CG_FN double cg_visit_node(cg_stage s, int v, double step_s, double clock_h)
{
    cg_stop visit = cg_stop_at(s, v);
    cg_quality_node node = NODE(visit.node);
    cg_parcel inflow = cg_parcel_of(0.0, 0.0);
    double poured_ft3 = 0.0;
    for (int i = 0; i < visit.inflow_count; i++) {
        int k = WHOLE(links_at, visit.first + i);
        int upstream = WHOLE(poured_from, k);
        cg_queue queue = QUEUE(k);
        double volume_ft3 = cg_double(queue.flow_cfs) * step_s;
        if (!(volume_ft3 > 0.0))
            continue;
        if (upstream != CG_NONE) {
            queue = cg_poured(s, queue, volume_ft3, REAL(released, upstream));
            poured_ft3 += volume_ft3;
        }
        inflow = cg_draw(s, k, queue, volume_ft3, clock_h, inflow);
    }
    double quality = inflow.mass / inflow.volume_ft3;
    bool is_plain = (node.flags & (CG_NODE_IS_SPECIAL | CG_NODE_IS_IDLE)) == 0 && cg_double(node.demand_cfs) >= 0.0;
    if (is_plain && inflow.volume_ft3 > 0.0)
        NODE(visit.node).quality = quality;
    else
        quality = cg_mix_at_any_node(s, v, inflow.volume_ft3, inflow.mass, step_s);
    REAL(released, visit.node) = quality - clock_h;
    return poured_ft3 - inflow.volume_ft3;
}

// Returns the water that the link gains.
CG_FN double cg_fill_late_link(cg_stage s, int k, double step_s)
{
    double volume_ft3 = FLOW_CFS(k) * step_s;
    if (volume_ft3 > 0.0)
        cg_pour(s, k, volume_ft3, REAL(released, cg_upstream_node(s, k)));
    return volume_ft3;
}

// A team function. It is not rare, but a CPU has more registers for it when it is not inlined.
CG_RARE_FN void cg_transport(cg_stage s, double step_s)
{
    double clock_h = RUN(clock_h);
    double gained_ft3 = 0.0;
    int end = 0;
    for (int level = 0; level < RUN(level_count); level++) {
        int first = end;
        end = WHOLE(level_first, level + 1);
        CG_SHARED(v, end - first)
        gained_ft3 += cg_visit_node(s, first + v, step_s, clock_h);
        cg_barrier(); // before the next level reads these nodes
    }
    CG_SHARED(i, RUN(late_count))
    gained_ft3 += cg_fill_late_link(s, WHOLE(late_links, i), step_s);
    CG_BALANCE(in_links_ft3, gained_ft3);
    RUN(filled_count) = cg_count_tickets(s);
}

#endif
