// The laws of the seven valve types.
#ifndef CG_WATER_VALVES_H
#define CG_WATER_VALVES_H

// A valve that does not regulate: h = m q |q|.
CG_FN cg_line cg_plain_valve_line(cg_lane s, int k, double minor)
{
    if (cg_state_of(s, k) <= CG_CLOSED)
        return cg_line_of(CG_SHUT, 0.0);
    if (minor <= 0.0)
        return cg_line_of(1.0 / CG_TINY, 0.0);
    double flow_cfs = STATE(flow_cfs, k);
    double gradient = 2.0 * minor * cg_abs(flow_cfs);
    if (gradient < NET(gradient_floor))
        return cg_line_of(2.0 / NET(gradient_floor), 0.0);
    return cg_line_of(1.0 / gradient, flow_cfs / 2.0);
}

// The share of its full flow coefficient that a PCV has at an opening. Beyond the curve's last point it heads for
// (full, full), which should be 100 and in EPANET is 1.
CG_FN double cg_pcv_share(cg_lane s, int curve, double percent, double full)
{
    if (curve == CG_NONE)
        return percent / 100.0;
    int first = cg_first_point(s, curve);
    int last = cg_last_point(s, curve);
    if (percent < POINT(first, 0))
        return percent / POINT(first, 0) * POINT(first, 1) / 100.0;
    if (percent > POINT(last, 0))
        return (POINT(last, 1) + (percent - POINT(last, 0)) * (full - POINT(last, 1)) / (full - POINT(last, 0))) /
               100.0;
    return cg_curve_at(s, curve, 0, percent) / 100.0;
}

CG_FN double cg_pcv_minor(cg_lane s, int k, double percent, bool is_corrected)
{
    if (percent == CG_NO_SETTING || percent >= 100.0)
        return LINK(minor, k);
    if (percent <= 0.0)
        return CG_STIFF;
    double share = cg_pcv_share(s, cg_device_curve(s, k - NET(pipe_slots)), percent, is_corrected ? 100.0 : 1.0);
    share = cg_clamp(share, CG_TINY, 1.0);
    return cg_min(LINK(minor, k) / (share * share), CG_STIFF);
}

// In EPANET a GPV that a tank has closed goes on passing water.
CG_FN bool cg_is_leaky_gpv(cg_lane s, int k)
{
    return TABLE(link_type, k) == CG_GPV && cg_state_of(s, k) < CG_CLOSED && JOB(is_corrected) == 0;
}

// Whether a PBV takes the loss that it is set to, and not the larger one of an open valve.
CG_FN bool cg_breaks_pressure(cg_lane s, int k)
{
    double setting = cg_setting_of(s, k);
    double flow_cfs = STATE(flow_cfs, k);
    return TABLE(link_type, k) == CG_PBV && setting != CG_NO_SETTING && setting != 0.0 &&
           LINK(minor, k) * flow_cfs * flow_cfs <= setting && cg_state_of(s, k) > CG_CLOSED;
}

// A PBV at rest whose start node lies on the far side from the sources, so that its drop lifts the head of a dead end.
CG_FN bool cg_lifts_dead_end(cg_lane s, int k)
{
    int from = TABLE(link_from, k);
    return from < NET(junction_count) && TABLE(stem_link, from) == k && !cg_is_dead(s, k) &&
           cg_abs(STATE(flow_cfs, k)) <= NET(flow_tolerance_cfs);
}

CG_FN cg_line cg_gpv_line(cg_lane s, int k)
{
    if (cg_state_of(s, k) <= CG_CLOSED && !cg_is_leaky_gpv(s, k))
        return cg_line_of(CG_SHUT, 0.0);
    double flow_cfs = STATE(flow_cfs, k);
    double q = cg_max(cg_abs(flow_cfs), CG_TINY);
    cg_curve_piece segment = cg_head_segment(s, cg_device_curve(s, k - NET(pipe_slots)), q);
    double gradient = cg_max(segment.slope, CG_TINY);
    double loss_ft = segment.intercept_ft + gradient * q;
    return cg_tangent(flow_cfs, flow_cfs < 0.0 ? -loss_ft : loss_ft, gradient);
}

// What reaches a junction beyond what leaves it, but for regulating valves. As in EPANET, which assembles those in
// file order, an active FCV ahead of `valve` counts with its setting.
CG_FN double cg_surplus_cfs(cg_lane s, int junction, int valve)
{
    double surplus_cfs = -cg_outflow_of(s, junction);
    for (int i = TABLE(incidence_first, junction), i_end = TABLE(incidence_first, junction + 1); i < i_end; i++) {
        int k = TABLE(incidence_link, i);
        if (k >= NET(link_count))
            continue;
        if (!cg_regulates(s, k))
            surplus_cfs += TABLE(incidence_sign, i) * STATE(flow_cfs, k);
        else if (TABLE(link_type, k) == CG_FCV && cg_state_of(s, k) == CG_ACTIVE &&
                 TABLE(link_source, k) < TABLE(link_source, valve))
            surplus_cfs += TABLE(incidence_sign, i) * cg_setting_of(s, k);
    }
    return surplus_cfs;
}

// The junction whose pressure a PRV or PSV holds, and the head it holds there.
CG_FN int cg_regulated_node(cg_lane s, int k)
{
    return TABLE(link_type, k) == CG_PRV ? TABLE(link_to, k) : TABLE(link_from, k);
}

CG_FN double cg_target_head_ft(cg_lane s, int k)
{
    return VARIED(elevation_ft, cg_regulated_node(s, k)) + cg_setting_of(s, k);
}

CG_FN bool cg_holds_pressure(cg_lane s, int k)
{
    int type = TABLE(link_type, k);
    return (type == CG_PRV || type == CG_PSV) && cg_code_of(s, k) >> 1 == CG_ACTIVE &&
           cg_setting_of(s, k) != CG_NO_SETTING;
}

// An active PRV or PSV passes what balances its regulated junction, one trial late. A PSV keeps a closed link's
// conductance, so that a part fed by it alone has a head.
CG_FN cg_line cg_regulator_line(cg_lane s, int k)
{
    double surplus_cfs = cg_surplus_cfs(s, cg_regulated_node(s, k), k);
    return TABLE(link_type, k) == CG_PRV ? cg_line_of(0.0, -surplus_cfs) : cg_line_of(CG_SHUT, surplus_cfs);
}

// Two virtual links join a regulator's ends to a virtual node at the target head. The stiff one pins the regulated
// junction and takes the valve's flow out of its balance; the other keeps a reverse flow out of the far end's.
CG_FN void cg_tie_regulator(cg_lane s, int k, double flow_cfs)
{
    int regulator = k - NET(pipe_slots) - NET(pump_count);
    int at_start = NET(link_count) + 2 * regulator;
    bool is_prv = TABLE(link_type, k) == CG_PRV;
    bool holds = cg_holds_pressure(s, k);
    double carried_cfs = holds ? flow_cfs : 0.0;
    STATE(head_ft, NET(node_count) + regulator) = holds ? cg_target_head_ft(s, k) : 0.0;
    STATE(conductance, at_start) = holds && !is_prv ? CG_STIFF : 0.0;
    STATE(conductance, at_start + 1) = holds && is_prv ? CG_STIFF : 0.0;
    STATE(intercept_cfs, at_start) = is_prv ? cg_min(carried_cfs, 0.0) : carried_cfs;
    STATE(intercept_cfs, at_start + 1) = is_prv ? -carried_cfs : cg_max(-carried_cfs, 0.0);
}

CG_FN cg_line cg_valve_line(cg_lane s, int k)
{
    int type = TABLE(link_type, k);
    double setting = cg_setting_of(s, k);
    double minor = LINK(minor, k);
    double flow_cfs = STATE(flow_cfs, k);
    if (type == CG_GPV)
        return cg_gpv_line(s, k);
    if (setting != CG_NO_SETTING) {
        if (type == CG_TCV)
            minor = cg_minor_factor(setting, LINK(diameter_ft, k));
        else if (type == CG_PCV)
            minor = cg_pcv_minor(s, k, STATE(opening, k - NET(pipe_slots)), JOB(is_corrected) != 0);
        else if (type == CG_FCV && cg_state_of(s, k) == CG_ACTIVE)
            return cg_line_of(CG_SHUT, setting);
        else if (cg_holds_pressure(s, k))
            return cg_regulator_line(s, k);
        // EPANET holds a PBV's drop even while a tank has closed it, and loses the water that then flows.
        else if (cg_breaks_pressure(s, k))
            return cg_line_of(CG_STIFF, flow_cfs - CG_STIFF * (cg_state_of(s, k) == CG_BACKWARDS ? -setting : setting));
    }
    return cg_plain_valve_line(s, k, minor);
}

#endif
