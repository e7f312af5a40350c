#include "gpu/payoff.h"

#include <math.h>

typedef struct work {
    double dispatches, round_trips;             // whatever the size
    double memory_bytes, flops, transfer_bytes; // for each unit of it
    double one_core_us, all_cores_us;           // likewise, on an ordinary processor
} work;

// Fitted to the benchmarks. `memory_bytes` is the time that a unit takes, as bytes at the device's full bandwidth.
static const work works[CG_WORK_KINDS] = {
    [CG_WORK_ITERATION] = {3.5, 0.05, 40, 2, 0, 0.00055, 0.0003},
    [CG_WORK_NETWORK_TRIAL] = {400, 2, 8000, 2000, 0, 0.11, 0.11},
    [CG_WORK_FLUID_STEP] = {60, 3, 2000, 1000, 0, 0.11, 0.025},
    [CG_WORK_TRACKED_FRAME] = {12, 3, 100, 0, 1, 0.02, 0.007},
    [CG_WORK_WAVELET] = {15, 2, 200, 0, 5, 0.005, 0.002},
};

static const double GATHERING_CORES_US = 500; // what work that runs on all cores loses to starting and joining them

double cg_gpu_work_us(const cg_speeds *speeds, cg_work_kind kind, double size)
{
    if (!(speeds->memory_bytes_per_us > 0))
        return INFINITY;
    const work *w = &works[kind];
    double unit_us = fmax(w->memory_bytes / speeds->memory_bytes_per_us, w->flops / speeds->flops_per_us) +
                     w->transfer_bytes / speeds->transfer_bytes_per_us;
    return w->dispatches * speeds->dispatch_us + w->round_trips * speeds->round_trip_us + size * unit_us;
}

bool cg_gpu_pays(const cg_speeds *speeds, cg_work_kind kind, double size)
{
    const work *w = &works[kind];
    double cpu_us = fmin(size * w->one_core_us, GATHERING_CORES_US + size * w->all_cores_us);
    return cg_gpu_work_us(speeds, kind, size) < cpu_us;
}
