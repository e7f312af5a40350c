// Taking up a scenario: claiming it, and putting the preset into the lane's state.
#ifndef CG_WATER_LOAD_H
#define CG_WATER_LOAD_H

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

CG_FN int cg_wanted_preset(cg_lane s)
{
    return OWN(phase) != CG_PHASE_LOAD ? 0 : HAS(CG_IS_WARM) ? 2 : 1;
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
    OWN(preset) = cg_wanted_preset(s);
    OWN(phase) = CG_PHASE_START;
    OWN(flags) |= CG_SWITCHED | (HAS(CG_IS_WARM) ? 0 : CG_SWITCHED_BY_HAND);
    OWN(time_s) = JOB(start_s);
    OWN(next_edit_s) = JOB(edit_count) > 0 ? JOB(start_s) : CG_NEVER_S;
    OWN(instant) = 0;
    OWN(mark) = 0;
    OWN(period) = CG_NONE;
    OWN(departures) = 0;
    OWN(quirks) = 0;
    OWN(cut_count) = cg_int(STATE(cut_count, 0));
}

CG_FN void cg_copy_span(cg_lane s, int preset_at, int first, int length, cg_lanes chosen)
{
    CG_EACH_OF (i, first, first + length, chosen)
        PUT(flow_cfs, i, cg_uniform(INPUT(preset, preset_at + i)), chosen);
}

CG_FN void cg_restore_block(cg_lane s, int preset_at, int block, cg_lanes chosen)
{
    for (int span = 0; span < JOB(sparse_count); span++) {
        int first = INPUT(sparse_spans, 2 * span) + block * CG_TOUCH_BLOCK;
        int end = INPUT(sparse_spans, 2 * span) + INPUT(sparse_spans, 2 * span + 1);
        for (int i = first; i < end && i < first + CG_TOUCH_BLOCK; i++)
            PUT(flow_cfs, i, cg_uniform(INPUT(preset, preset_at + i)), chosen);
    }
    PUT(is_touched, block, cg_uniform(0.0), chosen);
}

CG_FN void cg_load_preset(cg_lane s, int preset)
{
    int at = (preset - 1) * JOB(preset_size);
    cg_lanes anew = CG_LANES_WHERE(cg_wanted_preset(s) == preset && OWN(preset) != preset);
    cg_lanes again = CG_LANES_WHERE(cg_wanted_preset(s) == preset && OWN(preset) == preset);
    cg_copy_span(s, at, 0, JOB(preset_size), anew);
    for (int span = 0; span < JOB(renewed_count); span++)
        cg_copy_span(s, at, INPUT(renewed_spans, 2 * span), INPUT(renewed_spans, 2 * span + 1), again);
    CG_EACH_OF (block, 0, JOB(touch_count), again)
        if (cg_in_any_lane(LOAD(is_touched, block) > 0.0))
            cg_restore_block(s, at, block, again);
}

CG_FN void cg_load_scenarios(cg_lane s)
{
    CG_EACH_LANE
    {
        cg_claim_scenario(s);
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
