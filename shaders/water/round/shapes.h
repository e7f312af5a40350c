// What follows from a scenario's edits to links, tanks and curves. daemon/water/scenario/edited_shapes.c does the
// same for a model.
#ifndef CG_WATER_SHAPES_H
#define CG_WATER_SHAPES_H

// The first solution of a run that is not resumed, which must start as the edited file would.
CG_FN bool cg_is_fresh(cg_lane s)
{
    return OWN(instant) == 0 && !HAS(CG_IS_RESUMED | CG_IS_WARM);
}

// A link whose size or status is edited before the first solution starts with the flow that the file would give it.
CG_FN void cg_restart_flow(cg_lane s, int k)
{
    if (cg_is_fresh(s))
        STATE(flow_cfs, k) = cg_starting_flow_cfs(s, k);
}

// What follows from the plain values of a link.
CG_FN void cg_refit_link(cg_lane s, int k)
{
    double diameter_ft = LINK(diameter_ft, k);
    CHANGE(minor, k, cg_minor_factor(LINK(minor_loss, k), diameter_ft));
    if (k < NET(pipe_slots)) {
        cg_real resistance = cg_pipe_resistance(NET(headloss), cg_uniform(LINK(length_ft, k)), cg_uniform(diameter_ft),
                                                cg_uniform(LINK(roughness, k)));
        CHANGE(resistance, k, cg_my_value(s, resistance));
    }
    cg_restart_flow(s, k);
}

#define CG_NEEDS_REFIT (-1.0) // as a tank's largest volume, until all the edits that are due have been made

// The volumes that go with a tank's present shape. It keeps its head, as far as its limits allow.
CG_FN void cg_refit_tank(cg_lane s, int tank)
{
    int node = TANK_NODE(tank);
    double lowest_ft = STATE(tank_min_head_ft, tank);
    if (TABLE(tank_curve, tank) != CG_NONE)
        STATE(tank_min_ft3, tank) = cg_tank_volume_ft3(s, tank, lowest_ft);
    else if (TABLE(tank_has_min_volume, tank) == 0)
        STATE(tank_min_ft3, tank) = STATE(tank_area_ft2, tank) * (lowest_ft - VARIED(elevation_ft, node));
    STATE(tank_max_ft3, tank) = cg_tank_volume_ft3(s, tank, STATE(tank_max_head_ft, tank));
    STATE(head_ft, node) = cg_min(cg_max(STATE(head_ft, node), lowest_ft), STATE(tank_max_head_ft, tank));
    STATE(volume_ft3, tank) = cg_tank_volume_ft3(s, tank, STATE(head_ft, node));
}

// The operand of a CG_EDIT_ELEVATION is how far the tank has risen. A state that is resumed has its head already.
CG_FN void cg_reshape_tank(cg_lane s, int kind, int node, double operand, bool keeps_head)
{
    int tank = node - NET(junction_slots);
    double rise_ft = kind == CG_EDIT_ELEVATION ? operand : 0.0;
    double head_ft = VARIED(elevation_ft, node) + operand;
    if (kind == CG_EDIT_TANK_AREA)
        STATE(tank_area_ft2, tank) = operand;
    STATE(tank_min_head_ft, tank) = kind == CG_EDIT_MIN_LEVEL ? head_ft : STATE(tank_min_head_ft, tank) + rise_ft;
    STATE(tank_max_head_ft, tank) = kind == CG_EDIT_MAX_LEVEL ? head_ft : STATE(tank_max_head_ft, tank) + rise_ft;
    STATE(head_ft, node) += keeps_head ? 0.0 : rise_ft;
    STATE(tank_max_ft3, tank) = CG_NEEDS_REFIT;
}

// Gain = shutoff - resistance q^exponent through (0, shutoff) and two more points, as in water/model/pump_curves.c.
CG_FN void cg_fit_power_law(cg_lane s, int pump, int first, bool is_one_point)
{
    int design = is_one_point ? first : first + 1;
    double design_cfs = POINT(design, 0) / NET(flow_per_cfs);
    double shutoff = POINT(first, 1) * (is_one_point ? CG_RATIO(133334, 100000) : 1.0);
    double fall = shutoff - POINT(design, 1);
    double last_fall = is_one_point ? shutoff : shutoff - POINT(first + 2, 1);
    double exponent = cg_log(last_fall / fall) / cg_log(is_one_point ? 2.0 : POINT(first + 2, 0) / POINT(design, 0));
    STATE(pump_law, pump) = cg_double(CG_PUMP_POWER_LAW);
    STATE(pump_exponent, pump) = exponent;
    STATE(pump_shutoff_ft, pump) = shutoff / NET(length_per_ft);
    STATE(pump_zero_flow_ft, pump) = shutoff / NET(length_per_ft);
    STATE(pump_resistance, pump) = fall / NET(length_per_ft) / cg_pow(design_cfs, exponent);
    STATE(pump_design_cfs, pump) = design_cfs;
}

#define CG_TAKE_TABLE(name, count) STATE(name, pump) = cg_double(TABLE(name, pump));

CG_FN void cg_refit_pump(cg_lane s, int pump)
{
    int curve = cg_device_curve(s, pump);
    if (curve == TABLE(device_curve, pump) && (curve == CG_NONE || STATE(curve_length, curve) == 0.0)) {
        CG_PUMP_SHAPE(CG_TAKE_TABLE)
        return;
    }
    int first = cg_first_point(s, curve);
    int last = cg_last_point(s, curve);
    if (first == last || (last == first + 2 && POINT(first, 0) == 0.0)) {
        cg_fit_power_law(s, pump, first, first == last);
    } else {
        STATE(pump_law, pump) = cg_double(CG_PUMP_CURVE);
        STATE(pump_shutoff_ft, pump) = POINT(first, 1) / NET(length_per_ft);
        STATE(pump_zero_flow_ft, pump) = cg_head_segment(s, curve, 0.0).intercept_ft;
        STATE(pump_design_cfs, pump) = (POINT(first, 0) + POINT(last, 0)) / 2.0 / NET(flow_per_cfs);
    }
    cg_restart_flow(s, NET(pipe_slots) + pump);
}

// Once every edit that is due has been made.
CG_FN void cg_follow_shapes(cg_lane s, bool mine)
{
    CG_EACH (pump, JOB(varies_curves) * NET(pump_count), mine)
        cg_refit_pump(s, pump);
    CG_EACH (tank, CG_TANKS_VARIED, mine) {
        int curve = OWN(edits_from_s) == CG_NONE ? TABLE(tank_curve, tank) : CG_NONE;
        if (STATE(tank_max_ft3, tank) == CG_NEEDS_REFIT || (curve != CG_NONE && cg_is_redrawn(s, curve)))
            cg_refit_tank(s, tank);
    }
}

// A pipe with a diameter of 0 is not there: it is closed and held, whatever other edits say.
CG_FN int cg_close_if_absent(cg_lane s, int k)
{
    if (STATE(diameter_ft, k) > CG_ABSENT_FT)
        return 0;
    CHANGE(diameter_ft, k, CG_ABSENT_FT);
    cg_impose(s, k, CG_CLOSED, CG_NO_SETTING, CG_BY_SCENARIO, 0);
    cg_set_code_bit(s, k, CG_HELD, true);
    CHANGE(resistance, k, TABLE(resistance, k));
    CHANGE(minor, k, TABLE(minor, k));
    cg_restart_flow(s, k);
    return CG_CHANGED;
}

// A group function, for the lanes that have just made edits.
CG_FN void cg_close_absent_pipes(cg_lane s)
{
    if (JOB(varies_diameter_ft) == 0)
        return;
    cg_lanes edited = CG_LANES_WHERE(OWN(phase) == CG_PHASE_START && OWN(edits_from_s) == OWN(time_s) + 1);
    if (!cg_any_lane(s, edited))
        return;
    cg_real least_ft = cg_uniform(CG_HUGE);
    CG_EACH_OF (k, 0, NET(pipe_slots), edited)
        least_ft = cg_min(least_ft, LOAD(diameter_ft, k));
    CG_EACH_LANE
    {
        bool mine = OWN(phase) == CG_PHASE_START && OWN(edits_from_s) == OWN(time_s) + 1;
        int found = 0;
        CG_EACH (k, NET(pipe_slots), mine && cg_my_value(s, least_ft) <= CG_ABSENT_FT) // the pipes that it just read
            found |= cg_close_if_absent(s, k);
        cg_gather_changes(s, found, CG_SWITCHED | CG_SWITCHED_BY_HAND);
    }
}

#endif
