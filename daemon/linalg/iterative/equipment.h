// What conjugate gradients need beside the matrix: its multigrid hierarchy, and the GPU's copies of both.
#pragma once
#include "linalg/iterative/solve.h"

// Starts zeroed. The matrix must outlive it and keep its values.
typedef struct cg_equipment {
    cg_amg *amg;
    cg_device_matrix *device;
    cg_device_amg *device_amg;
} cg_equipment;

// Builds what is missing on the options' pool, and sets their fields for it. `kept` is as for cg_amg_create, and `gpu`
// is NULL for the CPU. What was built before a failure stays.
cg_status cg_equipment_provide(cg_equipment *equipment, const cg_matrix *matrix, bool amg, const cg_amg_splits *kept,
                               cg_gpu *gpu, cg_task *task, cg_solve_options *options, cg_error *err);
void cg_equipment_free(cg_equipment *equipment); // leaves it zeroed
size_t cg_equipment_bytes(const cg_equipment *equipment);
