// The gradient: one adjoint for each instant, from the last to the first. Between instants the volumes follow
//
//   V' = V + Q (t' - t)
//
// and t' is fixed, or a hydraulic step after t, or the moment at which one tank reaches a level. In the last case t'
// moves with the parameters, and the switch of a pump with it. A run rounds that moment to a second; this does not.
#ifndef CG_WATER_GRADIENT_H
#define CG_WATER_GRADIENT_H

// For the team's leader: takes `by_volume` back over the step that follows the frame.
CG_FN void cg_step_back(cg_lane s, int frame)
{
    int end = cg_int(SWEEP(CG_SWEEP_STEP_END));
    double by_step = 0.0;
    for (int tank = 0; tank < NET(tank_count); tank++)
        by_step += STATE(by_volume, tank) * TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_INFLOW_CFS));
    if (end >= 0)
        STATE(by_volume, end) -=
            (by_step + SWEEP(CG_SWEEP_BY_TIME)) / TAPE(frame + CG_FRAME_TANK(end, CG_TANK_INFLOW_CFS));
    else if (end == CG_ENDED_BY_CLOCK)
        SWEEP(CG_SWEEP_BY_TIME) = -by_step;
    for (int tank = 0; tank < NET(tank_count); tank++)
        INFLOW_SEED(tank) = STATE(by_volume, tank) * SWEEP(CG_SWEEP_STEP_S);
}

// Of the misfit, and of the picked values times their weights.
CG_FN void cg_seed_gradient(cg_lane s, bool mine)
{
    int frame = cg_my_frame(s);
    int mark = mine ? cg_int(TAPE(frame + CG_FRAME_MARK)) : CG_NONE;
    if (JOB(duration_s) > 0) {
        if (mine && CG_LEADS)
            cg_step_back(s, frame);
        cg_barrier(); // before a sensor adds to a tank's seed
    }
    CG_EACH (rank, CG_TEAM_SIZE, mark != CG_NONE) {
        int row = JOB(weights_at) == CG_NONE ? CG_NONE : INPUT(mark_row, mark);
        int end = INPUT(observed_first, mark + 1);
        for (int o = INPUT(observed_first, mark); o < end + (row == CG_NONE ? 0 : JOB(pick_count)); o++) {
            int p = o - end;
            double seed =
                p < 0 ? STATE(pull, o) : cg_cell(s, JOB(weights_at) + row * JOB(pick_count) + p) * INPUT(pick_scale, p);
            if (seed != 0.0)
                cg_seed_field(s, rank, frame, p < 0 ? INPUT(observed_field, o) : INPUT(pick_field, p),
                              p < 0 ? INPUT(observed_index, o) : INPUT(pick_index, p), seed);
        }
    }
}

CG_FN void cg_leave_frame(cg_lane s, bool mine)
{
    int frame = cg_my_frame(s);
    CG_EACH (tank, NET(tank_count), mine)
        if (TAPE(frame + CG_FRAME_TANK(tank, CG_TANK_IS_PINNED)) != 0.0)
            STATE(by_volume, tank) = 0.0;
    cg_write_derivatives(s, 0, mine && SWEEP(CG_SWEEP_NEXT) == 0.0);
    cg_barrier(); // before the sweep moves on
    if (mine && CG_LEADS) {
        SWEEP(CG_SWEEP_STEP_S) = TAPE(frame + CG_FRAME_STEP_S);
        SWEEP(CG_SWEEP_STEP_END) = TAPE(frame + CG_FRAME_STEP_END);
        SWEEP(CG_SWEEP_NEXT) -= 1.0;
    }
}

#endif
