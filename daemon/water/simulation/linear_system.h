// The linear system of a trial, in separate steps: analyse (cg_network_create), factor, and solve as often as wanted.
//
// For each junction j the system is  sum over its links of w (x_j - x_far) + (its ties and outflows) x_j = b_j,  with
// x = 0 at tanks and reservoirs. So x is the rise in head (ft) that the extra inflows b (cfs) cause.
//
// One object holds `count` systems of one network, each in a lane. Arrays follow the model's numbering, with one system
// after another. It is used by one thread at a time.
#pragma once
#include "water/simulation/cpu/lanes.h"
#include "water/simulation/gpu/lanes.h"

typedef struct cg_linear_system_options {
    cg_gpu *gpu;       // NULL for the CPU
    int count;         // from 1
    bool has_outflows; // emitters, leaks or pressure-driven demand
} cg_linear_system_options;

// In cfs per ft, and none negative.
typedef struct cg_conductances {
    const double *links;    // [count][link_count]
    const double *ties;     // [count][link_count] of a PRV or PSV, from the junction it regulates to its target head
    const double *outflows; // [count][junction_count]; read only with has_outflows
} cg_conductances;

typedef struct cg_linear_system {
    const cg_network *network; // borrowed
    int count, width;          // systems, and the lanes of a group
    cg_workload workload;
    cg_cpu_lanes cpu;
    cg_gpu_lanes gpu;
    double *mirror; // of the GPU's lanes; NULL on the CPU
} cg_linear_system;

// Fails with CG_ERR_MEMORY, CG_ERR_LIMIT, or as cg_gpu_lanes_start does.
cg_status cg_linear_system_create(const cg_network *network, const cg_linear_system_options *options, cg_task *task,
                                  cg_linear_system **out, cg_error *err);
void cg_linear_system_destroy(cg_linear_system *system); // accepts NULL

// These two fail only on a GPU, with CG_ERR_DEVICE. `values` is [count][junction_count]: b on entry, and x on return.
// In a part that nothing ties to a fixed head, one junction is held at 0.
cg_status cg_linear_system_factor(cg_linear_system *system, const cg_conductances *conductances, cg_error *err);
cg_status cg_linear_system_solve(cg_linear_system *system, double *values, cg_error *err);
