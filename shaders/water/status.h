// The state that heads and flows give a link: check valves, pumps, regulating valves, and links at tanks.
#ifndef CG_WATER_STATUS_H
#define CG_WATER_STATUS_H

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
        return cg_set_state(s, k, CG_CLOSED);
    return cg_set_state(s, k,
                        is_prv ? cg_prv_state(state, from_ft, to_ft, target_ft, loss_ft, NET(head_tolerance_ft))
                               : cg_psv_state(state, from_ft, to_ft, target_ft, loss_ft, NET(head_tolerance_ft)));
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
        double shutoff_ft = setting * setting * TABLE(pump_shutoff_ft, k - NET(pipe_slots));
        return -drop_ft > shutoff_ft + NET(head_tolerance_ft) ? CG_CLOSED_FOR_HEAD : CG_OPEN;
    }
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

CG_FN int cg_check_link(cg_lane s, int k)
{
    if (cg_is_stranded(s, k))
        return 0;
    int before = cg_state_of(s, k);
    double flow_cfs = cg_tested_flow_cfs(s, k);
    int state = cg_own_state(s, k, before < CG_CLOSED ? CG_OPEN : before, flow_cfs);
    int found = 0;
    if (state > CG_CLOSED && cg_tanks_refuse(s, k, flow_cfs)) {
        state = CG_CLOSED_FOR_TANK;
        if (TABLE(link_type, k) == CG_PBV && cg_setting_of(s, k) > 0.0)
            found = CG_DEPARTED_PBV_CLOSED;
    } else if (state > CG_CLOSED && TABLE(link_type, k) == CG_PUMP && cg_tanks_refuse(s, k, 1.0)) {
        // The trickle through a stopped pump runs backwards, so EPANET restarts it at every check and never settles.
        state = CG_CLOSED_FOR_TANK;
        found = CG_DEPARTED_PUMP_AT_TANK;
    }
    return found | cg_set_state(s, k, state);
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
