// Head loss in pipes. Branch-free over cg_wide, which spans scenarios in a batch and pipes in a single run.
#ifndef CG_WATER_PIPES_H
#define CG_WATER_PIPES_H

#define WIDE_LINK(name, k) (JOB(varies_##name) != 0 ? WIDE(name, k) : WIDE_TABLE(name, k))

// A loss h = secant * q, and its gradient dh/dq.
CG_STRUCT(cg_slopes)
{
    cg_wide secant, gradient;
};

// h = r q |q|^(n-1). Newton's method divides by the gradient, which vanishes at q = 0, so below a floor we follow
// EPANET onto the straight line h = (floor / n) q.
CG_FN cg_slopes cg_power_slopes(cg_wide secant, double n, double gradient_floor)
{
    cg_mask is_low = secant * n < gradient_floor;
    cg_slopes slopes;
    slopes.secant = cg_select(is_low, gradient_floor / n, secant);
    slopes.gradient = cg_select(is_low, gradient_floor / n, secant * n);
    return slopes;
}

// h = f r q |q|, with f = 64 / Re up to Re 2000, Swamee and Jain's formula from 4000, and Dunlop's cubic between.
// Like EPANET we include the derivative of f; `change` is Re df/dRe.
CG_FN cg_slopes cg_darcy_slopes(cg_wide q, cg_wide resistance, cg_wide diameter_ft, cg_wide roughness_ft, double nu)
{
    const double ln10 = CG_DIGITS(2, 302585092, 994045684);
    cg_wide per_ft = 1.0 / diameter_ft;
    cg_wide reynolds = q * per_ft * (4.0 / (CG_PI * nu));
    cg_wide viscous = CG_RATIO(574, 100) * cg_swamee_jain_pow(cg_max(reynolds, 4000.0));
    cg_wide u = roughness_ft * per_ft * CG_RATIO(10, 37) + viscous;
    cg_wide per_u_log = 1.0 / (u * cg_series_log(u));
    cg_wide a = (ln10 * ln10 / 4.0) * (u * per_u_log) * (u * per_u_log);
    cg_wide a_change = CG_RATIO(18, 10) * a * viscous * per_u_log;
    cg_slopes slopes;
    slopes.secant = resistance * (a * q);
    slopes.gradient = resistance * ((2.0 * a + a_change) * q);
    if (!cg_any_set(reynolds < 4000.0))
        return slopes;

    // The cubic in R = Re / 2000 meets both neighbours in value and slope; a and a_change are then those at 4000.
    cg_wide b = 2.0 * a + a_change;
    cg_wide c1 = CG_RATIO(128, 1000) - 17.0 * a + 2.5 * b;
    cg_wide c2 = 13.0 * a - 2.0 * b - CG_RATIO(128, 1000);
    cg_wide c3 = CG_RATIO(32, 1000) - 3.0 * a + 0.5 * b;
    cg_wide r = reynolds * CG_RATIO(1, 2000);
    cg_wide f = 7.0 * a - b + r * (c1 + r * (c2 + r * c3));
    cg_wide change = r * (c1 + r * (2.0 * c2 + 3.0 * r * c3));

    cg_mask is_turbulent = reynolds >= 4000.0;
    cg_mask is_laminar = reynolds <= 2000.0;
    cg_wide laminar = (16.0 * CG_PI * nu) * diameter_ft;
    cg_wide secant = resistance * cg_select(is_laminar, laminar, f * q);
    cg_wide gradient = resistance * cg_select(is_laminar, laminar, (2.0 * f + change) * q);
    slopes.secant = cg_select(is_turbulent, slopes.secant, secant);
    slopes.gradient = cg_select(is_turbulent, slopes.gradient, gradient);
    return slopes;
}

CG_HOT_FN cg_slopes cg_friction_slopes(cg_lane s, int k, cg_wide resistance, cg_wide q)
{
    if (NET(headloss) == CG_HAZEN_WILLIAMS) {
        cg_wide secant = resistance * cg_hazen_williams_pow(q);
        return cg_power_slopes(secant, CG_HW_POWER, NET(gradient_floor));
    }
    if (NET(headloss) == CG_CHEZY_MANNING)
        return cg_power_slopes(resistance * q, 2.0, NET(gradient_floor));
    return cg_darcy_slopes(q, resistance, WIDE_LINK(diameter_ft, k), WIDE_LINK(roughness, k), NET(viscosity_ft2_per_s));
}

CG_FN cg_mask cg_passes_water(cg_wide code)
{
    return cg_and(code >= cg_double(2 * CG_OPEN), code < cg_double(CG_DEAD));
}

// Of an open pipe, with its minor loss.
CG_HOT_FN cg_slopes cg_pipe_slopes(cg_lane s, int k, cg_wide flow_cfs)
{
    cg_wide resistance = WIDE_LINK(resistance, k);
    cg_wide minor = WIDE_LINK(minor, k) * cg_abs(flow_cfs);
    cg_slopes slopes = cg_friction_slopes(s, k, resistance, cg_abs(flow_cfs));
    slopes.secant += minor;
    slopes.gradient += 2.0 * minor;
    return slopes;
}

// A closed pipe stays in the matrix with a tiny conductance, so that every scenario shares one pattern.
CG_FN void cg_linearise_pipe(cg_lane s, int k)
{
    cg_wide flow_cfs = WIDE(flow_cfs, k);
    cg_wide code = WIDE(link_code, k);
    cg_slopes slopes = cg_pipe_slopes(s, k, flow_cfs);
    cg_wide conductance = 1.0 / slopes.gradient;
    cg_wide intercept_cfs = flow_cfs - slopes.secant * flow_cfs * conductance;
    cg_mask is_open = cg_passes_water(code);
    cg_wide shut = cg_select(code < cg_double(CG_DEAD), cg_splat(CG_SHUT), 0.0);
    WIDE_STORE(conductance, k, cg_select(is_open, conductance, shut));
    WIDE_STORE(intercept_cfs, k, cg_select(is_open, intercept_cfs, 0.0));
}

CG_FN cg_wide cg_pipe_drop_ft(cg_lane s, int k)
{
    return WIDE_AT(head_ft, link_from, k) - WIDE_AT(head_ft, link_to, k);
}

// Lowers the flow by `change_cfs`. The tangent has missed a loss r q^2 by r dq^2; under Darcy-Weisbach the friction
// factor is seldom above 1/16.
CG_HOT_FN cg_movement cg_move_pipe(cg_lane s, int k, cg_wide flow_cfs, cg_wide change_cfs, cg_mask is_open,
                                   cg_lanes busy, cg_movement moved)
{
    if (JOB(starts_warm) != 0) {
        double curvature = NET(headloss) == CG_DARCY_WEISBACH ? 0.0625 : 1.0;
        cg_wide bend = curvature * WIDE_LINK(resistance, k) + WIDE_LINK(minor, k);
        moved.head_doubt_ft = cg_max(moved.head_doubt_ft, cg_select(is_open, bend * change_cfs * change_cfs, 0.0));
    }
    WIDE_PUT(flow_cfs, k, flow_cfs - change_cfs, busy);
    return cg_add_movement(s, moved, flow_cfs - change_cfs, change_cfs);
}

#endif
