// The heads of one trial: assembly, factorisation and forward substitution in one sweep over the levels of the
// elimination, then back substitution. Junctions of one level do not touch, and every value is gathered by the one
// thread that writes it.
//
// The matrix is a network of conductances, and eliminating junction k leaves another one (the star-mesh transform).
// With w the conductances, g those to fixed heads, b the inflows, and the pivot d_k = g_k + sum_i w_ik:
//
//   w_ij += w_ik w_jk / d_k        g_j += w_jk g_k / d_k        b_j += w_jk b_k / d_k
//   H_k = b_k / d_k + sum_i w_ik H_i / d_k
//
// Unlike Cholesky's, this pivot is found without subtracting (Grassmann, Taksar and Heyman, 1985), so it keeps its
// digits when conductances span 1e-8 to 1e8, and is zero exactly when nothing fixes the heads of a part.
// `ground` holds g / d and `head_ft` holds b / d until it holds H. A fixed-head node has 1 and H there, so a link to
// it is one more term of the row.
#ifndef CG_WATER_FACTOR_H
#define CG_WATER_FACTOR_H

CG_STRUCT(cg_row)
{
    cg_real ground, inflow_cfs;
};

CG_FN cg_row cg_gather_row(cg_lane s, int j)
{
    cg_row row;
    row.ground = JOB(outflow_kinds) != 0 ? LOAD(ground, j) : cg_uniform(0.0);
    row.inflow_cfs = JOB(outflow_kinds) != 0 ? LOAD(head_ft, j) : -LOAD(demand_cfs, j);
    for (int i = TABLE(incidence_first, j), end = TABLE(incidence_first, j + 1); i < end; i++)
        row.inflow_cfs += TABLE(incidence_sign, i) * LOAD(intercept_cfs, TABLE(incidence_link, i));
    for (int i = TABLE(row_first, j), end = TABLE(row_first, j + 1); i < end; i++) {
        cg_real w = LOAD(conductance, TABLE(row_pairs, 2 * i));
        int k = TABLE(row_pairs, 2 * i + 1);
        row.ground += w * LOAD(ground, k);
        row.inflow_cfs += w * LOAD(head_ft, k);
    }
    return row;
}

CG_FN cg_real cg_gather_entry(cg_lane s, int entry)
{
    cg_real w = LOAD(conductance, TABLE(entry_link, entry));
    for (int t = TABLE(term_first, entry), end = TABLE(term_first, entry + 1); t < end; t++) {
        cg_real share = LOAD(conductance, TABLE(term_triples, 3 * t)) * LOAD(inverse, TABLE(term_triples, 3 * t + 2));
        w += share * LOAD(conductance, TABLE(term_triples, 3 * t + 1));
    }
    STORE(conductance, CG_FIRST_ENTRY_SLOT + entry, w);
    return w;
}

CG_FN void cg_divide_row(cg_lane s, int j, cg_row row, cg_real pivot, cg_lanes busy)
{
    cg_real inverse = cg_select(pivot > 0.0, 1.0 / pivot, 0.0);
    STORE(inverse, j, inverse);
    STORE(ground, j, row.ground * inverse);
    PUT(head_ft, j, cg_select(pivot > 0.0, row.inflow_cfs * inverse, CG_DRAINED_FT), busy);
}

// With fewer junctions than threads, a level's rows and entries are gathered side by side first.
CG_FN void cg_gather_narrow_level(cg_lane s, int first, int end, cg_lanes busy)
{
    int first_entry = TABLE(entry_first, first);
    CG_EACH_OF (task, first, end + TABLE(entry_first, end) - first_entry, busy) {
        if (task < end) {
            cg_row row = cg_gather_row(s, task);
            STORE(ground, task, row.ground);
            PUT(head_ft, task, row.inflow_cfs, busy);
        } else {
            cg_gather_entry(s, first_entry + task - end);
        }
    }
    cg_barrier(); // before each junction sums its entries
}

// Returns the least pivot that this thread met.
CG_FN cg_real cg_eliminate(cg_lane s, cg_lanes busy)
{
    cg_real least = cg_uniform(CG_HUGE);
    for (int level = 0; level < NET(level_count); level++) {
        int first = TABLE(level_first, level);
        int end = TABLE(level_first, level + 1);
        bool is_narrow = 2 * (end - first) <= CG_TEAM_SIZE;
        if (is_narrow)
            cg_gather_narrow_level(s, first, end, busy);
        CG_EACH_OF (j, first, end, busy) {
            cg_row row;
            if (is_narrow) {
                row.ground = LOAD(ground, j);
                row.inflow_cfs = LOAD(head_ft, j);
            } else {
                row = cg_gather_row(s, j);
            }
            cg_real pivot = row.ground;
            for (int e = TABLE(entry_first, j), stop = TABLE(entry_first, j + 1); e < stop; e++)
                pivot += is_narrow ? LOAD(conductance, CG_FIRST_ENTRY_SLOT + e) : cg_gather_entry(s, e);
            cg_divide_row(s, j, row, pivot, busy);
            least = cg_min(least, pivot);
        }
        cg_barrier(); // before the next level reads this one
    }
    return least;
}

CG_FN void cg_substitute_entries(cg_lane s, int j, int first, int end, cg_lanes busy)
{
    cg_real pull = cg_uniform(0.0);
    for (int e = first; e < end; e++)
        pull += LOAD(conductance, CG_FIRST_ENTRY_SLOT + e) * LOAD(head_ft, TABLE(entry_node, e));
    PUT(head_ft, j, LOAD(head_ft, j) + pull * LOAD(inverse, j), busy);
}

CG_FN void cg_substitute(cg_lane s, cg_lanes busy)
{
    // With no core above it, the last level has no entries.
    for (int level = NET(level_count) - (NET(core_count) != 0 ? 1 : 2); level >= 0; level--) {
        CG_EACH_OF (j, TABLE(level_first, level), TABLE(level_first, level + 1), busy)
            cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), busy);
        cg_barrier(); // before the level below reads these heads
    }
}

#endif
