// Writes a lane's solved instant as a frame for water quality. It follows the hydraulic engine's prelude and the
// engine, and takes PLAN, PLANNED_WHOLE and the FEED_* of a frame from its driver. Team functions of the hydraulics.
#ifndef CG_QUALITY_FEED_H
#define CG_QUALITY_FEED_H

// After a round. `ended` is as in cg_feed.
CG_FN bool cg_has_unfed_instant(cg_lane s, int ended)
{
    bool has_worked = OWN(preset) != 0 || HAS(CG_IS_RESUMED);
    return OWN(phase) == CG_PHASE_REPORTED || (OWN(phase) == CG_PHASE_IDLE && has_worked && OWN(scenario) + 1 != ended);
}

// What a failed solve leaves beyond the range of a float moves nothing.
CG_FN double cg_within_singles(double flow_cfs)
{
    return !cg_is_nan(flow_cfs) && cg_abs(flow_cfs) < CG_HUGE ? flow_cfs : 0.0;
}

CG_FN int cg_frame_flags(cg_lane s)
{
    bool is_first = OWN(instant) == 0;
    bool is_fresh = is_first && (JOB(kept_count) == 0 || INPUT(has_started, OWN(scenario)) == 0);
    return (is_first ? CG_FED_IS_FIRST : 0) | (is_fresh ? CG_FED_IS_FRESH : 0) |
           (OWN(phase) == CG_PHASE_IDLE ? CG_FED_IS_LAST : 0) |
           (is_first || OWN(edits_from_s) > OWN(time_s) ? CG_FED_WAS_EDITED : 0);
}

CG_FN void cg_write_frame(cg_lane s, cg_frame frame, bool mine)
{
    if (!mine)
        return;
    int flags = cg_frame_flags(s);
    int mark = OWN(mark) - 1;
    if (CG_LEADS) {
        bool is_marked = mark >= 0 && OWN(start_s) + INPUT(mark_after_s, mark) == OWN(time_s);
        FEED_WHOLE(head, CG_FED_SCENARIO, OWN(scenario));
        FEED_WHOLE(head, CG_FED_TIME_S, OWN(time_s));
        FEED_WHOLE(head, CG_FED_FLAGS, flags);
        FEED_WHOLE(head, CG_FED_ROW, is_marked ? INPUT(mark_row, mark) : CG_NONE);
    }
    CG_EACH (k, PLAN(link_count), true)
        FEED_SINGLE(flow_cfs, k, cg_within_singles(cg_flow_cfs(s, PLANNED_WHOLE(engine_link, k))));
    CG_EACH (i, PLAN(junction_count), true)
        FEED_SINGLE(demand_cfs, i, cg_within_singles(cg_node_demand_cfs(s, PLANNED_WHOLE(engine_node, i))));
    CG_EACH (tank, PLAN(tank_count), true) {
        FEED_REAL(volume_ft3, tank, STATE(volume_ft3, tank));
        FEED_REAL(max_ft3, tank, TANK(tank_max_ft3, tank));
    }
    CG_EACH (pattern, PLAN(pattern_count), true)
        FEED_REAL(factor, pattern, STATE(factor, pattern));
    CG_EACH (k, PLAN(varies_links) * PLAN(link_count), (flags & CG_FED_WAS_EDITED) != 0) {
        FEED_REAL(length_ft, k, LINK(length_ft, PLANNED_WHOLE(engine_link, k)));
        FEED_REAL(diameter_ft, k, LINK(diameter_ft, PLANNED_WHOLE(engine_link, k)));
        FEED_REAL(roughness, k, LINK(roughness, PLANNED_WHOLE(engine_link, k)));
    }
}

#endif
