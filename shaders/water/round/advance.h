// From one solved instant to the next: the length of the step, and tanks and rules along it.
#ifndef CG_WATER_ADVANCE_H
#define CG_WATER_ADVANCE_H

// Rules are judged this often in one round at most, which bounds a dispatch however short their step is.
#define CG_RULE_STEPS_PER_ROUND 16

// Seconds to the next time that is `phase_s` past a multiple of the step.
CG_FN int cg_seconds_to_tick(int time_s, int step_s, int phase_s)
{
    return step_s - (time_s % step_s + step_s - phase_s % step_s) % step_s;
}

// The step that the clock alone allows. EPANET misses pattern changes and report times that a start shifts off its
// grid, and runs past the duration; we do neither.
CG_FN int cg_clock_step_s(cg_lane s, int step_s)
{
    int time_s = OWN(time_s);
    step_s = cg_sooner_s(step_s, cg_end_s(s) - time_s);
    step_s = cg_sooner_s(step_s, OWN(next_edit_s) - time_s);
    if (OWN(mark) < JOB(mark_count))
        step_s = cg_sooner_s(step_s, OWN(start_s) + INPUT(mark_after_s, OWN(mark)) - time_s);
    int to_report_s = cg_seconds_to_tick(time_s, NET(report_step_s), JOB(report_start_s));
    if (to_report_s < step_s && JOB(report_start_s) % NET(report_step_s) != 0)
        OWN(departures) |= CG_DEPARTED_REPORT_START;
    step_s = cg_sooner_s(step_s, to_report_s);
    int to_pattern_s = cg_seconds_to_tick(time_s + NET(pattern_start_s) % NET(pattern_step_s), NET(pattern_step_s), 0);
    if (to_pattern_s < step_s && NET(pattern_start_s) != 0 && NET(pattern_count) > 1)
        OWN(departures) |= CG_DEPARTED_PATTERN_START;
    return cg_sooner_s(step_s, to_pattern_s);
}

CG_FN void cg_plan_step(cg_lane s)
{
    bool mine = OWN(phase) == CG_PHASE_REPORTED;
    int step_s = NET(hydraulic_step_s);
    int found = 0;
    CG_EACH (tank, NET(tank_count), mine) {
        // EPANET lets a tank that is less than half a second from empty supply a whole step. We stop after a second,
        // unless the step before did so too: tanks that hold only seconds of flow would make every step that short.
        // A corrected run always stops, and also for a tank that is that near to full.
        int to_limit_s = cg_seconds_to_limit(s, tank);
        bool runs_dry = STATE(inflow_cfs, tank) < 0.0 && (OWN(departures) & CG_DEPARTED_TANK_LIMIT) == 0;
        bool stops = to_limit_s == 0 && (runs_dry || JOB(is_corrected) != 0);
        found |= stops ? CG_DEPARTED_TANK_LIMIT : 0;
        step_s = cg_sooner_s(step_s, stops ? 1 : to_limit_s);
    }
    CG_EACH (group, NET(controlled_count), mine)
        step_s = cg_step_to_controls(s, group, step_s);
    step_s = cg_int(cg_team_min(s, cg_double(step_s)));
    found = cg_team_or(s, found);
    if (!mine)
        return;
    OWN(departures) = found;
    OWN(step_end_s) = OWN(time_s) + cg_clock_step_s(s, step_s);
    OWN(instant)++;
    OWN(phase) = CG_PHASE_ADVANCE;
}

// Moves the tanks to the next time at which rules are judged. A rule that changes a link ends the step there.
CG_FN void cg_take_rule_step(cg_lane s, bool mine)
{
    int step_s = OWN(step_end_s) - OWN(time_s);
    if (NET(rule_count) > 0)
        step_s = cg_sooner_s(step_s, cg_seconds_to_tick(OWN(time_s), NET(rule_step_s), 0));
    int found = 0;
    CG_EACH (tank, NET(tank_count), mine)
        found |= cg_advance_tank(s, tank, step_s);
    CG_EACH (rate, CG_RATES, mine)
        STATE(tally, CG_TALLY_TOTALS + rate) += STATE(tally, CG_TALLY_RATES + rate) * cg_double(step_s);
    if (mine)
        OWN(time_s) += step_s;
    if (NET(rule_count) > 0)
        found |= cg_run_rules(s, mine, step_s, false);
    bool changed = cg_gather_changes(s, found, CG_SWITCHED | CG_SWITCHED_BY_HAND);
    if (mine && (changed || OWN(time_s) == OWN(step_end_s)))
        OWN(phase) = CG_PHASE_START;
}

CG_FN void cg_advance(cg_lane s)
{
    bool mine = OWN(phase) >= CG_PHASE_REPORTED;
    if (JOB(duration_s) == 0 || !cg_anyone(s, mine))
        return;
    cg_plan_step(s);
    for (int i = 0; i < CG_RULE_STEPS_PER_ROUND && cg_anyone(s, OWN(phase) == CG_PHASE_ADVANCE); i++)
        cg_take_rule_step(s, OWN(phase) == CG_PHASE_ADVANCE);
    // The end state is taken ahead of the last solution, which a run that resumes from it then repeats exactly.
    if (JOB(end_state_at) != 0 || JOB(writes_kept) != 0) {
        cg_save_state(s, mine && OWN(phase) == CG_PHASE_START && OWN(time_s) == cg_end_s(s));
        cg_barrier(); // before the state changes
    }
}

#endif
