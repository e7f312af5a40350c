// Setting up each instant: edits, patterns, controls and demands.
#ifndef CG_WATER_START_H
#define CG_WATER_START_H

CG_FN int cg_period_at(cg_lane s, int time_s)
{
    return (time_s + NET(pattern_start_s)) / NET(pattern_step_s);
}

CG_FN double cg_pattern_factor(cg_lane s, int pattern, int period)
{
    int count = cg_int(STATE(series_length, pattern));
    if (count > 0) {
        int at = cg_int(STATE(series_at, pattern));
        return at >= 0 ? INPUT(series, at + period % count) : cg_cell(s, -1 - at + period % count);
    }
    if (pattern >= NET(pattern_count))
        return 1.0;
    int first = TABLE(factor_first, pattern);
    return TABLE(factors, first + period % (TABLE(factor_first, pattern + 1) - first));
}

// Whether what a control or rule did to a pump should outlast its pattern's present factor. A stop lasts until the
// pattern itself starts the pump, a speed until the factor changes, and a plain start hands the pump back.
CG_FN bool cg_order_stands(cg_lane s, int k, int pattern, double speed)
{
    double ordered = cg_setting_of(s, k);
    double speed_before =
        cg_max(cg_pattern_factor(s, pattern, cg_period_at(s, OWN(time_s) - (OWN(time_s) > 0 ? 1 : 0))), 0.0);
    // A state of format 1 does not say who set a pump, but only an order can have taken it off the file's own pattern.
    bool was_ordered = HAS(CG_IS_RESUMED) && OWN(instant) == 0 && OWN(time_s) > 0 && ordered != speed_before &&
                       pattern < NET(pattern_count) && STATE(series_length, pattern) == 0.0;
    if (was_ordered && cg_last_order(s, k) == CG_ORDER_NONE)
        cg_record_order(s, k, ordered == 1.0 ? CG_ORDER_STARTED : CG_ORDER_BY_LOGIC);
    int order = cg_last_order(s, k);
    if (order != CG_ORDER_BY_LOGIC && order != CG_ORDER_STARTED)
        return false;
    if (ordered == 0.0)
        return speed_before > 0.0 || speed == 0.0;
    return speed == speed_before && (order == CG_ORDER_BY_LOGIC || ordered != 1.0 || speed == 0.0);
}

// A speed pattern's factor is the speed itself. In EPANET it overrides what controls and rules did before.
CG_FN int cg_follow_speed_pattern(cg_lane s, int k, int pattern)
{
    double speed = cg_max(STATE(factor, pattern), 0.0);
    bool stands = JOB(tracks_orders) != 0 && cg_order_stands(s, k, pattern, speed);
    if (stands && (JOB(is_corrected) != 0 || speed == cg_setting_of(s, k)))
        return 0;
    int state = cg_state_of(s, k);
    int found = cg_impose(s, k, speed > 0.0 ? CG_OPEN : state > CG_CLOSED ? CG_CLOSED : state, speed, CG_BY_PATTERN, 0);
    bool is_scenarios = pattern >= NET(pattern_count);
    if (found != 0 || is_scenarios)
        cg_record_order(s, k, stands ? CG_ORDER_UNDONE : is_scenarios ? CG_ORDER_BY_SCENARIO : CG_ORDER_NONE);
    return found;
}

CG_FN int cg_start_device(cg_lane s, int k)
{
    if (cg_state_of(s, k) == CG_YIELDED)
        cg_set_state(s, k, CG_ACTIVE);
    int pump = k - NET(pipe_slots);
    if (pump >= NET(pump_count) || STATE(speed_pattern, pump) == 0.0)
        return 0;
    return cg_follow_speed_pattern(s, k, cg_int(STATE(speed_pattern, pump)));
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
        STATE(factor, pattern) = cg_pattern_factor(s, pattern, OWN(period));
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

// Returns the junction's positive demands in quanta, if anything reads them.
CG_FN cg_real cg_set_demand(cg_lane s, int j, cg_real multiplier)
{
    cg_real extra_cfs = JOB(varies_added_demand_cfs) != 0 ? LOAD(added_demand_cfs, j) : cg_uniform(0.0);
    cg_real total_cfs = cg_uniform(0.0);
    cg_real positive_cfs = cg_uniform(0.0);
    for (int c = TABLE(category_first, j), end = TABLE(category_first, j + 1); c < end; c++) {
        cg_real base_cfs = JOB(varies_demands) != 0 ? LOAD(base_demand_cfs, c) : cg_uniform(TABLE(base_demand_cfs, c));
        cg_real factor =
            JOB(varies_demand_patterns) != 0 ? LOAD(category_factor, c) : LOAD(factor, TABLE(category_pattern, c));
        total_cfs += base_cfs * factor;
        if (NET(reads_system_demand) != 0)
            positive_cfs += cg_max(base_cfs * factor, 0.0);
    }
    STORE(demand_cfs, j, total_cfs * multiplier + extra_cfs);
    if (NET(reads_system_demand) == 0)
        return positive_cfs;
    return cg_nearest((positive_cfs * multiplier + cg_max(extra_cfs, 0.0)) * NET(quanta_per_cfs));
}

// Returns this thread's share of the positive demands, in quanta. A lane in mid-instant gets the values it has.
CG_FN cg_real cg_set_demands(cg_lane s, cg_lanes stale)
{
    cg_real multiplier = LOAD(parameter, CG_DEMAND_MULTIPLIER);
    cg_real positive_quanta = cg_uniform(0.0);
    CG_EACH_OF (j, 0, NET(junction_count), stale)
        positive_quanta += cg_set_demand(s, j, multiplier);
    return positive_quanta;
}

// In lanes with CG_HAS_DEMANDS.
CG_FN void cg_mend_demands(cg_lane s, cg_lanes chosen)
{
    cg_real multiplier = LOAD(parameter, CG_DEMAND_MULTIPLIER);
    int at = PLACE_OF(added_demand_cfs) - JOB(sparse_at);
    int span = JOB(varies_added_demand_cfs) * NET(junction_count);
    CG_EACH_OF (part, 0, (span + CG_PADDING - 1) / CG_PADDING, chosen) { // each lies within one block
        int end = cg_in_any_lane(LOAD(is_changed, (at + CG_PADDING * part) / CG_SPARSE_BLOCK) != 0.0) ? span : 0;
        for (int j = CG_PADDING * part; j < CG_PADDING * (part + 1) && j < end; j++)
            cg_set_demand(s, j, multiplier);
    }
    cg_barrier(); // before another thread reads them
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
            flow_cfs = cg_select(LOAD(head_ft, j) - LOAD_VARIED(elevation_ft, j) < short_ft, kept_cfs, flow_cfs);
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
    OWN(flags) &= ~(CG_NEEDS_DEMANDS | CG_IS_DAMPED | CG_CONVERGED | CG_UNBALANCED | CG_TRUSTS_CLOSURES | CG_STAYS_CUT |
                    CG_IS_CAUTIOUS | CG_HAS_STARVED);
    OWN(phase) = JOB(is_split) != 0 ? CG_PHASE_WAITING : CG_PHASE_TRIAL;
    OWN(trial) = 0;
    OWN(restarts) = 0;
    OWN(stalls) = 0;
    OWN(due_trial) = NET(check_frequency);
}

CG_FN void cg_start_instants(cg_lane s)
{
    cg_lanes starting = CG_LANES_WHERE(OWN(phase) == CG_PHASE_START);
    if (!cg_any_lane(s, starting))
        return;
    cg_apply_bulk_edits(s);
    CG_EACH_LANE
    {
        cg_apply_patterns_and_controls(s);
    }
    cg_close_absent_pipes(s);
    cg_real positive_quanta = cg_uniform(0.0);
    if (!CG_IS_SPREAD || NET(reads_system_demand) != 0) {
        if (JOB(shares_demands) != 0)
            cg_mend_demands(s, CG_LANES_WHERE(OWN(phase) == CG_PHASE_START && HAS(CG_HAS_DEMANDS)));
        positive_quanta = cg_set_demands(
            s, CG_LANES_WHERE(OWN(phase) == CG_PHASE_START && HAS(CG_NEEDS_DEMANDS) && !HAS(CG_HAS_DEMANDS)));
        cg_start_consumers(s, starting);
    }
    CG_EACH_LANE
    {
        cg_begin_trials(s, positive_quanta);
    }
}

#endif
