// The value of each hydraulic field (list.h) at a solved instant, in internal units, with shares as fractions. It is
// NaN where the element has no such thing, or where it rests on the head of a junction that is cut off. A single run on
// a GPU evaluates these on the host, which has no CG_WORK_STATE of it.
#ifndef CG_WATER_VALUES_H
#define CG_WATER_VALUES_H
#include "shaders/water/fields/formulas.h"

CG_FN double cg_head_ft(cg_lane s, int node)
{
    double head_ft = STATE(head_ft, node);
    return head_ft == CG_DRAINED_FT ? CG_NAN : head_ft;
}

// A reservoir's elevation is its head before the pattern, unless the file wrote it as a tank of diameter 0.
CG_FN double cg_pressure_ft(cg_lane s, int node)
{
    int tank = node - NET(junction_slots);
    double elevation_ft = VARIED(elevation_ft, node);
    if (tank >= 0 && cg_is_reservoir(s, tank) && elevation_ft == TANK(tank_min_head_ft, tank))
        elevation_ft = STATE(base_head_ft, tank);
    return cg_head_ft(s, node) - elevation_ft;
}

// Of the volume between the lowest level and the highest.
CG_FN double cg_share_full(cg_lane s, int tank)
{
    double least_ft3 = TANK(tank_min_ft3, tank);
    double range_ft3 = TANK(tank_max_ft3, tank) - least_ft3;
    return range_ft3 > 0.0 ? (STATE(volume_ft3, tank) - least_ft3) / range_ft3 : CG_NAN;
}

// Through an emitter, or one part of a leak.
CG_FN double cg_opening_cfs(cg_lane s, int kind, int j)
{
    bool flows = kind < JOB(outflow_kinds) && STATE(outflow_size, OUTFLOW(kind, j)) > 0.0 && STATE(is_cut, j) == 0.0;
    return flows ? STATE(outflow_cfs, OUTFLOW(kind, j)) : 0.0;
}

CG_FN double cg_deficit_cfs(cg_lane s, int j)
{
    double required_cfs = STATE(demand_cfs, j);
    double delivered_cfs = JOB(outflow_kinds) != 0 ? STATE(outflow_cfs, OUTFLOW(CG_CONSUMERS, j)) : required_cfs;
    return required_cfs > 0.0 ? cg_max(required_cfs - (STATE(is_cut, j) == 0.0 ? delivered_cfs : 0.0), 0.0) : 0.0;
}

CG_FN double cg_flow_cfs(cg_lane s, int k)
{
    return cg_state_of(s, k) <= CG_CLOSED ? 0.0 : STATE(flow_cfs, k);
}

CG_FN double cg_velocity_ft_per_s(cg_lane s, int k)
{
    return TABLE(link_type, k) == CG_PUMP ? 0.0 : cg_abs(cg_flow_cfs(s, k)) / cg_area_ft2(LINK(diameter_ft, k));
}

// As EPANET reports it: per 1000 lengths for a pipe, a magnitude for a valve, and negative for a pump that lifts.
CG_FN double cg_reported_headloss(cg_lane s, int k)
{
    if (cg_state_of(s, k) <= CG_CLOSED)
        return 0.0;
    double drop_ft = cg_head_ft(s, TABLE(link_from, k)) - cg_head_ft(s, TABLE(link_to, k));
    if (k < NET(pipe_slots))
        return 1000.0 * cg_abs(drop_ft) / LINK(length_ft, k);
    return TABLE(link_type, k) == CG_PUMP ? drop_ft : cg_abs(drop_ft);
}

// Darcy's f = 2 g (pi / 4)^2 d^5 (h / L) / q^2, whatever the head-loss formula.
CG_FN double cg_friction_factor(cg_lane s, int k)
{
    double q = cg_flow_cfs(s, k);
    if (k >= NET(pipe_slots) || cg_abs(q) <= CG_TINY)
        return 0.0;
    double d = LINK(diameter_ft, k);
    return CG_RATIO(39725, 1000) * (d * d) * (d * d) * d * cg_reported_headloss(s, k) / (1000.0 * q * q);
}

CG_FN int cg_reported_state_of(cg_lane s, int k)
{
    return cg_reported_state(cg_state_of(s, k), TABLE(link_type, k));
}

CG_FN bool cg_is_tank(cg_lane s, int node)
{
    return node >= NET(junction_slots) && !cg_is_reservoir(s, node - NET(junction_slots));
}

// `i` is a node or a link, as the field has it. Power and efficiency are there only in a job that wants energy.
CG_FN double cg_field_value(cg_lane s, int field, int i)
{
    bool is_junction = i < NET(junction_slots);
    switch (field) {
    case CG_FIELD_HEAD:
        return cg_head_ft(s, i);
    case CG_FIELD_PRESSURE:
        return cg_pressure_ft(s, i);
    case CG_FIELD_DEMAND:
        return cg_node_demand_cfs(s, i);
    case CG_FIELD_LEVEL:
        return cg_is_tank(s, i) ? cg_pressure_ft(s, i) : CG_NAN;
    case CG_FIELD_PERCENT_FULL:
        return cg_is_tank(s, i) ? cg_share_full(s, i - NET(junction_slots)) : CG_NAN;
    case CG_FIELD_LEAK_FLOW:
        return is_junction ? cg_opening_cfs(s, CG_FIXED_LEAK, i) + cg_opening_cfs(s, CG_GROWING_LEAK, i) : CG_NAN;
    case CG_FIELD_EMITTER_FLOW:
        return is_junction ? cg_opening_cfs(s, CG_EMITTER, i) : CG_NAN;
    case CG_FIELD_DEFICIT:
        return is_junction ? cg_deficit_cfs(s, i) : CG_NAN;
    case CG_FIELD_FLOW:
        return cg_flow_cfs(s, i);
    case CG_FIELD_STATUS:
        return cg_double(cg_reported_status(cg_reported_state_of(s, i)));
    case CG_FIELD_STATE:
        return cg_double(cg_reported_state_of(s, i));
    case CG_FIELD_VELOCITY:
        return cg_velocity_ft_per_s(s, i);
    case CG_FIELD_HEADLOSS:
        return cg_reported_headloss(s, i);
    case CG_FIELD_FRICTION_FACTOR:
        return cg_friction_factor(s, i);
    case CG_FIELD_SETTING:
        return cg_reported_setting(TABLE(link_type, i), LINK(roughness, i), cg_setting_of(s, i));
    case CG_FIELD_POWER:
        return TABLE(link_type, i) == CG_PUMP ? STATE(pump_kw, i - NET(pipe_slots)) : CG_NAN;
    case CG_FIELD_EFFICIENCY:
        return TABLE(link_type, i) == CG_PUMP ? STATE(pump_efficiency, i - NET(pipe_slots)) : CG_NAN;
    default:
        break;
    }
    return CG_NAN;
}

#endif
