// The two ends of a relay that keep samples where they are solved: cells drawn into the ring, and results digested
// from it. Each takes the scenarios [first, end), which are in the ring together.
#pragma once
#include "water/simulation/relay.h"

void cg_draw_on_cpu(const cg_relay *relay, int first, int end);
void cg_statistics_on_cpu(const cg_relay *relay, int first, int end);

// In a slice. With the last scenario, the digest comes back from the device.
cg_status cg_draw_on_gpu(cg_relay *relay, cg_gl *gl, int first, int end, cg_error *err);
cg_status cg_statistics_on_gpu(cg_relay *relay, cg_gl *gl, int first, int end, cg_error *err);

void cg_sampling_free(cg_relay *relay);
