// The heads of a trial, by one thread: up the elimination order and down again. solve.h does this for a workgroup.
#ifndef CG_WATER_SWEEPS_H
#define CG_WATER_SWEEPS_H

// Returns the least pivot.
CG_FN cg_real cg_eliminate(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_uniform(CG_HUGE);
    for (int j = 0; j < CG_CORE_FIRST; j++) {
        cg_row row = cg_gather_row(s, j);
        cg_real pivot = row.ground;
        for (int e = TABLE(entry_first, j), end = TABLE(entry_first, j + 1); e < end; e++)
            pivot += cg_has_own_slot(s, e) ? cg_gather_entry(s, e) : LOAD(conductance, TABLE(entry_slot, e));
        cg_divide_row(s, j, row, pivot, busy);
        least = cg_min(least, pivot);
    }
    return least;
}

// Sets CG_WEAK where it applies.
CG_FN void cg_find_heads(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_eliminate(s, busy);
    if (NET(core_count) != 0)
        least = cg_min(least, cg_solve_core(s, busy));
    for (int j = CG_CORE_FIRST - 1; j >= 0; j--)
        cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
    CG_EACH_LANE
    {
        if (OWN(phase) == CG_PHASE_TRIAL && cg_my_value(s, least) < CG_WEAK_PIVOT)
            OWN(flags) |= CG_WEAK;
    }
}

#endif
