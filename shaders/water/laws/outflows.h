// Outflows that depend on pressure: consumers under pressure-driven demand, emitters, and the two parts of a leak.
// Each is a virtual link from its junction to a fixed head, with the loss h = span (|q| / size)^n sgn q.
// Branch-free over cg_wide; a test on several lanes only skips work whose result no lane would select.
#ifndef CG_WATER_OUTFLOWS_H
#define CG_WATER_OUTFLOWS_H

#define OUTFLOW(kind, j) ((kind)*NET(junction_slots) + (j))
#define WIDE_PARAMETER(which) cg_splat(LOAD(parameter, which))

// All that leaves a junction other than through links.
CG_FN double cg_outflow_of(cg_lane s, int j)
{
    if (STATE(is_cut, j) != 0.0)
        return 0.0;
    double total_cfs = JOB(outflow_kinds) == 0 ? STATE(demand_cfs, j) : 0.0;
    for (int kind = 0; kind < JOB(outflow_kinds); kind++)
        if (kind == CG_CONSUMERS || STATE(outflow_size, OUTFLOW(kind, j)) > 0.0)
            total_cfs += STATE(outflow_cfs, OUTFLOW(kind, j));
    return total_cfs;
}

// The required demand, an emitter's coefficient as written, or a leak's; 0 where there is no such outflow.
CG_FN cg_wide cg_outflow_size(cg_lane s, int kind, int j)
{
    cg_wide size = kind == CG_CONSUMERS ? WIDE(demand_cfs, j) * WIDE_PARAMETER(CG_PRESSURE_DRIVEN)
                                        : WIDE(outflow_size, OUTFLOW(kind, j));
    return cg_select(WIDE(is_cut, j) == 0.0, size, 0.0);
}

// Under pressure-driven demand: the junction's own limits where it has them, and otherwise the network's.
CG_FN cg_wide cg_least_pressure_ft(cg_lane s, int j)
{
    cg_wide shared_ft = WIDE_PARAMETER(CG_MIN_PRESSURE_FT);
    if (JOB(varies_min_pressure_ft) == 0)
        return shared_ft;
    return cg_select(WIDE(min_pressure_ft, j) < 0.0, shared_ft, WIDE(min_pressure_ft, j));
}

CG_FN cg_wide cg_pressure_span_ft(cg_lane s, int j)
{
    cg_wide required_ft = WIDE_PARAMETER(CG_REQUIRED_PRESSURE_FT);
    if (JOB(varies_required_pressure_ft) != 0)
        required_ft = cg_select(WIDE(required_pressure_ft, j) < 0.0, required_ft, WIDE(required_pressure_ft, j));
    if (JOB(varies_required_pressure_ft) == 0 && JOB(varies_min_pressure_ft) == 0)
        return required_ft - WIDE_PARAMETER(CG_MIN_PRESSURE_FT);
    return cg_max(required_ft - cg_least_pressure_ft(s, j), CG_RATIO(1, 100)); // a table's cells may cross them
}

// x^power, exact and quick for the powers that most models have.
CG_FN cg_wide cg_common_pow(cg_wide x, cg_wide power)
{
    cg_wide result = x;
    if (cg_any_set(power == 0.5))
        result = cg_select(power == 0.5, cg_sqrt(x), result);
    cg_mask is_other = cg_and(power != 1.0, power != 0.5);
    if (cg_any_set(is_other))
        result = cg_select(is_other, cg_series_pow(x, power), result);
    return result;
}

// The junction's head that an outflow needs, and its gradient.
CG_STRUCT(cg_need)
{
    cg_wide head_ft, gradient;
};

// A smooth wall that keeps x above 0 (side -1) or below it (side +1).
CG_FN cg_need cg_add_barrier(cg_need need, cg_wide x, double side)
{
    cg_wide a = cg_double(1000000000) * x;
    cg_wide b = side * cg_sqrt(a * a + CG_TINY);
    need.head_ft += (a + b) * 0.5;
    need.gradient += cg_double(500000000) * (1.0 + a / b);
    return need;
}

CG_FN cg_need cg_outflow_need(cg_lane s, int kind, int j, cg_wide size, double least_span_ft)
{
    cg_wide q = WIDE(outflow_cfs, OUTFLOW(kind, j));
    cg_wide base_ft = WIDE_VARIED(elevation_ft, j);
    cg_wide span_ft = cg_splat(1.0);
    cg_wide n = cg_splat(kind == CG_FIXED_LEAK ? 2.0 : CG_RATIO(2, 3));
    cg_wide per_cfs = 1.0 / cg_select(size > 0.0, size, 1.0);
    if (kind == CG_CONSUMERS) {
        base_ft += cg_least_pressure_ft(s, j);
        span_ft = cg_max(cg_pressure_span_ft(s, j), least_span_ft);
        n = 1.0 / WIDE_PARAMETER(CG_PRESSURE_EXPONENT);
    } else if (kind == CG_EMITTER) {
        // As k |q|^n, because EPANET bounds k from below.
        n = cg_splat(NET(emitter_power));
        per_cfs *= NET(flow_per_cfs);
        span_ft = cg_max(per_cfs * cg_common_pow(per_cfs, n - 1.0) / NET(emitter_pressure_per_ft), CG_TINY);
        per_cfs = cg_splat(1.0);
    }
    cg_wide secant = span_ft * per_cfs * cg_common_pow(cg_abs(q) * per_cfs, n - 1.0);
    cg_need need;
    need.gradient = n * secant;
    if (kind == CG_EMITTER) {
        cg_slopes floored = cg_power_slopes(secant, NET(emitter_power), NET(gradient_floor));
        secant = floored.secant;
        need.gradient = floored.gradient;
    }
    need.head_ft = secant * q;
    if (kind != CG_EMITTER || NET(emitter_backflow) == 0 || JOB(varies_backflow) != 0) {
        cg_need barred = cg_add_barrier(need, q, -1.0);
        if (kind == CG_EMITTER && JOB(varies_backflow) != 0) {
            cg_mask is_free = WIDE_PARAMETER(CG_EMITTER_BACKFLOW) != 0.0;
            barred.head_ft = cg_select(is_free, need.head_ft, barred.head_ft);
            barred.gradient = cg_select(is_free, need.gradient, barred.gradient);
        }
        need = barred;
    }
    if (kind == CG_CONSUMERS)
        need = cg_add_barrier(need, q - size, 1.0);
    need.head_ft += base_ft;
    return need;
}

// Starts the junction's row of the matrix: its conductance to fixed heads, and its right-hand side.
CG_FN void cg_linearise_outflows(cg_lane s, int j, cg_lanes busy)
{
    cg_wide ground = cg_splat(0.0);
    cg_wide supply_cfs = -WIDE(outflow_cfs, OUTFLOW(CG_CONSUMERS, j));
    for (int kind = 0; kind < JOB(outflow_kinds); kind++) {
        cg_wide size = cg_outflow_size(s, kind, j);
        if (!cg_any_set(size > 0.0))
            continue;
        cg_need need = cg_outflow_need(s, kind, j, size, 0.0);
        cg_wide added_cfs = need.head_ft / need.gradient;
        if (kind != CG_CONSUMERS)
            added_cfs -= WIDE(outflow_cfs, OUTFLOW(kind, j));
        ground += cg_select(size > 0.0, 1.0 / need.gradient, 0.0);
        supply_cfs += cg_select(size > 0.0, added_cfs, 0.0);
    }
    WIDE_STORE(ground, j, ground);
    WIDE_PUT(head_ft, j, supply_cfs, busy);
}

CG_FN cg_movement cg_update_outflows(cg_lane s, int j, cg_wide damping, cg_lanes busy, cg_movement moved)
{
    cg_wide leak_cfs = cg_splat(0.0);
    cg_wide leak_change_cfs = cg_splat(0.0);
    for (int kind = 0; kind < JOB(outflow_kinds); kind++) {
        cg_wide size = cg_outflow_size(s, kind, j);
        if (!cg_any_set(size > 0.0))
            continue;
        cg_need need = cg_outflow_need(s, kind, j, size, CG_RATIO(1, 10));
        cg_wide change_cfs = damping * (need.head_ft - WIDE(head_ft, j)) / need.gradient;
        if (kind == CG_CONSUMERS)
            change_cfs = cg_clamp(change_cfs, -CG_RATIO(4, 10) * size, CG_RATIO(4, 10) * size);
        change_cfs = cg_select(size > 0.0, change_cfs, 0.0);
        cg_wide q = WIDE(outflow_cfs, OUTFLOW(kind, j)) - change_cfs;
        WIDE_PUT(outflow_cfs, OUTFLOW(kind, j), q, busy);
        q = cg_select(size > 0.0, q, 0.0);
        if (kind >= CG_FIXED_LEAK) {
            leak_cfs += q;
            leak_change_cfs += change_cfs;
        } else {
            moved = cg_add_movement(s, moved, q, change_cfs);
        }
        if (kind == CG_EMITTER && JOB(starts_warm) != 0)
            moved.head_doubt_ft = cg_max(moved.head_doubt_ft, cg_abs(change_cfs) * need.gradient * CG_RATIO(1, 100));
    }
    return cg_add_movement(s, moved, leak_cfs, leak_change_cfs);
}

// How far the junction's demand and leakage are from their exact laws at its head.
CG_FN cg_wide cg_outflow_error_cfs(cg_lane s, int j)
{
    cg_wide pressure_ft = WIDE(head_ft, j) - WIDE_VARIED(elevation_ft, j);
    cg_wide error_cfs = cg_splat(0.0);
    cg_wide required_cfs = cg_outflow_size(s, CG_CONSUMERS, j);
    if (cg_any_set(required_cfs > 0.0)) {
        cg_wide share = (pressure_ft - cg_least_pressure_ft(s, j)) / cg_pressure_span_ft(s, j);
        cg_wide exact = cg_common_pow(cg_clamp(share, 0.0, 1.0), WIDE_PARAMETER(CG_PRESSURE_EXPONENT));
        cg_wide miss_cfs = cg_select(share > 0.0, exact, 0.0) * required_cfs - WIDE(outflow_cfs, j);
        error_cfs = cg_select(required_cfs > 0.0, cg_abs(miss_cfs), 0.0);
    }
    if (JOB(outflow_kinds) > CG_GROWING_LEAK) {
        cg_wide positive_ft = cg_max(pressure_ft, 0.0);
        cg_wide miss_cfs = cg_splat(0.0);
        for (int kind = CG_FIXED_LEAK; kind <= CG_GROWING_LEAK; kind++) {
            cg_wide size = cg_outflow_size(s, kind, j);
            cg_wide exact_cfs = size * cg_sqrt(positive_ft) * (kind == CG_FIXED_LEAK ? cg_splat(1.0) : positive_ft);
            miss_cfs += cg_select(size > 0.0, exact_cfs - WIDE(outflow_cfs, OUTFLOW(kind, j)), 0.0);
        }
        error_cfs = cg_max(error_cfs, cg_abs(miss_cfs));
    }
    return error_cfs;
}

#endif
