// The elimination of factor.h and core.h without a right-hand side: it reads no inflow and moves no head. These are
// team functions (engine.h).
//
// It takes the links' `conductance` and, in a job with outflows, theirs in `ground`, as linearising leaves them. Like
// the sweep of a trial, it overwrites `ground`, and on a CPU also the factor of the group's lanes that are not busy.
#ifndef CG_WATER_FACTOR_ONLY_H
#define CG_WATER_FACTOR_ONLY_H

// Gathers a junction's entries, and returns its conductance to the fixed heads.
CG_FN cg_real cg_gather_column(cg_lane s, int j)
{
    for (int e = TABLE(entry_first, j), end = TABLE(entry_first, j + 1); e < end; e++)
        if (cg_has_own_slot(s, e))
            cg_gather_entry(s, e);
    cg_row row;
    row.ground = JOB(outflow_kinds) != 0 ? LOAD(ground, j) : cg_uniform(0.0);
    row.inflow_cfs = cg_uniform(0.0);
    return cg_add_pairs(s, row, TABLE(row_first, j), TABLE(row_first, j + 1), cg_is_grounded(s, j)).ground;
}

CG_FN void cg_close_column(cg_lane s, int j, cg_real ground)
{
    cg_keep_pivot(s, j, ground, ground + cg_sum_entries(s, TABLE(entry_first, j), TABLE(entry_first, j + 1)));
}

// Eliminates the levels, and assembles the core.
CG_FN void cg_factor_levels(cg_lane s, cg_lanes busy)
{
    for (int level = 0; level < NET(level_count); level++) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            cg_close_column(s, j, cg_gather_column(s, j));
        cg_barrier(); // before the next level reads this one
    }
    CG_EACH_OF (j, CG_CORE_FIRST, NET(junction_count), busy)
        STORE(ground, j, cg_gather_column(s, j));
    cg_barrier(); // before the first stage reads the core
}

// The ground of junction j, with what the eliminated columns [first, end) of a panel add at their row `at`.
CG_FN cg_real cg_pushed_ground(cg_lane s, int j, int first, int end, int at)
{
    cg_real ground = LOAD(ground, j);
    int step = TABLE(entry_first, first + 1) - TABLE(entry_first, first);
    for (int k = first, e = at; k < end; k++, step--, e += step)
        ground += CG_ENTRY(e) * LOAD(ground, k);
    return ground;
}

CG_FN void cg_factor_panel(cg_lane s, int panel, cg_lanes busy)
{
    int first = TABLE(panel_first, panel);
    for (int j = first; j < TABLE(panel_first, panel + 1); j++) {
        int at = TABLE(entry_first, first) + j - first - 1;
        int row_count = j > first ? TABLE(entry_first, first + 1) - at - 1 : 0;
        CG_EACH_OF (i, 0, (row_count + CG_ROWS_AT_ONCE - 1) / CG_ROWS_AT_ONCE, busy)
            cg_push_entries(s, first, j, at, at + 1 + CG_ROWS_AT_ONCE * i);
        cg_barrier(); // before the column is summed
        CG_EACH_OF (column, j, j + 1, busy)
            cg_close_column(s, column, cg_pushed_ground(s, column, first, column, at));
        cg_barrier(); // before the next column reads its pivot
    }
}

CG_FN void cg_push_conductances(cg_lane s, int push)
{
    int first = TABLE(panel_first, TABLE(pushes, 2 * push));
    int end = TABLE(panel_first, TABLE(pushes, 2 * push) + 1);
    int at = TABLE(pushes, 2 * push + 1);
    int j = cg_pushed_junction(s, push);
    // Read ahead of the loop: after it, llvmpipe gives a value read in its condition only to the threads that left
    // last.
    int rows_end = TABLE(entry_first, first + 1);
    for (int e = at + 1; e < rows_end; e += CG_ROWS_AT_ONCE)
        cg_push_entries(s, first, end, at, e);
    STORE(ground, j, cg_pushed_ground(s, j, first, end, at));
}

CG_FN void cg_factor_stage(cg_lane s, int stage, cg_lanes busy)
{
    for (int panel = TABLE(stage_first, stage); panel < TABLE(stage_first, stage + 1); panel++)
        cg_factor_panel(s, panel, busy);
    CG_EACH_OF (first, TABLE(stage_push_first, stage), TABLE(stage_push_first, stage + 1), busy)
        for (int push = first, end = cg_end_of_pushes(s, stage, first); push < end; push++)
            cg_push_conductances(s, push);
    cg_barrier(); // before the next stage reads its columns
}

CG_FN void cg_factor_only(cg_lane s, cg_lanes busy)
{
    cg_factor_levels(s, busy);
    for (int stage = 0; stage < NET(stage_count); stage++)
        cg_factor_stage(s, stage, busy);
}

#endif
