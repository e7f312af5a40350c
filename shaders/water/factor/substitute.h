// Solves for any right-hand side, with the factor that the latest trial or cg_factor_only left. These are team
// functions (engine.h), for a job that has `solves_again`. In the terms of factor.h:
//
//   y_j = (b_j + sum_k w_jk y_k) / d_j    going up        x_k = y_k + sum_i w_ik x_i / d_k    going down
//
// `solution` holds b at the junctions, then y, then x. At the fixed heads it is never written, so they are held at 0.
// So is the last junction of a part that nothing fixes, whose pivot is 0. The matrix is symmetric, so this also solves
// its transpose.
//
// Nothing else is written, and a factor serves any number of solves. It lasts until a link is linearised again, since
// an entry that is one link has that link's slot in `conductance`.
#ifndef CG_WATER_SUBSTITUTE_H
#define CG_WATER_SUBSTITUTE_H

// b_j, with the terms of the levels below.
CG_FN cg_real cg_sum_from_below(cg_lane s, int j)
{
    cg_real sum = LOAD(solution, j);
    CG_GATHER (i, TABLE(row_first, j), TABLE(row_first, j + 1))
        sum += CG_ONCE(i, LOAD(conductance, TABLE(row_pairs, 2 * i))) * LOAD(solution, TABLE(row_pairs, 2 * i + 1));
    return sum;
}

// What junction j holds, with the terms of the columns [first, end) of a panel at their row `at`.
CG_FN cg_real cg_sum_from_panel(cg_lane s, int j, int first, int end, int at)
{
    cg_real sum = LOAD(solution, j);
    int step = TABLE(entry_first, first + 1) - TABLE(entry_first, first);
    for (int k = first, e = at; k < end; k++, step--, e += step)
        sum += CG_ENTRY(e) * LOAD(solution, k);
    return sum;
}

// Adds the terms of junction j's entries [first, end).
CG_FN void cg_add_from_above(cg_lane s, int j, int first, int end, cg_lanes busy)
{
    cg_real sum = cg_uniform(0.0);
    CG_GATHER (e, first, end)
        sum += CG_ONCE(e, LOAD(conductance, TABLE(entry_slot, e))) * LOAD(solution, TABLE(entry_node, e));
    PUT(solution, j, LOAD(solution, j) + sum * LOAD(inverse, j), busy);
}

CG_FN void cg_solve_stage_up(cg_lane s, int stage, cg_lanes busy)
{
    CG_EACH_OF (panel, TABLE(stage_first, stage), TABLE(stage_first, stage + 1), busy) {
        int first = TABLE(panel_first, panel);
        int end = TABLE(panel_first, panel + 1);
        for (int j = first, at = TABLE(entry_first, first) - 1; j < end; j++, at++)
            PUT(solution, j, cg_sum_from_panel(s, j, first, j, at) * LOAD(inverse, j), busy);
    }
    cg_barrier(); // before the pushes read the panels
    CG_EACH_OF (first, TABLE(stage_push_first, stage), TABLE(stage_push_first, stage + 1), busy) {
        int j = cg_pushed_junction(s, first);
        for (int push = first, end = cg_end_of_pushes(s, stage, first); push < end; push++) {
            int panel = TABLE(pushes, 2 * push);
            int at = TABLE(pushes, 2 * push + 1);
            cg_real sum = cg_sum_from_panel(s, j, TABLE(panel_first, panel), TABLE(panel_first, panel + 1), at);
            PUT(solution, j, sum, busy);
        }
    }
    cg_barrier(); // before the next stage reads its columns
}

// The rows beyond a panel are known, so its columns take those side by side. Within it each waits for the next.
CG_FN void cg_solve_stage_down(cg_lane s, int stage, cg_lanes busy)
{
    for (int panel = TABLE(stage_first, stage); panel < TABLE(stage_first, stage + 1); panel++) {
        int end = TABLE(panel_first, panel + 1);
        CG_EACH_OF (j, TABLE(panel_first, panel), end, busy)
            cg_add_from_above(s, j, cg_first_outer(s, j, end), TABLE(entry_first, j + 1), busy);
    }
    cg_barrier(); // before one thread takes the whole panel
    CG_EACH_OF (panel, TABLE(stage_first, stage), TABLE(stage_first, stage + 1), busy) {
        int end = TABLE(panel_first, panel + 1);
        for (int j = end - 2; j >= TABLE(panel_first, panel); j--)
            cg_add_from_above(s, j, TABLE(entry_first, j), cg_first_outer(s, j, end), busy);
    }
    cg_barrier(); // before the stage below reads this one
}

CG_FN void cg_solve_again(cg_lane s, cg_lanes busy)
{
    for (int level = 0; level < NET(level_count); level++) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            PUT(solution, j, cg_sum_from_below(s, j) * LOAD(inverse, j), busy);
        cg_barrier(); // before the next level reads this one
    }
    CG_EACH_OF (j, CG_CORE_FIRST, NET(junction_count), busy)
        PUT(solution, j, cg_sum_from_below(s, j), busy);
    cg_barrier(); // before the first stage reads the core
    for (int stage = 0; stage < NET(stage_count); stage++)
        cg_solve_stage_up(s, stage, busy);
    for (int stage = NET(stage_count) - 1; stage >= 0; stage--)
        cg_solve_stage_down(s, stage, busy);
    for (int level = NET(level_count) - 1; level >= 0; level--) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            cg_add_from_above(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
        cg_barrier(); // before the level below reads this one
    }
}

#endif
