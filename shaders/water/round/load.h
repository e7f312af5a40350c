// Taking up a scenario: claiming it, and putting the preset, or what was kept of the scenario, into the lane's state.
// The job's presets are a cold one and then a warm one.
#ifndef CG_WATER_LOAD_H
#define CG_WATER_LOAD_H

#define MY_KEPT(i) KEPT(OWN(scenario) * (CG_KEPT_COUNTERS + JOB(kept_size)) + (i))

// A lane that has a whole device leaves its longest loops to spread.comp: the preset is in place before the lane takes
// up a scenario, and the demands are set while it waits.
#ifdef GL_core_profile
#define CG_IS_SPREAD (JOB(is_split) != 0)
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
    OWN(ring_row) = OWN(scenario) % JOB(ring_size);
    OWN(phase) = CG_PHASE_LOAD;
    OWN(flags) = JOB(starts_warm) != 0 ? CG_IS_WARM : 0;
    OWN(total_trials) = 0;
}

CG_FN bool cg_takes_up_kept(cg_lane s)
{
    return JOB(kept_count) != 0 && OWN(phase) == CG_PHASE_LOAD && INPUT(has_started, OWN(scenario)) != 0;
}

// 0 for none, 1 for the cold one, or 2.
CG_FN int cg_wanted_preset(cg_lane s)
{
    return OWN(phase) != CG_PHASE_LOAD || cg_takes_up_kept(s) ? 0 : HAS(CG_IS_WARM) ? 2 : 1;
}

// A scenario that has stopped goes straight to reporting that again.
CG_FN void cg_resume_kept(cg_lane s)
{
    OWN(flags) |= CG_IS_RESUMED;
    OWN(time_s) = cg_int(MY_KEPT(CG_KEPT_TIME_S));
    OWN(edits_from_s) = cg_int(MY_KEPT(CG_KEPT_EDITS_FROM_S));
    OWN(departures) = cg_int(MY_KEPT(CG_KEPT_DEPARTURES));
    if (MY_KEPT(CG_KEPT_HAS_STOPPED) != 0.0) {
        OWN(phase) = CG_PHASE_SOLVED;
        OWN(flags) |= CG_UNBALANCED;
        OWN(error) = CG_HUGE;
    }
}

CG_FN void cg_reset_lane(cg_lane s)
{
    bool mine = OWN(phase) == CG_PHASE_LOAD;
    bool is_kept = cg_takes_up_kept(s);
    CG_EACH (i, JOB(carried_size), mine && JOB(start_state_at) != CG_NONE)
        BLOCK(i) = cg_cell(s, JOB(start_state_at) + i);
    CG_EACH (i, JOB(preset_size), is_kept)
        BLOCK(i) = i < JOB(kept_size) ? MY_KEPT(CG_KEPT_COUNTERS + i) : INPUT(preset, i);
    CG_EACH (i, NET(tank_count) + NET(regulator_count), mine)
        STATE(ground, NET(junction_slots) + i) = 1.0;
    if (mine && CG_LEADS) {
        STATE(conductance, CG_ONE_SLOT) = 1.0;
        STATE(inverse, NET(junction_count)) = 1.0;
    }
    cg_barrier(); // before the state is read
    if (!mine)
        return;
    OWN(flags) |= JOB(shares_demands) != 0 && OWN(preset) == cg_wanted_preset(s) ? CG_HAS_DEMANDS : 0;
    OWN(preset) = cg_wanted_preset(s);
    OWN(phase) = CG_PHASE_START;
    OWN(flags) |=
        CG_SWITCHED | (HAS(CG_IS_WARM) ? 0 : CG_SWITCHED_BY_HAND) | (JOB(is_resumed) != 0 ? CG_IS_RESUMED : 0);
    OWN(time_s) = JOB(start_s);
    OWN(edits_from_s) = CG_NONE;
    OWN(instant) = 0;
    OWN(mark) = 0;
    OWN(period) = CG_NONE;
    OWN(departures) = 0;
    OWN(quirks) = 0;
    OWN(cut_count) = cg_int(STATE(cut_count, 0));
    if (is_kept)
        cg_resume_kept(s);
    OWN(start_s) = OWN(time_s);
    OWN(next_edit_s) = JOB(edit_count) > 0 ? OWN(time_s) : CG_NEVER_S;
}

CG_FN void cg_copy_preset(cg_lane s, int preset_at, int first, int end, cg_lanes chosen)
{
    CG_EACH_OF (i, first, end, chosen)
        PUT(head_ft, i, cg_uniform(INPUT(preset, preset_at + i)), chosen);
}

CG_FN void cg_restore_block(cg_lane s, int preset_at, int block, cg_lanes chosen)
{
    cg_real flag = LOAD(is_changed, block);
    if (!cg_in_any_lane(flag != 0.0))
        return;
    int first = JOB(sparse_at) + block * CG_SPARSE_BLOCK;
    int end = first + CG_SPARSE_BLOCK < JOB(sparse_end) ? first + CG_SPARSE_BLOCK : JOB(sparse_end);
    CG_GATHER_BY (8, i, first, cg_in_any_lane(flag > 0.0) ? end : first)
        PUT(head_ft, i, cg_uniform(INPUT(preset, preset_at + i)), chosen);
    PUT(is_changed, block, cg_select(flag > 0.0, cg_uniform(-1.0), 0.0), chosen);
}

CG_FN void cg_load_preset(cg_lane s, int preset)
{
    int at = (preset - 1) * JOB(preset_size);
    cg_lanes again = CG_LANES_WHERE(cg_wanted_preset(s) == preset && OWN(preset) == preset);
    cg_copy_preset(s, at, JOB(outflow_kinds) == 0 ? NET(junction_slots) : 0, JOB(sparse_at), again);
    cg_copy_preset(s, at, JOB(sparse_end), JOB(preset_size), again);
    CG_EACH_OF (block, 0, CG_BLOCKS_OF_SPARSE, again)
        cg_restore_block(s, at, block, again);
    cg_lanes anew = CG_LANES_WHERE(cg_wanted_preset(s) == preset && OWN(preset) != preset);
    if (!cg_any_lane(s, anew))
        return;
    cg_regroup(s, anew);
    cg_copy_preset(s, at, 0, JOB(preset_size), anew);
    cg_ungroup(s, anew);
}

// Bulk edits cost a group as much for one lane as for all. So steady scenarios that have them start together: idle
// lanes wait for most of the rest, but not for those that are slow to converge.
CG_FN bool cg_has_quorum(cg_lane s)
{
    const int slow_trials = 10;
    if (JOB(bulk_edit_count) == 0 || JOB(duration_s) > 0)
        return true;
    cg_lanes awaited = CG_LANES_WHERE(OWN(phase) != CG_PHASE_IDLE && OWN(total_trials) < slow_trials);
    return 8 * cg_count_lanes(s, awaited) <= CG_GROUP_LANES;
}

CG_FN void cg_load_scenarios(cg_lane s)
{
    if (cg_has_quorum(s)) {
        CG_EACH_LANE
        {
            cg_claim_scenario(s);
        }
    }
    if (!cg_any_lane(s, CG_LANES_WHERE(OWN(phase) == CG_PHASE_LOAD)))
        return;
    for (int preset = 1; preset <= 1 + JOB(starts_warm) && !CG_IS_SPREAD; preset++)
        cg_load_preset(s, preset);
    cg_barrier(); // before a scenario's own start state overwrites the preset
    CG_EACH_LANE
    {
        cg_reset_lane(s);
    }
}

#endif
