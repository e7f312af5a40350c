#version 450
// One step of a stage of one network's core. A workgroup is the team for one panel, or for all the pushes to one
// column, which it makes in order. bindings.h lists what it binds.
#include "shaders/water/steps.h"
#define CG_GROUP_SIZE CG_PANEL_GROUP
#include "shaders/water/prelude.h"

#include "shaders/water/constants.h"
#include "shaders/water/factor.h"

#include "shaders/water/core.h"

layout(location = CG_AT_STEP) uniform int chosen_step;
layout(location = CG_AT_FIRST) uniform int first;
layout(location = CG_AT_END) uniform int end;

int pushed_column(int push)
{
    return push >= first && push < end ? TABLE(entry_node, TABLE(pushes, 2 * push + 1)) : CG_NONE;
}

void main()
{
    const int s = 0;
    int task = first + int(gl_WorkGroupID.x);
    if (chosen_step == CG_STEP_ELIMINATE_PANELS) {
        cg_eliminate_panel(s, task, true);
    } else if (chosen_step == CG_STEP_SUBSTITUTE_PANELS) {
        cg_substitute_panel(s, task, true);
    } else if (pushed_column(task - 1) != pushed_column(task)) {
        for (int push = task, column = pushed_column(task); pushed_column(push) == column; push++)
            cg_push_panel(s, push, true);
    }
    if (cg_was_cut_short())
        lanes[0].was_cut_short = 1;
}
