// As in EPANET, a pipe with a check valve holds no water. To tell where that matters, the water that it should hold is
// followed on the side, as one mixed volume. `i` counts the odd links.
#ifndef CG_QUALITY_CHECK_VALVES_H
#define CG_QUALITY_CHECK_VALVES_H

// Whether the pipe would deliver other water than enters it. A delay of less than one quality step does not count.
CG_FN bool cg_changes_outflow(cg_stage s, int i, int k, double entering, double step_s)
{
    double quality = REAL(missing_quality, i);
    double entered = REAL(missing_entered, i);
    double volume_ft3 = cg_pipe_volume_ft3(s, k);
    double passed_ft3 = FLOW_CFS(k) * step_s;
    double leaving = entering + (quality - entering) * cg_min(volume_ft3 / passed_ft3, 1.0);
    REAL(missing_quality, i) = quality + (entering - quality) * cg_min(passed_ft3 / volume_ft3, 1.0);
    return cg_differs(s, leaving, cg_bounded(leaving, cg_min(entering, entered), cg_max(entering, entered)));
}

CG_FN void cg_follow_missing_water(cg_stage s, int i, double step_s)
{
    int k = PLANNED_WHOLE(odd_link, i);
    if (PLANNED_WHOLE(link_type, k) != CG_CHECK_VALVE)
        return;
    if (RUN(mode) == CG_QUALITY_AGE)
        REAL(missing_quality, i) += step_s / CG_SECONDS_PER_HOUR;
    else if (RUN_HAS(CG_RUN_IS_REACTING))
        REAL(missing_quality, i) = cg_react(s, k, REAL(missing_quality, i), step_s).quality;
    double entering = NODE(PLANNED_WHOLE(link_from, k)).quality;
    if (QUEUE(k).direction > 0 && cg_changes_outflow(s, i, k, entering, step_s))
        cg_note(s, CG_QUIRK_EMPTY_CHECK_VALVE, k);
    REAL(missing_entered, i) = entering;
}

#endif
