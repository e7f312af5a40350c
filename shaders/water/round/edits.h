// A scenario's differences from the model. An edit sets, scales or adds to one value, at one time. Its operand is
// factor * cell + offset, with the cell taken from the scenario's row of the table, or the offset alone. The first
// shared_edit_count edits apply to every scenario, and the rest are listed per scenario. Each list is sorted by index,
// and one thread takes all the edits of one index, in order. bulk_edits.h takes the first of the shared ones.
#ifndef CG_WATER_EDITS_H
#define CG_WATER_EDITS_H

CG_FN int cg_ring_row(cg_lane s)
{
    return OWN(ring_row);
}

CG_FN double cg_cell(cg_lane s, int column)
{
    return CELL(cg_ring_row(s) * JOB(cell_count) + column);
}

#define CG_EDITED(operation, value, operand) \
    ((operation) == CG_SET ? (operand) : (operation) == CG_SCALE ? (value) * (operand) : (value) + (operand))

CG_FN double cg_edited(int operation, double value, double operand)
{
    return CG_EDITED(operation, value, operand);
}

CG_FN int cg_outflow_of_edit(int kind)
{
    return kind == CG_EDIT_EMITTER ? CG_EMITTER : kind == CG_EDIT_FIXED_LEAK ? CG_FIXED_LEAK : CG_GROWING_LEAK;
}

// An outflow that appears starts as in EPANET, or, where the junction's head is known, on its own law.
CG_FN void cg_edit_outflow(cg_lane s, int kind, int j, int operation, double operand)
{
    double before = STATE(outflow_size, OUTFLOW(kind, j));
    double size = cg_max(cg_edited(operation, before, operand), 0.0);
    double pressure_ft = STATE(head_ft, j) - VARIED(elevation_ft, j);
    if (kind != CG_EMITTER && size < before * CG_TINY * CG_TINY)
        size = 0.0; // what rounding leaves when a pipe's share is taken away
    CHANGE(outflow_size, OUTFLOW(kind, j), size);
    if (size == 0.0) {
        STATE(outflow_cfs, OUTFLOW(kind, j)) = 0.0;
        return;
    }
    STATE(parameter, CG_HAS_OPENINGS) = 1.0;
    if (STATE(outflow_cfs, OUTFLOW(kind, j)) != 0.0)
        return;
    double flow_cfs = kind == CG_EMITTER ? 1.0 : CG_RATIO(1, 1000);
    if (kind == CG_EMITTER && !cg_is_fresh(s) && pressure_ft > 0.0)
        flow_cfs =
            size * cg_pow(pressure_ft * NET(emitter_pressure_per_ft), 1.0 / NET(emitter_power)) / NET(flow_per_cfs);
    STATE(outflow_cfs, OUTFLOW(kind, j)) = flow_cfs;
}

// A reservoir's head before its pattern, or a tank's present head; a tank is scaled by its level.
CG_FN void cg_edit_head(cg_lane s, int node, int operation, double operand)
{
    int tank = node - NET(junction_slots);
    if (cg_is_reservoir(s, tank)) {
        STATE(base_head_ft, tank) = cg_edited(operation, STATE(base_head_ft, tank), operand);
        return;
    }
    double datum_ft = operation == CG_SCALE || operation == CG_SET_LEVEL ? VARIED(elevation_ft, node) : 0.0;
    double head_ft =
        datum_ft + cg_edited(operation == CG_SET_LEVEL ? CG_SET : operation, STATE(head_ft, node) - datum_ft, operand);
    STATE(head_ft, node) = cg_clamp(head_ft, TANK(tank_min_head_ft, tank), TANK(tank_max_head_ft, tank));
    STATE(volume_ft3, tank) = cg_tank_volume_ft3(s, tank, STATE(head_ft, node));
}

#define CG_IS_KIND(X, number, code, name) || kind == (number)
#define CG_EDIT_VALUE(X, number, code, name) \
    if (kind == (number))                    \
        place = PLACE_OF(name) + i;

CG_FN int cg_edit_plain_value(cg_lane s, int kind, int i, int operation, double operand, bool is_in_state)
{
    int place = CG_NONE;
    CG_PLAIN_VALUES(CG_EDIT_VALUE, _)
    if (place == CG_NONE)
        return 0;
    double before = BLOCK(place);
    cg_change_sparse(s, place, cg_edited(operation, before, operand));
    bool comes_back = kind == CG_EDIT_DIAMETER && before == CG_ABSENT_FT && BLOCK(place) > CG_ABSENT_FT;
    if (comes_back) {
        cg_impose(s, i, CG_OPEN, CG_NO_SETTING, CG_BY_SCENARIO, 0);
        cg_set_code_bit(s, i, CG_HELD, false);
    }
    if (false CG_LINK_VALUES(CG_IS_KIND, _))
        cg_refit_link(s, i);
    else if (kind == CG_EDIT_LEAK_OPENING)
        cg_edit_outflow(s, CG_FIXED_LEAK, i, CG_ADD, (BLOCK(place) - before) * CG_ROOT_2G);
    else if (kind == CG_EDIT_ELEVATION && i >= NET(junction_slots))
        cg_reshape_tank(s, kind, i, BLOCK(place) - before, is_in_state);
    return comes_back ? CG_CHANGED : 0;
}

CG_FN void cg_edit_shape(cg_lane s, int e, double operand, bool is_in_state)
{
    int kind = INPUT(edit_kind, e);
    int i = INPUT(edit_index, e);
    if (CG_EDITS_TANK_SIZE(kind)) {
        cg_reshape_tank(s, kind, i, operand, is_in_state);
    } else if (kind == CG_EDIT_CURVE) {
        STATE(curve_at, i) = INPUT(edit_factor, e) / 2.0;
        STATE(curve_length, i) = INPUT(edit_offset, e);
    } else if (kind == CG_EDIT_LINK_CURVE) {
        STATE(device_curve, i - NET(pipe_slots)) = operand;
    } else {
        BLOCK(i + (kind == CG_EDIT_CONTROL_HEAD   ? PLACE_OF(control_head_ft)
                   : kind == CG_EDIT_CONTROL_TIME ? PLACE_OF(control_time_s)
                                                  : PLACE_OF(control_enabled))) = operand;
    }
}

// As a line of [STATUS] would. A check valve stays closed only while it is held.
CG_FN void cg_edit_status(cg_lane s, int kind, int k, int operation, double operand)
{
    int state = operand > 0.0 ? CG_OPEN : CG_CLOSED;
    double setting = cg_outright_setting(s, k, state);
    if (kind == CG_EDIT_SETTING) {
        if (operation != CG_SET && cg_setting_of(s, k) == CG_NO_SETTING)
            return;
        setting = cg_edited(operation, cg_setting_of(s, k), operand);
        state = TABLE(link_type, k) != CG_PUMP ? CG_ACTIVE : setting > 0.0 ? CG_OPEN : CG_CLOSED;
    }
    bool opens = cg_state_of(s, k) <= CG_CLOSED && state > CG_CLOSED;
    if (!(HAS(CG_IS_RESUMED) && kind == CG_EDIT_SETTING && setting == cg_setting_of(s, k)))
        cg_impose(s, k, state, setting, CG_BY_SCENARIO, 0);
    cg_record_order(s, k, CG_ORDER_BY_SCENARIO);
    if (opens && HAS(CG_IS_WARM))
        STATE(flow_cfs, k) = cg_starting_flow_cfs(s, k);
}

// To end a hold, or to decline one, hands the link back to its controls and rules.
CG_FN void cg_edit_hold(cg_lane s, int k, bool holds)
{
    if (!holds)
        cg_record_order(s, k, CG_ORDER_NONE);
    cg_set_code_bit(s, k, CG_HELD, holds);
}

// A pattern's factors lie in the job's series (series_at >= 0) or in the scenario's cells.
CG_FN void cg_edit_pattern(cg_lane s, int e)
{
    int column = INPUT(edit_column, e);
    STATE(series_at, INPUT(edit_index, e)) = column == CG_NONE ? INPUT(edit_factor, e) : cg_double(-1 - column);
    STATE(series_length, INPUT(edit_index, e)) = INPUT(edit_offset, e);
}

// `is_past`: the edit was due before the state that this run resumes, which already has the level or status it gave.
CG_FN int cg_apply_edit(cg_lane s, int e, double operand, bool is_past)
{
    int kind = INPUT(edit_kind, e);
    int i = INPUT(edit_index, e);
    int operation = INPUT(edit_operation, e);
    bool is_in_state = HAS(CG_IS_RESUMED) && INPUT(edit_time_s, e) != CG_AT_ADVANCE;
    bool switches = kind == CG_EDIT_STATUS || kind == CG_EDIT_SETTING;
    if (kind == CG_EDIT_PARAMETER)
        STATE(parameter, i) = cg_edited(operation, STATE(parameter, i), operand);
    else if (kind == CG_EDIT_PATTERN)
        cg_edit_pattern(s, e);
    else if (kind == CG_EDIT_BASE_DEMAND)
        CHANGE(base_demand_cfs, i, cg_edited(operation, STATE(base_demand_cfs, i), operand));
    else if (kind == CG_EDIT_DEMAND_PATTERN)
        CHANGE(category_pattern, i, operand);
    else if (kind == CG_EDIT_EMITTER || kind == CG_EDIT_FIXED_LEAK || kind == CG_EDIT_GROWING_LEAK)
        cg_edit_outflow(s, cg_outflow_of_edit(kind), i, operation, operand);
    else if (kind == CG_EDIT_HEAD && (!is_past || cg_is_reservoir(s, i - NET(junction_slots))))
        cg_edit_head(s, i, operation, operand);
    else if (kind == CG_EDIT_HEAD_PATTERN)
        STATE(head_pattern, i - NET(junction_slots)) = operand;
    else if (switches && !is_past)
        cg_edit_status(s, kind, i, operation, operand);
    else if (kind == CG_EDIT_HOLD)
        cg_edit_hold(s, i, operand != 0.0);
    else if (kind == CG_EDIT_SPEED_PATTERN)
        STATE(speed_pattern, i - NET(pipe_slots)) = operand;
    else if (kind == CG_EDIT_WATCH && JOB(watches_links) != 0)
        CHANGE(link_watch, i, operand);
    else if (CG_EDITS_SHAPE(kind))
        cg_edit_shape(s, e, operand, is_in_state);
    else if (!switches)
        return cg_edit_plain_value(s, kind, i, operation, operand, is_in_state);
    if (switches)
        cg_restart_flow(s, i);
    return switches ? CG_CHANGED : 0;
}

// CG_NONE for the start of the run. An empty cell means never.
CG_FN int cg_edit_time_s(cg_lane s, int e)
{
    if (INPUT(edit_time_s, e) == CG_AT_ADVANCE)
        return OWN(instant) == 0 ? OWN(time_s) : CG_NEVER_S;
    if (INPUT(edit_time_column, e) == CG_NONE)
        return INPUT(edit_time_s, e);
    double time_s = cg_cell(s, INPUT(edit_time_column, e));
    return cg_is_nan(time_s) ? CG_NEVER_S : cg_int(cg_clamp(time_s, 0.0, cg_double(CG_NEVER_S)));
}

// Applies the edits of e's index that are due, and returns what cg_apply_edit did. An empty cell changes nothing.
CG_FN int cg_apply_edit_run(cg_lane s, int e, int end)
{
    int found = 0;
    for (int index = INPUT(edit_index, e); e < end && INPUT(edit_index, e) == index; e++) {
        int time_s = cg_edit_time_s(s, e);
        bool is_due = time_s <= OWN(time_s) && (time_s >= OWN(edits_from_s) || INPUT(edit_time_s, e) == CG_AT_ADVANCE);
        double cell = is_due && INPUT(edit_column, e) != CG_NONE ? cg_cell(s, INPUT(edit_column, e)) : 0.0;
        if (is_due && !cg_is_nan(cell))
            found |= cg_apply_edit(s, e, INPUT(edit_factor, e) * cell + INPUT(edit_offset, e),
                                   time_s != CG_NONE && time_s < OWN(time_s));
    }
    return found;
}

// Applies every edit that is due, and finds the time of the next.
CG_FN void cg_apply_edits(cg_lane s, bool mine)
{
    if (JOB(edit_count) == 0 || !cg_anyone(s, mine))
        return;
    int next_s = CG_NEVER_S;
    int found = 0;
    for (int list = 0; list < (JOB(listed_count) > 0 ? 2 : 1); list++) {
        int first = list == 1 && mine ? INPUT(edit_first, OWN(scenario)) : JOB(bulk_edit_count);
        int end = list == 1 && mine ? INPUT(edit_first, OWN(scenario) + 1) : JOB(shared_edit_count);
        CG_EACH (i, end - first, mine) {
            int e = first + i;
            if (i == 0 || INPUT(edit_index, e) != INPUT(edit_index, e - 1))
                found |= cg_apply_edit_run(s, e, end);
            int time_s = cg_edit_time_s(s, e);
            next_s = time_s > OWN(time_s) && time_s < next_s ? time_s : next_s;
        }
        cg_barrier(); // before the scenario's own edits build on the shared ones
    }
    cg_follow_shapes(s, mine);
    cg_gather_changes(s, found, CG_SWITCHED | CG_SWITCHED_BY_HAND);
    next_s = cg_int(cg_team_min(s, cg_double(next_s)));
    if (mine) {
        OWN(edits_from_s) = OWN(time_s) + 1;
        OWN(next_edit_s) = next_s;
        OWN(flags) |= CG_NEEDS_DEMANDS;
    }
}

#endif
