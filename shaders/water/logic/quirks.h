// EPANET's faults that show in a solved instant, and the rules at time 0. The others are noted where they are met, in
// controls.h, rules.h and tanks.h. An effect within the file's tolerances is not noted.
#ifndef CG_WATER_QUIRKS_H
#define CG_WATER_QUIRKS_H

CG_FN bool cg_is_solved(cg_lane s)
{
    return OWN(phase) == CG_PHASE_SOLVED;
}

// By the link's minor loss m, or that which it should have.
CG_FN bool cg_loss_differs(cg_lane s, int k, double minor)
{
    double flow_cfs = STATE(flow_cfs, k);
    return cg_abs(cg_head_drop_ft(s, k) - minor * flow_cfs * cg_abs(flow_cfs)) > NET(head_tolerance_ft);
}

CG_FN int cg_note_pcv_quirks(cg_lane s, int k)
{
    double opening = STATE(opening, k - NET(pipe_slots));
    double square = STATE(flow_cfs, k) * STATE(flow_cfs, k);
    double right_minor = cg_pcv_minor(s, k, cg_setting_of(s, k), true);
    if (cg_abs(cg_pcv_minor(s, k, opening, false) - right_minor) * square <= NET(head_tolerance_ft))
        return 0;
    return cg_note_quirk(s, opening == cg_setting_of(s, k) ? CG_QUIRK_PCV_CURVE : CG_QUIRK_PCV_CONTROL, k);
}

CG_FN int cg_note_valve_quirks(cg_lane s, int k)
{
    double flow_cfs = STATE(flow_cfs, k);
    if (cg_is_leaky_gpv(s, k) && cg_abs(flow_cfs) > NET(flow_tolerance_cfs))
        return cg_note_quirk(s, CG_QUIRK_GPV_AT_TANK, k);
    if (cg_breaks_pressure(s, k) && cg_state_of(s, k) != CG_BACKWARDS && cg_setting_of(s, k) > NET(head_tolerance_ft) &&
        (flow_cfs < -NET(flow_tolerance_cfs) || cg_lifts_dead_end(s, k)))
        return cg_note_quirk(s, CG_QUIRK_PBV_BACKWARDS, k);
    bool is_set_pcv = TABLE(link_type, k) == CG_PCV && cg_is_set_valve(s, k) && cg_state_of(s, k) > CG_CLOSED;
    return is_set_pcv ? cg_note_pcv_quirks(s, k) : 0;
}

CG_FN int cg_note_lost_order(cg_lane s, int k)
{
    int order = cg_last_order(s, k);
    if (order == CG_ORDER_UNDONE) {
        cg_record_order(s, k, CG_ORDER_NONE);
        return cg_note_quirk(s, CG_QUIRK_SPEED_PATTERN, k);
    }
    if (order == CG_ORDER_CLOSE_DROPPED && cg_state_of(s, k) > CG_CLOSED &&
        cg_abs(STATE(flow_cfs, k)) > NET(flow_tolerance_cfs))
        return cg_note_quirk(s, CG_QUIRK_CLOSURE_FORGOTTEN, k);
    if (order == CG_ORDER_OPEN_DROPPED && !cg_is_dead(s, k) && cg_loss_differs(s, k, LINK(minor, k)) &&
        cg_status_of(s, k) != CG_OPEN)
        return cg_note_quirk(s, CG_QUIRK_RULE_OPEN, k);
    return 0;
}

CG_FN bool cg_runs_left_of_curve(cg_lane s, int pump)
{
    int k = NET(pipe_slots) + pump;
    double speed = STATE(setting, pump);
    return cg_state_of(s, k) > CG_CLOSED && !cg_is_dead(s, k) &&
           -cg_head_drop_ft(s, k) > speed * speed * PUMP(pump_shutoff_ft, pump) + NET(head_tolerance_ft);
}

CG_FN void cg_note_instant_quirks(cg_lane s)
{
    bool mine = cg_is_solved(s) && JOB(is_corrected) == 0;
    int found = 0;
    CG_EACH (pump, NET(pump_count), cg_is_solved(s) && cg_is_lenient(s))
        found |= cg_runs_left_of_curve(s, pump) ? CG_DEPARTED_PUMP_CURVE : 0;
    CG_EACH (device, NET(device_count), mine && NET(has_quirky_valves) != 0)
        found |= cg_note_valve_quirks(s, NET(pipe_slots) + device);
    if (JOB(tracks_orders) != 0 && JOB(duration_s) > 0) {
        cg_barrier(); // before another thread notes a quirk of the same link
        CG_EACH (group, NET(controlled_count), mine)
            found |= cg_note_lost_order(s, TABLE(controlled_link, group));
        cg_barrier(); // likewise
        CG_EACH (group, NET(ruled_count), mine)
            found |= cg_note_lost_order(s, TABLE(ruled_link, group));
    }
    cg_gather_changes(s, found, 0);
}

// Rules need a solution to read, so at time 0 they follow the first. If they change a link, it is solved again.
CG_FN void cg_rule_at_start(cg_lane s)
{
    bool mine = cg_is_solved(s) && OWN(instant) == 0 && !HAS(CG_HAS_RULED | CG_IS_RESUMED);
    if (NET(rule_count) == 0 || JOB(is_resumed) != 0 || !cg_anyone(s, mine))
        return;
    bool changed = cg_gather_changes(s, cg_run_rules(s, mine, 1, true), CG_SWITCHED | CG_SWITCHED_BY_HAND);
    if (mine)
        OWN(flags) |= CG_HAS_RULED;
    if (changed)
        OWN(phase) = CG_PHASE_START;
}

#endif
