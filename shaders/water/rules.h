// Rules. Every rule is judged first; then each link takes the first action proposed for it, in order of priority.
#ifndef CG_WATER_RULES_H
#define CG_WATER_RULES_H

// EPANET's margin widens < and >, and narrows <= and >=. Models have been tuned to that, so we keep it.
CG_FN bool cg_compares(int relation, double x, double value)
{
    const double margin = CG_RATIO(1, 1000);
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
        return STATE(head_ft, element) - (variable == CG_NODE_HEAD ? 0.0 : TABLE(elevation_ft, element));
    int tank = element - NET(junction_slots);
    bool fills = variable == CG_TANK_FILL_TIME;
    if (tank < 0 || !cg_tank_moves(s, tank) || fills != (STATE(inflow_cfs, tank) > 0.0))
        return CG_NO_SETTING;
    double limit_ft3 = fills ? TABLE(tank_max_ft3, tank) : TABLE(tank_min_ft3, tank);
    return (limit_ft3 - STATE(volume_ft3, tank)) / STATE(inflow_cfs, tank);
}

CG_FN bool cg_premise_holds(cg_lane s, int p, int step_s)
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
        return cg_time_compares(relation, from_s, now_s, cg_int(cg_clamp(value, -1.0, cg_double(CG_NEVER_S))));
    }
    if (variable == CG_LINK_STATUS) {
        int state = cg_state_of(s, TABLE(premise_element, p));
        int status = state <= CG_CLOSED ? CG_CLOSED : state == CG_ACTIVE ? CG_ACTIVE : CG_OPEN;
        return relation <= CG_UNEQUAL && (cg_double(status) == value) == (relation == CG_EQUAL);
    }
    double x = cg_variable_value(s, variable, TABLE(premise_element, p));
    return x != CG_NO_SETTING && cg_compares(relation, x * TABLE(premise_scale, p), value);
}

// As in EPANET, OR binds tighter than AND.
CG_FN void cg_judge_rule(cg_lane s, int rule, int step_s)
{
    bool holds = true;
    for (int p = TABLE(premise_first, rule); p < TABLE(premise_first, rule + 1); p++) {
        bool is_or = TABLE(premise_is_or, p) != 0;
        if (!is_or && !holds)
            break;
        if (!is_or || !holds)
            holds = cg_premise_holds(s, p, step_s);
    }
    STATE(rule_holds, rule) = holds ? 1.0 : 0.0;
}

// The setting that goes with opening or closing a link outright.
CG_FN double cg_outright_setting(cg_lane s, int k, int state)
{
    if (TABLE(link_type, k) != CG_PUMP)
        return CG_NO_SETTING;
    return state == CG_OPEN ? 1.0 : 0.0;
}

CG_FN int cg_take_action(cg_lane s, int k, int a)
{
    int state = cg_state_of(s, k);
    int wanted = TABLE(action_state, a);
    double setting = TABLE(action_setting, a);
    if (wanted != CG_NONE) {
        if (wanted == CG_ACTIVE || (wanted == CG_CLOSED) == (state <= CG_CLOSED))
            return 0;
        state = wanted;
        setting = cg_outright_setting(s, k, wanted);
    } else if (cg_abs(setting - cg_setting_of(s, k)) <= CG_RATIO(1, 1000)) {
        return 0;
    } else if (TABLE(link_type, k) == CG_PUMP) {
        state = setting > 0.0 ? CG_OPEN : state > CG_CLOSED ? CG_CLOSED : state;
    } else if (TABLE(link_type, k) == CG_FCV) {
        state = CG_ACTIVE;
    } else if (state <= CG_CLOSED && cg_setting_of(s, k) == CG_NO_SETTING) {
        state = CG_OPEN;
    }
    return cg_impose(s, k, state, setting, CG_BY_RULE, TABLE(action_rule, a));
}

CG_FN int cg_apply_rules(cg_lane s, int group)
{
    int k = TABLE(ruled_link, group);
    int a = TABLE(action_first, group);
    int end = TABLE(action_first, group + 1);
    while (a < end && cg_int(STATE(rule_holds, TABLE(action_rule, a))) != TABLE(action_if_true, a))
        a++;
    return a < end && !cg_is_held(s, k) ? cg_take_action(s, k, a) : 0;
}

#endif
