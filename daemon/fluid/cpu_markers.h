// The markers' move on the CPU.
#pragma once
#include "fluid/laws.h"
#include "linalg/iterative/pcg_cpu.h"

enum { CG_FLUID_MARKER_BLOCK = 2048 };

typedef struct cg_fluid_move {
    const cg_fluid_arrays *arrays;
    double step_s;
    bool open;     // markers come and go
    bool threaded; // blocks may run at the same time
} cg_fluid_move;

// The pass that moves up to a block of markers and adds them to the counts. Its context is a cg_fluid_move.
cg_block_step cg_fluid_move_pass(void);

// After the move, gives the arrivals the places of markers that are gone, and counts them.
void cg_fluid_admit_markers(const cg_fluid_arrays *arrays, const cg_fluid_point *arrivals, int count);
