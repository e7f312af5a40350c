// What follows from a trial: status checks, repairs, and whether the instant is solved.
#ifndef CG_WATER_JUDGE_H
#define CG_WATER_JUDGE_H

// After this many trials, a warm start is given up, and cut-off parts are sought without waiting for convergence.
#define CG_PATIENCE 30
// An instant that EPANET's trials leave unsolved is tried again, cautiously: steps are damped, and statuses change only
// once the flows have settled. A file that allows fewer than CG_PATIENCE trials is taken at its word, unless it
// stalled.
#define CG_CAUTIOUS_TRIALS 400
#define CG_MAX_RESTARTS 8 // of each attempt

CG_FN cg_wide cg_pipe_head_error_ft(cg_lane s, int k)
{
    cg_wide loss_ft = (WIDE(flow_cfs, k) - WIDE(intercept_cfs, k)) / WIDE(conductance, k);
    return cg_select(cg_passes_water(WIDE(link_code, k)), cg_abs(cg_pipe_drop_ft(s, k) - loss_ft), 0.0);
}

CG_FN double cg_device_head_error_ft(cg_lane s, int k)
{
    if (cg_state_of(s, k) <= CG_CLOSED || STATE(conductance, k) <= CG_SHUT)
        return 0.0;
    return cg_abs(cg_head_drop_ft(s, k) - (STATE(flow_cfs, k) - STATE(intercept_cfs, k)) / STATE(conductance, k));
}

CG_FN bool cg_meets_accuracy(cg_lane s)
{
    return cg_is_trying(s) && OWN(error) <= CG_ASKED_ACCURACY;
}

// For lanes that meet ACCURACY: positive where HEADERROR, or the law of a demand or a leak, is not met.
CG_FN cg_wide cg_recheck_laws(cg_lane s)
{
    cg_wide excess = cg_splat(0.0);
    if (NET(head_error_ft) <= 0.0 && JOB(outflow_kinds) == 0)
        return excess;
    cg_lanes near = CG_LANES_WHERE(cg_meets_accuracy(s));
    if (!cg_any_lane(s, near))
        return excess;
    if (NET(head_error_ft) > 0.0) {
        cg_linearise_links(s, near, near);
        CG_EACH_WIDE (k, NET(pipe_slots), near)
            excess = cg_max(excess, cg_pipe_head_error_ft(s, k) - NET(head_error_ft));
    }
    if (JOB(outflow_kinds) != 0) {
        CG_EACH_WIDE (j, NET(junction_slots), near)
            excess = cg_max(excess, cg_outflow_error_cfs(s, j) - CG_RATIO(1, 10000));
    }
    return excess;
}

// While the flows have not converged. With the wrong statuses they never may, so a cautious attempt too checks at last,
// and sooner once each check is another toss of the coins.
CG_FN int cg_trials_between_checks(cg_lane s)
{
    return cg_takes_turns(s) ? 14 : HAS(CG_IS_CAUTIOUS) ? 20 : NET(check_frequency);
}

// EPANET's schedule of status checks. Returns whether the instant has settled.
CG_FN bool cg_check_statuses(cg_lane s, bool converged)
{
    bool mine = cg_is_trying(s);
    bool is_cautious = HAS(CG_IS_CAUTIOUS);
    bool is_overdue = is_cautious && OWN(trial) == OWN(due_trial);
    bool is_near = is_cautious ? converged || is_overdue : NET(damp_limit) <= 0.0 || OWN(error) <= NET(damp_limit);
    bool is_damped = is_cautious || (is_near && NET(damp_limit) > 0.0);
    bool is_extra = OWN(trial) > NET(trials) && !is_cautious;
    bool is_due = !converged && OWN(trial) == OWN(due_trial) && (is_cautious || OWN(trial) <= NET(max_check));
    bool checks_all = mine && (is_due || (converged && !is_extra));
    int found = 0;
    CG_EACH (regulator, NET(regulator_count), mine && is_near)
        found |= cg_check_regulator(s, NET(pipe_slots) + NET(pump_count) + regulator);
    // A regulator that cannot hold its setting leaves heads that would mislead every other test.
    bool must_wait = NET(regulator_count) != 0 && cg_team_or(s, is_cautious ? found : 0) != 0;
    CG_EACH (i, NET(checked_count), checks_all && !must_wait)
        found |= cg_check_link(s, TABLE(checked_link, i));
    if (NET(has_pressure_controls) != 0) {
        cg_barrier(); // before a control reads a state that another thread set
        CG_EACH (group, NET(controlled_count), checks_all && converged)
            found |= cg_apply_pressure_controls(s, group);
    }
    found = cg_team_or(s, found);
    bool changed = cg_take_changes(s, found, CG_SWITCHED);
    // At heads of minus millions EPANET's factors lose their digits, and rounding decides whether it leaves such a
    // cycle.
    if ((found & CG_ENDS_STARVATION) != 0) {
        OWN(departures) |= HAS(CG_HAS_STARVED) && NET(extra_trials) < 0 ? CG_DEPARTED_STARVED : 0;
        OWN(flags) |= CG_HAS_STARVED;
    }
    if (checks_all && converged && changed)
        OWN(stalls)++;
    if (checks_all)
        OWN(due_trial) = OWN(trial) + cg_trials_between_checks(s);
    if (mine)
        OWN(flags) = (OWN(flags) & ~CG_IS_DAMPED) | (is_damped ? CG_IS_DAMPED : 0);
    return converged && (is_extra || !changed);
}

// Takes out parts that are cut off, and opens valves that starve a demand. Returns whether either happened.
CG_FN bool cg_repair(cg_lane s, bool is_weak, bool is_ripe)
{
    if (is_ripe)
        OWN(flags) |= CG_TRUSTS_CLOSURES;
    // Outflows tie a part to fixed heads, so with them a weak pivot need not show.
    bool is_suspect = is_weak || (cg_is_trying(s) && cg_has_outflows(s));
    if (!cg_anyone(s, is_suspect))
        return false;
    bool is_stale = HAS(HAS(CG_TRUSTS_CLOSURES) || OWN(cut_count) > 0 ? CG_SWITCHED : CG_SWITCHED_BY_HAND);
    bool recut = cg_update_cut_off(s, is_suspect && is_stale);
    int found = 0;
    CG_EACH (device, NET(device_count), is_weak && is_ripe && !recut)
        found |= cg_yield_valve(s, NET(pipe_slots) + device);
    return cg_gather_changes(s, found, 0) || recut;
}

// Decides whether the lane tries again. `strays` is what this thread found of the laws that were rechecked.
CG_FN void cg_judge_trial(cg_lane s, bool strays)
{
    bool mine = cg_is_trying(s);
    CG_EACH (device, NET(device_count), NET(head_error_ft) > 0.0 && cg_meets_accuracy(s)) {
        int k = NET(pipe_slots) + device;
        if (!cg_regulates(s, k) && cg_device_head_error_ft(s, k) > NET(head_error_ft))
            strays = true;
    }
    bool is_unsettled = cg_team_or(s, strays ? 1 : 0) != 0 || HAS(CG_UNSETTLED);
    // A part that a control has just reconnected still shows CG_DRAINED_FT, which no pressure control may act on.
    bool is_stale = OWN(cut_count) > 0 && HAS(CG_SWITCHED_BY_HAND);
    bool has_settled = cg_check_statuses(s, cg_meets_accuracy(s) && !is_unsettled && !is_stale);
    bool is_spent = OWN(trial) - NET(trials) >= (NET(extra_trials) > 0 ? NET(extra_trials) : 0);
    if (HAS(CG_IS_CAUTIOUS))
        is_spent = OWN(trial) >= CG_CAUTIOUS_TRIALS;
    bool is_ripe = mine && (has_settled || is_spent || OWN(trial) >= CG_PATIENCE);
    // Pressure-driven demand in a closed part falls to nothing by itself, so there the flows can be left to settle.
    bool must_settle = STATE(parameter, CG_PRESSURE_DRIVEN) != 0.0;
    bool repaired = cg_repair(s, mine && HAS(CG_WEAK), is_ripe && (has_settled || !must_settle));
    if (!mine)
        return;
    if (repaired && OWN(restarts) < CG_MAX_RESTARTS) {
        OWN(restarts)++;
        OWN(flags) = (OWN(flags) & ~CG_TRUSTS_CLOSURES) | (has_settled ? CG_STAYS_CUT : 0);
        OWN(trial) = 0;
        OWN(due_trial) = cg_trials_between_checks(s);
    } else if (has_settled && !repaired && !HAS(CG_IS_ADRIFT)) {
        OWN(phase) = CG_PHASE_SOLVED;
        OWN(flags) |= CG_CONVERGED;
    } else if (HAS(CG_IS_WARM) && is_ripe) {
        OWN(phase) = CG_PHASE_LOAD;
        OWN(flags) = 0;
    } else if (is_spent && !HAS(CG_IS_CAUTIOUS) && (NET(trials) >= CG_PATIENCE || OWN(stalls) > 1) &&
               OWN(error) < CG_HUGE) {
        OWN(restarts) = 0;
        OWN(flags) = (OWN(flags) & ~CG_TRUSTS_CLOSURES) | CG_IS_CAUTIOUS | CG_SWITCHED | CG_SWITCHED_BY_HAND;
        OWN(departures) |= CG_DEPARTED_TRIALS;
        OWN(trial) = 0;
        OWN(due_trial) = cg_trials_between_checks(s);
    } else if (is_spent || !(OWN(error) < CG_HUGE)) {
        OWN(phase) = CG_PHASE_SOLVED;
        OWN(flags) |= OWN(error) <= CG_ASKED_ACCURACY ? 0 : CG_UNBALANCED;
    }
}

CG_FN void cg_judge(cg_lane s)
{
    cg_wide excess = cg_recheck_laws(s);
    CG_EACH_LANE
    {
        cg_judge_trial(s, cg_my_max(s, excess) > 0.0);
    }
}

#endif
