// The elimination of a large network's dense core, panel by panel (daemon/linalg/direct/panels.h). It is the star-mesh
// transform of factor.h on the same arrays, but finds its products from the panels' shapes, without term lists.
//
// An entry is named by its index in the panel's first column; the same row lies further on in each later column.
// `outer` holds a column's conductance to all the rows beyond its panel. It is carried along like `ground`, so that
// a pivot is a short sum.
#ifndef CG_WATER_CORE_H
#define CG_WATER_CORE_H

#define CG_CORE_FIRST (NET(junction_count) - NET(core_count))
#define CG_ROWS_AT_ONCE 4

// Adds to the entry of column j whose row is that of the panel's entry e. The rows [first, end) of the panel are among
// the column's, so it lies no nearer to either end of the column than e does to those.
CG_FN void cg_add_to_entry(cg_lane s, int j, int e, int first, int end, cg_real w)
{
    if (e >= end)
        return;
    int node = TABLE(entry_node, e);
    int low = TABLE(entry_first, j) + e - first;
    int high = TABLE(entry_first, j + 1) + e - end;
    while (low < high) {
        int middle = (low + high) >> 1;
        bool is_before = TABLE(entry_node, middle) < node;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    STORE(conductance, CG_FIRST_ENTRY_SLOT + low, CG_ENTRY(low) + w);
}

// The effect of the eliminated columns [first, end) of a panel on four entries of the column at their row `at`.
CG_FN void cg_push_entries(cg_lane s, int first, int end, int at, int e)
{
    int rows_end = TABLE(entry_first, first + 1);
    cg_real w0 = cg_uniform(0.0);
    cg_real w1 = w0;
    cg_real w2 = w0;
    cg_real w3 = w0;
    for (int k = first, shift = 0, step = rows_end - TABLE(entry_first, first); k < end; k++, step--, shift += step) {
        cg_real share = CG_ENTRY(at + shift) * LOAD(inverse, k);
        w0 += share * CG_ENTRY(e + shift);
        w1 += share * CG_ENTRY(e + shift + 1); // these may lie past the column, and are then dropped
        w2 += share * CG_ENTRY(e + shift + 2);
        w3 += share * CG_ENTRY(e + shift + 3);
    }
    for (int i = 0; i < CG_ROWS_AT_ONCE; i++)
        cg_add_to_entry(s, TABLE(entry_node, at), e + i, at + 1, rows_end,
                        i == 0   ? w0
                        : i == 1 ? w1
                        : i == 2 ? w2
                                 : w3);
}

// Their effect on that junction's ground and inflow.
CG_FN void cg_push_row(cg_lane s, int first, int end, int at, cg_lanes busy)
{
    int j = TABLE(entry_node, at);
    cg_real ground = LOAD(ground, j);
    cg_real inflow_cfs = LOAD(head_ft, j);
    cg_real outer = LOAD(outer, j - CG_CORE_FIRST);
    int step = TABLE(entry_first, first + 1) - TABLE(entry_first, first);
    for (int k = first, e = at; k < end; k++, step--, e += step) {
        ground += CG_ENTRY(e) * LOAD(ground, k);
        inflow_cfs += CG_ENTRY(e) * LOAD(head_ft, k);
        outer += CG_ENTRY(e) * LOAD(outer, k - CG_CORE_FIRST);
    }
    STORE(ground, j, ground);
    PUT(head_ft, j, inflow_cfs, busy);
    STORE(outer, j - CG_CORE_FIRST, outer);
}

CG_FN void cg_push(cg_lane s, int first, int end, int at, cg_lanes busy)
{
    for (int e = at + 1; e < TABLE(entry_first, first + 1); e += CG_ROWS_AT_ONCE)
        cg_push_entries(s, first, end, at, e);
    cg_push_row(s, first, end, at, busy);
}

CG_FN void cg_push_panel(cg_lane s, int push, cg_lanes busy)
{
    int panel = TABLE(pushes, 2 * push);
    cg_push(s, TABLE(panel_first, panel), TABLE(panel_first, panel + 1), TABLE(pushes, 2 * push + 1), busy);
}

CG_FN int cg_pushed_junction(cg_lane s, int push)
{
    return TABLE(entry_node, TABLE(pushes, 2 * push + 1));
}

// A stage's pushes to one junction are neighbours, and one thread makes them all. Returns where they end if `push` is
// the first of them, and otherwise `push`.
CG_FN int cg_end_of_pushes(cg_lane s, int stage, int push)
{
    int j = cg_pushed_junction(s, push);
    if (push > TABLE(stage_push_first, stage) && cg_pushed_junction(s, push - 1) == j)
        return push;
    int stage_end = TABLE(stage_push_first, stage + 1);
    int end = push + 1;
    while (end < stage_end && cg_pushed_junction(s, end) == j)
        end++;
    return end;
}

// Where the rows of column j that lie beyond its panel begin.
CG_FN int cg_first_outer(cg_lane s, int j, int panel_end)
{
    return TABLE(entry_first, j) + panel_end - 1 - j;
}

// Returns the least pivot.
CG_FN cg_real cg_eliminate_panel(cg_lane s, int panel, cg_lanes busy)
{
    int first = TABLE(panel_first, panel);
    int end = TABLE(panel_first, panel + 1);
    cg_real least = cg_uniform(CG_HUGE);
    for (int j = first; j < end; j++) {
        STORE(outer, j - CG_CORE_FIRST, cg_sum_entries(s, cg_first_outer(s, j, end), TABLE(entry_first, j + 1)));
        if (j > first)
            cg_push(s, first, j, TABLE(entry_first, first) + j - first - 1, busy);
        cg_row row = cg_load_row(s, j);
        cg_real outer = LOAD(outer, j - CG_CORE_FIRST);
        cg_real pivot = row.ground + outer + cg_sum_entries(s, TABLE(entry_first, j), cg_first_outer(s, j, end));
        cg_divide_row(s, j, row, pivot, busy);
        STORE(outer, j - CG_CORE_FIRST, outer * LOAD(inverse, j));
        least = cg_min(least, pivot);
    }
    return least;
}

// Once the levels are eliminated. Returns the least pivot.
CG_FN cg_real cg_solve_core(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_uniform(CG_HUGE);
    cg_gather_narrow_level(s, CG_CORE_FIRST, NET(junction_count), busy);
    for (int stage = 0; stage < NET(stage_count); stage++) {
        for (int panel = TABLE(stage_first, stage); panel < TABLE(stage_first, stage + 1); panel++)
            least = cg_min(least, cg_eliminate_panel(s, panel, busy));
        for (int push = TABLE(stage_push_first, stage); push < TABLE(stage_push_first, stage + 1); push++)
            cg_push_panel(s, push, busy);
    }
    for (int j = NET(junction_count) - 1; j >= CG_CORE_FIRST; j--)
        cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
    return least;
}

#endif
