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

// A mark has a seed for each of its observations, and then for each picked value that has a weight.
CG_FN int cg_count_seeds(cg_lane s, int mark)
{
    if (mark == CG_NONE)
        return 0;
    bool has_weights = JOB(weights_at) != CG_NONE && INPUT(mark_row, mark) != CG_NONE;
    return INPUT(observed_first, mark + 1) - INPUT(observed_first, mark) + (has_weights ? JOB(pick_count) : 0);
}

CG_FN cg_field_seed cg_gradient_seed(cg_lane s, int mark, int i)
{
    int o = INPUT(observed_first, mark) + i;
    int p = o - INPUT(observed_first, mark + 1);
    if (p < 0)
        return cg_seed_of(INPUT(observed_field, o), INPUT(observed_index, o), STATE(pull, o));
    double weight = cg_cell(s, JOB(weights_at) + INPUT(mark_row, mark) * JOB(pick_count) + p);
    return cg_seed_of(INPUT(pick_field, p), INPUT(pick_index, p), weight * INPUT(pick_scale, p));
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
