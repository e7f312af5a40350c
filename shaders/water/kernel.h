// The water kernel, for any workgroup size. An invocation takes its lane through up to `rounds` rounds of the engine,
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
    bool has_work = true;
    for (int i = 0; i < rounds && has_work; i++)
        has_work = cg_round(s);

    // llvmpipe cuts every loop short once an invocation has made too many turns. This one shows whether it did.
    int proof = 0;
    for (int turns = rounds + 2; turns > 0; turns /= 2)
        proof++;
    own.was_cut_short |= cg_team_or(s, proof == findMSB(rounds + 2) + 1 ? 0 : 1);
    if (CG_LEADS)
        lanes[lane] = own;
}

#endif
