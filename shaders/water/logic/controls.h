// Simple controls. They are grouped by link, in file order within a group, so one thread takes each group.
#ifndef CG_WATER_CONTROLS_H
#define CG_WATER_CONTROLS_H

// A bound is read ahead of its loop: afterwards, llvmpipe gives a value read in the condition only to the threads that
// left last.
#define CG_EACH_CONTROL(c, group) \
    for (int c = TABLE(control_first, group), c##_end = TABLE(control_first, (group) + 1); c < c##_end; c++)

CG_FN bool cg_is_pressure_control(cg_lane s, int c)
{
    return TABLE(control_trigger, c) <= CG_ABOVE && TABLE(control_node, c) < NET(junction_slots);
}

// The threshold is a level or a pressure, so it rises with its node.
CG_FN double cg_control_head_ft(cg_lane s, int c)
{
    int node = TABLE(control_node, c);
    double head_ft = JOB(varies_controls) != 0 ? STATE(control_head_ft, c) : TABLE(control_head_ft, c);
    return JOB(varies_elevation_ft) != 0 ? head_ft + (STATE(elevation_ft, node) - TABLE(elevation_ft, node)) : head_ft;
}

CG_FN int cg_control_time_s(cg_lane s, int c)
{
    return JOB(varies_controls) != 0 ? cg_int(STATE(control_time_s, c)) : TABLE(control_time_s, c);
}

// 1 if it is enabled, 0 if the file says DISABLED, or CG_CONTROL_WITHDRAWN.
CG_FN int cg_control_standing(cg_lane s, int c)
{
    return JOB(varies_controls) != 0 ? cg_int(STATE(control_enabled, c)) : TABLE(control_enabled, c);
}

CG_FN int cg_clock_s(cg_lane s, int time_s)
{
    return (time_s + NET(start_clock_s)) % CG_SECONDS_PER_DAY;
}

CG_FN bool cg_head_meets_control(cg_lane s, int c)
{
    double excess_ft = STATE(head_ft, TABLE(control_node, c)) - cg_control_head_ft(s, c);
    return (TABLE(control_trigger, c) == CG_BELOW ? excess_ft : -excess_ft) <= NET(head_tolerance_ft);
}

// EPANET judges a reservoir by its volume, which is the same at any level, so that these controls always fire.
CG_FN bool cg_is_false_at_reservoir(cg_lane s, int c)
{
    return TABLE(control_trigger, c) <= CG_ABOVE && cg_is_reservoir(s, TABLE(control_node, c) - NET(junction_slots)) &&
           !cg_head_meets_control(s, c);
}

// A level is judged by volume, with a margin of one second's inflow.
CG_FN bool cg_control_fires(cg_lane s, int c)
{
    int trigger = TABLE(control_trigger, c);
    if (trigger >= CG_AT_TIME)
        return cg_control_time_s(s, c) == (trigger == CG_AT_TIME ? OWN(time_s) : cg_clock_s(s, OWN(time_s)));
    if (JOB(is_corrected) != 0 && cg_is_false_at_reservoir(s, c))
        return false;
    int tank = TABLE(control_node, c) - NET(junction_slots);
    double volume_ft3 = cg_tank_volume_ft3(s, tank, STATE(head_ft, TABLE(control_node, c)));
    double threshold_ft3 = cg_tank_volume_ft3(s, tank, cg_control_head_ft(s, c));
    double margin_ft3 = cg_abs(STATE(inflow_cfs, tank));
    return trigger == CG_BELOW ? volume_ft3 <= threshold_ft3 + margin_ft3 : volume_ft3 >= threshold_ft3 - margin_ft3;
}

CG_FN int cg_obey_control(cg_lane s, int c, int k)
{
    return cg_obey(s, k, TABLE(control_state, c), TABLE(control_setting, c), TABLE(control_order, c), CG_BY_CONTROL,
                   TABLE(control_source, c));
}

CG_FN bool cg_control_matters(cg_lane s, int c, int k)
{
    return cg_order_matters(s, k, TABLE(control_state, c), TABLE(control_setting, c));
}

CG_FN int cg_apply_control(cg_lane s, int c, int k)
{
    int state = cg_state_of(s, k);
    int wanted = TABLE(control_state, c);
    bool is_at_rest = wanted == CG_CLOSED && state < CG_CLOSED;
    if ((state <= CG_CLOSED ? CG_CLOSED : CG_OPEN) != wanted || cg_setting_of(s, k) != TABLE(control_setting, c) ||
        (is_at_rest && JOB(is_corrected) != 0))
        return cg_obey_control(s, c, k);
    if (is_at_rest)
        cg_record_order(s, k, CG_ORDER_CLOSE_DROPPED);
    else
        cg_repeat_order(s, k, TABLE(control_order, c));
    return 0;
}

// Time and level controls, ahead of a solution.
CG_FN int cg_apply_controls(cg_lane s, int group)
{
    int k = TABLE(controlled_link, group);
    int found = 0;
    bool has_misfired = false;
    if (cg_is_held(s, k))
        return 0;
    CG_EACH_CONTROL (c, group) {
        if (cg_control_standing(s, c) <= 0 || cg_is_pressure_control(s, c) || !cg_control_fires(s, c))
            continue;
        bool matters = cg_control_matters(s, c, k);
        int effect = cg_apply_control(s, c, k);
        has_misfired = cg_is_false_at_reservoir(s, c) && (has_misfired || (matters && effect != 0));
        found |= effect;
    }
    return has_misfired ? found | cg_note_quirk(s, CG_QUIRK_RESERVOIR_CONTROL, k) : found;
}

CG_FN bool cg_pressure_control_acts(cg_lane s, int c, int k)
{
    if (!cg_head_meets_control(s, c))
        return false;
    if (cg_setting_of(s, k) != TABLE(control_setting, c))
        return true;
    return cg_setting_of(s, k) == CG_NO_SETTING && cg_state_of(s, k) != TABLE(control_state, c);
}

// Controls on a junction's pressure, once the flows have converged. EPANET applies disabled ones too.
CG_FN int cg_apply_pressure_controls(cg_lane s, int group)
{
    int k = TABLE(controlled_link, group);
    int found = 0;
    if (cg_is_held(s, k))
        return 0;
    CG_EACH_CONTROL (c, group) {
        if (!cg_is_pressure_control(s, c) || !cg_pressure_control_acts(s, c, k))
            continue;
        if (TABLE(link_type, k) == CG_GPV && JOB(is_corrected) == 0) {
            bool would_switch = cg_control_matters(s, c, k) && cg_control_standing(s, c) > 0;
            found |= would_switch ? cg_note_quirk(s, CG_QUIRK_GPV_CONTROL, k) : 0;
        } else if (cg_control_standing(s, c) <= 0) {
            found |= cg_control_standing(s, c) == CG_CONTROL_WITHDRAWN ? 0 : CG_DEPARTED_DISABLED_CONTROL;
        } else if (!cg_control_matters(s, c, k) && (cg_is_lenient(s) || TABLE(link_type, k) == CG_GPV)) {
            // A tank has shut the link. EPANET opens it again after every check, and never settles.
            found |= TABLE(link_type, k) == CG_GPV ? 0 : CG_DEPARTED_SHUT_AT_TANK;
        } else {
            found |= cg_obey_control(s, c, k);
        }
    }
    return found;
}

// 0 or less if the control is not on its way to firing.
CG_FN int cg_seconds_to_control(cg_lane s, int c)
{
    int trigger = TABLE(control_trigger, c);
    if (trigger == CG_AT_TIME)
        return cg_control_time_s(s, c) - OWN(time_s);
    if (trigger == CG_AT_CLOCK)
        return (cg_control_time_s(s, c) + CG_SECONDS_PER_DAY - cg_clock_s(s, OWN(time_s))) % CG_SECONDS_PER_DAY;
    int tank = TABLE(control_node, c) - NET(junction_slots);
    if (tank < 0 || !cg_tank_moves(s, tank))
        return 0;
    double rise_ft = cg_control_head_ft(s, c) - STATE(head_ft, TABLE(control_node, c));
    double inflow_cfs = STATE(inflow_cfs, tank);
    if (trigger == CG_ABOVE ? rise_ft > 0.0 && inflow_cfs > 0.0 : rise_ft < 0.0 && inflow_cfs < 0.0)
        return cg_seconds_to_volume(s, tank, cg_tank_volume_ft3(s, tank, cg_control_head_ft(s, c)));
    return 0;
}

CG_FN int cg_sooner_s(int step_s, int candidate_s)
{
    return candidate_s > 0 && candidate_s < step_s ? candidate_s : step_s;
}

// Shortens a step to the next of the group's controls that would change its link.
CG_FN int cg_step_to_controls(cg_lane s, int group, int step_s)
{
    int k = TABLE(controlled_link, group);
    if (cg_is_held(s, k))
        return step_s;
    CG_EACH_CONTROL (c, group) {
        if (cg_control_standing(s, c) > 0 &&
            (cg_state_of(s, k) != TABLE(control_state, c) || cg_setting_of(s, k) != TABLE(control_setting, c)))
            step_s = cg_sooner_s(step_s, cg_seconds_to_control(s, c));
    }
    return step_s;
}

#endif
