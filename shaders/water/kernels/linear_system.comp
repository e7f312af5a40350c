#version 450
// One step of factoring or solving, for every lane. An invocation is one thread of its lane's team. bindings.h lists
// what it binds.
#include "shaders/water/kernels/prelude.h"
#include "shaders/water/kernels/steps.h"

// Each builds on those before it.
// clang-format off
#include "shaders/water/laws/constants.h"
#include "shaders/water/factor/factor.h"
#include "shaders/water/factor/core.h"
#include "shaders/water/factor/factor_only.h"
#include "shaders/water/factor/substitute.h"
// clang-format on

layout(location = CG_AT_STEP) uniform int chosen_step;
layout(location = CG_AT_FIRST) uniform int chosen_stage;

void main()
{
    int s = CG_STATE_OF(CG_PLACE);
    if (chosen_step == CG_STEP_FACTOR_LEVELS)
        cg_factor_levels(s, true);
    else if (chosen_step == CG_STEP_FACTOR_STAGE)
        cg_factor_stage(s, chosen_stage, true);
    else
        cg_solve_again(s, true);
    if (cg_was_cut_short())
        was_cut_short = 1;
}
