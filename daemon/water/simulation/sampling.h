// The two ends of an advance that keep samples where they are solved: cells drawn into the ring, and statistics
// gathered from its results. Each takes the scenarios [first, end), which are in the ring together.
#pragma once
#include "water/simulation/backend.h"

void cg_draw_on_cpu(const cg_simulation *sim, int first, int end);
void cg_statistics_on_cpu(const cg_simulation *sim, int first, int end);

// In a slice. With the last scenario, the statistics come back from the device.
cg_status cg_draw_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err);
cg_status cg_statistics_on_gpu(cg_simulation *sim, cg_gl *gl, int first, int end, cg_error *err);

void cg_sampling_free(cg_simulation *sim);
