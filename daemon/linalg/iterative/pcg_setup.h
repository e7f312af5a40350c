// The one holder of what conjugate gradients need beside the matrix: its multigrid hierarchy, and the GPU's copies of
// both, which are uploaded again if the device has dropped them. One thread at a time may call these.
#pragma once
#include "gpu/kept.h"
#include "linalg/iterative/solve.h"

// Starts zeroed. The matrix must outlive it and keep its values.
typedef struct cg_pcg_setup {
    cg_amg *amg;
    cg_amg_splits inherited; // the coarse points of an earlier matrix with the same pattern
    cg_kept on_device;
    size_t device_bytes;
} cg_pcg_setup;

typedef struct cg_pcg_needs {
    bool amg;
    cg_gpu *gpu;               // NULL for the CPU
    bool has_other_users;      // who may still be solving with what an earlier call gave
    const cg_near_null *modes; // for multigrid; may be NULL
} cg_pcg_needs;

// Builds what is missing on the options' pool, and sets their fields for it. What was built before a failure stays.
cg_status cg_pcg_setup_provide(cg_pcg_setup *setup, const cg_matrix *matrix, cg_pcg_needs needs, cg_task *task,
                               cg_solve_options *options, cg_error *err);
void cg_pcg_setup_free(cg_pcg_setup *setup); // leaves it zeroed
size_t cg_pcg_setup_bytes(const cg_pcg_setup *setup);

// Gives an empty one the coarse points of another, whose matrix has the same pattern. Returns whether there were any.
bool cg_pcg_setup_inherit(cg_pcg_setup *setup, const cg_pcg_setup *from);
