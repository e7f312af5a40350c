// The two ends of a trial whose heads the host has found for it: by many dispatches, or by conjugate gradients. Such
// a job is_split. Its lane waits at the start of each instant, and a round then only measures and judges.
#ifndef CG_WATER_SPLIT_H
#define CG_WATER_SPLIT_H

CG_FN void cg_begin_split_trial(cg_lane s)
{
    OWN(phase) = CG_PHASE_TRIAL;
    cg_linearise(s, true, true);
}

// Moves the flows to the new heads, and leaves what this team found for cg_measure_trial. The teams' threads share
// the loops, and cg_team_* join those of one team.
CG_FN void cg_finish_split_trial(cg_lane s, int share, bool leads)
{
    cg_movement moved = cg_update_pipes_and_outflows(s, cg_splat(cg_damping(s)), true, cg_no_movement(cg_splat(0.0)));
    double most_inverse = 0.0;
    CG_EACH (j, NET(junction_count), true)
        most_inverse = cg_max(most_inverse, STATE(inverse, j) > 0.0 ? STATE(inverse, j) : CG_HUGE);
    double flow_quanta = cg_team_sum(s, cg_my_sum(s, moved.flow_quanta));
    double change_quanta = cg_team_sum(s, cg_my_sum(s, moved.change_quanta));
    double largest_change_cfs = -cg_team_min(s, -cg_my_max(s, moved.largest_change_cfs));
    most_inverse = -cg_team_min(s, -most_inverse);
    if (!leads)
        return;
    STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_FLOW) = flow_quanta;
    STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_CHANGE) = change_quanta;
    STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_LARGEST_CHANGE) = largest_change_cfs;
    STATE(shares, CG_SHARE_SIZE * share + CG_SHARE_IS_WEAK) = most_inverse * CG_WEAK_PIVOT > 1.0 ? 1.0 : 0.0;
}

#endif
