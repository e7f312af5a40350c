// The kernels of the stage of water quality. A workgroup takes the frames of one lane through those phases for which
// CG_TAKES_PHASE holds. bindings.h lists what it binds.
#ifndef CG_QUALITY_KERNEL_H
#define CG_QUALITY_KERNEL_H
#include "shaders/water/quality/prelude.h"

#include "shaders/water/quality/stage.h"

layout(location = CG_QUALITY_AT_BUDGET) uniform int work_budget;

void main()
{
    feed = feeds[gl_WorkGroupID.x];
    if (feed.read == feed.written && feed.scenario == CG_NONE)
        return; // the whole workgroup does
    run.quirks = 0;
    if (CG_LEADS)
        tickets = 0;
    cg_barrier(); // before a ticket is taken
    cg_work_on_feed(0, work_budget);
    cg_close_slot();
    if (cg_team_or(0, cg_was_cut_short() ? 1 : 0) != 0)
        feed.need = CG_AWAITS_MORE_TURNS;
    if (CG_LEADS)
        feeds[gl_WorkGroupID.x] = feed;
}

#endif
