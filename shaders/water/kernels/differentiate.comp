#version 450
// What follows each round in a job that differentiates. An invocation is one thread of its lane's team. bindings.h
// lists what it binds.
#include "shaders/water/kernels/prelude.h"

// Each builds on those before it.
// clang-format off
#include "shaders/water/engine.h"
#include "shaders/water/factor/core.h"
#include "shaders/water/factor/factor_only.h"
#include "shaders/water/factor/substitute.h"
#include "shaders/water/derivatives/derivatives.h"
// clang-format on

void main()
{
    lane_number = cg_lane_at(CG_PLACE);
    own = lanes[lane_number];
    cg_open_ballots();
    cg_differentiate(CG_STATE_OF(lane_number));
    if (CG_LEADS) {
        lanes[lane_number] = own;
        under_way[lane_number] = own.phase == CG_PHASE_IDLE ? CG_NONE : own.scenario;
    }
    if (cg_was_cut_short())
        was_cut_short = 1;
}
