// A scenario's edits to water quality, and to its tanks' levels. They are listed as for the hydraulics
// (round/edits.h): by index, with one thread taking all those of one index. The network's come first, at index -1.
#ifndef CG_QUALITY_EDITS_H
#define CG_QUALITY_EDITS_H

CG_FN double cg_my_cell(cg_stage s, int column)
{
    return CELL(RUN(scenario) % PLAN(ring_size) * PLAN(cell_count) + column);
}

CG_FN double cg_changed(int operation, double value, double operand)
{
    return operation == CG_SET ? operand : operation == CG_SCALE ? value * operand : value + operand;
}

// CG_NONE for the start of the run. An empty cell means never.
CG_FN int cg_time_of_edit(cg_stage s, int e, bool begins_advance)
{
    if (PLANNED_WHOLE(edit_time_s, e) == CG_AT_ADVANCE)
        return begins_advance ? RUN(time_s) : CG_NEVER_S;
    if (PLANNED_WHOLE(edit_time_column, e) == CG_NONE)
        return PLANNED_WHOLE(edit_time_s, e);
    double time_s = cg_my_cell(s, PLANNED_WHOLE(edit_time_column, e));
    return cg_is_nan(time_s) ? CG_NEVER_S : cg_int(cg_bounded(time_s, 0.0, cg_double(CG_NEVER_S)));
}

CG_FN bool cg_edit_is_due(cg_stage s, int e, bool begins_advance)
{
    int time_s = cg_time_of_edit(s, e, begins_advance);
    int column = PLANNED_WHOLE(edit_column, e);
    return time_s <= RUN(time_s) && (time_s >= RUN(edits_from_s) || PLANNED_WHOLE(edit_time_s, e) == CG_AT_ADVANCE) &&
           (column == CG_NONE || !cg_is_nan(cg_my_cell(s, column)));
}

CG_FN double cg_operand(cg_stage s, int e)
{
    int column = PLANNED_WHOLE(edit_column, e);
    return PLANNED_REAL(edit_offset, e) +
           (column == CG_NONE ? 0.0 : PLANNED_REAL(edit_factor, e) * cg_my_cell(s, column));
}

CG_FN void cg_edit_network(cg_stage s, int kind, double operand)
{
    if (kind == CG_EDIT_QUALITY_TYPE)
        RUN(mode) = cg_int(operand);
    else if (kind == CG_EDIT_TRACE_NODE)
        RUN(trace_node) = cg_int(operand);
    else if (kind == CG_EDIT_GLOBAL_BULK)
        RUN(global_bulk_per_day) = operand;
    else
        RUN(global_wall_per_day) = operand;
}

CG_FN void cg_edit_chemical(cg_stage s, int kind, int i, int operation, double operand)
{
    if (kind == CG_EDIT_SOURCE_TYPE) {
        WHOLE(source_type, i) = cg_int(operand);
    } else if (kind == CG_EDIT_SOURCE_PATTERN) {
        WHOLE(source_pattern, i) = cg_int(operand);
    } else if (kind == CG_EDIT_SOURCE_STRENGTH) {
        REAL(source_strength, i) = cg_changed(operation, REAL(source_strength, i), operand);
    } else if (kind == CG_EDIT_PIPE_BULK) {
        REAL(own_bulk_per_day, i) = cg_changed(operation, cg_bulk_per_day(s, i), operand);
        WHOLE(own_coefficients, i) |= CG_HAS_OWN_BULK;
    } else {
        REAL(own_wall_per_day, i) = cg_changed(operation, cg_wall_per_day(s, i), operand);
        WHOLE(own_coefficients, i) |= CG_HAS_OWN_WALL;
    }
}

// Once there is water, an initial quality changes only a reservoir's, and a level stretches the tank's.
CG_FN void cg_edit_element(cg_stage s, int e, bool has_water)
{
    int kind = PLANNED_WHOLE(edit_kind, e);
    int i = PLANNED_WHOLE(edit_index, e);
    int operation = PLANNED_WHOLE(edit_operation, e);
    if (kind == CG_EDIT_HEAD) {
        int tank = i - PLAN(junction_count);
        int time_s = cg_time_of_edit(s, e, true);
        if (has_water)
            cg_set_tank_volume(s, tank, FED_REAL(volume_ft3, tank));
        else if (time_s == CG_NONE || time_s == RUN(time_s))
            WHOLE(tank_flags, tank) |= CG_TANK_IS_LEVELLED;
    } else if (kind == CG_EDIT_INITIAL_QUALITY) {
        REAL(initial_quality, i) = cg_changed(operation, REAL(initial_quality, i), cg_operand(s, e));
        if (!cg_is_reservoir(s, i) || RUN(mode) == CG_QUALITY_TRACE)
            return;
        if (has_water)
            NODE(i).quality = REAL(initial_quality, i);
        else
            WHOLE(tank_flags, i - PLAN(junction_count)) |= CG_TANK_IS_REFILLED;
    } else if (PLAN(has_chemical) != 0) {
        cg_edit_chemical(s, kind, i, operation, cg_operand(s, e));
    }
}

// Returns the time of the list's next edit, as far as this thread has seen.
CG_FN int cg_apply_list(cg_stage s, int first, int end, bool begins_advance, bool has_water)
{
    for (int e = first; e < end && PLANNED_WHOLE(edit_index, e) == CG_NONE; e++)
        if (cg_edit_is_due(s, e, begins_advance))
            cg_edit_network(s, PLANNED_WHOLE(edit_kind, e), cg_operand(s, e));
    int next_s = CG_NEVER_S;
    CG_SHARED(i, end - first)
    {
        int index = PLANNED_WHOLE(edit_index, first + i);
        bool opens_run = index != CG_NONE && (i == 0 || PLANNED_WHOLE(edit_index, first + i - 1) != index);
        for (int e = first + i; opens_run && e < end && PLANNED_WHOLE(edit_index, e) == index; e++)
            if (cg_edit_is_due(s, e, begins_advance))
                cg_edit_element(s, e, has_water);
        int time_s = cg_time_of_edit(s, first + i, begins_advance);
        next_s = time_s > RUN(time_s) && time_s < next_s ? time_s : next_s;
    }
    return next_s;
}

// Applies every edit that is due, and finds the time of the next. A team function.
CG_FN void cg_apply_due_edits(cg_stage s, bool begins_advance, bool has_water)
{
    RUN(next_edit_s) = CG_NEVER_S;
    for (int list = 0; list < (PLAN(listed_count) > 0 ? 2 : 1); list++) {
        int first = list == 0 ? 0 : PLANNED_WHOLE(edit_first, RUN(scenario));
        int end = list == 0 ? PLAN(shared_edit_count) : PLANNED_WHOLE(edit_first, RUN(scenario) + 1);
        // Also the barrier before the scenario's own edits build on the shared ones.
        int next_s = cg_team_min(s, cg_apply_list(s, first, end, begins_advance, has_water));
        RUN(next_edit_s) = next_s < RUN(next_edit_s) ? next_s : RUN(next_edit_s);
    }
    RUN(edits_from_s) = RUN(time_s) + 1;
}

// Takes the sizes of the links from the frame. Water that this adds to a pipe is like the water that is there.
CG_FN void cg_take_size(cg_stage s, int k, bool has_water)
{
    bool is_resized = REAL(length_ft, k) != FED_REAL(length_ft, k) || REAL(diameter_ft, k) != FED_REAL(diameter_ft, k);
    REAL(length_ft, k) = FED_REAL(length_ft, k);
    REAL(diameter_ft, k) = FED_REAL(diameter_ft, k);
    if (PLAN(has_chemical) != 0)
        REAL(roughness, k) = FED_REAL(roughness, k);
    if (has_water && is_resized && cg_holds_water(s, k) && QUEUE(k).count > 0)
        cg_stretch(s, k, cg_pipe_volume_ft3(s, k));
}

// What follows from the settings: which nodes are special, the laws, and the run's flags. A team function.
CG_FN void cg_follow_settings(cg_stage s)
{
    const int derived = CG_RUN_IS_REACTING | CG_RUN_HAS_WALLS | CG_RUN_IS_INERT;
    bool is_chemical = RUN(mode) == CG_QUALITY_CHEMICAL;
    int found = RUN(mode) == CG_QUALITY_AGE ? CG_RUN_IS_REACTING : 0; // with CG_RUN_IS_INERT for the opposite
    CG_SHARED(i, PLAN(node_count))
    {
        bool has_source = cg_has_source(s, i);
        bool is_special = i >= PLAN(junction_count) || has_source || cg_is_traced(s, i);
        NODE(i).flags = (NODE(i).flags & ~CG_NODE_IS_SPECIAL) | (is_special ? CG_NODE_IS_SPECIAL : 0);
        found |= has_source || REAL(initial_quality, i) != 0.0 ? CG_RUN_IS_INERT : 0;
        if (has_source && (REAL(source_strength, i) < 0.0 ||
                           (WHOLE(source_pattern, i) != CG_NONE && PLAN(has_negative_factors) != 0)))
            found |= CG_RUN_CAN_BE_NEGATIVE;
    }
    CG_SHARED(q, is_chemical ? CG_QUEUE_COUNT : 0)
    if (q >= PLAN(link_count) || PLANNED_WHOLE(link_type, q) <= CG_PIPE)
        found |= cg_fit_law(s, q);
    found = cg_team_or(s, found);
    // Many files name a chemical and then never introduce it.
    bool is_inert =
        RUN(mode) == CG_QUALITY_NONE || (is_chemical && (found & CG_RUN_IS_INERT) == 0 &&
                                         RUN(next_edit_s) == CG_NEVER_S && PLAN(goes_on) == 0 && RUN(time_s) == 0);
    RUN(flags) = (RUN(flags) & ~derived) | (found & ~CG_RUN_IS_INERT) | (is_inert ? CG_RUN_IS_INERT : 0);
}

#endif
