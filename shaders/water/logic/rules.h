// Rules. Every rule is judged first; then each link takes the first action proposed for it, in order of priority.
#ifndef CG_WATER_RULES_H
#define CG_WATER_RULES_H

// A premise or a rule is judged in two ways at once, as bits. They differ where a value equals its limit.
#define CG_HOLDS_IN_EPANET 1
#define CG_HOLDS_AS_WRITTEN 2
#define CG_HOLDS 3

#define CG_RULE_MARGIN CG_RATIO(1, 1000) // in the file's units

// EPANET's margin widens < and >, and narrows <= and >=.
CG_FN bool cg_compares(int relation, double x, double value)
{
    const double margin = CG_RULE_MARGIN;
    if (relation == CG_EQUAL)
        return cg_abs(x - value) <= margin;
    if (relation == CG_UNEQUAL)
        return cg_abs(x - value) >= margin;
    if (relation == CG_LESS || relation == CG_AT_MOST)
        return x <= (relation == CG_LESS ? value + margin : value - margin);
    return x >= (relation == CG_GREATER ? value - margin : value + margin);
}

// A time equals a value that was passed since the rules were last judged: in [from_s, now_s], which may wrap.
CG_FN bool cg_time_compares(int relation, int from_s, int now_s, int value_s)
{
    if (relation == CG_EQUAL || relation == CG_UNEQUAL) {
        bool passed = from_s <= now_s ? value_s >= from_s && value_s <= now_s : value_s >= from_s || value_s <= now_s;
        return passed == (relation == CG_EQUAL);
    }
    if (relation == CG_LESS || relation == CG_AT_MOST)
        return relation == CG_LESS ? now_s < value_s : now_s <= value_s;
    return relation == CG_GREATER ? now_s > value_s : now_s >= value_s;
}

// What leaves the network at a node; for a tank or reservoir, its net inflow.
CG_FN double cg_node_demand_cfs(cg_lane s, int node)
{
    return node < NET(junction_slots) ? cg_outflow_of(s, node) : STATE(inflow_cfs, node - NET(junction_slots));
}

// In internal units; CG_NO_SETTING where the variable has no value, which makes any premise false.
CG_FN double cg_variable_value(cg_lane s, int variable, int element)
{
    if (variable == CG_SYSTEM_DEMAND)
        return STATE(system_demand_cfs, 0);
    if (variable == CG_LINK_FLOW)
        return cg_abs(STATE(flow_cfs, element));
    if (variable == CG_LINK_SETTING)
        return element < NET(pipe_slots) ? LINK(roughness, element) : cg_setting_of(s, element);
    if (variable == CG_NODE_DEMAND)
        return cg_node_demand_cfs(s, element);
    if (variable <= CG_NODE_PRESSURE)
        return STATE(head_ft, element) - (variable == CG_NODE_HEAD ? 0.0 : VARIED(elevation_ft, element));
    int tank = element - NET(junction_slots);
    bool fills = variable == CG_TANK_FILL_TIME;
    if (tank < 0 || !cg_tank_moves(s, tank) || fills != (STATE(inflow_cfs, tank) > 0.0))
        return CG_NO_SETTING;
    double limit_ft3 = fills ? TANK(tank_max_ft3, tank) : TANK(tank_min_ft3, tank);
    return (limit_ft3 - STATE(volume_ft3, tank)) / STATE(inflow_cfs, tank);
}

// A level that is on the move passes through the margin by chance, and is at its limit only if it has landed on it.
CG_FN double cg_equality_margin(cg_lane s, int variable, int element)
{
    bool is_of_tank = variable > CG_NODE_DEMAND && variable <= CG_TANK_DRAIN_TIME && element >= NET(junction_slots);
    return is_of_tank && cg_tank_moves(s, element - NET(junction_slots)) ? CG_TINY : CG_RULE_MARGIN;
}

// No level passes a tank's top or bottom, so a full tank counts as above the one and an empty tank as below the other.
CG_FN bool cg_is_at_stop(cg_lane s, int variable, int element, int relation)
{
    int tank = element - NET(junction_slots);
    if (variable == CG_NODE_DEMAND || variable > CG_NODE_PRESSURE || tank < 0 || cg_is_reservoir(s, tank))
        return false;
    if (relation == CG_GREATER)
        return STATE(head_ft, element) >= TANK(tank_max_head_ft, tank);
    return relation == CG_LESS && STATE(head_ft, element) <= TANK(tank_min_head_ft, tank);
}

CG_FN int cg_judge_premise(cg_lane s, int p, int step_s)
{
    int variable = TABLE(premise_variable, p);
    int relation = TABLE(premise_relation, p);
    double value = TABLE(premise_value, p);
    if (variable == CG_SYSTEM_TIME || variable == CG_SYSTEM_CLOCK) {
        int from_s = OWN(time_s) - step_s + 1;
        int now_s = OWN(time_s);
        if (variable == CG_SYSTEM_CLOCK) {
            from_s = cg_clock_s(s, from_s);
            now_s = cg_clock_s(s, now_s);
        }
        int value_s = cg_int(cg_clamp(value, -1.0, cg_double(CG_NEVER_S)));
        return cg_time_compares(relation, from_s, now_s, value_s) ? CG_HOLDS : 0;
    }
    int element = TABLE(premise_element, p);
    if (variable == CG_LINK_STATUS) {
        bool is_equal = cg_double(cg_status_of(s, element)) == value;
        return relation <= CG_UNEQUAL && is_equal == (relation == CG_EQUAL) ? CG_HOLDS : 0;
    }
    double x = cg_variable_value(s, variable, element);
    if (x == CG_NO_SETTING)
        return 0;
    x *= TABLE(premise_scale, p);
    int holds = cg_compares(relation, x, value) ? CG_HOLDS : 0;
    if (relation <= CG_UNEQUAL || cg_abs(x - value) >= cg_equality_margin(s, variable, element) ||
        cg_is_at_stop(s, variable, element, relation))
        return holds;
    return (holds & CG_HOLDS_IN_EPANET) | (relation == CG_AT_MOST || relation == CG_AT_LEAST ? CG_HOLDS_AS_WRITTEN : 0);
}

// As in EPANET, OR binds tighter than AND.
CG_FN void cg_judge_rule(cg_lane s, int rule, int step_s)
{
    int holds = CG_HOLDS;
    int alternatives = CG_HOLDS;
    for (int p = TABLE(premise_first, rule), p_end = TABLE(premise_first, rule + 1); p < p_end && holds != 0; p++) {
        if (TABLE(premise_is_or, p) == 0) {
            holds &= alternatives;
            alternatives = 0;
        }
        if ((holds & ~alternatives) != 0)
            alternatives |= cg_judge_premise(s, p, step_s);
    }
    STATE(rule_holds, rule) = cg_double(holds & alternatives);
}

// The setting that goes with opening or closing a link outright.
CG_FN double cg_outright_setting(cg_lane s, int k, int state)
{
    if (TABLE(link_type, k) != CG_PUMP)
        return CG_NO_SETTING;
    return state == CG_OPEN ? 1.0 : 0.0;
}

// The first action proposed for a group's link when rules are judged in this way, or CG_NONE.
CG_FN int cg_winning_action(cg_lane s, int group, int way)
{
    for (int a = TABLE(action_first, group), a_end = TABLE(action_first, group + 1); a < a_end; a++)
        if (((cg_int(STATE(rule_holds, TABLE(action_rule, a))) & way) != 0) == (TABLE(action_if_true, a) != 0))
            return a;
    return CG_NONE;
}

// A valve that has a setting, which OPEN takes away and ACTIVE gives back.
CG_FN bool cg_is_set_valve(cg_lane s, int k)
{
    return TABLE(link_type, k) > CG_PUMP && cg_setting_of(s, k) != CG_NO_SETTING;
}

CG_FN bool cg_is_fixed_valve(cg_lane s, int k)
{
    return TABLE(link_type, k) > CG_PUMP && TABLE(link_type, k) != CG_GPV && cg_setting_of(s, k) == CG_NO_SETTING;
}

CG_FN bool cg_acts_in_epanet(cg_lane s, int k, int a)
{
    int wanted = TABLE(action_state, a);
    if (wanted == CG_NONE)
        return cg_abs(TABLE(action_setting, a) - cg_setting_of(s, k)) > CG_RULE_MARGIN;
    return wanted != CG_ACTIVE && (wanted == CG_CLOSED) != (cg_state_of(s, k) <= CG_CLOSED);
}

// Of an action that does not act in EPANET: whether it should have.
CG_FN bool cg_is_dropped(cg_lane s, int k, int a)
{
    int wanted = TABLE(action_state, a);
    if (wanted == CG_CLOSED)
        return cg_state_of(s, k) < CG_CLOSED || cg_is_set_valve(s, k);
    return wanted == CG_OPEN ? cg_is_set_valve(s, k) : wanted == CG_ACTIVE && cg_is_fixed_valve(s, k);
}

CG_FN int cg_action_order(cg_lane s, int k, int a)
{
    return TABLE(link_type, k) == CG_PUMP && TABLE(action_state, a) == CG_OPEN ? CG_ORDER_STARTED : CG_ORDER_BY_LOGIC;
}

// An opening or a closure that is dropped is a quirk only once the link does otherwise (quirks.h).
CG_FN int cg_drop_action(cg_lane s, int k, int a)
{
    if (!cg_is_dropped(s, k, a))
        cg_repeat_order(s, k, cg_action_order(s, k, a));
    else if (TABLE(action_state, a) == CG_ACTIVE)
        return cg_note_quirk(s, CG_QUIRK_RULE_ACTIVE, k);
    else
        cg_record_order(s, k, TABLE(action_state, a) == CG_OPEN ? CG_ORDER_OPEN_DROPPED : CG_ORDER_CLOSE_DROPPED);
    return 0;
}

CG_FN int cg_take_action(cg_lane s, int k, int a)
{
    if (!cg_acts_in_epanet(s, k, a) && !(JOB(is_corrected) != 0 && cg_is_dropped(s, k, a)))
        return cg_drop_action(s, k, a);
    int state = cg_state_of(s, k);
    int wanted = TABLE(action_state, a);
    double setting = TABLE(action_setting, a);
    if (wanted != CG_NONE) {
        state = wanted;
        setting = wanted == CG_ACTIVE ? STATE(latest_setting, k - NET(pipe_slots)) : cg_outright_setting(s, k, wanted);
    } else if (TABLE(link_type, k) == CG_PUMP) {
        state = setting > 0.0 ? CG_OPEN : state > CG_CLOSED ? CG_CLOSED : state;
    } else if (TABLE(link_type, k) == CG_FCV) {
        state = CG_ACTIVE;
    } else if (state <= CG_CLOSED && cg_setting_of(s, k) == CG_NO_SETTING) {
        state = CG_OPEN;
    }
    return cg_obey(s, k, state, setting, cg_action_order(s, k, a), CG_BY_RULE, TABLE(action_rule, a));
}

// Whether an action would make a lasting change, in EPANET or, `as_written`, in a corrected run.
CG_FN bool cg_would_act(cg_lane s, int k, int a, bool as_written)
{
    if (a == CG_NONE)
        return false;
    if (!cg_acts_in_epanet(s, k, a))
        return as_written && cg_is_dropped(s, k, a);
    return TABLE(action_state, a) != CG_OPEN || cg_order_matters(s, k, CG_OPEN, cg_outright_setting(s, k, CG_OPEN));
}

CG_FN bool cg_is_same_action(cg_lane s, int a, int b)
{
    if (a == b || a == CG_NONE || b == CG_NONE)
        return a == b;
    return TABLE(action_state, a) == TABLE(action_state, b) && TABLE(action_setting, a) == TABLE(action_setting, b);
}

// `is_early`: at time 0, where EPANET judges no rule.
CG_FN int cg_apply_rules(cg_lane s, int group, bool is_early)
{
    int k = TABLE(ruled_link, group);
    if (cg_is_held(s, k))
        return 0;
    int a = cg_winning_action(s, group, CG_HOLDS_AS_WRITTEN);
    int found = 0;
    if (JOB(is_corrected) == 0) {
        if (is_early)
            return cg_would_act(s, k, a, true) ? cg_note_quirk(s, CG_QUIRK_RULES_AT_START, k) : 0;
        int as_written = a;
        a = cg_winning_action(s, group, CG_HOLDS_IN_EPANET);
        if (!cg_is_same_action(s, a, as_written) &&
            (cg_would_act(s, k, a, false) || cg_would_act(s, k, as_written, true)))
            found = cg_note_quirk(s, CG_QUIRK_RULE_EQUALITY, k);
    }
    return a != CG_NONE ? found | cg_take_action(s, k, a) : found;
}

// Returns what this thread's actions did. The rules were last judged `step_s` ago.
CG_FN int cg_run_rules(cg_lane s, bool mine, int step_s, bool is_early)
{
    int found = 0;
    cg_barrier(); // before rules read the tanks
    CG_EACH (rule, NET(rule_count), mine)
        cg_judge_rule(s, rule, step_s);
    cg_barrier(); // before any action changes what a premise reads
    CG_EACH (group, NET(ruled_count), mine)
        found |= cg_apply_rules(s, group, is_early);
    return found;
}

#endif
