// The water kernel, for any workgroup size. An invocation takes its lane through one stage of a round of the engine,
// as one thread of that lane's team. bindings.h lists what it binds.
#ifndef CG_WATER_KERNEL_H
#define CG_WATER_KERNEL_H
#include "shaders/water/prelude.h"

#include "shaders/water/engine.h"

void main()
{
    int lane = CG_LANE_NUMBER;
    int s = lane / stride * stride * state_size + lane % stride;
    own = lanes[lane];
    cg_open_ballots();
    cg_round(s);
    own.was_cut_short |= cg_team_or(s, cg_was_cut_short() ? 1 : 0);
    if (CG_LEADS)
        lanes[lane] = own;
}

#endif
