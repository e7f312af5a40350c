// One Newton trial of the global gradient algorithm (Todini and Pilati, 1988).
#ifndef CG_WATER_TRIAL_H
#define CG_WATER_TRIAL_H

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

// The pipes that a lane on the skeleton leaves to branches.h, which come first.
#define CG_BRANCH_PIPES (JOB(takes_out_branches) * NET(branch_pipe_count))

// Of the branches' pipes only in the lanes `whole`, which are among the `busy`.
CG_FN void cg_linearise_links(cg_lane s, cg_lanes busy, cg_lanes whole)
{
    CG_EACH_LANE
    {
        CG_EACH (device, NET(device_count), cg_is_trying(s))
            cg_linearise_device(s, NET(pipe_slots) + device);
    }
    CG_EACH_WIDE_OF (k, cg_has_any(whole) ? 0 : CG_BRANCH_PIPES, NET(pipe_slots), busy)
        cg_linearise_pipe(s, k);
}

CG_FN void cg_linearise(cg_lane s, cg_lanes busy, cg_lanes whole)
{
    cg_linearise_links(s, busy, whole);
    if (JOB(outflow_kinds) != 0) {
        CG_EACH_WIDE (j, NET(junction_slots), busy)
            cg_linearise_outflows(s, j, busy);
    }
}

CG_FN double cg_damping(cg_lane s)
{
    return HAS(CG_IS_DAMPED) ? CG_RATIO(6, 10) : 1.0;
}

CG_FN cg_movement cg_update_pipes(cg_lane s, int first, int end, cg_wide damping, cg_lanes busy, cg_movement moved)
{
    CG_EACH_WIDE_OF (k, first, end, busy) {
        cg_wide flow_cfs = WIDE(flow_cfs, k);
        cg_wide conductance = WIDE(conductance, k);
        cg_wide intercept_cfs = WIDE(intercept_cfs, k);
        cg_wide change_cfs = damping * (flow_cfs - intercept_cfs - conductance * cg_pipe_drop_ft(s, k));
        moved = cg_move_pipe(s, k, flow_cfs, change_cfs, conductance > CG_SHUT, busy, moved);
    }
    return moved;
}

// Of the pipes of the branches.
CG_FN cg_movement cg_update_branches(cg_lane s, cg_wide damping)
{
    cg_movement none = cg_no_movement(cg_splat(0.0));
    if (JOB(takes_out_branches) == 0)
        return none;
    cg_movement whole =
        cg_update_pipes(s, 0, CG_BRANCH_PIPES, damping, CG_LANES_WHERE(cg_is_trying(s) && !HAS(CG_ON_SKELETON)), none);
    cg_movement taken_out =
        cg_expand_branches(s, damping, CG_LANES_WHERE(cg_is_trying(s) && HAS(CG_ON_SKELETON)), none);
    return cg_select_movement(cg_splat(CG_PER_LANE(HAS(CG_ON_SKELETON) ? 1.0 : 0.0)) > 0.0, taken_out, whole);
}

// Of all that cg_update_branches leaves.
CG_FN cg_movement cg_update_pipes_and_outflows(cg_lane s, cg_wide damping, cg_lanes busy, cg_movement moved)
{
    moved = cg_update_pipes(s, CG_BRANCH_PIPES, NET(pipe_slots), damping, busy, moved);
    if (JOB(outflow_kinds) != 0) {
        CG_EACH_WIDE (j, NET(junction_slots), busy)
            moved = cg_update_outflows(s, j, damping, busy, moved);
    }
    return moved;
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

// Updates the devices, and sets the lane's error and CG_UNSETTLED, and CG_WEAK if a branch or a split trial showed it.
CG_FN void cg_measure_trial(cg_lane s, cg_movement moved)
{
    bool mine = cg_is_trying(s);
    double flow_quanta = cg_my_sum(s, moved.flow_quanta);
    double change_quanta = cg_my_sum(s, moved.change_quanta);
    double largest_change_cfs = cg_my_max(s, moved.largest_change_cfs);
    bool in_doubt = cg_my_max(s, moved.head_doubt_ft) > CG_WARM_DOUBT_FT;
    bool is_weak = cg_my_max(s, moved.resistance) * CG_WEAK_PIVOT > 1.0;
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
    OWN(flags) |= found;
    OWN(error) = flow_cfs > CG_ASKED_ACCURACY ? change_cfs / flow_cfs : change_cfs;
    // In a network at rest the flows are trickles, and rounding alone keeps their relative change above ACCURACY.
    const int ample_trials = 100;
    if (HAS(CG_IS_CAUTIOUS) && OWN(trial) >= ample_trials && change_cfs <= NET(flow_tolerance_cfs))
        OWN(error) = cg_min(OWN(error), CG_ASKED_ACCURACY);
    OWN(trial)++;
    OWN(total_trials)++;
}

// A split trial has been linearised and solved by now, and its flows moved.
CG_FN cg_lanes cg_lanes_to_solve(cg_lane s)
{
    return CG_LANES_WHERE(cg_is_trying(s) && JOB(is_split) == 0);
}

CG_FN void cg_begin_trial(cg_lane s)
{
    CG_EACH_LANE
    {
        OWN(flags) &= ~(CG_UNSETTLED | CG_WEAK | CG_ON_SKELETON);
        if (JOB(takes_out_branches) != 0 && (JOB(outflow_kinds) == 0 || !cg_has_outflows(s)))
            OWN(flags) |= CG_ON_SKELETON;
    }
    if (JOB(is_split) == 0)
        cg_linearise(s, cg_lanes_to_solve(s), CG_LANES_WHERE(cg_is_trying(s) && !HAS(CG_ON_SKELETON)));
    if (JOB(takes_out_branches) != 0)
        cg_condense_branches(s, CG_LANES_WHERE(cg_is_trying(s) && HAS(CG_ON_SKELETON)));
}

CG_FN void cg_end_trial(cg_lane s)
{
    cg_wide damping = cg_splat(CG_PER_LANE(cg_damping(s)));
    cg_movement moved = cg_update_pipes_and_outflows(s, damping, cg_lanes_to_solve(s), cg_update_branches(s, damping));
    CG_EACH_LANE
    {
        cg_measure_trial(s, moved);
    }
}

#endif
