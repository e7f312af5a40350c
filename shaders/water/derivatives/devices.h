// The pumps' and valves' part of a solved instant's frame.
#ifndef CG_WATER_DERIVATIVE_DEVICES_H
#define CG_WATER_DERIVATIVE_DEVICES_H

// A setting's slope counts only until something else sets the link, be it to the same value.
CG_FN void cg_follow_settings(cg_lane s, bool mine)
{
    CG_EACH (device, NET(device_count), mine) {
        bool is_patterned = device < NET(pump_count) && STATE(speed_pattern, device) != 0.0;
        bool is_kept = OWN(instant) == 0 || STATE(given_setting, device) == STATE(setting, device);
        STATE(given_setting, device) = is_kept && !is_patterned ? STATE(setting, device) : CG_NO_SETTING;
    }
    cg_barrier(); // before controls and rules take settings away
    CG_EACH (group, NET(controlled_count), mine) {
        int k = TABLE(controlled_link, group);
        CG_EACH_CONTROL (c, group)
            if (k >= NET(pipe_slots) && !cg_is_held(s, k) && cg_control_standing(s, c) > 0 &&
                (cg_is_pressure_control(s, c) ? cg_head_meets_control(s, c) : cg_control_fires(s, c)))
                STATE(given_setting, k - NET(pipe_slots)) = CG_NO_SETTING;
    }
    CG_EACH (group, NET(ruled_count), mine && OWN(instant) > 0) {
        int k = TABLE(ruled_link, group);
        int a = cg_winning_action(s, group, JOB(is_corrected) != 0 ? CG_HOLDS_AS_WRITTEN : CG_HOLDS_IN_EPANET);
        if (k >= NET(pipe_slots) && !cg_is_held(s, k) && a != CG_NONE && TABLE(action_state, a) == CG_NONE)
            STATE(given_setting, k - NET(pipe_slots)) = CG_NO_SETTING;
    }
    cg_barrier(); // before the devices are recorded
}

// Of a valve whose loss is m q |q|: dm / d setting.
CG_FN double cg_minor_by_setting(cg_lane s, int k)
{
    const double half_step = CG_RATIO(1, 10000); // a PCV's curve is straight between its points
    if (TABLE(link_type, k) == CG_TCV)
        return cg_minor_factor(1.0, LINK(diameter_ft, k));
    if (TABLE(link_type, k) != CG_PCV)
        return 0.0;
    double percent = STATE(opening, k - NET(pipe_slots));
    double rise = 0.0;
    for (int side = -1; side <= 1; side += 2)
        rise += cg_double(side) * cg_pcv_minor(s, k, percent + cg_double(side) * half_step, JOB(is_corrected) != 0);
    return rise / (2.0 * half_step);
}

// A regulator that holds its pressure has the conductance -1, and 1 for a setting that counts: instant.h does the rest.
CG_FN void cg_record_device(cg_lane s, int frame, int device)
{
    int k = NET(pipe_slots) + device;
    int type = TABLE(link_type, k);
    double flow_cfs = STATE(flow_cfs, k);
    double by_setting = 0.0;
    double by_diameter = 0.0;
    cg_line line = cg_line_of(0.0, 0.0);
    if (cg_holds_pressure(s, k)) {
        line.conductance = -1.0;
        by_setting = 1.0;
    } else if (!cg_is_dead(s, k)) {
        line = type == CG_PUMP ? cg_pump_line(s, k) : cg_valve_line(s, k);
    }
    if (type == CG_FCV && cg_code_of(s, k) >> 1 == CG_ACTIVE) {
        by_setting = 1.0;
    } else if (line.conductance <= CG_SHUT || type == CG_GPV) {
    } else if (type == CG_PUMP) { // by the affinity laws, whatever the curve
        by_setting = (2.0 * line.intercept_cfs - flow_cfs) / STATE(setting, device);
    } else if (cg_breaks_pressure(s, k)) {
        by_setting = cg_state_of(s, k) == CG_BACKWARDS ? CG_STIFF : -CG_STIFF;
    } else {
        by_setting = -line.conductance * flow_cfs * cg_abs(flow_cfs) * cg_minor_by_setting(s, k);
        by_diameter = 4.0 * line.intercept_cfs / LINK(diameter_ft, k);
    }
    bool counts = JOB(speed_or_setting_at) != CG_NONE && STATE(given_setting, device) != CG_NO_SETTING;
    TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_STATUS)) = cg_double(cg_status_of(s, k));
    TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_CONDUCTANCE)) = line.conductance;
    TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_BY_SETTING)) = counts ? by_setting : 0.0;
    TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_BY_DIAMETER)) = by_diameter;
    TAPE(frame + CG_FRAME_FLOW(k)) = cg_flow_cfs(s, k);
}

CG_FN void cg_record_devices(cg_lane s, bool mine)
{
    if (JOB(speed_or_setting_at) != CG_NONE)
        cg_follow_settings(s, mine);
    CG_EACH (device, NET(device_count), mine)
        cg_record_device(s, cg_frame_of(s, OWN(instant)), device);
}

#endif
