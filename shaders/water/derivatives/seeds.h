// Seeds: the derivatives of whatever is being differentiated by the heads and flows of one instant, as instant.h takes
// them. Several sensors may touch one element, so every thread of a team goes through all of them, in order, and adds
// only to the elements that are its own.
#ifndef CG_WATER_SEEDS_H
#define CG_WATER_SEEDS_H

#define CG_OWNS(rank, element) (((element) & (CG_TEAM_SIZE - 1)) == (rank))
#define INFLOW_SEED(tank) STATE(solution, TANK_NODE(tank))

CG_FN void cg_seed_drop(cg_lane s, int rank, int k, double seed)
{
    if (CG_OWNS(rank, TABLE(link_from, k)))
        STATE(head_seed, TABLE(link_from, k)) += seed;
    if (CG_OWNS(rank, TABLE(link_to, k)))
        STATE(head_seed, TABLE(link_to, k)) -= seed;
}

CG_FN void cg_add_partial(cg_lane s, int section_at, int element, double seed)
{
    if (section_at != CG_NONE)
        STATE(slopes, section_at + element) += seed * STATE(partials, section_at + element);
}

CG_FN void cg_seed_flow(cg_lane s, int rank, int frame, int k, double seed)
{
    cg_seed_drop(s, rank, k, seed * STATE(conductance, k));
    if (!CG_OWNS(rank, k))
        return;
    cg_add_partial(s, k < NET(pipe_slots) ? JOB(roughness_at) : JOB(speed_or_setting_at),
                   k < NET(pipe_slots) ? k : k - NET(pipe_slots), seed);
    cg_add_partial(s, JOB(diameter_at), k, seed);
    if (cg_held_pressure(s, frame, k))
        STATE(regulator_seed, k - NET(pipe_slots) - NET(pump_count)) += seed;
}

CG_FN void cg_seed_link(cg_lane s, int rank, int frame, int field, int k, double seed)
{
    if (!CG_OWNS(rank, k) && !CG_OWNS(rank, TABLE(link_from, k)) && !CG_OWNS(rank, TABLE(link_to, k)))
        return;
    double flow_cfs = TAPE(frame + CG_FRAME_FLOW(k));
    double way = flow_cfs < 0.0 ? -1.0 : 1.0;
    bool is_pump = TABLE(link_type, k) == CG_PUMP;
    if (k < NET(pipe_slots)
            ? flow_cfs >= CG_SHUT_FLOW
            : TAPE(frame + CG_FRAME_DEVICE(k - NET(pipe_slots), CG_DEVICE_STATUS)) == cg_double(CG_CLOSED))
        return;
    if (field == CG_FIELD_HEADLOSS) {
        cg_seed_drop(s, rank, k,
                     seed * (k < NET(pipe_slots) ? way * 1000.0 / LINK(length_ft, k)
                             : is_pump           ? 1.0
                                                 : way));
        return;
    }
    if (field == CG_FIELD_VELOCITY) {
        if (is_pump)
            return;
        seed *= way / cg_area_ft2(LINK(diameter_ft, k));
        if (JOB(diameter_at) != CG_NONE && CG_OWNS(rank, k))
            STATE(slopes, JOB(diameter_at) + k) -= 2.0 * seed * flow_cfs / LINK(diameter_ft, k);
    }
    cg_seed_flow(s, rank, frame, k, seed);
}

// Of the sum of the junction's outflows [first_kind, end_kind).
CG_FN void cg_seed_outflows(cg_lane s, int frame, int j, int first_kind, int end_kind, double seed)
{
    STATE(head_seed, j) += seed * cg_outflow_conductance(s, frame, j, first_kind, end_kind);
    if (first_kind == CG_CONSUMERS)
        cg_add_partial(s, JOB(demand_at), j, seed);
    if (first_kind <= CG_EMITTER && end_kind > CG_EMITTER)
        cg_add_partial(s, JOB(emitter_at), j, seed);
}

CG_FN void cg_seed_junction(cg_lane s, int frame, int field, int j, double seed)
{
    bool is_deficit = field == CG_FIELD_DEFICIT;
    int first_kind = field == CG_FIELD_EMITTER_FLOW ? CG_EMITTER
                     : field == CG_FIELD_LEAK_FLOW  ? CG_FIXED_LEAK
                                                    : CG_CONSUMERS;
    int last_kind = is_deficit || field == CG_FIELD_EMITTER_FLOW ? first_kind : CG_GROWING_LEAK;
    if (field != CG_FIELD_LEVEL && field != CG_FIELD_PERCENT_FULL)
        cg_seed_outflows(s, frame, j, first_kind, last_kind + 1, is_deficit ? -seed : seed);
    if (is_deficit && JOB(demand_at) != CG_NONE)
        STATE(slopes, JOB(demand_at) + j) += seed * cg_demand_factor(s, frame, j);
}

CG_FN void cg_seed_tank(cg_lane s, int frame, int field, int tank, double seed)
{
    double ft_per_ft3 = TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_FT_PER_FT3));
    double range_ft = ft_per_ft3 * (TANK(tank_max_ft3, tank) - TANK(tank_min_ft3, tank));
    if (field == CG_FIELD_DEMAND)
        INFLOW_SEED(tank) += seed;
    else if (field == CG_FIELD_LEVEL)
        STATE(head_seed, TANK_NODE(tank)) += seed;
    else if (field == CG_FIELD_PERCENT_FULL && range_ft > 0.0)
        STATE(head_seed, TANK_NODE(tank)) += seed / range_ft;
}

// Of one of the fields that cg_has_derivative lists.
CG_STRUCT(cg_field_seed)
{
    int field, element;
    double value;
};

CG_FN cg_field_seed cg_seed_of(int field, int element, double value)
{
    cg_field_seed seed;
    seed.field = field;
    seed.element = element;
    seed.value = value;
    return seed;
}

CG_FN void cg_seed_field(cg_lane s, int rank, int frame, cg_field_seed seed)
{
    int field = seed.field;
    int i = seed.element;
    if (field == CG_FIELD_FLOW || field == CG_FIELD_VELOCITY || field == CG_FIELD_HEADLOSS)
        cg_seed_link(s, rank, frame, field, i, seed.value);
    else if (!CG_OWNS(rank, i))
        return;
    else if (field == CG_FIELD_HEAD || field == CG_FIELD_PRESSURE)
        STATE(head_seed, i) += seed.value;
    else if (i < NET(junction_slots))
        cg_seed_junction(s, frame, field, i, seed.value);
    else
        cg_seed_tank(s, frame, field, i - NET(junction_slots), seed.value);
}

CG_FN void cg_clear_seeds(cg_lane s, cg_lanes busy)
{
    CG_EACH_OF (node, 0, NET(node_count), busy)
        STORE(head_seed, node, cg_uniform(0.0));
    CG_EACH_OF (node, NET(junction_slots), NET(node_count) + NET(regulator_count), busy)
        STORE(solution, node, cg_uniform(0.0));
    CG_EACH_OF (regulator, 0, NET(regulator_count), busy)
        STORE(regulator_seed, regulator, cg_uniform(0.0));
    cg_barrier(); // before the seeds are added
}

#endif
