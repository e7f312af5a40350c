// The kernels of a round, but for solve.h. An invocation takes its lane through one stage of a round of the engine,
// as one thread of that lane's team. bindings.h lists what it binds.
#ifndef CG_WATER_KERNEL_H
#define CG_WATER_KERNEL_H
#include "shaders/water/kernels/prelude.h"

#include "shaders/water/engine.h"

void main()
{
    lane_number = cg_lane_at(CG_PLACE);
    own = lanes[lane_number];
    cg_open_ballots();
    cg_round(CG_STATE_OF(lane_number));
    if (CG_LEADS)
        lanes[lane_number] = own;
    if (CG_LEADS && CG_TAKES(CG_STAGE_CONCLUDE))
        under_way[lane_number] = own.phase == CG_PHASE_IDLE ? CG_NONE : own.scenario;
    if (cg_was_cut_short())
        was_cut_short = 1;
}

#endif
