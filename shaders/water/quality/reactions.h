// Which water reacts, with what coefficients, and one explicit Euler step of that. EPANET takes such steps in place of
// the exact solution, so we do too. Water age is the simplest case.
#ifndef CG_QUALITY_REACTIONS_H
#define CG_QUALITY_REACTIONS_H

#define LAW(q, term) REAL(laws, CG_LAW_SIZE *(q) + (term))
#define WALL(k, term) REAL(walls, CG_WALL_SIZE *(k) + (term))
#define CG_MAX_QUALITY (cg_double(10000000000.0) * 10000000000.0 * 10000000000.0) // runaway growth stops here

CG_FN double cg_bulk_per_day(cg_stage s, int q)
{
    return (WHOLE(own_coefficients, q) & CG_HAS_OWN_BULK) != 0 ? REAL(own_bulk_per_day, q) : RUN(global_bulk_per_day);
}

CG_FN bool cg_wall_is_correlated(cg_stage s, int k)
{
    return (WHOLE(own_coefficients, k) & CG_HAS_OWN_WALL) == 0 && PLAN(roughness_correlation) != 0.0;
}

CG_FN double cg_wall_per_day(cg_stage s, int k)
{
    if (cg_wall_is_correlated(s, k))
        return cg_correlated_wall(PLAN(headloss), PLAN(roughness_correlation), REAL(roughness, k),
                                  REAL(roughness, k) / REAL(diameter_ft, k) * PLAN(roughness_ratio_scale));
    return (WHOLE(own_coefficients, k) & CG_HAS_OWN_WALL) != 0 ? REAL(own_wall_per_day, k) : RUN(global_wall_per_day);
}

CG_FN cg_wall_model cg_planned_wall_model(cg_stage s)
{
    cg_wall_model model;
    model.viscosity_ft2_per_s = PLAN(viscosity_ft2_per_s);
    model.diffusivity_ft2_per_s = PLAN(diffusivity_ft2_per_s);
    model.turbulent_factor = PLAN(turbulent_factor);
    model.to_feet = PLAN(wall_to_feet);
    model.order = PLAN(wall_order);
    return model;
}

// Sets a queue's law, all but what follows from the flow. Returns the flags that it gives the run, with
// CG_RUN_IS_INERT if it could make a substance out of none.
CG_FN int cg_fit_law(cg_stage s, int q)
{
    bool is_link = q < PLAN(link_count);
    double bulk_per_day = cg_bulk_per_day(s, q);
    double wall_per_day = is_link ? cg_wall_per_day(s, q) : 0.0;
    LAW(q, CG_LAW_BULK_PER_S) = bulk_per_day / cg_double(CG_SECONDS_PER_DAY);
    LAW(q, CG_LAW_WALL_PER_S) = 0.0;
    LAW(q, CG_LAW_WALL_CAP_PER_S) = CG_HUGE;
    if (is_link)
        WALL(q, 3) = 0.0;
    if (wall_per_day != 0.0) {
        cg_wall wall = cg_wall_of(cg_planned_wall_model(s), REAL(length_ft, q), REAL(diameter_ft, q), wall_per_day);
        WALL(q, 0) = wall.reynolds_per_cfs;
        WALL(q, 1) = wall.graetz_per_cfs;
        WALL(q, 2) = wall.transfer_per_s;
        WALL(q, 3) = wall.reaction_per_s;
        LAW(q, CG_LAW_WALL_CAP_PER_S) = PLAN(wall_order) == 0 ? cg_abs(wall.reaction_per_s) : CG_HUGE;
    }
    bool is_of_order_0 = (is_link ? PLAN(bulk_order) : PLAN(tank_order)) == 0.0;
    bool creates = bulk_per_day > 0.0 || (bulk_per_day < 0.0 && (is_of_order_0 || PLAN(limiting_potential) < 0.0));
    bool reacts = bulk_per_day != 0.0 || wall_per_day != 0.0 || (is_link && cg_wall_is_correlated(s, q));
    return (reacts ? CG_RUN_IS_REACTING : 0) | (wall_per_day != 0.0 ? CG_RUN_HAS_WALLS : 0) |
           (creates ? CG_RUN_IS_INERT : 0);
}

CG_FN void cg_fit_wall_to_flow(cg_stage s, int k)
{
    cg_wall wall;
    wall.reaction_per_s = WALL(k, 3);
    if (wall.reaction_per_s == 0.0)
        return;
    wall.reynolds_per_cfs = WALL(k, 0);
    wall.graetz_per_cfs = WALL(k, 1);
    wall.transfer_per_s = WALL(k, 2);
    LAW(k, CG_LAW_WALL_PER_S) = cg_wall_per_s(cg_planned_wall_model(s), wall, FLOW_CFS(k));
}

CG_FN double cg_power(double c, double exponent)
{
    if (exponent == 0.0 || exponent == 1.0 || exponent == 2.0)
        return exponent == 0.0 ? 1.0 : exponent == 1.0 ? c : c * c;
    return c > 0.0 ? cg_pow(c, exponent) : 0.0;
}

// The bulk rate over its coefficient k: c^order; with a limit, max(0, sgn(k) (limit - c)) c^(order - 1); and for a
// negative order, Michaelis-Menten's max(0, c / (limit + sgn(k) c)). Order 0 ignores the limit.
CG_FN double cg_bulk_potential(double order, double limit, double sign, double c)
{
    const double least = CG_TINY / CG_LITRES_PER_FT3;
    if (order < 0.0) {
        double denominator = limit + sign * c;
        return cg_max(c / (cg_abs(denominator) >= least ? denominator : denominator < 0.0 ? -least : least), 0.0);
    }
    bool is_limited = order != 0.0 && limit != 0.0;
    double power = cg_power(c, is_limited ? order - 1.0 : order);
    return is_limited ? cg_max(sign * (limit - c), 0.0) * power : cg_max(power, 0.0);
}

// One step's changes in quality: their two terms, and where they end, since a quality stops at 0.
CG_STRUCT(cg_reacted)
{
    double bulk, wall, quality;
};

CG_FN cg_reacted cg_react(cg_stage s, int q, double c, double step_s)
{
    double bulk_per_s = LAW(q, CG_LAW_BULK_PER_S);
    double wall_per_s = LAW(q, CG_LAW_WALL_PER_S);
    double order = q < PLAN(link_count) ? PLAN(bulk_order) : PLAN(tank_order);
    cg_reacted r;
    r.bulk = 0.0;
    if (bulk_per_s != 0.0)
        r.bulk =
            bulk_per_s * step_s * cg_bulk_potential(order, PLAN(limiting_potential), bulk_per_s < 0.0 ? -1.0 : 1.0, c);
    r.wall = (wall_per_s < 0.0 ? -step_s : step_s) * cg_min(cg_abs(wall_per_s) * c, LAW(q, CG_LAW_WALL_CAP_PER_S));
    r.quality = cg_min(cg_max(c + r.bulk + r.wall, 0.0), CG_MAX_QUALITY);
    return r;
}

CG_FN void cg_count_reaction(cg_stage s, int q, double gain, double bulk, double wall)
{
    double counts = RUN_HAS(CG_RUN_IS_REPORTING) ? 1.0 : 0.0;
    CG_BALANCE(reacted, -gain);
    CG_BALANCE(wall, counts * wall);
    if (q < PLAN(link_count))
        CG_BALANCE(bulk, counts * bulk);
    else
        CG_BALANCE(tank, counts * bulk);
}

CG_RARE_FN void cg_react_by_any_law(cg_stage s, int q, double step_s)
{
    cg_queue queue = QUEUE(q);
    double change = 0.0;
    for (int i = 0; i < queue.count; i++) {
        cg_segment water = SEGMENT(cg_place(queue, i));
        cg_reacted r = cg_react(s, q, water.quality, step_s);
        SEGMENT(cg_place(queue, i)).quality = r.quality;
        change += water.volume_ft3 * cg_abs(r.quality - water.quality);
        cg_count_reaction(s, q, water.volume_ft3 * (r.quality - water.quality),
                          water.volume_ft3 * cg_min(cg_abs(r.bulk), CG_MAX_QUALITY),
                          water.volume_ft3 * cg_min(cg_abs(r.wall), CG_MAX_QUALITY));
    }
    LAW(q, CG_LAW_CHANGE) = change;
}

// First-order decay takes the same share of every segment, so all the sums follow from the mass.
CG_FN void cg_decay(cg_stage s, int q, double bulk_share, double wall_share)
{
    cg_queue queue = QUEUE(q);
    double share = bulk_share + wall_share;
    double mass = 0.0;
    for (int i = 0; i < queue.count; i++) {
        cg_segment water = SEGMENT(cg_place(queue, i));
        mass += water.volume_ft3 * water.quality;
        SEGMENT(cg_place(queue, i)).quality = water.quality * (1.0 - share);
    }
    LAW(q, CG_LAW_CHANGE) = share * mass;
    cg_count_reaction(s, q, -share * mass, bulk_share * mass, wall_share * mass);
}

CG_FN void cg_react_chemical(cg_stage s, int q, double step_s)
{
    double bulk_share = -LAW(q, CG_LAW_BULK_PER_S) * step_s;
    double wall_share = -LAW(q, CG_LAW_WALL_PER_S) * step_s;
    bool is_link = q < PLAN(link_count);
    if ((bulk_share == 0.0 && wall_share == 0.0) || (is_link && !cg_holds_water(s, q)))
        return;
    bool is_of_order_1 = (is_link ? PLAN(bulk_order) : PLAN(tank_order)) == 1.0 && PLAN(limiting_potential) == 0.0;
    bool is_linear = (bulk_share == 0.0 || is_of_order_1) && LAW(q, CG_LAW_WALL_CAP_PER_S) == CG_HUGE;
    bool stays_in_range = bulk_share >= 0.0 && wall_share >= 0.0 && bulk_share + wall_share <= 1.0;
    if (is_linear && stays_in_range && !RUN_HAS(CG_RUN_CAN_BE_NEGATIVE))
        cg_decay(s, q, bulk_share, wall_share);
    else
        cg_react_by_any_law(s, q, step_s);
}

CG_FN void cg_age_queue(cg_stage s, int q, double step_h)
{
    cg_queue queue = QUEUE(q);
    for (int i = 0; i < queue.count; i++) {
        SEGMENT(cg_place(queue, i)).quality += step_h;
        CG_BALANCE(reacted, -SEGMENT(cg_place(queue, i)).volume_ft3 * step_h);
    }
}

// Pipes follow the clock. The same time is taken off what little water stands in pumps and valves.
CG_FN void cg_age(cg_stage s, double step_h)
{
    RUN(clock_h) += step_h;
    CG_BALANCE(reacted, -CG_BALANCE_OF(in_links_ft3) * step_h);
    CG_SHARED(i, PLAN(odd_count) + PLAN(tank_count))
    {
        bool is_tank = i >= PLAN(odd_count);
        int q = is_tank ? CG_QUEUE_OF(i - PLAN(odd_count)) : PLANNED_WHOLE(odd_link, i);
        if (is_tank || !cg_holds_water(s, q))
            cg_age_queue(s, q, is_tank ? step_h : -step_h);
    }
}

// A team function.
CG_FN void cg_react_everywhere(cg_stage s, int step_s)
{
    if (RUN(mode) == CG_QUALITY_AGE)
        cg_age(s, cg_double(step_s) / CG_SECONDS_PER_HOUR);
    else
        CG_SHARED(q, CG_QUEUE_COUNT)
    cg_react_chemical(s, q, cg_double(step_s));
    RUN(reacted_for_s) = step_s;
    cg_barrier(); // before the water moves
}

#endif
