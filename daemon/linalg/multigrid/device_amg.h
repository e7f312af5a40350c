// The GPU's copy of a multigrid hierarchy, which several solves may use at once, and its cycle.
#pragma once
#include "linalg/multigrid/amg.h"
#include "linalg/sparse/device_matrix.h"

typedef struct cg_device_amg {
    const cg_amg *amg;            // borrowed; must outlive the copy
    const cg_device_matrix *fine; // likewise; serves as the first level's A
    cg_device_rows matrices[CG_AMG_LEVELS][CG_AMG_MATRICES];
    cg_buffer *weights[CG_AMG_LEVELS][CG_AMG_SWEEPS];
    size_t size_bytes;
} cg_device_amg;

// Adds its times to the task.
cg_status cg_device_amg_create(const cg_amg *amg, const cg_device_matrix *fine, cg_pool *pool, cg_task *task,
                               cg_device_amg **out, cg_error *err);
void cg_device_amg_destroy(cg_device_amg *copy); // accepts NULL

// One solve's use of it. The caller zeroes this and sets the first two fields.
typedef struct cg_device_cycle {
    const cg_device_amg *copy;
    int width; // interleaved vectors; a power of two
    cg_buffer *vectors[CG_AMG_LEVELS * CG_AMG_VECTORS];
} cg_device_cycle;

cg_status cg_device_cycle_acquire(cg_gl *gl, void *cycle, cg_error *err);             // a cg_slice
void cg_device_cycle_release(cg_device_cycle *cycle);                                 // also after a failure
void cg_device_cycle_apply(cg_gl *gl, void *cycle, const cg_buffer *r, cg_buffer *z); // fits cg_gpu_preconditioner
