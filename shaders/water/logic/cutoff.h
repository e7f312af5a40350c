// Parts of the network that have demand but no open path to a source. EPANET feeds them through closed links, at
// heads of minus millions of feet. We take them out: their links go dead, and their junctions get CG_DRAINED_FT, so
// that every valve or pump able to supply them still opens. Parts without demand are left as EPANET solves them.
//
// The parts are found by union-find, which a team can run without locks: a root only ever gains a larger parent.
// Node junction_slots stands for every source. The search starts from a forest that spans the network, in which each
// junction has a stem towards a source, so only the other links, the chords, need joining. A junction without a stem
// floats: no link, open or not, leads from it to a source.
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

// A thread may read a parent that has since been replaced. That is still an ancestor, or the node itself, in which case
// the adoption fails and names the true one.
CG_FN void cg_join_parts(cg_lane s, int a, int b)
{
    do {
        a = cg_part_of(s, a);
        b = cg_part_of(s, b);
        int smaller = a < b ? a : b;
        b = a < b ? b : a;
        a = smaller == b ? b : cg_adopt(s, smaller, b);
    } while (a != b);
}

CG_FN bool cg_separates(cg_lane s, int k)
{
    int state = cg_state_of(s, k);
    if (k >= NET(pipe_slots) && TABLE(link_type, k) == CG_PUMP && cg_setting_of(s, k) <= 0.0)
        return true; // a pump at speed 0 may still be called open
    return state <= CG_CLOSED && !cg_is_leaky_gpv(s, k);
}

// Whether the hydraulics closed it, and so may open it again.
CG_FN bool cg_may_reopen(cg_lane s, int k)
{
    return cg_state_of(s, k) != CG_CLOSED || cg_regulates(s, k) ||
           (TABLE(link_type, k) == CG_CHECK_VALVE && !cg_is_held(s, k));
}

CG_FN bool cg_has_outflows(cg_lane s)
{
    return STATE(parameter, CG_PRESSURE_DRIVEN) != 0.0 || STATE(parameter, CG_HAS_OPENINGS) != 0.0;
}

// Once cg_settle_parts has run.
CG_FN bool cg_is_island(cg_lane s, int node)
{
    return node < NET(junction_slots) && PARENT(node) != NET(junction_slots);
}

CG_FN bool cg_is_cut(cg_lane s, int node)
{
    return node < NET(junction_slots) && STATE(is_cut, node) != 0.0;
}

// Returns 1 if that changes it.
CG_FN int cg_set_cut(cg_lane s, int j, double is_cut)
{
    if (STATE(is_cut, j) == is_cut)
        return 0;
    CHANGE(is_cut, j, is_cut);
    return 1;
}

CG_FN bool cg_is_thirsty(cg_lane s, int j)
{
    return STATE(demand_cfs, j) != 0.0 || TABLE(stem_link, j) == CG_NONE;
}

#define CG_SOME_ISLAND 1
#define CG_SOME_THIRSTY 2
#define CG_SOME_SELF_FED 4 // its only source is an inflow

// Points every junction straight at its root, and says what those without a source are like.
CG_FN int cg_settle_parts(cg_lane s, bool mine)
{
    int found = 0;
    CG_EACH (i, NET(junction_count), mine) {
        int j = TABLE(forest_order, i); // parents first
        int part = PARENT(j);
        for (int above = PARENT(part); above != part; above = PARENT(part))
            part = above;
        PARENT(j) = part;
        if (part != NET(junction_slots)) {
            STATE(inverse, j) = 0.0;
            found |= CG_SOME_ISLAND | (cg_is_thirsty(s, j) ? CG_SOME_THIRSTY : 0);
        }
    }
    return cg_team_or(s, found);
}

// An inflow is a source where outflows can fix a head for it. One that they cannot absorb is forced through closed
// links, and settles at an absurd pressure.
CG_FN bool cg_is_source(cg_lane s, int j)
{
    const double absurd_pressure_ft = 10000.0;
    if (STATE(demand_cfs, j) >= 0.0 || cg_is_cut(s, j))
        return false;
    return !HAS(CG_TRUSTS_CLOSURES | CG_IS_CAUTIOUS) ||
           cg_abs(STATE(head_ft, j) - VARIED(elevation_ft, j)) < absurd_pressure_ft;
}

CG_FN int cg_find_parts(cg_lane s, bool mine)
{
    CG_EACH (j, NET(junction_count), mine) {
        int k = TABLE(stem_link, j);
        PARENT(j) = k == CG_NONE || cg_separates(s, k) ? j : TABLE(stem_node, j);
    }
    if (mine && CG_LEADS)
        PARENT(NET(junction_slots)) = NET(junction_slots);
    cg_barrier(); // before parents are followed
    bool has_islands = cg_settle_parts(s, mine) != 0;
    CG_EACH (chord, NET(chord_count), has_islands) {
        int k = TABLE(chord_link, chord);
        if (!cg_separates(s, k))
            cg_join_parts(s, TABLE(link_from, k), TABLE(link_to, k));
    }
    cg_barrier(); // before an island is told from the rest
    int found = 0;
    CG_EACH (j, NET(junction_count), has_islands && cg_has_outflows(s)) {
        if (cg_is_island(s, j) && cg_is_source(s, j) && cg_part_of(s, j) != NET(junction_slots)) {
            cg_join_parts(s, j, NET(junction_slots));
            found = CG_SOME_SELF_FED;
        }
    }
    found = cg_team_or(s, found); // also the barrier before the roots are final
    return found | cg_settle_parts(s, has_islands);
}

// Joins islands across closed links: either across those that may reopen, unless an end is cut off already, or to each
// other. Returns whether it met such a link.
CG_FN bool cg_bridge_islands(cg_lane s, bool mine, bool if_may_reopen)
{
    int met = 0;
    CG_EACH (j, NET(junction_count), mine) {
        if (!cg_is_island(s, j))
            continue;
        for (int i = TABLE(incidence_first, j), i_end = TABLE(incidence_first, j + 1); i < i_end; i++) {
            int k = TABLE(incidence_link, i);
            if (k >= NET(link_count) || !cg_separates(s, k))
                continue;
            int other = TABLE(link_from, k) + TABLE(link_to, k) - j;
            if (if_may_reopen ? cg_may_reopen(s, k) && !cg_is_cut(s, j) && !cg_is_cut(s, other)
                              : cg_is_island(s, other)) {
                cg_join_parts(s, j, other);
                met = 1;
            }
        }
    }
    return cg_team_or(s, met) != 0;
}

// Marks the islands of every stretch that has demand, and returns whether any mark changed. `inverse` is free between
// trials, and flags the roots of those stretches.
CG_FN bool cg_mark_cut_junctions(cg_lane s, bool mine)
{
    cg_bridge_islands(s, mine, false);
    CG_EACH (j, NET(junction_count), mine)
        if (cg_is_island(s, j) && cg_is_thirsty(s, j))
            STATE(inverse, cg_part_of(s, j)) = 1.0;
    cg_barrier(); // before the flags are read
    int changed = 0;
    double count = 0.0;
    CG_EACH (j, NET(junction_count), mine) {
        if (!cg_is_island(s, j) && OWN(cut_count) == 0)
            continue;
        double is_cut = cg_is_island(s, j) ? STATE(inverse, cg_part_of(s, j)) : 0.0;
        changed |= cg_set_cut(s, j, is_cut);
        count += is_cut;
    }
    count = cg_team_sum(s, count);
    if (mine)
        OWN(cut_count) = cg_int(count);
    if (mine && CG_LEADS)
        STATE(cut_count, 0) = count;
    return cg_team_or(s, changed) != 0;
}

CG_FN void cg_mark_link(cg_lane s, int k)
{
    bool is_dead = cg_is_cut(s, TABLE(link_from, k)) || cg_is_cut(s, TABLE(link_to, k));
    if (is_dead != cg_is_dead(s, k)) {
        cg_set_code_bit(s, k, CG_DEAD, is_dead);
        STATE(flow_cfs, k) = is_dead ? 0.0 : cg_starting_flow_cfs(s, k);
    }
}

// If none was dead before, only those of islands can be now. The two ends of a link then write the same values.
CG_FN void cg_mark_dead_links(cg_lane s, bool mine, bool had_none)
{
    CG_EACH (k, NET(link_count), mine && !had_none)
        cg_mark_link(s, k);
    CG_EACH (j, NET(junction_count), mine && had_none) {
        if (!cg_is_island(s, j))
            continue;
        for (int i = TABLE(incidence_first, j), i_end = TABLE(incidence_first, j + 1); i < i_end; i++)
            if (TABLE(incidence_link, i) < NET(link_count))
                cg_mark_link(s, TABLE(incidence_link, i));
    }
    cg_barrier(); // before the links are read again
}

// A part with an inflow may be able to push its own way out, which CG_DRAINED_FT would hide from the links around it.
// So at each instant the trials decide afresh.
CG_FN void cg_reconsider_inflows(cg_lane s, bool mine)
{
    int found = 0;
    CG_EACH (j, NET(junction_count), mine && OWN(cut_count) > 0)
        found |= cg_is_cut(s, j) && STATE(demand_cfs, j) < 0.0 ? 1 : 0;
    bool has_inflow = cg_team_or(s, found) != 0;
    CG_EACH (j, NET(junction_count), has_inflow)
        cg_set_cut(s, j, 0.0);
    if (has_inflow) {
        OWN(cut_count) = 0;
        OWN(flags) |= CG_SWITCHED | CG_SWITCHED_BY_HAND;
        STATE(cut_count, 0) = 0.0;
    }
    cg_barrier(); // before the marks are read
    cg_mark_dead_links(s, has_inflow, false);
}

// The links that the hydraulics may close: those that are checked, then the regulators.
CG_FN int cg_switching_link(cg_lane s, int i)
{
    return i < NET(checked_count) ? TABLE(checked_link, i) : NET(pipe_slots) + NET(pump_count) + i - NET(checked_count);
}

// Flags the roots of the islands that such links close off, and returns whether there are any.
CG_FN bool cg_flag_switched_islands(cg_lane s, bool mine, double flag)
{
    int found = 0;
    CG_EACH (i, NET(checked_count) + NET(regulator_count), mine) {
        int k = cg_switching_link(s, i);
        for (int side = 0; side < 2 && cg_separates(s, k) && cg_may_reopen(s, k); side++) {
            int j = side == 0 ? TABLE(link_from, k) : TABLE(link_to, k);
            if (cg_is_island(s, j)) {
                STATE(inverse, PARENT(j)) = flag;
                found = 1;
            }
        }
    }
    return cg_team_or(s, found) != 0;
}

// An idle part has the head beyond its check valve if that is open, and some other if it has closed: which, depends
// on the trials before. So a warm start is adrift if it has closed off such a part in a way that its base had not.
CG_FN bool cg_is_adrift(cg_lane s, bool mine)
{
    bool has_such = cg_flag_switched_islands(s, mine, 1.0);
    int found = 0;
    CG_EACH (j, NET(junction_count), has_such) {
        if (!cg_is_island(s, j) || STATE(inverse, PARENT(j)) == 0.0)
            continue;
        for (int i = TABLE(incidence_first, j), i_end = TABLE(incidence_first, j + 1); i < i_end; i++) {
            int k = TABLE(incidence_link, i);
            found |= k < NET(link_count) && cg_separates(s, k) && INPUT(was_closed_in_base, k) == 0 ? 1 : 0;
        }
    }
    found = cg_team_or(s, found);
    cg_flag_switched_islands(s, has_such, 0.0);
    return found != 0;
}

// Sets CG_WAS_RECUT if the set of junctions that are cut off changes.
CG_FN void cg_search_cut_off(cg_lane s, bool mine)
{
    int found = cg_find_parts(s, mine);
    bool is_adrift = JOB(starts_warm) != 0 && JOB(is_batch) != 0 &&
                     cg_is_adrift(s, (found & CG_SOME_ISLAND) != 0 && HAS(CG_IS_WARM));
    // While the trials go on, a link that the hydraulics closed may well reopen. To take EPANET's own path until then,
    // it counts as closed only once the flows have settled, or have failed to.
    bool is_early = cg_bridge_islands(s, (found & CG_SOME_THIRSTY) != 0 && !HAS(CG_TRUSTS_CLOSURES), true);
    cg_settle_parts(s, is_early);
    if (mine) {
        OWN(flags) &= ~(CG_HAS_ISLANDS | CG_SWITCHED_BY_HAND | CG_SWITCHED | CG_IS_ADRIFT);
        bool must_return = is_early || ((found & CG_SOME_SELF_FED) != 0 && !HAS(CG_TRUSTS_CLOSURES));
        OWN(flags) |=
            (found != 0 ? CG_HAS_ISLANDS : 0) | (must_return ? CG_SWITCHED : 0) | (is_adrift ? CG_IS_ADRIFT : 0);
    }
    bool had_none = OWN(cut_count) == 0;
    bool changed = cg_mark_cut_junctions(s, (found & CG_SOME_THIRSTY) != 0 || (mine && !had_none));
    cg_mark_dead_links(s, changed, had_none);
    OWN(flags) |= changed ? CG_WAS_RECUT : 0;
}

// Returns whether the set of junctions that are cut off has changed.
CG_FN bool cg_update_cut_off(cg_lane s, bool mine)
{
    if (!cg_anyone(s, mine))
        return false;
    OWN(flags) &= ~CG_WAS_RECUT;
    cg_regroup(s, mine);
    cg_search_cut_off(s, mine);
    cg_ungroup(s, mine);
    return HAS(CG_WAS_RECUT);
}

#endif
