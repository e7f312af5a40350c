// Writes a solved instant's frame (layout.h). Team and element functions (../engine.h).
#ifndef CG_WATER_RECORD_H
#define CG_WATER_RECORD_H

// Each lane's tape lies in one piece, because lanes are seldom at the same instant.
#ifdef GL_core_profile
#define TAPE(i) tapes[tape_number].values[tape_at + (i)]
#else
#define TAPE(i) s->state.tape[(ptrdiff_t)s->lane * (JOB(frame_count) * JOB(frame_size) - 1) + (i)]
#endif
#define SWEEP(which) STATE(sweep, which)

// In place of the flow of a pipe that passes none.
#define CG_SHUT_FLOW CG_HUGE
#define CG_DEAD_FLOW (2.0 * CG_HUGE)

CG_FN int cg_frame_of(cg_lane s, int instant)
{
    return instant % JOB(frame_count) * JOB(frame_size);
}

// For the team's leader.
CG_FN void cg_note_validity(cg_lane s, int validity, int link, int time_s)
{
    if (cg_double(validity) <= STATE(notes, CG_NOTE_VALIDITY))
        return;
    STATE(notes, CG_NOTE_VALIDITY) = cg_double(validity);
    STATE(notes, CG_NOTE_LINK) = cg_double(link);
    STATE(notes, CG_NOTE_TIME_S) = cg_double(time_s);
}

// Whether the least change could switch the link: its own test, with the margin on the other side.
CG_FN bool cg_is_about_to_switch(cg_lane s, int k)
{
    int type = TABLE(link_type, k);
    int state = cg_state_of(s, k);
    double margin_ft = NET(head_tolerance_ft);
    double drop_ft = cg_head_drop_ft(s, k);
    double flow_cfs = STATE(flow_cfs, k);
    double loss_ft = LINK(minor, k) * flow_cfs * flow_cfs;
    if (cg_is_dead(s, k))
        return false;
    if (type == CG_CHECK_VALVE)
        return state == CG_CLOSED ? !cg_is_held(s, k) && drop_ft > -margin_ft && cg_abs(drop_ft) > CG_TINY
                                  : cg_abs(flow_cfs) < NET(flow_tolerance_cfs) && cg_abs(flow_cfs) > 10.0 * CG_TINY;
    if (type == CG_PUMP) {
        double speed = cg_setting_of(s, k);
        return !cg_is_constant_power(s, k) && (state == CG_OPEN || state == CG_CLOSED_FOR_HEAD) &&
               cg_abs(drop_ft + speed * speed * PUMP(pump_shutoff_ft, k - NET(pipe_slots))) < margin_ft;
    }
    if (!cg_regulates(s, k) || state <= CG_CLOSED)
        return false;
    if (state == CG_ACTIVE)
        return drop_ft - loss_ft < margin_ft;
    if (type == CG_FCV)
        return cg_abs(flow_cfs - cg_setting_of(s, k)) < NET(flow_tolerance_cfs);
    return cg_abs(STATE(head_ft, cg_regulated_node(s, k)) - cg_target_head_ft(s, k)) < margin_ft;
}

// Returns the first of this thread's links whose status is not that of the instant before, or CG_HUGE.
CG_FN double cg_record_links(cg_lane s, int frame, bool mine)
{
    int before = cg_frame_of(s, OWN(instant) > 0 ? OWN(instant) - 1 : 0);
    double switched = CG_HUGE;
    bool compares = OWN(instant) > 0 && STATE(notes, CG_NOTE_VALIDITY) == cg_double(CG_SMOOTH);
    CG_EACH (block, NET(pipe_slots) / 4, mine) {
        double flows_cfs[4];
        for (int i = 0; i < 4; i++) {
            double code = STATE(link_code, 4 * block + i);
            double flow_cfs = STATE(flow_cfs, 4 * block + i);
            flows_cfs[i] = code >= cg_double(CG_DEAD)      ? CG_DEAD_FLOW
                           : code < cg_double(2 * CG_OPEN) ? CG_SHUT_FLOW
                                                           : flow_cfs;
        }
        for (int i = 0; i < 4 && compares; i++)
            if ((flows_cfs[i] >= CG_SHUT_FLOW) != (TAPE(before + CG_FRAME_FLOW(4 * block + i)) >= CG_SHUT_FLOW))
                switched = cg_min(switched, cg_double(4 * block + i));
        for (int i = 0; i < 4; i++)
            TAPE(frame + CG_FRAME_FLOW(4 * block + i)) = flows_cfs[i];
    }
    CG_EACH (device, NET(device_count), mine && compares) {
        int status_at = CG_FRAME_DEVICE(device, CG_DEVICE_STATUS);
        if (TAPE(frame + status_at) != TAPE(before + status_at))
            switched = cg_min(switched, cg_double(NET(pipe_slots) + device));
    }
    return switched;
}

// Every outflow is a power of the pressure, q = c p^n, so dq/dp = n q / p.
CG_FN void cg_record_outflows(cg_lane s, int frame, int j)
{
    double pressure_ft = STATE(head_ft, j) - VARIED(elevation_ft, j);
    double least_ft = VARIED(min_pressure_ft, j);
    double required_ft = VARIED(required_pressure_ft, j);
    least_ft = least_ft < 0.0 ? STATE(parameter, CG_MIN_PRESSURE_FT) : least_ft;
    required_ft = required_ft < 0.0 ? STATE(parameter, CG_REQUIRED_PRESSURE_FT) : required_ft;
    double above_ft = pressure_ft - least_ft;
    double required_cfs = STATE(demand_cfs, j);
    bool is_short = STATE(parameter, CG_PRESSURE_DRIVEN) != 0.0 && required_cfs >= 0.0 && pressure_ft < required_ft;
    double span_ft = required_ft - least_ft;
    double exponent = STATE(parameter, CG_PRESSURE_EXPONENT);
    double share = !is_short ? 1.0 : above_ft > 0.0 ? cg_pow(above_ft / span_ft, exponent) : 0.0;
    TAPE(frame + CG_FRAME_SHARE(j)) = share;
    TAPE(frame + CG_FRAME_OUTFLOW(CG_CONSUMERS, j)) =
        is_short && above_ft > 0.0 ? exponent * share * required_cfs / above_ft : 0.0;
    for (int kind = CG_EMITTER; kind < JOB(outflow_kinds); kind++) {
        double n = kind == CG_EMITTER ? 1.0 / NET(emitter_power) : kind == CG_FIXED_LEAK ? 0.5 : 1.5;
        bool flows = pressure_ft > 0.0 ||
                     (pressure_ft < 0.0 && kind == CG_EMITTER && STATE(parameter, CG_EMITTER_BACKFLOW) != 0.0);
        TAPE(frame + CG_FRAME_OUTFLOW(kind, j)) =
            flows ? cg_max(n * cg_opening_cfs(s, kind, j) / pressure_ft, 0.0) : 0.0;
    }
}

// The flow of an emitter with a coefficient of 1, which also tells what one would do where there is none.
CG_FN double cg_unit_emitter_cfs(cg_lane s, int j)
{
    double pressure = (STATE(head_ft, j) - VARIED(elevation_ft, j)) * NET(emitter_pressure_per_ft);
    if (STATE(is_cut, j) != 0.0 || (pressure <= 0.0 && STATE(parameter, CG_EMITTER_BACKFLOW) == 0.0))
        return 0.0;
    double flow =
        NET(emitter_power) == 2.0 ? sqrt(cg_abs(pressure)) : cg_pow(cg_abs(pressure), 1.0 / NET(emitter_power));
    return (pressure < 0.0 ? -flow : flow) / NET(flow_per_cfs);
}

CG_FN double cg_tank_ft_per_ft3(cg_lane s, int tank)
{
    if (cg_is_reservoir(s, tank))
        return 0.0;
    int curve = TABLE(tank_curve, tank);
    if (curve == CG_NONE)
        return 1.0 / TANK(tank_area_ft2, tank);
    int end = cg_segment_end(s, curve, 1, STATE(volume_ft3, tank) * NET(volume_per_ft3));
    double gain = POINT(end, 1) - POINT(end - 1, 1);
    return gain > 0.0 ? (POINT(end, 0) - POINT(end - 1, 0)) / gain * NET(volume_per_ft3) / NET(length_per_ft) : 0.0;
}

// Returns the first of this thread's tanks to fill, to empty or to fire a control: seconds * tank_count + tank.
CG_FN double cg_record_tanks(cg_lane s, int frame, bool mine)
{
    double count = cg_double(NET(tank_count));
    double soonest = cg_double(CG_NEVER_S) * count;
    CG_EACH (tank, NET(tank_count), mine) {
        double volume_ft3 = STATE(volume_ft3, tank);
        bool is_free = volume_ft3 > TANK(tank_min_ft3, tank) && volume_ft3 < TANK(tank_max_ft3, tank);
        TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_INFLOW_CFS)) = STATE(inflow_cfs, tank);
        TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_FT_PER_FT3)) = cg_tank_ft_per_ft3(s, tank);
        TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_IS_PINNED)) = is_free && !cg_is_reservoir(s, tank) ? 0.0 : 1.0;
        int seconds = cg_sooner_s(CG_NEVER_S, cg_seconds_to_limit(s, tank));
        soonest = cg_min(soonest, cg_double(seconds) * count + cg_double(tank));
    }
    CG_EACH (group, NET(controlled_count), mine) {
        int seconds = cg_step_to_controls(s, group, CG_NEVER_S);
        CG_EACH_CONTROL (c, group)
            if (TABLE(control_trigger, c) <= CG_ABOVE && cg_seconds_to_control(s, c) == seconds)
                soonest = cg_min(soonest,
                                 cg_double(seconds) * count + cg_double(TABLE(control_node, c) - NET(junction_slots)));
    }
    return soonest;
}

// The mark that this instant has visited, or CG_NONE.
CG_FN int cg_mark_now(cg_lane s)
{
    int mark = OWN(mark) - 1;
    return mark >= 0 && OWN(start_s) + INPUT(mark_after_s, mark) == OWN(time_s) ? mark : CG_NONE;
}

CG_FN void cg_record_step(cg_lane s, int frame, double soonest)
{
    int before = cg_frame_of(s, OWN(instant) > 0 ? OWN(instant) - 1 : 0);
    int step_s = OWN(instant) > 0 ? OWN(time_s) - cg_int(TAPE(before + CG_FRAME_TIME_S)) : 0;
    bool is_on_clock = cg_mark_now(s) != CG_NONE || cg_is_report_time(s) ||
                       (OWN(time_s) + NET(pattern_start_s)) % NET(pattern_step_s) == 0;
    double end = cg_double(step_s == NET(hydraulic_step_s) && !is_on_clock ? CG_ENDED_BY_LENGTH : CG_ENDED_BY_CLOCK);
    if (step_s > 0 && cg_double(step_s) == TAPE(before + CG_FRAME_NEXT_TANK_S))
        end = TAPE(before + CG_FRAME_NEXT_TANK);
    double seconds = cg_double(cg_int((soonest + 0.5) / cg_double(NET(tank_count))));
    TAPE(frame + CG_FRAME_TIME_S) = cg_double(OWN(time_s));
    TAPE(frame + CG_FRAME_MARK) = cg_double(cg_mark_now(s));
    TAPE(frame + CG_FRAME_STEP_S) = cg_double(step_s);
    TAPE(frame + CG_FRAME_STEP_END) = end;
    TAPE(frame + CG_FRAME_NEXT_TANK) = soonest - seconds * cg_double(NET(tank_count));
    TAPE(frame + CG_FRAME_NEXT_TANK_S) = seconds;
}

// An observation's pull is d misfit / d its value. Returns 1 if one of this thread's has no value.
CG_FN int cg_record_pulls(cg_lane s, bool mine)
{
    int mark = mine ? cg_mark_now(s) : CG_NONE;
    int first = mark == CG_NONE ? 0 : INPUT(observed_first, mark);
    int lacks = 0;
    CG_EACH (i, INPUT(observed_first, mark + 1) - first, mark != CG_NONE) {
        int o = first + i;
        double value = cg_field_value(s, INPUT(observed_field, o), INPUT(observed_index, o));
        lacks |= cg_is_nan(value) ? 1 : 0;
        STATE(pull, o) = cg_is_nan(value) ? 0.0 : 2.0 * INPUT(observed_weight, o) * (value - INPUT(observed_value, o));
    }
    return lacks;
}

CG_FN void cg_record_frame(cg_lane s, bool mine)
{
    int frame = cg_frame_of(s, OWN(instant));
    double switched = cg_record_links(s, frame, mine);
    double soonest = cg_record_tanks(s, frame, mine);
    CG_EACH (pattern, JOB(pattern_slots), mine && JOB(demand_at) != CG_NONE)
        TAPE(frame + CG_FRAME_FACTOR(pattern)) = STATE(factor, pattern) * STATE(parameter, CG_DEMAND_MULTIPLIER);
    CG_EACH (j, NET(junction_count), mine && JOB(outflow_kinds) != 0)
        cg_record_outflows(s, frame, j);
    CG_EACH (j, NET(junction_count), mine && JOB(emitter_at) != CG_NONE)
        TAPE(frame + CG_FRAME_EMITTER(j)) = cg_unit_emitter_cfs(s, j);
    double critical = CG_HUGE;
    CG_EACH (i, NET(checked_count) + NET(regulator_count), mine) {
        int regulator = i - NET(checked_count);
        int k = regulator < 0 ? TABLE(checked_link, i) : NET(pipe_slots) + NET(pump_count) + regulator;
        critical = cg_is_about_to_switch(s, k) ? cg_min(critical, cg_double(k)) : critical;
    }
    bool lacks_value = cg_team_or(s, cg_record_pulls(s, mine)) != 0;
    // Links that are about to switch come first, as negative numbers.
    double link = cg_team_min(s, critical < CG_HUGE ? critical - cg_double(NET(link_count)) : switched);
    if (JOB(duration_s) > 0)
        soonest = cg_team_min(s, soonest);
    if (!mine || !CG_LEADS)
        return;
    cg_record_step(s, frame, soonest);
    if (lacks_value || !HAS(CG_CONVERGED))
        cg_note_validity(s, CG_INVALID, CG_NONE, OWN(time_s));
    else if (link < 0.0)
        cg_note_validity(s, CG_INVALID, cg_int(link) + NET(link_count), OWN(time_s));
    else if (link < CG_HUGE)
        cg_note_validity(s, CG_SWITCHING, cg_int(link), OWN(time_s));
}

#endif
