// Parts of the network that have demand but no open path to a source. EPANET feeds them through closed links, at
// heads of minus millions of feet. We take them out: their links go dead, and their junctions get CG_DRAINED_FT, so
// that every valve or pump able to supply them still opens. Parts without demand are left as EPANET solves them.
//
// The parts are found by union-find, which a team can run without locks: a root only ever gains a larger parent.
// Node junction_slots stands for every source.
#ifndef CG_WATER_CUTOFF_H
#define CG_WATER_CUTOFF_H

CG_FN int cg_part_of(cg_lane s, int node)
{
    int at = node < NET(junction_slots) ? node : NET(junction_slots);
    for (int parent = PARENT(at); parent != at; parent = PARENT(at)) {
        int above = PARENT(parent);
        if (above != parent)
            PARENT(at) = above;
        at = above;
    }
    return at;
}

CG_FN void cg_join_parts(cg_lane s, int a, int b)
{
    bool is_joined = false;
    while (!is_joined) {
        a = cg_part_of(s, a);
        b = cg_part_of(s, b);
        is_joined = a == b || cg_adopt(s, a < b ? a : b, a < b ? b : a);
    }
}

CG_FN bool cg_is_supplied(cg_lane s, int node)
{
    return cg_part_of(s, node) == NET(junction_slots);
}

// While the trials go on, a link that the hydraulics closed may well reopen. To take EPANET's own path until then, it
// counts as closed only once the flows have settled, or have failed to.
CG_FN bool cg_separates(cg_lane s, int k)
{
    int state = cg_state_of(s, k);
    if (state > CG_CLOSED)
        return false;
    if (HAS(CG_TRUSTS_CLOSURES))
        return state == CG_CLOSED || TABLE(link_type, k) != CG_GPV;
    return state == CG_CLOSED && !cg_regulates(s, k) && (TABLE(link_type, k) != CG_CHECK_VALVE || cg_is_held(s, k));
}

CG_FN bool cg_has_outflows(cg_lane s)
{
    return STATE(parameter, CG_PRESSURE_DRIVEN) != 0.0 || STATE(parameter, CG_HAS_OPENINGS) != 0.0;
}

// Returns whether any junction is without a source. An inflow is a source where outflows can fix a head for it.
CG_FN bool cg_find_parts(cg_lane s, bool mine)
{
    CG_EACH (j, NET(junction_slots) + 1, mine)
        PARENT(j) =
            j < NET(junction_count) && !(STATE(demand_cfs, j) < 0.0 && cg_has_outflows(s)) ? j : NET(junction_slots);
    cg_barrier(); // before parents are followed
    CG_EACH (k, NET(link_count), mine)
        if (!cg_separates(s, k))
            cg_join_parts(s, TABLE(link_from, k), TABLE(link_to, k));
    cg_barrier(); // before the roots are final
    int islands = 0;
    CG_EACH (j, NET(junction_count), mine) {
        if (!cg_is_supplied(s, j)) {
            STATE(ground, j) = 0.0;
            islands = 1;
        }
    }
    return cg_team_or(s, islands) != 0;
}

// Marks the unsupplied junctions of every stretch that has demand, and returns whether any mark changed. `ground` is
// free between trials, and flags the roots of those stretches.
CG_FN bool cg_mark_cut_junctions(cg_lane s, bool mine)
{
    CG_EACH (k, NET(link_count), mine)
        if (cg_state_of(s, k) <= CG_CLOSED && !cg_is_supplied(s, TABLE(link_from, k)) &&
            !cg_is_supplied(s, TABLE(link_to, k)))
            cg_join_parts(s, TABLE(link_from, k), TABLE(link_to, k));
    cg_barrier(); // before the roots are flagged
    CG_EACH (j, NET(junction_count), mine)
        if (!cg_is_supplied(s, j) && (STATE(demand_cfs, j) != 0.0 || TABLE(is_floating, j) != 0))
            STATE(ground, cg_part_of(s, j)) = 1.0;
    cg_barrier(); // before the flags are read
    int changed = 0;
    double count = 0.0;
    CG_EACH (j, NET(junction_count), mine) {
        int part = cg_part_of(s, j);
        double is_cut = part != NET(junction_slots) ? STATE(ground, part) : 0.0;
        changed |= is_cut != STATE(is_cut, j) ? 1 : 0;
        STATE(is_cut, j) = is_cut;
        count += is_cut;
    }
    count = cg_team_sum(s, count);
    if (mine)
        OWN(cut_count) = cg_int(count);
    if (mine && CG_LEADS)
        STATE(cut_count, 0) = count;
    return cg_team_or(s, changed) != 0;
}

CG_FN bool cg_is_cut(cg_lane s, int node)
{
    return node < NET(junction_slots) && STATE(is_cut, node) != 0.0;
}

// Returns whether the set of junctions that are cut off has changed.
CG_FN bool cg_update_cut_off(cg_lane s, bool mine)
{
    if (!cg_anyone(s, mine))
        return false;
    bool has_islands = cg_find_parts(s, mine);
    if (mine) {
        OWN(flags) &= ~(CG_HAS_ISLANDS | CG_SWITCHED_BY_HAND | (HAS(CG_TRUSTS_CLOSURES) ? CG_SWITCHED : 0));
        OWN(flags) |= has_islands ? CG_HAS_ISLANDS : 0;
    }
    bool changed = cg_mark_cut_junctions(s, mine && (has_islands || OWN(cut_count) > 0));
    CG_EACH (k, NET(link_count), changed) {
        bool is_dead = cg_is_cut(s, TABLE(link_from, k)) || cg_is_cut(s, TABLE(link_to, k));
        if (is_dead != cg_is_dead(s, k)) {
            cg_set_code_bit(s, k, CG_DEAD, is_dead);
            STATE(flow_cfs, k) = is_dead ? 0.0 : cg_starting_flow_cfs(s, k);
        }
    }
    cg_barrier(); // before the links are read again
    return changed;
}

#endif
