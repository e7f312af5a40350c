// The state that heads and flows give a link: check valves, pumps, regulating valves, and links at tanks.
#ifndef CG_WATER_STATUS_H
#define CG_WATER_STATUS_H

// EPANET's tests of a link at a tank, and of a pump, can go round in circles: one reads the sign of a flow that may be
// only rounding, and the other stops a pump that could still deliver. After this many stalls they are made lenient.
#define CG_STALLS_BEFORE_LENIENCE 5

CG_FN bool cg_is_lenient(cg_lane s)
{
    return OWN(stalls) >= CG_STALLS_BEFORE_LENIENCE || HAS(CG_IS_CAUTIOUS);
}

// Links that all change at once can undo each other for ever. Late in a cautious attempt, each change is put off to the
// next check on the toss of a coin, which falls alike on every backend.
#define CG_TRIALS_BEFORE_TURNS 60

CG_FN bool cg_takes_turns(cg_lane s)
{
    return HAS(CG_IS_CAUTIOUS) && OWN(trial) > CG_TRIALS_BEFORE_TURNS;
}

CG_FN int cg_switch_state(cg_lane s, int k, int state)
{
    if (cg_takes_turns(s) && state != cg_state_of(s, k)) {
        int seed = (TABLE(link_source, k) % 1009 * 37 + OWN(trial) * 101) % 2039;
        if (seed * seed % 2039 % 2 == 0)
            return CG_CHANGED;
    }
    return cg_set_state(s, k, state);
}

// The tests read the trickle through a closed link for its direction. A dead link has none, so it is made up.
CG_FN double cg_tested_flow_cfs(cg_lane s, int k)
{
    return cg_is_dead(s, k) ? CG_SHUT * cg_head_drop_ft(s, k) : STATE(flow_cfs, k);
}

// Inside a part that is cut off there is nothing to test.
CG_FN bool cg_is_stranded(cg_lane s, int k)
{
    return cg_is_dead(s, k) && (HAS(CG_STAYS_CUT) || cg_head_drop_ft(s, k) == 0.0);
}

CG_FN int cg_prv_state(int state, double from_ft, double to_ft, double target_ft, double loss_ft, double margin_ft)
{
    if (state == CG_ACTIVE)
        return from_ft - loss_ft < target_ft - margin_ft ? CG_OPEN : state;
    if (state == CG_OPEN)
        return to_ft >= target_ft + margin_ft ? CG_ACTIVE : state;
    if (state != CG_CLOSED)
        return state;
    if (from_ft >= target_ft + margin_ft && to_ft < target_ft - margin_ft)
        return CG_ACTIVE;
    return from_ft < target_ft - margin_ft && from_ft > to_ft + margin_ft ? CG_OPEN : state;
}

CG_FN int cg_psv_state(int state, double from_ft, double to_ft, double target_ft, double loss_ft, double margin_ft)
{
    if (state == CG_ACTIVE)
        return to_ft + loss_ft > target_ft + margin_ft ? CG_OPEN : state;
    if (state == CG_OPEN)
        return from_ft < target_ft - margin_ft ? CG_ACTIVE : state;
    if (state != CG_CLOSED || from_ft <= to_ft + margin_ft)
        return state;
    if (to_ft > target_ft + margin_ft)
        return CG_OPEN;
    return from_ft >= target_ft + margin_ft ? CG_ACTIVE : state;
}

CG_FN int cg_check_regulator(cg_lane s, int k)
{
    if (!cg_regulates(s, k) || cg_is_stranded(s, k))
        return 0;
    int state = cg_state_of(s, k);
    bool is_prv = TABLE(link_type, k) == CG_PRV;
    double flow_cfs = cg_tested_flow_cfs(s, k);
    double from_ft = STATE(head_ft, TABLE(link_from, k));
    double to_ft = STATE(head_ft, TABLE(link_to, k));
    double target_ft = cg_target_head_ft(s, k);
    double loss_ft = LINK(minor, k) * flow_cfs * flow_cfs;
    // Nothing upstream of this PRV fixes a head, so the matrix was singular there.
    if (is_prv && state == CG_ACTIVE && cg_abs(from_ft - CG_DRAINED_FT) < 10000.0 && !cg_is_dead(s, k))
        return cg_set_state(s, k, CG_SHORT_OF_PRESSURE);
    if (state > CG_CLOSED && flow_cfs < -NET(flow_tolerance_cfs))
        return cg_switch_state(s, k, CG_CLOSED);
    int next = is_prv ? cg_prv_state(state, from_ft, to_ft, target_ft, loss_ft, NET(head_tolerance_ft))
                      : cg_psv_state(state, from_ft, to_ft, target_ft, loss_ft, NET(head_tolerance_ft));
    // A PSV with no flow to throttle can hold nothing up.
    bool is_idle_psv = !is_prv && state == CG_OPEN && next == CG_ACTIVE && flow_cfs <= NET(flow_tolerance_cfs);
    return cg_switch_state(s, k, is_idle_psv && HAS(CG_IS_CAUTIOUS) ? CG_CLOSED : next);
}

// A passive valve takes its loss from the water whichever way that flows, and passes none if there is too little head.
CG_FN int cg_passive_pbv_state(cg_lane s, int k, int before, double flow_cfs)
{
    if (before > CG_CLOSED && JOB(is_corrected) != 0 && cg_lifts_dead_end(s, k))
        return CG_BACKWARDS;
    if (before > CG_CLOSED)
        return (before == CG_BACKWARDS ? -flow_cfs : flow_cfs) < -NET(flow_tolerance_cfs) ? CG_CLOSED_FOR_HEAD : before;
    double drop_ft = cg_head_drop_ft(s, k);
    if (cg_abs(drop_ft) <= cg_setting_of(s, k) + NET(head_tolerance_ft))
        return CG_CLOSED_FOR_HEAD;
    return drop_ft > 0.0 ? CG_ACTIVE : CG_BACKWARDS;
}

// EPANET's own law may have no solution for a flow backwards, so a cautious attempt ends up with the passive one too.
CG_FN bool cg_is_passive_pbv(cg_lane s, int k)
{
    int state = cg_state_of(s, k);
    return TABLE(link_type, k) == CG_PBV && cg_setting_of(s, k) > 0.0 &&
           (JOB(is_corrected) != 0 || cg_takes_turns(s) || state == CG_BACKWARDS || state == CG_CLOSED_FOR_HEAD);
}

CG_FN int cg_own_state(cg_lane s, int k, int state, double flow_cfs)
{
    int type = TABLE(link_type, k);
    double drop_ft = cg_head_drop_ft(s, k);
    double setting = cg_setting_of(s, k);
    bool is_reversed = drop_ft < -NET(head_tolerance_ft) || flow_cfs < -NET(flow_tolerance_cfs);
    if (type == CG_CHECK_VALVE && !(state == CG_CLOSED && cg_is_held(s, k)))
        return is_reversed ? CG_CLOSED : drop_ft > NET(head_tolerance_ft) ? CG_OPEN : state;
    if (type == CG_PUMP && state > CG_CLOSED && setting > 0.0) {
        if (cg_is_constant_power(s, k))
            return flow_cfs < CG_TINY ? CG_CLOSED_FOR_TANK : CG_OPEN;
        int pump = k - NET(pipe_slots);
        double shutoff_ft =
            setting * setting * (cg_is_lenient(s) ? PUMP(pump_zero_flow_ft, pump) : PUMP(pump_shutoff_ft, pump));
        return -drop_ft > shutoff_ft + NET(head_tolerance_ft) ? CG_CLOSED_FOR_HEAD : CG_OPEN;
    }
    if (state > CG_CLOSED && cg_is_passive_pbv(s, k))
        return cg_passive_pbv_state(s, k, cg_state_of(s, k), flow_cfs);
    if (type == CG_FCV && setting != CG_NO_SETTING) {
        if (is_reversed || (state == CG_ACTIVE && drop_ft < LINK(minor, k) * flow_cfs * flow_cfs))
            return CG_SHORT_OF_FLOW;
        return state == CG_SHORT_OF_FLOW && flow_cfs >= setting ? CG_ACTIVE : state;
    }
    return state;
}

CG_FN bool cg_tanks_refuse(cg_lane s, int k, double flow_cfs)
{
    return cg_tank_refuses(s, TABLE(link_from, k), -flow_cfs) || cg_tank_refuses(s, TABLE(link_to, k), flow_cfs);
}

// Nothing to speak of flows in it, or would if it were open.
CG_FN bool cg_is_at_rest(cg_lane s, int k, double flow_cfs)
{
    if (cg_state_of(s, k) > CG_CLOSED)
        return cg_abs(flow_cfs) <= NET(flow_tolerance_cfs);
    return cg_abs(cg_head_drop_ft(s, k)) <= CG_TINY;
}

CG_FN int cg_check_link(cg_lane s, int k)
{
    if (cg_is_stranded(s, k))
        return 0;
    int before = cg_state_of(s, k);
    double flow_cfs = cg_tested_flow_cfs(s, k);
    int state = cg_own_state(s, k, before < CG_CLOSED ? CG_OPEN : before, flow_cfs);
    int found = 0;
    if (state > CG_CLOSED && cg_tanks_refuse(s, k, flow_cfs) && !(cg_is_lenient(s) && cg_is_at_rest(s, k, flow_cfs))) {
        state = CG_CLOSED_FOR_TANK;
        if (TABLE(link_type, k) == CG_PBV && cg_setting_of(s, k) > 0.0)
            found = CG_DEPARTED_PBV_CLOSED;
    } else if (state > CG_CLOSED && TABLE(link_type, k) == CG_PUMP && cg_tanks_refuse(s, k, 1.0)) {
        // The trickle through a stopped pump runs backwards, so EPANET restarts it at every check and never settles.
        state = CG_CLOSED_FOR_TANK;
        found = CG_DEPARTED_SHUT_AT_TANK;
    }
    const double starved_drop_ft = 100000.0;
    if (before <= CG_CLOSED && state > CG_CLOSED && !cg_is_dead(s, k) && cg_head_drop_ft(s, k) > starved_drop_ft)
        found |= CG_ENDS_STARVATION;
    return found | cg_switch_state(s, k, state);
}

// A PSV or FCV that is the only way to a fixed demand cannot both hold its setting and meet the demand. EPANET forces
// the difference through a closed link's conductance, at a drop of millions of feet; we keep the demand and open it.
CG_FN int cg_yield_valve(cg_lane s, int k)
{
    const double absurd_drop_ft = 5000.0;
    if (!cg_regulates(s, k) || TABLE(link_type, k) == CG_PRV || cg_code_of(s, k) >> 1 != CG_ACTIVE ||
        cg_head_drop_ft(s, k) < absurd_drop_ft)
        return 0;
    return cg_set_state(s, k, CG_YIELDED) | CG_DEPARTED_VALVE_OPENED;
}

#endif
