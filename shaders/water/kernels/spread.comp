#version 450
// One step of one network's trial, with every invocation of the dispatch in the same team. The end of the dispatch is
// that team's barrier. bindings.h lists what it binds.
#include "shaders/water/kernels/steps.h"
#define CG_GROUP_SIZE CG_SPREAD_GROUP
#include "shaders/water/kernels/prelude.h"

#undef CG_RANK
#undef CG_TEAM_SIZE
#define CG_RANK int(gl_GlobalInvocationID.x)
#define CG_TEAM_SIZE (int(gl_NumWorkGroups.x) * CG_GROUP_SIZE)
#include "shaders/water/engine.h"
#include "shaders/water/round/split.h"

layout(location = CG_AT_STEP) uniform int chosen_step;
layout(location = CG_AT_FIRST) uniform int first;
layout(location = CG_AT_END) uniform int end;

void main()
{
    const int s = 0;
    OWN(flags) = lanes[0].flags;
    if (chosen_step == CG_STEP_PRESET) {
        cg_copy_preset(s, 0, 0, JOB(preset_size), true);
    } else if (chosen_step == CG_STEP_DEMANDS) {
        cg_set_demands(s, true);
        cg_start_consumers(s, true);
    } else if (chosen_step == CG_STEP_LINEARISE) {
        cg_begin_split_trial(s);
    } else if (chosen_step == CG_STEP_GATHER) {
        cg_gather_narrow_level(s, first, end, true);
    } else if (chosen_step == CG_STEP_DIVIDE) {
        CG_EACH_OF (j, first, end, true) {
            cg_row row = cg_load_row(s, j);
            double pivot = row.ground + cg_sum_entries(s, TABLE(entry_first, j), TABLE(entry_first, j + 1));
            cg_divide_row(s, j, row, pivot, true);
        }
    } else if (chosen_step == CG_STEP_SUBSTITUTE) {
        CG_EACH_OF (j, first, end, true)
            cg_substitute_entries(s, j, TABLE(entry_first, j), TABLE(entry_first, j + 1), true);
    } else {
        cg_finish_split_trial(s, int(gl_WorkGroupID.x), CG_LEADS);
        if (CG_RANK == 0)
            lanes[0].phase = CG_PHASE_TRIAL;
    }
    if (cg_was_cut_short())
        was_cut_short = 1;
}
