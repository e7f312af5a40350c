// The kernels that follow each round in a job that differentiates. An invocation takes its lane through one step, as
// one thread of that lane's team. bindings.h lists what it binds.
#ifndef CG_WATER_DERIVE_H
#define CG_WATER_DERIVE_H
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
    if (CG_LEADS && (CG_DERIVES(CG_DERIVE_RECORD) || CG_DERIVES(CG_DERIVE_COLLECT))) {
        lanes[lane_number] = own;
        under_way[lane_number] = own.phase == CG_PHASE_IDLE ? CG_NONE : own.scenario;
    }
    if (cg_was_cut_short())
        was_cut_short = 1;
}

#endif
