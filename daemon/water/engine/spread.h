// One network's trial spread over the whole device, a dispatch for each step (shaders/water/steps.h). For use in a
// slice, on a crew of one lane whose job has a share_count. A trial is these three in turn, and then a round.
#pragma once
#include "water/engine/gpu_crew.h"

// The workgroups that move the flows, each of which leaves a share of the trial's sums.
int cg_spread_share_count(const cg_device *device, const cg_net *net);

void cg_spread_linearise(const cg_gpu_crew *crew, cg_gl *gl);
void cg_spread_solve(const cg_gpu_crew *crew, cg_gl *gl);
void cg_spread_finish(const cg_gpu_crew *crew, cg_gl *gl);

// In place of cg_spread_solve, for heads that the host finds in its mirror of the lane (iterate.h).
void cg_spread_fetch_laws(const cg_gpu_crew *crew, cg_gl *gl, const cg_state *mirror);
void cg_spread_send_heads(const cg_gpu_crew *crew, cg_gl *gl, const cg_state *mirror);
