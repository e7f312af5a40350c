// The linear system that moves chosen groups of junctions, each as one, so as to balance each group's flows.
#pragma once
#include "linalg/iterative/pcg_setup.h"
#include "water/simulation/cpu/engine.h"

// The caller sets the fields down to `count`, and owns them.
typedef struct cg_correction {
    const cg_view *lane; // with its laws linearised
    cg_gpu *gpu;         // NULL solves on the CPU
    cg_pool *pool;
    cg_task *task;
    int *unknown; // [junctions] each one's group, or CG_NONE if it stays
    int count;    // of groups, all of which links tie to something that stays

    cg_matrix *matrix;
    cg_pcg_setup setup;
    cg_solve_options options;
    double *vectors; // [2 * count]
    size_t iterations;
} cg_correction;

// The conductance of a junction's pressure-dependent outflows.
static inline double cg_outflow_ground(const cg_view *lane, int j)
{
    return lane->job.outflow_kinds != 0 ? lane->state.ground[j] : 0.0;
}

// Builds the matrix and its preconditioner. The caller releases them, also on failure, and may then prepare again.
cg_status cg_correction_prepare(cg_correction *correction, cg_error *err);
void cg_correction_release(cg_correction *correction);

// Adds to the heads what removes the imbalances, down to `enough_cfs` or as far as one solve can.
cg_status cg_correction_apply(cg_correction *correction, const double *imbalance_cfs, double enough_cfs,
                              double *head_ft, cg_error *err);
