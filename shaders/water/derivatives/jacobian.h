// The Jacobian of the picked values. Going back from each of them would take the whole run each time. So this goes
// forwards, and carries the slopes of the tanks' volumes and of the clock (gradient.h has the step). An instant takes
// one adjoint for each row: the picks, if it is their time, and then the tanks' inflows.
#ifndef CG_WATER_JACOBIAN_H
#define CG_WATER_JACOBIAN_H

#define VOLUME_SLOPE(tank, i) STATE(volume_slopes, (tank)*JOB(slope_count) + (i))
#define TIME_SLOPE(i) VOLUME_SLOPE(NET(tank_count), i)
#define INFLOW_SLOPE(tank, i) STATE(inflow_slopes, (tank)*JOB(slope_count) + (i))

CG_FN int cg_picked_row(cg_lane s)
{
    int mark = cg_mark_now(s);
    return mark == CG_NONE ? CG_NONE : INPUT(mark_row, mark);
}

// The first row from this one on that the instant needs, or CG_NONE.
CG_FN int cg_next_row(cg_lane s, int row)
{
    if (row < JOB(pick_count) && cg_picked_row(s) != CG_NONE)
        return row;
    int tank = row > JOB(pick_count) ? row - JOB(pick_count) : 0;
    int found = CG_NONE;
    for (int t = NET(tank_count) - 1; t >= tank && OWN(mark) < JOB(mark_count); t--)
        found = cg_is_reservoir(s, t) ? found : JOB(pick_count) + t;
    return found;
}

CG_FN void cg_step_slope(cg_lane s, int before, int frame, int i)
{
    double step_s = TAPE(frame + CG_FRAME_STEP_S);
    int end = cg_int(TAPE(frame + CG_FRAME_STEP_END));
    double of_step = end == CG_ENDED_BY_CLOCK ? -TIME_SLOPE(i) : 0.0;
    if (end >= 0)
        of_step = -(VOLUME_SLOPE(end, i) + step_s * INFLOW_SLOPE(end, i)) /
                  TAPE(before + CG_FRAME_TANK(end, CG_TANK_INFLOW_CFS));
    TIME_SLOPE(i) += of_step;
    for (int tank = 0; tank < NET(tank_count); tank++) {
        double slope = VOLUME_SLOPE(tank, i) + step_s * INFLOW_SLOPE(tank, i) +
                       of_step * TAPE(before + CG_FRAME_TANK(tank, CG_TANK_INFLOW_CFS));
        VOLUME_SLOPE(tank, i) = TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_IS_PINNED)) != 0.0 ? 0.0 : slope;
    }
}

// To the instant that has just been recorded.
CG_FN void cg_step_slopes(cg_lane s, bool mine)
{
    if (JOB(duration_s) == 0)
        return;
    CG_EACH (i, (NET(tank_count) + 1) * JOB(slope_count), mine && OWN(instant) == 0)
        STATE(volume_slopes, i) = 0.0;
    CG_EACH (i, JOB(slope_count), mine && OWN(instant) > 0)
        cg_step_slope(s, cg_frame_of(s, OWN(instant) - 1), cg_frame_of(s, OWN(instant)), i);
}

CG_FN cg_field_seed cg_row_seed(cg_lane s)
{
    int row = cg_int(SWEEP(CG_SWEEP_NEXT));
    if (row < JOB(pick_count))
        return cg_seed_of(INPUT(pick_field, row), INPUT(pick_index, row), INPUT(pick_scale, row));
    return cg_seed_of(CG_FIELD_DEMAND, TANK_NODE(row - JOB(pick_count)), 1.0);
}

// Adds what acts through the tanks' volumes.
CG_FN void cg_chain_volumes(cg_lane s, cg_lanes busy)
{
    for (int tank = 0; tank < NET(tank_count) && JOB(duration_s) > 0; tank++) {
        cg_real by_volume = LOAD(by_volume, tank);
        CG_EACH_OF (i, 0, cg_is_reservoir(s, tank) ? 0 : JOB(slope_count), busy)
            PUT(slopes, i, LOAD(slopes, i) + by_volume * LOAD(volume_slopes, tank * JOB(slope_count) + i), busy);
    }
    cg_barrier(); // before the row is written
}

CG_FN void cg_leave_row(cg_lane s, bool mine)
{
    int row = cg_int(SWEEP(CG_SWEEP_NEXT));
    int tank = row - JOB(pick_count);
    cg_write_derivatives(s, mine ? cg_picked_row(s) * JOB(pick_count) + row : 0, mine && tank < 0);
    CG_EACH (i, JOB(slope_count), mine && tank >= 0)
        INFLOW_SLOPE(tank, i) = STATE(slopes, i);
    cg_barrier(); // before the sweep moves on
    if (mine && CG_LEADS) {
        SWEEP(CG_SWEEP_NEXT) = cg_double(cg_next_row(s, row + 1));
        SWEEP(CG_SWEEP_IS_FACTORED) = 1.0;
    }
}

#endif
