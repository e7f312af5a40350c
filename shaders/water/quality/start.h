// The water with which a scenario starts: as the file has it, or as a saved state does. Team functions.
#ifndef CG_QUALITY_START_H
#define CG_QUALITY_START_H

CG_FN void cg_load_settings(cg_stage s)
{
    CG_SHARED(i, PLAN(real_settings_size))
    REAL(initial_quality, i) = PLANNED_REAL(real_settings, i);
    CG_SHARED(i, PLAN(whole_settings_size))
    WHOLE(source_type, i) = PLANNED_WHOLE(whole_settings, i);
    CG_SHARED(tank, PLAN(tank_count))
    WHOLE(tank_flags, tank) = 0;
    RUN(global_bulk_per_day) = PLAN(global_bulk_per_day);
    RUN(global_wall_per_day) = PLAN(global_wall_per_day);
    RUN(mode) = PLAN(mode);
    RUN(trace_node) = PLAN(trace_node);
    RUN(edits_from_s) = CG_NONE;
    cg_barrier(); // before the settings are edited
}

// Leaves the nodes without water, and each queue empty in its first ring.
CG_FN void cg_drain(cg_stage s)
{
    CG_SHARED(i, PLAN(node_count))
    {
        NODE(i).demand_cfs = cg_single(0.0);
        NODE(i).flags = 0;
    }
    CG_SHARED(q, CG_QUEUE_COUNT)
    {
        cg_queue queue;
        queue.at = q * CG_FIRST_RING;
        queue.mask = CG_FIRST_RING - 1;
        queue.head = queue.count = queue.direction = 0;
        queue.flow_cfs = cg_single(0.0);
        queue.facing = queue.outlet = 1;
        QUEUE(q) = queue;
        for (int term = 0; term < CG_IF_CHEMICAL(CG_LAW_SIZE); term++)
            LAW(q, term) = 0.0;
    }
    CG_SHARED(k, PLAN(link_count))
    {
        WHOLE(flowed_until_s, k) = CG_NONE;
        REAL(trickled_ft3, k) = 0.0;
        if (PLAN(has_chemical) != 0)
            WALL(k, 3) = 0.0;
    }
    RUN(clock_h) = 0.0;
    RUN(flags) = RUN(level_count) = RUN(trickle_count) = RUN(filled_count) = RUN(late_count) = RUN(reacted_for_s) = 0;
    RUN(used_segments) = CG_QUEUE_COUNT * CG_FIRST_RING;
    cg_barrier(); // before the water is put in
}

// In a trace nothing has passed the traced node yet, but EPANET starts pipes and tanks as it does for a chemical.
CG_FN double cg_starting_quality(cg_stage s, double as_in_epanet)
{
    return RUN(mode) == CG_QUALITY_TRACE && PLAN(is_corrected) != 0 ? 0.0 : as_in_epanet;
}

// As in EPANET, a pipe starts at the quality of its end node whichever way it flows.
CG_FN void cg_fill(cg_stage s)
{
    CG_SHARED(i, PLAN(node_count))
    NODE(i).quality = RUN(mode) != CG_QUALITY_TRACE ? REAL(initial_quality, i)
                      : cg_is_traced(s, i)          ? CG_TRACE_PERCENT
                                                    : 0.0;
    cg_barrier(); // before the pipes read their nodes
    CG_SHARED(k, PLAN(link_count))
    if (cg_holds_water(s, k))
        cg_append(s, k, cg_pipe_volume_ft3(s, k), cg_starting_quality(s, NODE(PLANNED_WHOLE(link_to, k)).quality));
    CG_SHARED(tank, PLAN(tank_count))
    {
        int node = PLAN(junction_count) + tank;
        if (cg_is_reservoir(s, node))
            continue;
        cg_fill_tank(s, tank, FED_REAL(volume_ft3, tank), cg_starting_quality(s, REAL(initial_quality, node)));
        if (RUN(mode) == CG_QUALITY_TRACE && !cg_is_traced(s, node) && !FRAME_IS(CG_FED_IS_LAST) &&
            cg_differs(s, REAL(initial_quality, node), 0.0))
            cg_note(s, CG_QUIRK_TRACE_START, node);
    }
}

#define SAVED(i) PLANNED_REAL(start, at + (i))

// The arena must have room for rings of up to twice each queue's segments, beside the first ones. The water
// of a pipe or a tank that the scenario has resized is stretched to fit.
CG_FN void cg_restore_queue(cg_stage s, int at, int q)
{
    int row = CG_SAVED_QUEUES_AT(PLAN(node_count)) + CG_SAVED_QUEUE_SIZE * q;
    int first = CG_SAVED_QUEUES_AT(PLAN(node_count)) + CG_SAVED_QUEUE_SIZE * CG_QUEUE_COUNT + 2 * cg_int(SAVED(row));
    cg_queue queue = QUEUE(q);
    queue.count = cg_int(SAVED(row + 1));
    queue.direction = cg_int(SAVED(row + 2));
    queue.facing = cg_int(SAVED(row + 3));
    queue.outlet = cg_int(SAVED(row + 4));
    while (queue.mask < queue.count)
        queue.mask = 2 * queue.mask + 1;
    if (queue.count >= CG_FIRST_RING)
        queue.at = RUN(used_segments) + cg_take_tickets(s, queue.mask + 1);
    for (int i = 0; i < queue.count; i++) {
        SEGMENT(queue.at + i).volume_ft3 = SAVED(first + 2 * i);
        SEGMENT(queue.at + i).quality = SAVED(first + 2 * i + 1);
    }
    QUEUE(q) = queue;
    int tank = q - PLAN(link_count);
    if (tank < 0)
        WHOLE(flowed_until_s, q) = cg_int(SAVED(row + 5));
    if (tank >= 0 && (WHOLE(tank_flags, tank) & CG_TANK_IS_LEVELLED) != 0)
        cg_set_tank_volume(s, tank, FED_REAL(volume_ft3, tank));
    else if (tank < 0 && cg_holds_water(s, q) && queue.count > 0 &&
             cg_abs(cg_pipe_volume_ft3(s, q) - SAVED(row + 6)) > CG_TINY * SAVED(row + 6))
        cg_stretch(s, q, cg_pipe_volume_ft3(s, q));
}

CG_FN void cg_restore(cg_stage s, int at)
{
    RUN(clock_h) = SAVED(CG_SAVED_CLOCK_H);
    // A source of the earlier run may have been negative.
    RUN(flags) |= CG_RUN_CAN_BE_NEGATIVE * cg_int(SAVED(CG_SAVED_CAN_BE_NEGATIVE)) |
                  CG_RUN_WAS_ORDERED * cg_int(SAVED(CG_SAVED_IS_ORDERED));
    CG_SHARED(i, PLAN(node_count))
    {
        int row = CG_SAVED_HEAD_SIZE + CG_SAVED_NODE_SIZE * i;
        // What a source has made of a reservoir's quality goes on.
        int tank = i - PLAN(junction_count);
        bool is_refilled = tank >= 0 && (WHOLE(tank_flags, tank) & CG_TANK_IS_REFILLED) != 0 && !cg_has_source(s, i);
        NODE(i).quality = is_refilled ? REAL(initial_quality, i) : SAVED(row);
        NODE(i).flags = SAVED(row + 1) == CG_NO_SHARE ? 0 : CG_NODE_IS_IDLE;
        if (i < PLAN(is_corrected) * PLAN(junction_count))
            REAL(own_share, i) = SAVED(row + 1);
    }
    CG_SHARED(q, CG_QUEUE_COUNT)
    cg_restore_queue(s, at, q);
    RUN(used_segments) += cg_count_tickets(s);
}

// From the scenario's saved state if `may_restore` and there is one.
CG_FN void cg_start_water(cg_stage s, bool may_restore)
{
    cg_drain(s);
    if (may_restore && PLAN(start_count) > 0)
        cg_restore(s, PLANNED_WHOLE(start_first, PLAN(start_count) > 1 ? RUN(scenario) : 0));
    else
        cg_fill(s);
    cg_barrier(); // before the water is read
    CG_SHARED(i, PLAN(odd_count))
    REAL(missing_quality, i) = REAL(missing_entered, i) =
        NODE(PLANNED_WHOLE(link_to, PLANNED_WHOLE(odd_link, i))).quality;
    cg_begin_balance(s);
}

#endif
