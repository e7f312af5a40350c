#version 450
// A workgroup takes the frames of one lane through the stage of water quality. bindings.h lists what it binds.
#include "shaders/water/quality/prelude.h"

#include "shaders/water/quality/stage.h"

layout(location = CG_QUALITY_AT_BUDGET) uniform int work_budget;

void main()
{
    feed = feeds[gl_WorkGroupID.x];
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
