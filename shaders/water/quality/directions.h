// Which way the water of each link moves during a hydraulic step.
#ifndef CG_QUALITY_DIRECTIONS_H
#define CG_QUALITY_DIRECTIONS_H

// Whether a pipe's water, read from the wrong end, would put one quality step's outflow out by the tolerance.
CG_FN bool cg_ends_differ(cg_stage s, int k)
{
    cg_queue queue = QUEUE(k);
    if (queue.count < 2)
        return false;
    double misplaced_mass = 0.0;
    double volume_ft3 = 0.0;
    int near = 0;
    int far = queue.count - 1;
    cg_segment near_water = SEGMENT(cg_place(queue, near));
    cg_segment far_water = SEGMENT(cg_place(queue, far));
    while (near < far) {
        double piece_ft3 = cg_min(near_water.volume_ft3, far_water.volume_ft3);
        double difference = cg_abs(near_water.quality - far_water.quality);
        misplaced_mass += difference > PLAN(least_effect) ? difference * piece_ft3 : 0.0;
        volume_ft3 += piece_ft3;
        near_water.volume_ft3 -= piece_ft3;
        far_water.volume_ft3 -= piece_ft3;
        if (near_water.volume_ft3 > 0.0)
            far_water = SEGMENT(cg_place(queue, --far));
        else
            near_water = SEGMENT(cg_place(queue, ++near));
    }
    double step_ft3 = cg_double(queue.flow_cfs) * cg_double(PLAN(step_s));
    // A pipe that one step flushes gives up the same water in either order.
    return step_ft3 < cg_contents(s, k).volume_ft3 &&
           misplaced_mass > PLAN(least_effect) * cg_min(step_ft3, volume_ft3);
}

CG_FN int cg_turn_with_flow(cg_stage s, int k, int sign)
{
    if (sign * QUEUE(k).outlet >= 0)
        return 0;
    cg_reverse(s, k);
    QUEUE(k).facing = QUEUE(k).outlet = sign;
    return 1;
}

// As in EPANET, a flow that rests before it turns, or starts backwards, finds the queue unturned.
CG_FN void cg_turn_as_epanet(cg_stage s, int k, int direction)
{
    if (direction * QUEUE(k).direction < 0)
        cg_reverse(s, k);
    else if (direction == -QUEUE(k).outlet && cg_wants_quirk(s, CG_QUIRK_WRONG_END) && cg_ends_differ(s, k))
        cg_note(s, CG_QUIRK_WRONG_END, k);
    if (direction < 0 && WHOLE(flowed_until_s, k) == CG_NONE && PLANNED_WHOLE(link_type, k) == CG_PIPE &&
        cg_is_traced(s, PLANNED_WHOLE(link_to, k)))
        cg_note(s, CG_QUIRK_TRACE_START, PLANNED_WHOLE(link_from, k));
    if (direction != 0)
        QUEUE(k).outlet = direction;
    QUEUE(k).facing = direction < 0 ? -1 : 1;
}

CG_RARE_FN void cg_turn(cg_stage s, int k, int direction)
{
    if (PLAN(is_corrected) != 0)
        cg_turn_with_flow(s, k, direction);
    else
        cg_turn_as_epanet(s, k, direction);
    WHOLE(flowed_until_s, k) = RUN(time_s);
    REAL(trickled_ft3, k) = 0.0;
    QUEUE(k).direction = direction;
}

// Returns 1 if the direction has changed. A flow that is backwards, but too small for a direction, takes a ticket.
CG_FN int cg_take_flow(cg_stage s, int k)
{
    double flow_cfs = cg_double(FED_SINGLE(flow_cfs, k));
    int direction = (flow_cfs >= CG_STAGNANT_CFS ? 1 : 0) - (flow_cfs <= -CG_STAGNANT_CFS ? 1 : 0);
    QUEUE(k).flow_cfs = cg_single(cg_abs(flow_cfs));
    if (direction == 0 && flow_cfs < 0.0 && PLAN(is_corrected) == 0)
        WHOLE(trickles, cg_take_tickets(s, 1)) = k;
    if (direction == QUEUE(k).direction)
        return 0;
    cg_turn(s, k, direction);
    return 1;
}

// A trickle to or from an idle junction is rounding error, and any other is water on its way to a consumer.
CG_FN int cg_correct_trickle(cg_stage s, int k)
{
    if (QUEUE(k).direction != 0)
        return 0;
    if (NODE_IS(PLANNED_WHOLE(link_from, k), CG_NODE_IS_IDLE) || NODE_IS(PLANNED_WHOLE(link_to, k), CG_NODE_IS_IDLE))
        QUEUE(k).flow_cfs = cg_single(0.0);
    return FLOW_CFS(k) > 0.0 ? cg_turn_with_flow(s, k, cg_double(FED_SINGLE(flow_cfs, k)) < 0.0 ? -1 : 1) : 0;
}

CG_FN void cg_list_all_links(cg_stage s)
{
    CG_SHARED(node, PLAN(node_count))
    NODE(node).flags = (NODE(node).flags & ~CG_NODE_IS_STILL) | (cg_list_links(s, node) ? CG_NODE_IS_STILL : 0);
    cg_barrier(); // before the lists are read
}

// Takes the frame's flows and demands, and returns whether the nodes must be sorted. As in EPANET, they are not until
// some link has a direction. A team function.
CG_FN bool cg_take_flows(cg_stage s)
{
    int turned = RUN(level_count) == 0 && (PLAN(is_corrected) != 0 || RUN_HAS(CG_RUN_WAS_ORDERED)) ? 1 : 0;
    CG_SHARED(k, PLAN(link_count))
    turned |= cg_take_flow(s, k);
    RUN(trickle_count) = cg_count_tickets(s);
    turned = cg_team_or(s, turned);
    if (turned != 0 || RUN(level_count) == 0)
        cg_list_all_links(s);
    cg_find_idle(s);
    int trickles_turned = 0;
    CG_SHARED(k, PLAN(is_corrected) * PLAN(link_count))
    trickles_turned |= cg_correct_trickle(s, k);
    trickles_turned = cg_team_or(s, trickles_turned);
    if (trickles_turned != 0)
        cg_list_all_links(s);
    return (turned | trickles_turned) != 0;
}

// A trickle matters once it would have crossed its link. Through a pump or a valve that takes no time, so there it
// counts only if consumers draw it: the solver leaves trickles of its own beside every closed link.
CG_FN void cg_watch_trickle(cg_stage s, int k, int step_s)
{
    int from = PLANNED_WHOLE(link_from, k);
    REAL(trickled_ft3, k) += FLOW_CFS(k) * cg_double(step_s);
    bool has_crossed = PLANNED_WHOLE(link_type, k) <= CG_PIPE ? REAL(trickled_ft3, k) > cg_pipe_volume_ft3(s, k)
                                                              : cg_double(NODE(from).demand_cfs) >= CG_IDLE_DEMAND_CFS;
    if (has_crossed && NODE_IS(from, CG_NODE_IS_STILL) &&
        cg_differs(s, NODE(from).quality, NODE(PLANNED_WHOLE(link_to, k)).quality))
        cg_note(s, CG_QUIRK_BACKWARD_TRICKLE, k);
}

#endif
