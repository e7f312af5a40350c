// Pumps: their laws, whose loss is minus the head gained, and the power they draw.
#ifndef CG_WATER_PUMPS_H
#define CG_WATER_PUMPS_H

// h = -W / q.
CG_FN cg_line cg_constant_power_line(double lift_ft_cfs, double flow_cfs)
{
    double square = flow_cfs * flow_cfs;
    if (lift_ft_cfs > CG_STIFF * square)
        return cg_line_of(CG_SHUT, 0.0);
    if (lift_ft_cfs < CG_TINY * square)
        return cg_line_of(1.0 / CG_TINY, 0.0);
    return cg_line_of(square / lift_ft_cfs, 2.0 * flow_cfs);
}

// h = -w^2 a + b w^(2-c) q |q|^(c-1) at speed w.
CG_FN cg_line cg_power_law_line(cg_lane s, int pump, double speed, double flow_cfs)
{
    double shutoff_ft = speed * speed * PUMP(pump_shutoff_ft, pump);
    double c = PUMP(pump_exponent, pump);
    double secant = PUMP(pump_resistance, pump) * speed;
    if (cg_abs(c - 1.0) < CG_TINY)
        return cg_tangent(flow_cfs, secant * flow_cfs - shutoff_ft, secant);
    secant *= cg_pow(cg_max(cg_abs(flow_cfs) / speed, 1.0 / CG_HUGE), c - 1.0);
    if (c * secant < NET(gradient_floor))
        return cg_tangent(flow_cfs, NET(gradient_floor) * flow_cfs - shutoff_ft, NET(gradient_floor));
    return cg_tangent(flow_cfs, secant * flow_cfs - shutoff_ft, c * secant);
}

CG_FN cg_line cg_pump_line(cg_lane s, int k)
{
    int pump = k - NET(pipe_slots);
    double speed = STATE(setting, pump);
    double flow_cfs = STATE(flow_cfs, k);
    if (cg_state_of(s, k) <= CG_CLOSED || speed <= 0.0)
        return cg_line_of(CG_SHUT, 0.0);
    if (cg_pump_law(s, pump) == CG_PUMP_CONSTANT_POWER)
        return cg_constant_power_line(CG_FT_CFS_PER_HP * TABLE(pump_power_hp, pump) * speed * speed * speed, flow_cfs);
    if (cg_pump_law(s, pump) == CG_PUMP_POWER_LAW)
        return cg_power_law_line(s, pump, speed, flow_cfs);
    cg_curve_piece segment = cg_head_segment(s, cg_device_curve(s, pump), cg_abs(flow_cfs) / speed);
    double gradient = -segment.slope * speed;
    return cg_tangent(flow_cfs, gradient * flow_cfs - speed * speed * segment.intercept_ft, gradient);
}

// As a fraction. The correction for speed is Sarbu and Borza's.
CG_FN double cg_pump_efficiency(cg_lane s, int pump, double flow_cfs)
{
    double percent = NET(pump_efficiency_percent);
    double speed = STATE(setting, pump);
    if (TABLE(pump_efficiency_curve, pump) != CG_NONE && speed > 0.0) {
        percent = cg_curve_at(s, TABLE(pump_efficiency_curve, pump), 0, flow_cfs / speed * NET(flow_per_cfs));
        percent = 100.0 - (100.0 - percent) * cg_pow(speed, -CG_RATIO(1, 10));
    }
    return cg_clamp(percent, 1.0, 100.0) / 100.0;
}

CG_FN void cg_meter_pump(cg_lane s, int pump)
{
    int k = NET(pipe_slots) + pump;
    double efficiency = 0.0;
    double kw = 0.0;
    if (cg_state_of(s, k) > CG_CLOSED && !cg_is_dead(s, k)) {
        double flow_cfs = cg_abs(STATE(flow_cfs, k));
        double hp = NET(specific_gravity) * flow_cfs * cg_abs(cg_head_drop_ft(s, k)) / CG_FT_CFS_PER_HP;
        efficiency = cg_pump_efficiency(s, pump, flow_cfs);
        kw = CG_RATIO(7457, 10000) * hp / efficiency;
    }
    STATE(pump_kw, pump) = kw;
    STATE(pump_efficiency, pump) = efficiency;
    double tariff = TABLE(pump_has_tariff, pump) != 0 ? TABLE(pump_tariff, pump) : STATE(parameter, CG_ENERGY_PRICE);
    STATE(pump_price, pump) = tariff * STATE(factor, TABLE(pump_tariff_pattern, pump));
}

#endif
