// The pressure equation on the CPU: its operator and its multigrid cycle, for conjugate gradients.
#pragma once
#include "fluid/laws.h"
#include "linalg/iterative/pcg_cpu.h"

typedef struct cg_fluid_cycle {
    cg_fluid_arrays *arrays;
    int threads;
    float *scratch; // [threads][cg_fluid_cycle_scratch]
} cg_fluid_cycle;

size_t cg_fluid_cycle_scratch(const cg_fluid_grid *grid);

// Each borrows its argument.
cg_operator cg_fluid_operator(const cg_fluid_arrays *arrays);
cg_preconditioner cg_fluid_preconditioner(cg_fluid_cycle *cycle);

void cg_fluid_cycle_build(const cg_fluid_cycle *cycle, cg_pool *pool); // after the flags have changed
