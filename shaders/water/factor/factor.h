// One junction's part in finding the heads of a trial: assembly, factorisation and forward substitution in one step,
// then back substitution. Every value is gathered by the one thread that writes it. factor_only.h and substitute.h
// take the steps apart.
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
//
// Memory traffic bounds the speed, so two things are never written: an entry that is one link and nothing more, whose
// slot is that link's, and the `ground` of a junction with no fixed head below it in the tree, which stays 0.
#ifndef CG_WATER_FACTOR_H
#define CG_WATER_FACTOR_H

// A part that hangs on closed links alone leaves a pivot of 1e-8 for each; few real pivots come near.
#define CG_WEAK_PIVOT CG_RATIO(1, 50000)

CG_STRUCT(cg_row)
{
    cg_real ground, inflow_cfs;
};

CG_FN bool cg_is_grounded(cg_lane s, int j)
{
    return JOB(outflow_kinds) != 0 || TABLE(is_grounded, j) != 0;
}

// A row as far as it has been gathered, which at first is what the outflows put there.
CG_FN cg_row cg_load_row(cg_lane s, int j)
{
    cg_row row;
    row.ground = LOAD(ground, j);
    row.inflow_cfs = LOAD(head_ft, j);
    return row;
}

CG_FN void cg_store_row(cg_lane s, int j, cg_row row, cg_lanes busy)
{
    STORE(ground, j, row.ground);
    PUT(head_ft, j, row.inflow_cfs, busy);
}

// The demand and the links' intercepts.
CG_FN cg_row cg_open_row(cg_lane s, int j)
{
    cg_row row;
    row.ground = JOB(outflow_kinds) != 0 ? LOAD(ground, j) : cg_uniform(0.0);
    row.inflow_cfs = JOB(outflow_kinds) != 0 ? LOAD(head_ft, j) : -LOAD(demand_cfs, j);
    CG_GATHER (i, TABLE(incidence_first, j), TABLE(incidence_first, j + 1))
        row.inflow_cfs += CG_ONCE(i, TABLE(incidence_sign, i)) * LOAD(intercept_cfs, TABLE(incidence_link, i));
    return row;
}

CG_FN cg_row cg_add_pairs(cg_lane s, cg_row row, int first, int end, bool is_grounded)
{
    if (is_grounded) {
        CG_GATHER (i, first, end) {
            cg_real w = CG_ONCE(i, LOAD(conductance, TABLE(row_pairs, 2 * i)));
            row.ground += w * LOAD(ground, TABLE(row_pairs, 2 * i + 1));
            row.inflow_cfs += w * LOAD(head_ft, TABLE(row_pairs, 2 * i + 1));
        }
    } else {
        CG_GATHER (i, first, end) {
            cg_real w = CG_ONCE(i, LOAD(conductance, TABLE(row_pairs, 2 * i)));
            row.inflow_cfs += w * LOAD(head_ft, TABLE(row_pairs, 2 * i + 1));
        }
    }
    return row;
}

CG_FN cg_row cg_gather_row(cg_lane s, int j)
{
    bool is_grounded = cg_is_grounded(s, j);
    int first = TABLE(row_first, j);
    int end = TABLE(row_first, j + 1);
    return cg_add_pairs(s, cg_open_row(s, j), first, end, is_grounded);
}

CG_FN cg_real cg_add_terms(cg_lane s, cg_real w, int first, int end)
{
    CG_GATHER (t, first, end) {
        cg_real share = LOAD(conductance, TABLE(term_triples, 3 * t)) * LOAD(inverse, TABLE(term_triples, 3 * t + 2));
        w += CG_ONCE(t, share) * LOAD(conductance, TABLE(term_triples, 3 * t + 1));
    }
    return w;
}

CG_FN bool cg_has_own_slot(cg_lane s, int entry)
{
    return TABLE(entry_slot, entry) >= CG_FIRST_ENTRY_SLOT;
}

// Of an entry that has a slot of its own.
CG_FN cg_real cg_gather_entry(cg_lane s, int entry)
{
    cg_real w = cg_add_terms(s, cg_uniform(0.0), TABLE(term_first, entry), TABLE(term_first, entry + 1));
    STORE(conductance, CG_FIRST_ENTRY_SLOT + entry, w);
    return w;
}

// Gathers the rows and entries of junctions that do not wait for each other, side by side.
CG_FN void cg_gather_narrow_level(cg_lane s, int first, int end, cg_lanes busy)
{
    int first_entry = TABLE(entry_first, first);
    CG_EACH_OF (task, first, end + TABLE(entry_first, end) - first_entry, busy) {
        if (task < end)
            cg_store_row(s, task, cg_gather_row(s, task), busy);
        else if (cg_has_own_slot(s, first_entry + task - end))
            cg_gather_entry(s, first_entry + task - end);
    }
    cg_barrier(); // before each junction sums its entries
}

CG_FN cg_real cg_sum_entries(cg_lane s, int first, int end)
{
    cg_real sum = cg_uniform(0.0);
    CG_GATHER (e, first, end)
        sum += CG_ONCE(e, LOAD(conductance, TABLE(entry_slot, e)));
    return sum;
}

// Returns the inverse, which is 0 for a pivot of 0.
CG_FN cg_real cg_keep_pivot(cg_lane s, int j, cg_real ground, cg_real pivot)
{
    cg_real inverse = cg_select(cg_is_positive(pivot), 1.0 / pivot, 0.0);
    STORE(inverse, j, inverse);
    if (cg_is_grounded(s, j))
        STORE(ground, j, ground * inverse);
    return inverse;
}

CG_FN void cg_divide_row(cg_lane s, int j, cg_row row, cg_real pivot, cg_lanes busy)
{
    cg_real inverse = cg_keep_pivot(s, j, row.ground, pivot);
    PUT(head_ft, j, cg_select(cg_is_positive(pivot), row.inflow_cfs * inverse, CG_DRAINED_FT), busy);
}

CG_FN void cg_substitute_entries(cg_lane s, int j, int first, int end, cg_lanes busy)
{
    cg_real head_ft = LOAD(head_ft, j);
    cg_real inverse = LOAD(inverse, j);
    cg_real pull = cg_uniform(0.0);
    CG_GATHER (e, first, end)
        pull += CG_ONCE(e, LOAD(conductance, TABLE(entry_slot, e))) * LOAD(head_ft, TABLE(entry_node, e));
    PUT(head_ft, j, head_ft + pull * inverse, busy);
}

#endif
