// The two sweeps of a trial over the levels of the elimination: up, to eliminate, and down, to find the heads and
// flows. Junctions of one level do not touch.
//
// A pipe belongs to the end that is eliminated first. In the lowest levels, which are fused, that junction's thread
// also linearises the pipe and moves its flow, while the values are in the cache. The rest take passes of their own.
#ifndef CG_WATER_SWEEPS_H
#define CG_WATER_SWEEPS_H

CG_FN int cg_fused_levels(cg_lane s)
{
    return CG_FUSES ? NET(fused_level_count) : 0;
}

CG_FN int cg_fused_pipes(cg_lane s)
{
    return TABLE(pipe_first, TABLE(level_first, cg_fused_levels(s)));
}

// Returns the least pivot that this thread met.
CG_FN cg_real cg_eliminate(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_uniform(CG_HUGE);
    for (int level = 0; level < NET(level_count); level++) {
        int first = TABLE(level_first, level);
        int end = TABLE(level_first, level + 1);
        bool is_fused = level < cg_fused_levels(s);
        bool is_narrow = !is_fused && 2 * (end - first) <= CG_TEAM_SIZE;
        if (is_narrow)
            cg_gather_narrow_level(s, first, end, busy);
        CG_EACH_OF (j, first, end, busy) {
            int first_entry = TABLE(entry_first, j);
            int end_entry = TABLE(entry_first, j + 1);
            for (int k = TABLE(pipe_first, j), stop = TABLE(pipe_first, j + 1); is_fused && k < stop; k++)
                cg_linearise_pipe(s, k);
            cg_row row = is_narrow ? cg_gathered_row(s, j) : cg_gather_row(s, j);
            for (int e = first_entry; !is_narrow && e < end_entry; e++)
                cg_gather_entry(s, e);
            cg_real pivot = row.ground + cg_sum_entries(s, first_entry, end_entry);
            cg_divide_row(s, j, row, pivot, busy);
            least = cg_min(least, pivot);
        }
        cg_barrier(); // before the next level reads this one
    }
    return least;
}

CG_FN double cg_damping(cg_lane s)
{
    return HAS(CG_IS_DAMPED) ? CG_RATIO(6, 10) : 1.0;
}

CG_FN cg_movement cg_update_pipe(cg_lane s, int k, cg_wide damping, cg_lanes busy, cg_movement moved)
{
    cg_wide flow_cfs = WIDE(flow_cfs, k);
    cg_wide conductance = WIDE(conductance, k);
    cg_wide change_cfs = damping * (flow_cfs - WIDE(intercept_cfs, k) - conductance * cg_pipe_drop_ft(s, k));
    WIDE_PUT(flow_cfs, k, flow_cfs - change_cfs, busy);
    moved = cg_add_movement(s, moved, flow_cfs - change_cfs, change_cfs);
    if (JOB(starts_warm) != 0) {
        // The tangent misses a loss r q^2 by r dq^2; under Darcy-Weisbach the friction factor is seldom above 1/16.
        double curvature = NET(headloss) == CG_DARCY_WEISBACH ? 0.0625 : 1.0;
        cg_wide doubt_ft = (curvature * WIDE_LINK(resistance, k) + WIDE_LINK(minor, k)) * change_cfs * change_cfs;
        moved.head_doubt_ft = cg_max(moved.head_doubt_ft, cg_select(conductance > CG_SHUT, doubt_ft, 0.0));
    }
    return moved;
}

// Moves the pipes from `first` on, and the outflows, to the new heads.
CG_FN cg_movement cg_update_flows(cg_lane s, int first, cg_lanes busy, cg_movement moved)
{
    cg_wide damping = cg_splat(CG_PER_LANE(cg_damping(s)));
    CG_EACH_WIDE (i, NET(pipe_slots) - first, busy)
        moved = cg_update_pipe(s, first + i, damping, busy, moved);
    if (JOB(outflow_kinds) != 0) {
        CG_EACH_WIDE (j, NET(junction_slots), busy)
            moved = cg_update_outflows(s, j, damping, busy, moved);
    }
    return moved;
}

CG_FN cg_movement cg_substitute(cg_lane s, cg_lanes busy)
{
    // With no core above it, the last level has no entries.
    int level = NET(level_count) - (NET(core_count) != 0 ? 1 : 2);
    for (; level >= cg_fused_levels(s); level--) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
        cg_barrier(); // before the level below reads these heads
    }
    cg_wide damping = cg_splat(CG_PER_LANE(cg_damping(s)));
    cg_movement moved = cg_no_movement(cg_splat(0.0));
    for (; level >= 0; level--) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy) {
            int first_pipe = TABLE(pipe_first, j);
            int end_pipe = TABLE(pipe_first, j + 1);
            cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
            for (int k = first_pipe; k < end_pipe; k++)
                moved = cg_update_pipe(s, k, damping, busy, moved);
        }
        cg_barrier(); // likewise
    }
    return cg_update_flows(s, cg_fused_pipes(s), busy, moved);
}

#endif
