// Whether a piece of work is quicker on a GPU, from what was measured of that GPU. This is what `auto` goes by.
#pragma once
#include <stdbool.h>

// All 0 for a software renderer, on which nothing pays.
typedef struct cg_speeds {
    double memory_bytes_per_us;   // read by a kernel
    double flops_per_us;          // in double precision
    double transfer_bytes_per_us; // between the host and the device, by one thread
    double dispatch_us;           // of an empty kernel, with its barrier
    double round_trip_us;         // from a dispatch to having its result
} cg_speeds;

// Each kind with the unit of its size.
typedef enum cg_work_kind {
    CG_WORK_ITERATION,     // of conjugate gradients: the cost that cg_operator counts
    CG_WORK_NETWORK_TRIAL, // of one network that is spread over the device: junctions
    CG_WORK_FLUID_STEP,    // cells
    CG_WORK_TRACKED_FRAME, // pixels
    CG_WORK_WAVELET,       // samples
    CG_WORK_KINDS
} cg_work_kind;

double cg_gpu_work_us(const cg_speeds *speeds, cg_work_kind kind, double size);
bool cg_gpu_pays(const cg_speeds *speeds, cg_work_kind kind, double size);
