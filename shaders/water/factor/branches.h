// A trial with the network's trees and chains taken out of the matrix, which leaves about a third of the junctions:
// the skeleton. It is the same Newton step as the whole matrix gives, and moves less than half the memory. It needs
// fixed demands, so a lane with outflows solves the whole matrix. These are group functions (engine.h).
//
// A pipe's next flow q' loses c + g q', with g the gradient of its law and c = (secant - g) q. In a tree, q' is the
// demand beyond the pipe. Along a chain that takes in x at its start, it is x - D, with D the demand passed so far. So
// the head has fallen by C + R x at each junction, where
//
//   C = sum (c - g D)        R = sum g
//
// and the whole chain is one link of conductance 1 / R. The skeleton finds that in the slot of the chain's first pipe,
// and finds in `intercept_cfs` of a branch's end pipes what they carry if the heads at both ends are equal. Until the
// heads are known, a chain's junction has C in `head_ft`, and the pipe after it has R in `conductance` and -D in
// `intercept_cfs`. Flows are signed as in the pipe; everything else runs along the branch.
#ifndef CG_WATER_BRANCHES_H
#define CG_WATER_BRANCHES_H

// In place of R, where dead links have broken a chain: C is then the fall from its far end, or there is no head.
#define CG_FED_FROM_END (-1.0)
#define CG_NOT_FED (-2.0)
#define CG_STEEP (0.5 / CG_SHUT) // a gradient that only a closed pipe has

#define BRANCH(k, what) TABLE(branch_pipes, CG_BRANCH_##what + (k)*CG_BRANCH_INTS)

// What leaves at the far end of pipe k: the demand, and that of the twigs there.
CG_HOT_FN cg_real cg_drawn_cfs(cg_lane s, int k)
{
    cg_real drawn_cfs = LOAD(demand_cfs, BRANCH(k, FAR));
    for (int stem = BRANCH(k, FIRST_STEM), end = BRANCH(k, END_STEM); stem < end; stem++)
        drawn_cfs += TABLE(branch_sign, stem) * LOAD(intercept_cfs, stem);
    return drawn_cfs;
}

// A closed pipe has a straight, steep law, and a dead one none.
CG_HOT_FN cg_slopes cg_branch_slopes(cg_lane s, int k, cg_real flow_cfs, cg_real code)
{
    cg_slopes slopes = cg_pipe_slopes(s, k, flow_cfs);
    cg_real shut = cg_select(code < cg_double(CG_DEAD), cg_uniform(1.0 / CG_SHUT), 0.0);
    slopes.secant = cg_select(cg_passes_water(code), slopes.secant, shut);
    slopes.gradient = cg_select(cg_passes_water(code), slopes.gradient, shut);
    return slopes;
}

CG_FN void cg_condense_tree(cg_lane s, int tree, bool has_dead, cg_lanes busy)
{
    for (int k = TABLE(branch_first, tree + 1) - 1, first = TABLE(branch_first, tree); k >= first; k--) {
        cg_real flow_cfs = TABLE(branch_sign, k) * cg_drawn_cfs(s, k);
        if (has_dead)
            flow_cfs = cg_select(LOAD(link_code, k) < cg_double(CG_DEAD), flow_cfs, 0.0);
        PUT(intercept_cfs, k, flow_cfs, busy);
    }
}

CG_STRUCT(cg_chain)
{
    cg_real fall_ft, resistance, passed_cfs; // C, R and D
    cg_real first_dead, last_dead;           // pipes; CG_NONE while it is whole
    cg_real taken_cfs;                       // D at the dead ones, which is x
};

// A junction between two dead pipes is cut off, and draws nothing.
CG_FN cg_chain cg_note_dead(cg_chain chain, int k, cg_real code)
{
    cg_mask is_dead = code >= cg_double(CG_DEAD);
    cg_mask is_first = cg_and(is_dead, chain.first_dead < 0.0);
    chain.taken_cfs = cg_select(is_first, chain.passed_cfs, chain.taken_cfs);
    chain.passed_cfs = cg_select(is_dead, chain.taken_cfs, chain.passed_cfs);
    chain.first_dead = cg_select(is_first, cg_double(k), chain.first_dead);
    chain.last_dead = cg_select(is_dead, cg_double(k), chain.last_dead);
    return chain;
}

// A broken chain's flows are known, and each junction takes its head from the end that it is still joined to.
CG_FN void cg_break_chain(cg_lane s, int first, int last, cg_chain chain, cg_lanes busy)
{
    cg_real whole_ft = chain.fall_ft + chain.resistance * chain.taken_cfs;
    for (int k = first; k < last; k++) {
        cg_real fall_ft = LOAD(head_ft, BRANCH(k, FAR));
        cg_real resistance = LOAD(conductance, k + 1);
        cg_mask is_before = chain.first_dead > cg_double(k);
        cg_real known_ft = fall_ft + resistance * chain.taken_cfs - cg_select(is_before, 0.0, whole_ft);
        cg_real mark = cg_select(chain.last_dead > cg_double(k), cg_uniform(CG_NOT_FED), CG_FED_FROM_END);
        PUT(head_ft, BRANCH(k, FAR), cg_select(chain.first_dead < 0.0, fall_ft, known_ft), busy);
        PUT(conductance, k + 1, cg_select(chain.first_dead < 0.0, resistance, cg_select(is_before, 0.0, mark)), busy);
    }
}

CG_FN void cg_condense_chain(cg_lane s, int first, int last, bool has_dead, cg_lanes busy)
{
    cg_chain chain;
    chain.fall_ft = chain.resistance = chain.passed_cfs = chain.taken_cfs = cg_uniform(0.0);
    chain.first_dead = chain.last_dead = cg_uniform(cg_double(CG_NONE));
    for (int k = first; k <= last; k++) {
        cg_real flow_cfs = LOAD(flow_cfs, k);
        cg_real code = LOAD(link_code, k);
        cg_real drawn_cfs = k < last ? cg_drawn_cfs(s, k) : cg_uniform(0.0);
        cg_slopes slopes = cg_branch_slopes(s, k, flow_cfs, code);
        double sign = TABLE(branch_sign, k);
        if (has_dead)
            chain = cg_note_dead(chain, k, code);
        chain.fall_ft += (slopes.secant - slopes.gradient) * (sign * flow_cfs) - slopes.gradient * chain.passed_cfs;
        chain.resistance += slopes.gradient;
        if (k > first && k < last)
            PUT(intercept_cfs, k, -sign * chain.passed_cfs, busy);
        if (k < last) {
            PUT(head_ft, BRANCH(k, FAR), chain.fall_ft, busy);
            PUT(conductance, k + 1, chain.resistance, busy);
        }
        chain.passed_cfs += drawn_cfs;
    }
    cg_real conductance = cg_select(chain.first_dead < 0.0, 1.0 / chain.resistance, 0.0);
    cg_real taken_cfs = cg_select(chain.first_dead < 0.0, -chain.fall_ft * conductance, chain.taken_cfs);
    PUT(conductance, first, conductance, busy);
    PUT(intercept_cfs, first, TABLE(branch_sign, first) * taken_cfs, busy);
    PUT(intercept_cfs, last, TABLE(branch_sign, last) * (taken_cfs - chain.passed_cfs), busy);
    if (has_dead && cg_in_any_lane(chain.first_dead >= 0.0))
        cg_break_chain(s, first, last, chain, busy);
}

CG_FN void cg_condense_branches(cg_lane s, cg_lanes busy)
{
    bool has_dead = cg_in_any_lane(LOAD(cut_count, 0) > 0.0);
    CG_EACH_OF (tree, 0, NET(tree_count), busy)
        cg_condense_tree(s, tree, has_dead, busy);
    cg_barrier(); // before a chain reads what its trees draw, and takes over the heads
    CG_EACH_OF (chain, NET(tree_count), NET(branch_count), busy)
        cg_condense_chain(s, TABLE(branch_first, chain), TABLE(branch_first, chain + 1) - 1, has_dead, busy);
}

CG_FN cg_movement cg_expand_chain(cg_lane s, int first, int last, cg_real damping, cg_lanes busy, cg_movement moved)
{
    cg_real start_ft = LOAD(head_ft, BRANCH(first, NEAR));
    cg_real end_ft = LOAD(head_ft, BRANCH(last, FAR));
    cg_real conductance = LOAD(conductance, first);
    cg_real intercept_cfs = LOAD(intercept_cfs, first);
    cg_real flow_cfs = LOAD(flow_cfs, first);
    cg_real driven_cfs = conductance * (start_ft - end_ft);
    cg_real taken_cfs = TABLE(branch_sign, first) * intercept_cfs + driven_cfs;
    cg_real next_cfs = TABLE(branch_sign, first) * taken_cfs;
    cg_real before = cg_uniform(0.0); // R
    for (int k = first + 1; k <= last; k++) {
        int j = BRANCH(k, NEAR);
        cg_real fall_ft = LOAD(head_ft, j);
        cg_real resistance = LOAD(conductance, k);
        cg_real later_cfs = LOAD(flow_cfs, k);
        intercept_cfs = LOAD(intercept_cfs, k);
        moved = cg_move_pipe(s, k - 1, flow_cfs, damping * (flow_cfs - next_cfs), resistance - before < CG_STEEP, busy,
                             moved);
        cg_mask is_joined = resistance >= 0.0;
        cg_real parted_ft = cg_select(resistance == CG_FED_FROM_END, end_ft - fall_ft, CG_DRAINED_FT);
        PUT(head_ft, j, cg_select(is_joined, start_ft - (fall_ft + resistance * taken_cfs), parted_ft), busy);
        cg_real to_ends = cg_select(is_joined, resistance * (1.0 - resistance * conductance), CG_HUGE);
        moved.resistance = cg_max(moved.resistance, to_ends);
        before = resistance;
        flow_cfs = later_cfs;
        next_cfs = intercept_cfs + TABLE(branch_sign, k) * (k < last ? taken_cfs : driven_cfs);
    }
    cg_mask is_open = cg_or(conductance == 0.0, conductance * (before + CG_STEEP) > 1.0);
    return cg_move_pipe(s, last, flow_cfs, damping * (flow_cfs - next_cfs), is_open, busy, moved);
}

CG_FN cg_movement cg_expand_tree(cg_lane s, int tree, cg_real damping, cg_lanes busy, cg_movement moved)
{
    for (int k = TABLE(branch_first, tree), end = TABLE(branch_first, tree + 1); k < end; k++) {
        cg_real flow_cfs = LOAD(flow_cfs, k);
        cg_real code = LOAD(link_code, k);
        cg_real rise_cfs = LOAD(intercept_cfs, k) - flow_cfs;
        cg_real near_ft = LOAD(head_ft, BRANCH(k, NEAR));
        cg_slopes slopes = cg_branch_slopes(s, k, flow_cfs, code);
        cg_real fall_ft = TABLE(branch_sign, k) * (slopes.secant * flow_cfs + slopes.gradient * rise_cfs);
        cg_mask is_alive = code < cg_double(CG_DEAD);
        PUT(head_ft, BRANCH(k, FAR), cg_select(is_alive, near_ft - fall_ft, CG_DRAINED_FT), busy);
        moved.resistance = cg_max(moved.resistance, cg_select(is_alive, slopes.gradient, CG_HUGE));
        moved = cg_move_pipe(s, k, flow_cfs, -damping * rise_cfs, slopes.gradient < CG_STEEP, busy, moved);
    }
    return moved;
}

// Once the skeleton has its heads: those of the branches, and their flows.
CG_FN cg_movement cg_expand_branches(cg_lane s, cg_real damping, cg_lanes busy, cg_movement moved)
{
    CG_EACH_OF (chain, NET(tree_count), NET(branch_count), busy)
        moved =
            cg_expand_chain(s, TABLE(branch_first, chain), TABLE(branch_first, chain + 1) - 1, damping, busy, moved);
    cg_barrier(); // before a tree reads the head of its chain
    CG_EACH_OF (tree, 0, NET(tree_count), busy)
        moved = cg_expand_tree(s, tree, damping, busy, moved);
    return moved;
}

#endif
