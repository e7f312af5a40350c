// Taking up a scenario, and setting up each instant: edits, patterns, controls and demands.
#ifndef CG_WATER_START_H
#define CG_WATER_START_H

// The state is one block that begins with flow_cfs, and so is a preset: a cold one, then a warm one.
#define BLOCK(i) STATE(flow_cfs, i)

// A lane that has a whole device leaves its longest loops to spread.comp: the preset is in place before the lane takes
// up a scenario, and the demands are set while it waits.
#ifdef GL_core_profile
#define CG_IS_SPREAD (JOB(share_count) != 0)
#else
#define CG_IS_SPREAD false
#endif

CG_FN void cg_claim_scenario(cg_lane s)
{
    bool is_idle = OWN(phase) == CG_PHASE_IDLE;
    int claimed = cg_team_or(s, is_idle && CG_LEADS ? cg_next_scenario(s) + 1 : 0);
    if (claimed == 0)
        return;
    OWN(scenario) = claimed - 1;
    OWN(phase) = CG_PHASE_LOAD;
    OWN(flags) = JOB(starts_warm) != 0 ? CG_IS_WARM : 0;
    OWN(total_trials) = 0;
}

CG_FN void cg_reset_lane(cg_lane s)
{
    bool mine = OWN(phase) == CG_PHASE_LOAD;
    CG_EACH (i, JOB(carried_size), mine && JOB(start_state_at) != CG_NONE)
        BLOCK(i) = cg_cell(s, JOB(start_state_at) + i);
    CG_EACH (i, NET(tank_count) + NET(regulator_count), mine)
        STATE(ground, NET(junction_slots) + i) = 1.0;
    if (mine && CG_LEADS) {
        STATE(conductance, CG_ONE_SLOT) = 1.0;
        STATE(inverse, NET(junction_count)) = 1.0;
    }
    cg_barrier(); // before the state is read
    if (!mine)
        return;
    OWN(phase) = CG_PHASE_START;
    OWN(flags) |= CG_SWITCHED | (HAS(CG_IS_WARM) ? 0 : CG_SWITCHED_BY_HAND);
    OWN(time_s) = JOB(start_s);
    OWN(next_edit_s) = JOB(edit_count) > 0 ? JOB(start_s) : CG_NEVER_S;
    OWN(instant) = 0;
    OWN(mark) = 0;
    OWN(period) = CG_NONE;
    OWN(departures) = 0;
    OWN(cut_count) = cg_int(STATE(cut_count, 0));
}

CG_FN void cg_copy_preset(cg_lane s, int preset_at, int first, int end, cg_lanes chosen)
{
    CG_EACH_OF (i, first, end, chosen)
        PUT(flow_cfs, i, cg_uniform(INPUT(preset, preset_at + i)), chosen);
}

CG_FN bool cg_loads(cg_lane s, int warm)
{
    return OWN(phase) == CG_PHASE_LOAD && HAS(CG_IS_WARM) == (warm == 1);
}

// Two long arrays are seldom needed: only outflows read a junction's head before a batch's first trial, and the marks
// of cut-off junctions are 0 while their count is.
CG_FN void cg_load_preset(cg_lane s, int warm)
{
    int at = warm * JOB(preset_size);
    int heads_end = JOB(heads_at) + (JOB(is_batch) != 0 && JOB(outflow_kinds) == 0 ? NET(junction_slots) : 0);
    int marks_end = JOB(cut_marks_at) + NET(junction_slots); // where the count lies
    bool starts_cut = INPUT(preset, at + marks_end) != 0.0;
    cg_lanes loading = CG_LANES_WHERE(cg_loads(s, warm));
    cg_copy_preset(s, at, 0, JOB(heads_at), loading);
    cg_copy_preset(s, at, heads_end, JOB(cut_marks_at), loading);
    cg_copy_preset(s, at, JOB(cut_marks_at), marks_end,
                   CG_LANES_WHERE(cg_loads(s, warm) && (starts_cut || OWN(cut_count) > 0)));
    cg_copy_preset(s, at, marks_end, JOB(preset_size), loading);
}

CG_FN void cg_load_scenarios(cg_lane s)
{
    CG_EACH_LANE
    {
        cg_claim_scenario(s);
    }
    if (!cg_any_lane(s, CG_LANES_WHERE(OWN(phase) == CG_PHASE_LOAD)))
        return;
    for (int warm = 0; warm <= JOB(starts_warm) && !CG_IS_SPREAD; warm++)
        cg_load_preset(s, warm);
    cg_barrier(); // before a scenario's own start state overwrites the preset
    CG_EACH_LANE
    {
        cg_reset_lane(s);
    }
}

CG_FN int cg_period_at(cg_lane s, int time_s)
{
    return (time_s + NET(pattern_start_s)) / NET(pattern_step_s);
}

CG_FN double cg_pattern_factor(cg_lane s, int pattern)
{
    int count = cg_int(STATE(series_length, pattern));
    if (count > 0) {
        int at = cg_int(STATE(series_at, pattern));
        return at >= 0 ? INPUT(series, at + OWN(period) % count) : cg_cell(s, -1 - at + OWN(period) % count);
    }
    if (pattern >= NET(pattern_count))
        return 1.0;
    int first = TABLE(factor_first, pattern);
    return TABLE(factors, first + OWN(period) % (TABLE(factor_first, pattern + 1) - first));
}

// A speed pattern's factor is the speed itself, and overrides what controls and rules did before.
CG_FN int cg_start_device(cg_lane s, int k)
{
    if (cg_state_of(s, k) == CG_YIELDED)
        cg_set_state(s, k, CG_ACTIVE);
    int pump = k - NET(pipe_slots);
    if (pump >= NET(pump_count) || STATE(speed_pattern, pump) == 0.0)
        return 0;
    double speed = cg_max(STATE(factor, cg_int(STATE(speed_pattern, pump))), 0.0);
    int state = cg_state_of(s, k);
    return cg_impose(s, k, speed > 0.0 ? CG_OPEN : state > CG_CLOSED ? CG_CLOSED : state, speed, CG_BY_PATTERN, 0);
}

CG_FN void cg_apply_patterns_and_controls(cg_lane s)
{
    bool mine = OWN(phase) == CG_PHASE_START;
    cg_reconsider_inflows(s, mine);
    cg_apply_edits(s, mine && OWN(time_s) >= OWN(next_edit_s));
    if (mine && cg_period_at(s, OWN(time_s)) != OWN(period)) {
        OWN(period) = cg_period_at(s, OWN(time_s));
        OWN(flags) |= CG_NEEDS_DEMANDS;
    }
    CG_EACH (pattern, JOB(pattern_slots), mine && HAS(CG_NEEDS_DEMANDS))
        STATE(factor, pattern) = cg_pattern_factor(s, pattern);
    cg_barrier(); // before the factors are used
    CG_EACH (c, JOB(varies_demand_patterns) * NET(category_count), mine && HAS(CG_NEEDS_DEMANDS))
        STATE(category_factor, c) = STATE(factor, cg_int(STATE(category_pattern, c)));
    CG_EACH (tank, NET(tank_count), mine)
        if (cg_is_reservoir(s, tank))
            STATE(head_ft, TANK_NODE(tank)) =
                STATE(base_head_ft, tank) * STATE(factor, cg_int(STATE(head_pattern, tank)));
    int found = 0;
    CG_EACH (device, NET(device_count), mine)
        found |= cg_start_device(s, NET(pipe_slots) + device);
    cg_barrier(); // before controls override the patterns
    CG_EACH (group, NET(controlled_count), mine)
        found |= cg_apply_controls(s, group);
    cg_gather_changes(s, found, CG_SWITCHED | (HAS(CG_IS_WARM) ? 0 : CG_SWITCHED_BY_HAND));
}

// Returns this thread's share of the positive demands, in quanta. A lane in mid-instant gets the values it has.
CG_FN cg_real cg_set_demands(cg_lane s, cg_lanes stale)
{
    cg_real multiplier = LOAD(parameter, CG_DEMAND_MULTIPLIER);
    cg_real positive_quanta = cg_uniform(0.0);
    CG_EACH_OF (j, 0, NET(junction_count), stale) {
        cg_real extra_cfs = JOB(adds_demand) != 0 ? LOAD(extra_demand_cfs, j) : cg_uniform(0.0);
        cg_real total_cfs = cg_uniform(0.0);
        cg_real positive_cfs = cg_uniform(0.0);
        for (int c = TABLE(category_first, j), end = TABLE(category_first, j + 1); c < end; c++) {
            cg_real base_cfs =
                JOB(varies_demands) != 0 ? LOAD(base_demand_cfs, c) : cg_uniform(TABLE(base_demand_cfs, c));
            cg_real factor =
                JOB(varies_demand_patterns) != 0 ? LOAD(category_factor, c) : LOAD(factor, TABLE(category_pattern, c));
            total_cfs += base_cfs * factor;
            if (NET(reads_system_demand) != 0)
                positive_cfs += cg_max(base_cfs * factor, 0.0);
        }
        STORE(demand_cfs, j, total_cfs * multiplier + extra_cfs);
        if (NET(reads_system_demand) != 0)
            positive_quanta += cg_nearest((positive_cfs * multiplier + cg_max(extra_cfs, 0.0)) * NET(quanta_per_cfs));
    }
    return positive_quanta;
}

// As in EPANET, consumers start with all that they ask for. In a warm start those short of pressure keep what they got
// in the base solution, which it would take several trials to find again. Each thread reads the demands that it wrote.
CG_FN void cg_start_consumers(cg_lane s, cg_lanes starting)
{
    if (JOB(outflow_kinds) == 0)
        return;
    cg_real is_kept = CG_PER_LANE(HAS(CG_IS_WARM) ? STATE(parameter, CG_PRESSURE_DRIVEN) : 0.0);
    cg_real short_ft = cg_select(is_kept != 0.0, LOAD(parameter, CG_REQUIRED_PRESSURE_FT), -CG_HUGE);
    CG_EACH_OF (j, 0, NET(junction_count), starting) {
        cg_real flow_cfs = LOAD(demand_cfs, j);
        if (JOB(starts_warm) != 0) {
            cg_real kept_cfs = cg_min(cg_max(LOAD(outflow_cfs, OUTFLOW(CG_CONSUMERS, j)), 0.0), flow_cfs);
            flow_cfs = cg_select(LOAD(head_ft, j) - TABLE(elevation_ft, j) < short_ft, kept_cfs, flow_cfs);
        }
        PUT(outflow_cfs, OUTFLOW(CG_CONSUMERS, j), flow_cfs, starting);
    }
}

CG_FN void cg_begin_trials(cg_lane s, cg_real positive_quanta)
{
    bool mine = OWN(phase) == CG_PHASE_START;
    if (NET(reads_system_demand) != 0) {
        double total_cfs = cg_team_sum(s, cg_my_value(s, positive_quanta)) / NET(quanta_per_cfs);
        if (mine && HAS(CG_NEEDS_DEMANDS) && CG_LEADS)
            STATE(system_demand_cfs, 0) = total_cfs;
    }
    if (!mine)
        return;
    // An island may have gained or lost its demand.
    if (HAS(CG_NEEDS_DEMANDS) && HAS(CG_HAS_ISLANDS))
        OWN(flags) |= CG_SWITCHED;
    OWN(flags) &= ~(CG_NEEDS_DEMANDS | CG_IS_DAMPED | CG_CONVERGED | CG_UNBALANCED | CG_TRUSTS_CLOSURES | CG_STAYS_CUT);
    OWN(phase) = JOB(share_count) != 0 ? CG_PHASE_WAITING : CG_PHASE_TRIAL;
    OWN(trial) = 0;
    OWN(restarts) = 0;
    OWN(due_trial) = NET(check_frequency);
}

CG_FN void cg_start_instants(cg_lane s)
{
    cg_lanes starting = CG_LANES_WHERE(OWN(phase) == CG_PHASE_START);
    if (!cg_any_lane(s, starting))
        return;
    CG_EACH_LANE
    {
        cg_apply_patterns_and_controls(s);
    }
    cg_real positive_quanta = cg_uniform(0.0);
    if (!CG_IS_SPREAD || NET(reads_system_demand) != 0) {
        positive_quanta = cg_set_demands(s, CG_LANES_WHERE(OWN(phase) == CG_PHASE_START && HAS(CG_NEEDS_DEMANDS)));
        cg_start_consumers(s, starting);
    }
    CG_EACH_LANE
    {
        cg_begin_trials(s, positive_quanta);
    }
}

#endif
