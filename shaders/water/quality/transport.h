// Moves water along the links and mixes it at the nodes, by the Lagrangian time-driven method (Rossman and Boulos,
// 1996).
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

// Returns the water that the node's links gain.
CG_FN double cg_visit_node(cg_stage s, cg_stop visit, double step_s, double clock_h)
{
    cg_quality_node node = NODE(visit.node);
    cg_parcel inflow = cg_parcel_of(0.0, 0.0);
    for (int i = 0; i < visit.inflow_count; i++)
        inflow = cg_draw(s, WHOLE(links_at, visit.first + i), step_s, clock_h, inflow);

    double quality = node.quality;
    if (visit.node < PLAN(junction_count)) {
        // Water from a negative demand has quality 0.
        double volume_ft3 = inflow.volume_ft3 + cg_positive_part(-cg_double(node.demand_cfs)) * step_s;
        if (volume_ft3 > 0.0)
            quality = inflow.mass / volume_ft3;
        else if (RUN_HAS(CG_RUN_IS_REACTING))
            quality = cg_mean_of_ends(s, visit);
        if ((node.flags & CG_NODE_IS_IDLE) != 0 &&
            (PLAN(is_corrected) != 0 || cg_wants_quirk(s, CG_QUIRK_IDLE_JUNCTION)))
            quality = cg_settle_idle(s, visit, node.quality, quality, step_s);
        NODE(visit.node).quality = quality;
    }
    if ((node.flags & CG_NODE_IS_SPECIAL) != 0)
        quality = cg_release_from(s, visit, inflow, step_s);

    double gained_ft3 = -inflow.volume_ft3;
    for (int i = visit.inflow_count; i < visit.link_count; i++) {
        int k = WHOLE(links_at, visit.first + i);
        cg_queue queue = QUEUE(k);
        double volume_ft3 = cg_double(queue.flow_cfs) * step_s;
        gained_ft3 += volume_ft3;
        if (volume_ft3 > 0.0)
            cg_pour(s, k, queue, volume_ft3, quality - clock_h);
    }
    return gained_ft3;
}

// A team function.
CG_FN void cg_transport(cg_stage s, double step_s)
{
    double clock_h = RUN(clock_h);
    double gained_ft3 = 0.0;
    int end = 0;
    for (int level = 0; level < RUN(level_count); level++) {
        int first = end;
        end = WHOLE(level_first, level + 1);
        CG_SHARED(v, end - first)
        gained_ft3 += cg_visit_node(s, cg_stop_at(s, first + v), step_s, clock_h);
        cg_barrier(); // before the next level reads these nodes' links
    }
    CG_BALANCE(in_links_ft3, gained_ft3);
    RUN(filled_count) = cg_count_tickets(s);
}

#endif
