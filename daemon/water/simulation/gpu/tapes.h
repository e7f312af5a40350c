// What the lanes of a job that differentiates add on a GPU: the buffers of their tapes, and the kernels that follow a
// round (shaders/water/derivatives/). For any other job these do nothing.
#pragma once
#include "water/simulation/gpu/lanes.h"

// Narrows the shape to the lanes whose tapes the device has room for.
cg_group_shape cg_tapes_fit(const cg_device *device, const cg_workload *job, cg_group_shape shape);

// The rest is for use in a slice. The buffers are released with the lanes.
cg_status cg_tapes_provide(cg_gpu_lanes *lanes, cg_gl *gl, cg_error *err);
void cg_tapes_prepare(const cg_gpu_lanes *lanes, cg_gl *gl, int width, int pairs_at);
void cg_tapes_dispatch(const cg_gpu_lanes *lanes, cg_gl *gl, int groups);
