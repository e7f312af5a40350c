// The heads of a trial, by one thread: up the elimination order and down again. solve.h does this for a workgroup.
#ifndef CG_WATER_SWEEPS_H
#define CG_WATER_SWEEPS_H

// Returns the least pivot.
CG_FN cg_real cg_eliminate(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_uniform(CG_HUGE);
    for (int j = TABLE(level_first, 0); j < CG_CORE_FIRST; j++) {
        cg_row row = cg_gather_row(s, j);
        cg_real pivot = row.ground;
        for (int e = TABLE(entry_first, j), end = TABLE(entry_first, j + 1); e < end; e++)
            pivot += cg_has_own_slot(s, e) ? cg_gather_entry(s, e) : LOAD(conductance, TABLE(entry_slot, e));
        cg_divide_row(s, j, row, pivot, busy);
        least = cg_min(least, pivot);
    }
    return least;
}

// Returns the least pivot.
CG_FN cg_real cg_sweep(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_eliminate(s, busy);
    if (NET(core_count) != 0)
        least = cg_min(least, cg_solve_core(s, busy));
    for (int j = CG_CORE_FIRST - 1; j >= TABLE(level_first, 0); j--)
        cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
    return least;
}

// Of the lanes that have CG_ON_SKELETON, or of those that have not. Sets CG_WEAK where it applies.
CG_FN void cg_find_heads(cg_lane s, bool on_skeleton)
{
    cg_lanes busy = CG_LANES_WHERE(OWN(phase) == CG_PHASE_TRIAL && HAS(CG_ON_SKELETON) == on_skeleton);
    if (JOB(is_split) != 0 || !cg_any_lane(s, busy))
        return;
    cg_real least = cg_sweep(on_skeleton ? s->skeleton : s, busy);
    CG_EACH_LANE
    {
        if (OWN(phase) == CG_PHASE_TRIAL && HAS(CG_ON_SKELETON) == on_skeleton && cg_my_value(s, least) < CG_WEAK_PIVOT)
            OWN(flags) |= CG_WEAK;
    }
}

#endif
