// Tanks: volume against head, and how the volume moves. Volume is the state; the head follows from it.
#ifndef CG_WATER_TANKS_H
#define CG_WATER_TANKS_H

#define TANK_NODE(tank) (NET(junction_slots) + (tank))

CG_FN bool cg_is_reservoir(cg_lane s, int tank)
{
    return TABLE(tank_area_ft2, tank) == 0.0;
}

// At a limit this is the limit itself: rounding must not leave a full tank open to more water.
CG_FN double cg_tank_head_ft(cg_lane s, int tank, double volume_ft3)
{
    if (volume_ft3 >= TANK(tank_max_ft3, tank))
        return TANK(tank_max_head_ft, tank);
    if (volume_ft3 == TANK(tank_min_ft3, tank))
        return TANK(tank_min_head_ft, tank);
    if (TABLE(tank_curve, tank) == CG_NONE)
        return TANK(tank_min_head_ft, tank) + (volume_ft3 - TANK(tank_min_ft3, tank)) / TANK(tank_area_ft2, tank);
    double level = cg_curve_at(s, TABLE(tank_curve, tank), 1, volume_ft3 * NET(volume_per_ft3));
    double head_ft = VARIED(elevation_ft, TANK_NODE(tank)) + level / NET(length_per_ft);
    return volume_ft3 < TANK(tank_min_ft3, tank) ? cg_min(head_ft, TANK(tank_min_head_ft, tank)) : head_ft;
}

// Whether a tank at this node refuses a flow into it, or, if negative, out of it.
CG_FN bool cg_tank_refuses(cg_lane s, int node, double inflow_cfs)
{
    int tank = node - NET(junction_slots);
    if (tank < 0 || cg_is_reservoir(s, tank))
        return false;
    if (STATE(head_ft, node) >= TANK(tank_max_head_ft, tank) && TABLE(tank_overflows, tank) == 0 && inflow_cfs > 0.0)
        return true;
    return STATE(head_ft, node) <= TANK(tank_min_head_ft, tank) && inflow_cfs < 0.0;
}

CG_FN void cg_sum_tank_inflow(cg_lane s, int tank)
{
    double inflow_cfs = 0.0;
    for (int i = TABLE(incidence_first, TANK_NODE(tank)), i_end = TABLE(incidence_first, TANK_NODE(tank) + 1);
         i < i_end; i++)
        if (cg_state_of(s, TABLE(incidence_link, i)) > CG_CLOSED)
            inflow_cfs += TABLE(incidence_sign, i) * STATE(flow_cfs, TABLE(incidence_link, i));
    STATE(inflow_cfs, tank) = inflow_cfs;
}

CG_FN bool cg_tank_moves(cg_lane s, int tank)
{
    return !cg_is_reservoir(s, tank) && cg_abs(STATE(inflow_cfs, tank)) > CG_TINY;
}

// Whole seconds until the tank holds this volume; 0 or less if it is moving away, or is nearly there.
CG_FN int cg_seconds_to_volume(cg_lane s, int tank, double volume_ft3)
{
    double seconds = (volume_ft3 - STATE(volume_ft3, tank)) / STATE(inflow_cfs, tank);
    return cg_int(cg_clamp(seconds + 0.5, 0.0, cg_double(CG_NEVER_S)));
}

// Whole seconds until the tank is full or empty; 0 for less than half of one.
CG_FN int cg_seconds_to_limit(cg_lane s, int tank)
{
    double head_ft = STATE(head_ft, TANK_NODE(tank));
    bool fills = STATE(inflow_cfs, tank) > 0.0;
    if (!cg_tank_moves(s, tank) ||
        (fills ? head_ft >= TANK(tank_max_head_ft, tank) : head_ft <= TANK(tank_min_head_ft, tank)))
        return CG_NEVER_S;
    return cg_seconds_to_volume(s, tank, fills ? TANK(tank_max_ft3, tank) : TANK(tank_min_ft3, tank));
}

// Explicit Euler. A tank within a second of full is made full, as in EPANET. EPANET leaves a tank that is less than
// half a second from empty to supply a whole further step; we make it empty.
CG_FN int cg_advance_tank(cg_lane s, int tank, int step_s)
{
    if (!cg_tank_moves(s, tank))
        return 0;
    double q = STATE(inflow_cfs, tank);
    double volume_ft3 = STATE(volume_ft3, tank) + q * cg_double(step_s);
    double least_ft3 = TANK(tank_min_ft3, tank);
    double most_ft3 = TANK(tank_max_ft3, tank);
    bool spills = q > 0.0 && TABLE(tank_overflows, tank) != 0;
    double beyond_ft3 = q < 0.0 ? least_ft3 - volume_ft3 : volume_ft3 - most_ft3;
    int found = !spills && beyond_ft3 > 2.0 * cg_abs(q) && cg_abs(q) > NET(flow_tolerance_cfs) ? CG_TANK_OVERRAN : 0;
    if (found != 0)
        found |= cg_note_quirk(s, CG_QUIRK_TANK_OVERRUN, NET(link_count) + tank);
    if (volume_ft3 + q >= most_ft3) {
        volume_ft3 = most_ft3;
    } else if (volume_ft3 > least_ft3 && volume_ft3 + 0.5 * q < least_ft3) {
        volume_ft3 = least_ft3;
        found |= CG_DEPARTED_TANK_LIMIT;
    } else if (volume_ft3 - q <= least_ft3) {
        volume_ft3 = least_ft3;
    }
    STATE(volume_ft3, tank) = volume_ft3;
    STATE(head_ft, TANK_NODE(tank)) = cg_tank_head_ft(s, tank, volume_ft3);
    return found;
}

#endif
