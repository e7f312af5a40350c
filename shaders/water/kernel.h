// The kernels of a round, but for solve.h. An invocation takes its lane through one stage of a round of the engine,
// as one thread of that lane's team. bindings.h lists what it binds.
#ifndef CG_WATER_KERNEL_H
#define CG_WATER_KERNEL_H
#include "shaders/water/prelude.h"

#include "shaders/water/engine.h"

void main()
{
    int lane = CG_LANE_NUMBER;
    int s = CG_STATE_OF(lane);
    own = lanes[lane];
    cg_open_ballots();
    cg_round(s);
    if (CG_ON_SOFTWARE != 0)
        own.was_cut_short |= cg_team_or(s, cg_was_cut_short() ? 1 : 0);
    if (CG_LEADS)
        lanes[lane] = own;
}

#endif
