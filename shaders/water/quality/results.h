// What a scenario's water quality leaves behind: the values that were picked, and its summary. Each thread adds up a
// share of the summary, and the shares are joined in order, so the bits do not depend on when the work was paused.
#ifndef CG_QUALITY_RESULTS_H
#define CG_QUALITY_RESULTS_H

#define SHARE(rank, which) REAL(shares, CG_QUALITY_SHARE_SIZE *(rank) + (which))
#define MY_RESULT(i) RESULT(RUN(scenario) % PLAN(ring_size) * PLAN(result_size) + (i))

// An age read back from the clock can round to just below 0.
CG_FN double cg_reported(cg_stage s, double quality)
{
    return RUN(clock_h) > 0.0 && quality < 0.0 ? 0.0 : quality;
}

// The value of a field of water quality, in the file's units. A link without water has the mean of its ends.
CG_FN double cg_quality_value(cg_stage s, int field, int i)
{
    if (RUN(mode) == CG_QUALITY_NONE)
        return CG_NAN;
    if (field == CG_FIELD_NODE_QUALITY)
        return cg_reported(s, NODE(i).quality);
    cg_parcel contents = cg_contents(s, i);
    if (field == CG_FIELD_REACTION_RATE) {
        bool has_reacted = RUN(mode) == CG_QUALITY_CHEMICAL && RUN(reacted_for_s) > 0 && contents.volume_ft3 > 0.0;
        return has_reacted ? LAW(i, CG_LAW_CHANGE) / contents.volume_ft3 * cg_double(CG_SECONDS_PER_DAY) /
                                 cg_double(RUN(reacted_for_s))
                           : 0.0;
    }
    if (contents.volume_ft3 > 0.0)
        return cg_reported(s, contents.mass / contents.volume_ft3);
    return (cg_reported(s, NODE(PLANNED_WHOLE(link_from, i)).quality) +
            cg_reported(s, NODE(PLANNED_WHOLE(link_to, i)).quality)) /
           2.0;
}

CG_FN void cg_begin_summary(cg_stage s)
{
    for (int which = 0; which < CG_QUALITY_SHARE_SIZE; which++)
        SHARE(CG_RANK, which) = which == CG_SHARE_HIGHEST || which == CG_SHARE_LOWEST ? -CG_HUGE : 0.0;
    RUN(detection_s) = RUN(detection_node) = CG_NONE;
    RUN(quirks) = 0;
}

CG_FN int cg_window_start_s(cg_stage s)
{
    return RUN(start_s) + PLAN(duration_s) - PLAN(window_s);
}

// One thread's share of what the consumers draw each second.
CG_STRUCT(cg_drawn)
{
    double cfs, outside_cfs, contaminated_cfs, mass_per_s;
};

// Nothing is drawn until the nodes have an order.
CG_FN cg_drawn cg_survey_demands(cg_stage s)
{
    cg_drawn drawn;
    drawn.cfs = drawn.outside_cfs = drawn.contaminated_cfs = drawn.mass_per_s = 0.0;
    CG_SHARED(i, RUN(level_count) > 0 ? PLAN(junction_count) : 0)
    {
        cg_quality_node node = NODE(i);
        double taken_cfs = cg_positive_part(cg_double(node.demand_cfs));
        drawn.cfs += taken_cfs;
        drawn.mass_per_s += taken_cfs * node.quality;
        drawn.outside_cfs +=
            cg_if_above(node.quality, PLAN(high), taken_cfs) + cg_if_above(PLAN(low), node.quality, taken_cfs);
        drawn.contaminated_cfs += cg_if_above(node.quality, PLAN(hazard), taken_cfs);
    }
    return drawn;
}

// After the water has moved for a step. A team function.
CG_FN void cg_sum_up_step(cg_stage s, int step_s)
{
    cg_drawn drawn = cg_survey_demands(s);
    CG_BALANCE(outflow, drawn.mass_per_s * cg_double(step_s));
    double in_window_s = cg_bounded(cg_double(RUN(time_s) - cg_window_start_s(s)), 0.0, cg_double(step_s));
    SHARE(CG_RANK, CG_SHARE_DRAWN_FT3) += drawn.cfs * in_window_s;
    SHARE(CG_RANK, CG_SHARE_OUTSIDE_FT3) += drawn.outside_cfs * in_window_s;
    if (RUN(detection_s) != CG_NONE)
        return;
    SHARE(CG_RANK, CG_SHARE_MASS) += drawn.mass_per_s * cg_double(step_s);
    SHARE(CG_RANK, CG_SHARE_CONTAMINATED_FT3) += drawn.contaminated_cfs * cg_double(step_s);
    if (PLAN(sensor_count) == 0)
        return;
    int first = PLAN(sensor_count);
    CG_SHARED(i, PLAN(sensor_count))
    first = i < first && NODE(PLANNED_WHOLE(sensor, i)).quality > PLAN(threshold) ? i : first;
    first = cg_team_min(s, first);
    RUN(detection_s) = first < PLAN(sensor_count) ? RUN(time_s) : CG_NONE;
    RUN(detection_node) = first < PLAN(sensor_count) ? PLANNED_WHOLE(sensor, first) : CG_NONE;
}

// Of equal values, the earliest is kept, and then the lowest node.
CG_FN void cg_offer_extreme(cg_stage s, int rank, int which, double value, double node, double time_s)
{
    bool is_earlier =
        time_s < SHARE(rank, which + 2) || (time_s == SHARE(rank, which + 2) && node < SHARE(rank, which + 1));
    if (value < SHARE(rank, which) || (value == SHARE(rank, which) && !is_earlier))
        return;
    SHARE(rank, which) = value;
    SHARE(rank, which + 1) = node;
    SHARE(rank, which + 2) = time_s;
}

CG_FN void cg_survey_consumers(cg_stage s)
{
    double highest = -CG_HUGE;
    double lowest = CG_HUGE;
    int highest_node = 0;
    int lowest_node = 0;
    CG_SHARED(i, PLAN(junction_count))
    {
        double quality = cg_reported(s, NODE(i).quality);
        bool draws = cg_double(FED_SINGLE(demand_cfs, i)) >= CG_IDLE_DEMAND_CFS;
        highest_node = draws && quality > highest ? i : highest_node;
        highest = draws && quality > highest ? quality : highest;
        lowest_node = draws && quality < lowest ? i : lowest_node;
        lowest = draws && quality < lowest ? quality : lowest;
    }
    cg_offer_extreme(s, CG_RANK, CG_SHARE_HIGHEST, highest, cg_double(highest_node), cg_double(RUN(time_s)));
    cg_offer_extreme(s, CG_RANK, CG_SHARE_LOWEST, -lowest, cg_double(lowest_node), cg_double(RUN(time_s)));
}

// Joins the shares in the first, and writes the summary.
CG_FN void cg_write_summary(cg_stage s)
{
    for (int rank = 1; rank < CG_TEAM_SIZE; rank++) {
        for (int which = 0; which < CG_SHARE_HIGHEST; which++)
            SHARE(0, which) += SHARE(rank, which);
        for (int which = CG_SHARE_HIGHEST; which < CG_QUALITY_SHARE_SIZE; which += 3)
            cg_offer_extreme(s, 0, which, SHARE(rank, which), SHARE(rank, which + 1), SHARE(rank, which + 2));
    }
    if (RUN_HAS(CG_RUN_IS_INERT) && RUN(time_s) > RUN(start_s)) {
        SHARE(0, CG_SHARE_DRAWN_FT3) = 1.0;
        SHARE(0, CG_SHARE_OUTSIDE_FT3) = PLAN(low) > 0.0 || PLAN(high) < 0.0 ? 1.0 : 0.0;
    }
    for (int which = 0; which < CG_QUALITY_SHARE_SIZE; which++)
        MY_RESULT(PLAN(summary_at) + which) = SHARE(0, which);
    MY_RESULT(PLAN(summary_at) + CG_SUMMARY_DETECTION_S) = cg_double(RUN(detection_s));
    MY_RESULT(PLAN(summary_at) + CG_SUMMARY_DETECTION_NODE) = cg_double(RUN(detection_node));
    MY_RESULT(PLAN(summary_at) + CG_SUMMARY_QUIRKS) = cg_double(RUN(quirks));
    MY_RESULT(PLAN(summary_at) + CG_SUMMARY_MODE) = cg_double(RUN(mode));
}

// Once the water has reached the frame's time. The start of the window is left out, unless the run ends there. A team
// function.
CG_FN void cg_report_instant(cg_stage s)
{
    int row = FED_WHOLE(head, CG_FED_ROW);
    int since_s = RUN(time_s) - PLAN(report_start_s);
    bool is_last = FRAME_IS(CG_FED_IS_LAST);
    CG_SHARED(p, row == CG_NONE ? 0 : PLAN(pick_count))
    MY_RESULT(PLAN(picks_at) + row * PLAN(row_pick_count) + PLANNED_WHOLE(pick_place, p)) =
        cg_quality_value(s, PLANNED_WHOLE(pick_field, p), PLANNED_WHOLE(pick_index, p));
    bool is_in_window = RUN(time_s) > cg_window_start_s(s) && RUN(time_s) > RUN(start_s);
    if (is_last || (is_in_window && since_s >= 0 && since_s % PLAN(report_step_s) == 0))
        cg_survey_consumers(s);
    RUN(quirks) = cg_team_or(s, RUN(quirks)); // also the barrier before the shares are joined
    if (is_last && CG_LEADS)
        cg_write_summary(s);
    cg_barrier(); // before the next scenario's shares begin
}

#endif
