// From a frame to the matrix of its instant, and to the partials. A trial's own factor will not do: it was made at the
// flows before the last, and judging may have overwritten it.
#ifndef CG_WATER_DERIVATIVE_LINEARISE_H
#define CG_WATER_DERIVATIVE_LINEARISE_H

// The frame that a lane is working on.
CG_FN int cg_my_frame(cg_lane s)
{
    return cg_frame_of(s, JOB(wants_jacobian) != 0 ? OWN(instant) : cg_int(cg_max(SWEEP(CG_SWEEP_NEXT), 0.0)));
}

CG_FN bool cg_held_pressure(cg_lane s, int frame, int k)
{
    return k >= NET(pipe_slots) && TAPE(frame + CG_FRAME_DEVICE(k - NET(pipe_slots), CG_DEVICE_CONDUCTANCE)) < 0.0;
}

CG_FN void cg_load_device(cg_lane s, int frame, int device)
{
    int k = NET(pipe_slots) + device;
    int regulator = device - NET(pump_count);
    bool holds = cg_held_pressure(s, frame, k);
    STATE(conductance, k) = holds ? 0.0 : TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_CONDUCTANCE));
    if (regulator >= 0 && regulator < NET(regulator_count)) {
        bool is_prv = TABLE(link_type, k) == CG_PRV;
        STATE(conductance, NET(link_count) + 2 * regulator) = holds && !is_prv ? CG_STIFF : 0.0;
        STATE(conductance, NET(link_count) + 2 * regulator + 1) = holds && is_prv ? CG_STIFF : 0.0;
    }
    if (JOB(speed_or_setting_at) != CG_NONE)
        STATE(partials, JOB(speed_or_setting_at) + device) =
            holds ? 0.0 : TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_BY_SETTING));
    if (JOB(diameter_at) != CG_NONE)
        STATE(partials, JOB(diameter_at) + k) = TAPE(frame + CG_FRAME_DEVICE(device, CG_DEVICE_BY_DIAMETER));
}

CG_FN double cg_outflow_conductance(cg_lane s, int frame, int j, int first_kind, int end_kind)
{
    double conductance = 0.0;
    for (int kind = first_kind; kind < end_kind && kind < JOB(outflow_kinds); kind++)
        conductance += TAPE(frame + CG_FRAME_OUTFLOW(kind, j));
    return conductance;
}

// What a junction asks for, for each unit of the base demand of its first category.
CG_FN double cg_demand_factor(cg_lane s, int frame, int j)
{
    int c = TABLE(category_first, j);
    int pattern = JOB(varies_demand_patterns) != 0 ? cg_int(STATE(category_pattern, c)) : TABLE(category_pattern, c);
    return TAPE(frame + CG_FRAME_FACTOR(pattern));
}

CG_FN void cg_load_frame(cg_lane s, bool mine)
{
    int frame = cg_my_frame(s);
    CG_EACH (block, NET(pipe_slots) / 4, mine) {
        double flows_cfs[4];
        for (int i = 0; i < 4; i++)
            flows_cfs[i] = TAPE(frame + CG_FRAME_FLOW(4 * block + i));
        for (int i = 0; i < 4; i++)
            STATE(framed_cfs, 4 * block + i) = flows_cfs[i];
    }
    CG_EACH (device, NET(device_count), mine)
        cg_load_device(s, frame, device);
    CG_EACH (j, NET(junction_count), mine && JOB(outflow_kinds) != 0)
        STATE(ground, j) = cg_outflow_conductance(s, frame, j, CG_CONSUMERS, JOB(outflow_kinds));
    CG_EACH (j, NET(junction_count), mine && JOB(demand_at) != CG_NONE)
        STATE(partials, JOB(demand_at) + j) =
            cg_demand_factor(s, frame, j) * (JOB(outflow_kinds) != 0 ? TAPE(frame + CG_FRAME_SHARE(j)) : 1.0);
    CG_EACH (j, NET(junction_count), mine && JOB(emitter_at) != CG_NONE)
        STATE(partials, JOB(emitter_at) + j) = TAPE(frame + CG_FRAME_EMITTER(j));
}

// d secant / d roughness under Darcy-Weisbach. A central difference of the law itself is good to nine digits.
CG_FN cg_wide cg_darcy_by_roughness(cg_lane s, int k, cg_wide resistance, cg_wide q)
{
    cg_wide diameter_ft = WIDE_LINK(diameter_ft, k);
    cg_wide half_step_ft = CG_RATIO(1, 10000) * (WIDE_LINK(roughness, k) + CG_TINY * diameter_ft);
    cg_wide rise = cg_splat(0.0);
    for (int side = -1; side <= 1; side += 2) {
        cg_wide roughness_ft = WIDE_LINK(roughness, k) + cg_double(side) * half_step_ft;
        rise += cg_double(side) *
                cg_darcy_slopes(q, resistance, diameter_ft, roughness_ft, NET(viscosity_ft2_per_s)).secant;
    }
    return rise / (2.0 * half_step_ft);
}

// With a loss of secant * q, a change in the secant changes the flow by -conductance * q times as much.
CG_FN void cg_differentiate_pipe(cg_lane s, int k)
{
    cg_wide framed_cfs = WIDE(framed_cfs, k);
    cg_mask is_open = framed_cfs < CG_SHUT_FLOW;
    cg_wide flow_cfs = cg_select(is_open, framed_cfs, 0.0);
    cg_wide q = cg_abs(flow_cfs);
    cg_wide resistance = WIDE_LINK(resistance, k);
    cg_wide minor = WIDE_LINK(minor, k) * q;
    cg_slopes friction = cg_friction_slopes(s, k, resistance, q);
    cg_wide conductance = 1.0 / (friction.gradient + 2.0 * minor);
    cg_wide shut = cg_select(framed_cfs < CG_DEAD_FLOW, cg_splat(CG_SHUT), 0.0);
    WIDE_STORE(conductance, k, cg_select(is_open, conductance, shut));
    if (JOB(roughness_at) == CG_NONE && JOB(diameter_at) == CG_NONE)
        return;
    bool is_hazen = NET(headloss) == CG_HAZEN_WILLIAMS;
    cg_wide by_roughness;
    cg_wide by_log_diameter;
    if (NET(headloss) == CG_DARCY_WEISBACH) {
        by_roughness = cg_darcy_by_roughness(s, k, resistance, q);
        by_log_diameter = -3.0 * friction.secant - friction.gradient - WIDE_LINK(roughness, k) * by_roughness;
    } else {
        by_roughness = (is_hazen ? -CG_HW_POWER : 2.0) * friction.secant / WIDE_LINK(roughness, k);
        by_log_diameter = -CG_RATIO(is_hazen ? 4871 : 5333, 1000) * friction.secant;
    }
    cg_wide by_secant = -conductance * flow_cfs;
    if (JOB(roughness_at) != CG_NONE)
        WIDE_STORE(partials, JOB(roughness_at) + k, cg_select(is_open, by_secant * by_roughness, 0.0));
    if (JOB(diameter_at) != CG_NONE)
        WIDE_STORE(partials, JOB(diameter_at) + k,
                   cg_select(is_open, by_secant * (by_log_diameter - 4.0 * minor) / WIDE_LINK(diameter_ft, k), 0.0));
}

// On a CPU it spoils the matrices of the group's other lanes.
CG_FN void cg_factor_frames(cg_lane s, cg_lanes busy)
{
    CG_EACH_LANE
    {
        cg_load_frame(s, cg_is_chosen(s, busy));
    }
    cg_barrier(); // before other threads read the flows
    CG_EACH_WIDE (k, NET(pipe_slots), busy)
        cg_differentiate_pipe(s, k);
    cg_barrier();      // before the conductances are gathered
#ifdef GL_core_profile // which differentiates no network with a core
    cg_factor_levels(s, busy);
#else
    cg_factor_only(s, busy);
#endif
}

#endif
