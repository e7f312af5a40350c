// The pressure equation on the GPU: its operator and its multigrid cycle, for conjugate gradients.
#pragma once
#include "linalg/iterative/pcg_gpu.h"
#include "shaders/fluid/layout.h"

// The kernels expect the grid, the flags, the weights and the vectors to be bound, where the solver leaves them alone.
typedef struct cg_fluid_gpu_cycle {
    const cg_fluid_grid *grid;
    int bottom; // the first level that fluid/bottom takes
} cg_fluid_gpu_cycle;

// Sets up both, which borrow the grid; the solver borrows the cycle.
void cg_fluid_gpu_pressure_init(const cg_fluid_grid *grid, const cg_device *device, cg_fluid_gpu_cycle *cycle,
                                cg_pcg_gpu *solver);

void cg_fluid_gpu_cycle_build(const cg_fluid_gpu_cycle *cycle, cg_gl *gl); // after the flags have changed
