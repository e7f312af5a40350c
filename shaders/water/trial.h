// One Newton trial of the global gradient algorithm (Todini and Pilati, 1988).
#ifndef CG_WATER_TRIAL_H
#define CG_WATER_TRIAL_H

// A part that hangs on closed links alone leaves a pivot of 1e-8 for each; few real pivots come near.
#define CG_WEAK_PIVOT CG_RATIO(1, 50000)
// From the base solution, a local change barely moves the network's total flow, so ACCURACY alone would stop too
// soon. Such a start must also leave no head loss in doubt by more than this.
#define CG_WARM_DOUBT_FT CG_RATIO(1, 250)

CG_FN bool cg_is_trying(cg_lane s)
{
    return OWN(phase) == CG_PHASE_TRIAL;
}

CG_FN void cg_linearise_device(cg_lane s, int k)
{
    cg_line line = cg_line_of(0.0, 0.0);
    if (!cg_is_dead(s, k))
        line = TABLE(link_type, k) == CG_PUMP ? cg_pump_line(s, k) : cg_valve_line(s, k);
    STATE(conductance, k) = line.conductance;
    STATE(intercept_cfs, k) = line.intercept_cfs;
    if (TABLE(link_type, k) == CG_PRV || TABLE(link_type, k) == CG_PSV)
        cg_tie_regulator(s, k, line.intercept_cfs);
}

CG_FN void cg_linearise_devices(cg_lane s)
{
    CG_EACH_LANE
    {
        CG_EACH (device, NET(device_count), cg_is_trying(s))
            cg_linearise_device(s, NET(pipe_slots) + device);
    }
}

CG_FN void cg_linearise_pipes(cg_lane s, int first, cg_lanes busy)
{
    CG_EACH_WIDE (i, NET(pipe_slots) - first, busy)
        cg_linearise_pipe(s, first + i);
}

// The pipes from `first` on, and the outflows.
CG_FN void cg_linearise_flows(cg_lane s, int first, cg_lanes busy)
{
    cg_linearise_pipes(s, first, busy);
    if (JOB(outflow_kinds) != 0) {
        CG_EACH_WIDE (j, NET(junction_slots), busy)
            cg_linearise_outflows(s, j, busy);
    }
}

// Returns how far the flow fell.
CG_FN double cg_update_device(cg_lane s, int k)
{
    double flow_cfs = STATE(flow_cfs, k);
    double driven_cfs = cg_holds_pressure(s, k) ? 0.0 : STATE(conductance, k) * cg_head_drop_ft(s, k);
    double change_cfs = cg_damping(s) * (flow_cfs - STATE(intercept_cfs, k) - driven_cfs);
    if (change_cfs > flow_cfs && cg_is_constant_power(s, k))
        change_cfs = flow_cfs / 2.0;
    STATE(flow_cfs, k) = flow_cfs - change_cfs;
    return change_cfs;
}

// A regulator's flow lags by a trial, so its change counts in full; other laws are met to second order.
CG_FN bool cg_device_is_in_doubt(cg_lane s, int k, double change_cfs)
{
    double scale_cfs = cg_abs(STATE(flow_cfs, k) + change_cfs) + NET(flow_tolerance_cfs);
    if (cg_holds_pressure(s, k))
        return cg_abs(change_cfs) > CG_RATIO(1, 10000) * scale_cfs + CG_RATIO(1, 100000);
    return STATE(conductance, k) > CG_SHUT &&
           change_cfs * change_cfs > 2.0 * CG_WARM_DOUBT_FT * STATE(conductance, k) * scale_cfs;
}

// Updates the devices, and sets the lane's error, CG_UNSETTLED and CG_WEAK.
CG_FN void cg_measure_trial(cg_lane s, cg_movement moved, cg_real least_pivot)
{
    bool mine = cg_is_trying(s);
    double flow_quanta = cg_my_sum(s, moved.flow_quanta);
    double change_quanta = cg_my_sum(s, moved.change_quanta);
    double largest_change_cfs = cg_my_max(s, moved.largest_change_cfs);
    bool in_doubt = cg_my_max(s, moved.head_doubt_ft) > CG_WARM_DOUBT_FT;
    bool is_weak = cg_my_value(s, least_pivot) < CG_WEAK_PIVOT;
    CG_EACH (share, JOB(share_count), mine) {
        flow_quanta += STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_FLOW);
        change_quanta += STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_CHANGE);
        largest_change_cfs = cg_max(largest_change_cfs, STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_LARGEST_CHANGE));
        is_weak = is_weak || STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_IS_WEAK) != 0.0;
    }
    CG_EACH (device, NET(device_count), mine) {
        int k = NET(pipe_slots) + device;
        double change_cfs = cg_update_device(s, k);
        flow_quanta += cg_nearest(cg_abs(STATE(flow_cfs, k)) * NET(quanta_per_cfs));
        change_quanta += cg_nearest(cg_abs(change_cfs) * NET(quanta_per_cfs));
        largest_change_cfs = cg_max(largest_change_cfs, cg_abs(change_cfs));
        in_doubt = in_doubt || (HAS(CG_IS_WARM) && cg_device_is_in_doubt(s, k, change_cfs));
    }
    double flow_cfs = cg_team_sum(s, flow_quanta) / NET(quanta_per_cfs);
    double change_cfs = cg_team_sum(s, change_quanta) / NET(quanta_per_cfs);
    bool is_unsettled =
        (NET(flow_change_cfs) > 0.0 && largest_change_cfs > NET(flow_change_cfs)) || (HAS(CG_IS_WARM) && in_doubt);
    int found = cg_team_or(s, (is_unsettled ? CG_UNSETTLED : 0) | (is_weak ? CG_WEAK : 0));
    if (!mine)
        return;
    OWN(flags) = (OWN(flags) & ~(CG_UNSETTLED | CG_WEAK)) | found;
    OWN(error) = flow_cfs > NET(accuracy) ? change_cfs / flow_cfs : change_cfs;
    OWN(trial)++;
    OWN(total_trials)++;
}

// Once the devices are linearised.
CG_FN void cg_try(cg_lane s)
{
    cg_lanes busy = CG_LANES_WHERE(cg_is_trying(s));
    if (!cg_any_lane(s, busy))
        return;
    cg_real least_pivot = cg_uniform(CG_HUGE);
    cg_movement moved = cg_no_movement(cg_splat(0.0));
    if (JOB(share_count) == 0) {
        cg_linearise_flows(s, cg_fused_pipes(s), busy);
        cg_barrier(); // before the rows are gathered
        least_pivot = cg_eliminate(s, busy);
        if (NET(core_count) != 0)
            least_pivot = cg_min(least_pivot, cg_solve_core(s, busy));
        moved = cg_substitute(s, busy);
    }
    CG_EACH_LANE
    {
        cg_measure_trial(s, moved, least_pivot);
    }
}

#endif
