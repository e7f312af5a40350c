// One network's trial spread over the whole device, a dispatch for each step (shaders/water/kernels/steps.h). For use
// in a slice, on one lane whose job is_split.
#pragma once
#include "water/simulation/gpu/lanes.h"

// The workgroups that move the flows, each of which leaves a share of the trial's sums.
int cg_spread_share_count(const cg_device *device, const cg_net *net);

// As cg_gpu_lanes_dispatch for one round, after the trial that the lane is waiting for, if any.
// `solved` is NULL, or the host's mirror of the lane with that trial's heads in it (iterate.h).
void cg_spread_round(cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *solved, int limit);

// Linearises the laws, and copies what the host needs in order to find the heads.
void cg_spread_fetch_laws(const cg_gpu_lanes *lanes, cg_gl *gl, const cg_state *mirror);
