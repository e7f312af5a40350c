// The kernels that follow each round in a job that differentiates. An invocation takes its lane through one step, as
// one thread of that lane's team. bindings.h lists what it binds.
#ifndef CG_WATER_DERIVE_H
#define CG_WATER_DERIVE_H
#include "shaders/water/kernels/prelude.h"

// The tapes of a long run would leave room in one buffer for too few lanes. A workgroup's lie in one of these.
// clang-format off
layout(std430, binding = CG_BIND_TAPES) restrict CG_GROUP_COHERENT buffer tape_block { double values[]; } tapes[CG_MAX_TAPE_BUFFERS];
// clang-format on
layout(location = CG_AT_LANES_PER_TAPE_BUFFER) uniform int lanes_per_tape_buffer;
int tape_number = 0;
int tape_at = 0;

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
    tape_number = pairs_at == 0 ? int(gl_WorkGroupID.x) * width / lanes_per_tape_buffer : 0;
    tape_at = lane_number % lanes_per_tape_buffer * JOB(frame_count) * JOB(frame_size);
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
