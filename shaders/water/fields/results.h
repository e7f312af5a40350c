// What a solved instant leaves behind: tank inflows and pump power, and in a batch the scenario's tallies and the
// values that were picked. Only a team's leader writes its tallies.
#ifndef CG_WATER_RESULTS_H
#define CG_WATER_RESULTS_H

#define TALLY(which) STATE(tally, which)
#define MY_RESULT(i) RESULT(cg_ring_row(s) * JOB(result_size) + (i))

// The end of every advance is one for a scenario that is kept.
CG_FN bool cg_is_report_time(cg_lane s)
{
    if (JOB(kept_count) != 0 && OWN(time_s) == cg_end_s(s))
        return true;
    return OWN(time_s) >= JOB(report_start_s) && (OWN(time_s) - JOB(report_start_s)) % NET(report_step_s) == 0;
}

// Whether the instant counts towards the least pressure, the failing junctions and the greatest velocity.
CG_FN bool cg_is_surveyed(cg_lane s)
{
    return JOB(wants_margin) != 0 || cg_is_report_time(s);
}

// For the client, for the simulation to keep, or both.
CG_FN void cg_save_state(cg_lane s, bool mine)
{
    CG_EACH (i, JOB(carried_size), mine && JOB(end_state_at) != 0)
        MY_RESULT(JOB(end_state_at) + i) = BLOCK(i);
    CG_EACH (i, JOB(kept_size), mine && JOB(writes_kept) != 0)
        MY_KEPT(CG_KEPT_COUNTERS + i) = BLOCK(i);
    if (mine && JOB(writes_kept) != 0 && CG_LEADS) {
        MY_KEPT(CG_KEPT_EDITS_FROM_S) = cg_double(OWN(time_s) + (JOB(duration_s) == 0 ? 1 : 0));
        MY_KEPT(CG_KEPT_DEPARTURES) = cg_double(JOB(duration_s) == 0 ? 0 : OWN(departures) & CG_DEPARTED_TANK_LIMIT);
    }
}

CG_FN void cg_meter(cg_lane s)
{
    const double quanta_per_unit = 16777216.0; // whole numbers again, so that the order of the sum does not matter
    bool mine = cg_is_solved(s);
    if (JOB(wants_energy) == 0)
        return;
    double power = 0.0;
    double cost = 0.0;
    CG_EACH (pump, NET(pump_count), mine) {
        cg_meter_pump(s, pump);
        power += cg_nearest(STATE(pump_kw, pump) * quanta_per_unit);
        cost += cg_nearest(STATE(pump_kw, pump) * STATE(pump_price, pump) * quanta_per_unit);
    }
    power = cg_team_sum(s, power) / quanta_per_unit;
    cost = cg_team_sum(s, cost) / quanta_per_unit;
    if (mine && CG_LEADS) {
        TALLY(CG_TALLY_RATES + CG_RATE_POWER) = power;
        TALLY(CG_TALLY_RATES + CG_RATE_COST) = cost;
        if (OWN(time_s) < cg_end_s(s) || OWN(instant) == 0)
            TALLY(CG_TALLY_PEAK_KW) = cg_max(TALLY(CG_TALLY_PEAK_KW), power);
    }
}

// One thread's share of the junctions.
CG_STRUCT(cg_survey)
{
    cg_real min_pressure_ft, min_node, newly_failing, unmet_quanta;
};

CG_FN cg_survey cg_survey_junctions(cg_lane s)
{
    cg_lanes reporting = CG_LANES_WHERE(cg_is_solved(s) && cg_is_surveyed(s));
    cg_survey survey;
    survey.min_pressure_ft = cg_uniform(CG_HUGE);
    survey.min_node = cg_uniform(CG_HUGE);
    survey.newly_failing = cg_uniform(0.0);
    survey.unmet_quanta = cg_uniform(0.0);
    CG_EACH_OF (j, 0, NET(junction_count), reporting) {
        cg_real head_ft = LOAD(head_ft, j);
        cg_real demand_cfs = LOAD(demand_cfs, j);
        double watch = INPUT(watch, j);
        double limit_ft = INPUT(pressure_limit_ft, j);
        cg_real pressure_ft = head_ft - LOAD_VARIED(elevation_ft, j);
        if (watch == cg_double(CG_WATCH_NEVER))
            continue;
        cg_real fails = cg_select(cg_or(pressure_ft < limit_ft, head_ft == CG_DRAINED_FT), cg_uniform(1.0), 0.0);
        double datum_ft = JOB(wants_margin) != 0 ? limit_ft : 0.0; // a margin is a pressure counted from the limit
        pressure_ft = cg_select(head_ft == CG_DRAINED_FT, CG_HUGE, pressure_ft - datum_ft);
        if (watch == cg_double(CG_WATCH_WITH_DEMAND)) {
            fails = cg_select(demand_cfs > 0.0, fails, 0.0);
            pressure_ft = cg_select(demand_cfs > 0.0, pressure_ft, CG_HUGE);
        }
        if (JOB(duration_s) > 0 && cg_in_any_lane(fails > 0.0)) {
            cg_real had_failed = LOAD(has_failed, j);
            fails = cg_max(fails - had_failed, 0.0);
            PUT(has_failed, j, had_failed + fails, reporting);
        }
        survey.newly_failing += fails;
        survey.min_node = cg_select(pressure_ft < survey.min_pressure_ft, cg_double(j), survey.min_node);
        survey.min_pressure_ft = cg_min(survey.min_pressure_ft, pressure_ft);
    }
    cg_lanes short_of_water =
        CG_LANES_WHERE(cg_is_solved(s) && (OWN(cut_count) > 0 || STATE(parameter, CG_PRESSURE_DRIVEN) != 0.0));
    CG_EACH_OF (j, 0, NET(junction_count), short_of_water) {
        cg_real is_cut = LOAD(is_cut, j);
        if (JOB(outflow_kinds) == 0 && !cg_in_any_lane(is_cut != 0.0))
            continue;
        cg_real required_cfs = LOAD(demand_cfs, j);
        cg_real delivered_cfs = JOB(outflow_kinds) != 0 ? LOAD(outflow_cfs, j) : required_cfs;
        delivered_cfs = cg_select(is_cut == 0.0, delivered_cfs, 0.0);
        cg_real unmet_cfs = cg_select(required_cfs > 0.0, cg_max(required_cfs - delivered_cfs, 0.0), 0.0);
        survey.unmet_quanta += cg_nearest(unmet_cfs * NET(quanta_per_cfs));
    }
    return survey;
}

CG_FN void cg_tally_survey(cg_lane s, cg_survey survey)
{
    double mine_ft = cg_my_value(s, survey.min_pressure_ft);
    double least_ft = cg_team_min(s, mine_ft);
    double node = cg_team_min(s, mine_ft == least_ft ? cg_my_value(s, survey.min_node) : CG_HUGE);
    double failing = cg_team_sum(s, cg_my_value(s, survey.newly_failing));
    double unmet_cfs = cg_team_sum(s, cg_my_value(s, survey.unmet_quanta)) / NET(quanta_per_cfs);
    if (!cg_is_solved(s) || !CG_LEADS)
        return;
    TALLY(CG_TALLY_RATES + CG_RATE_UNMET) = unmet_cfs;
    TALLY(CG_TALLY_CUT_OFF) = cg_max(TALLY(CG_TALLY_CUT_OFF), cg_double(OWN(cut_count)));
    if (!cg_is_surveyed(s))
        return;
    TALLY(CG_TALLY_FAILING) += failing;
    if (least_ft < TALLY(CG_TALLY_MIN_PRESSURE_FT)) {
        TALLY(CG_TALLY_MIN_PRESSURE_FT) = least_ft;
        TALLY(CG_TALLY_MIN_PRESSURE_NODE) = node;
        TALLY(CG_TALLY_MIN_PRESSURE_TIME_S) = cg_double(OWN(time_s));
    }
    int focus = cg_int(STATE(parameter, CG_FOCUS_NODE));
    if (focus == CG_NONE)
        return;
    double focus_ft = cg_is_cut(s, focus) ? -CG_HUGE : cg_pressure_ft(s, focus);
    TALLY(CG_TALLY_FOCUS_PRESSURE_FT) = cg_min(TALLY(CG_TALLY_FOCUS_PRESSURE_FT), focus_ft);
}

CG_FN void cg_tally_velocity(cg_lane s)
{
    bool mine = cg_is_solved(s) && cg_is_surveyed(s);
    double fastest = 0.0;
    double pipe = CG_HUGE;
    CG_EACH (k, NET(pipe_slots), mine) {
        double velocity = cg_velocity_ft_per_s(s, k);
        pipe = velocity > fastest ? cg_double(k) : pipe;
        fastest = cg_max(fastest, velocity);
    }
    double top = -cg_team_min(s, -fastest);
    pipe = cg_team_min(s, fastest == top ? pipe : CG_HUGE);
    if (mine && CG_LEADS && top > TALLY(CG_TALLY_MAX_VELOCITY)) {
        TALLY(CG_TALLY_MAX_VELOCITY) = top;
        TALLY(CG_TALLY_MAX_VELOCITY_LINK) = pipe;
    }
}

// A mark is a time at which values are picked, or compared with observations.
CG_FN void cg_visit_mark(cg_lane s)
{
    int mark = OWN(mark);
    if (!cg_is_solved(s) || mark >= JOB(mark_count) || OWN(start_s) + INPUT(mark_after_s, mark) != OWN(time_s))
        return;
    int row = INPUT(mark_row, mark);
    CG_EACH (p, JOB(pick_count), row != CG_NONE)
        MY_RESULT(CG_TALLIES + row * JOB(pick_count) + p) =
            cg_field_value(s, INPUT(pick_field, p), INPUT(pick_index, p)) * INPUT(pick_scale, p);
    for (int o = INPUT(observed_first, mark); CG_LEADS && o < INPUT(observed_first, mark + 1); o++) {
        double miss = cg_field_value(s, INPUT(observed_field, o), INPUT(observed_index, o)) - INPUT(observed_value, o);
        TALLY(CG_TALLY_MISFIT) += INPUT(observed_weight, o) * miss * miss;
    }
    OWN(mark)++;
}

// A batch gives up a scenario at its first failure, unless it is to go on as far as a single run would.
CG_FN void cg_close_instant(cg_lane s)
{
    if (!cg_is_solved(s))
        return;
    bool must_stop = JOB(goes_on_unbalanced) == 0
                         ? !HAS(CG_CONVERGED)
                         : HAS(CG_UNBALANCED) && (NET(extra_trials) < 0 || !(OWN(error) < CG_HUGE));
    must_stop = must_stop || (OWN(instant) + 1 == JOB(most_instants) && OWN(time_s) < cg_end_s(s));
    bool is_last = must_stop || OWN(time_s) >= cg_end_s(s);
    OWN(phase) = !is_last ? CG_PHASE_REPORTED : CG_DIFFERENTIATES ? CG_PHASE_ENDED : CG_PHASE_IDLE;
    cg_save_state(s, JOB(duration_s) == 0);
    if (is_last && JOB(writes_kept) != 0 && CG_LEADS) {
        MY_KEPT(CG_KEPT_HAS_STOPPED) = must_stop ? 1.0 : 0.0;
        MY_KEPT(CG_KEPT_TIME_S) = cg_double(OWN(time_s));
    }
    if (JOB(is_batch) == 0 || !CG_LEADS)
        return;
    TALLY(CG_TALLY_DEPARTURES) = cg_double(cg_int(TALLY(CG_TALLY_DEPARTURES)) | OWN(departures));
    TALLY(CG_TALLY_FAILED_INSTANTS) += HAS(CG_CONVERGED) ? 0.0 : 1.0;
    if (!is_last)
        return;
    int verdict = TALLY(CG_TALLY_CUT_OFF) > 0.0 ? CG_VERDICT_CUT_OFF : CG_VERDICT_SOLVED;
    TALLY(CG_TALLY_VERDICT) = cg_double(TALLY(CG_TALLY_FAILED_INSTANTS) > 0.0 ? CG_VERDICT_NOT_CONVERGED : verdict);
    TALLY(CG_TALLY_HAS_STOPPED) = must_stop ? 1.0 : 0.0;
    TALLY(CG_TALLY_QUIRKS) = cg_double(OWN(quirks));
    TALLY(CG_TALLY_TRIALS) = cg_double(OWN(total_trials));
    TALLY(CG_TALLY_INSTANTS) = cg_double(OWN(instant) + 1);
    TALLY(CG_TALLY_TIME_S) = cg_double(OWN(time_s));
    for (int i = 0; i < CG_TALLIES; i++)
        MY_RESULT(i) = TALLY(i);
}

CG_FN void cg_conclude_instants(cg_lane s)
{
    if (!cg_any_lane(s, CG_LANES_WHERE(cg_is_solved(s))))
        return;
    CG_EACH_LANE
    {
        CG_EACH (tank, NET(tank_count), cg_is_solved(s))
            cg_sum_tank_inflow(s, tank);
        cg_rule_at_start(s);
        cg_note_instant_quirks(s);
        cg_meter(s);
    }
    if (JOB(is_batch) != 0) {
        cg_survey survey = cg_survey_junctions(s);
        CG_EACH_LANE
        {
            cg_tally_survey(s, survey); // also the barrier before tank inflows are picked
            if (JOB(wants_velocity) != 0)
                cg_tally_velocity(s);
            cg_visit_mark(s);
        }
    }
    CG_EACH_LANE
    {
        cg_close_instant(s);
    }
}

#endif
