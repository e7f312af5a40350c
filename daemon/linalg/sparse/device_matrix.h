// The GPU's copy of a checked matrix. It never changes, so several solves may use it at once.
#pragma once
#include "linalg/sparse/device_rows.h"
#include "linalg/sparse/gpu_operator.h"

typedef struct cg_device_matrix {
    cg_gpu *gpu; // borrowed; must outlive the copy
    cg_gpu_operator op;
    cg_device_rows rows;
    cg_buffer *inverse_diagonal;
    size_t size_bytes;
} cg_device_matrix;

// Adds its times to the task. The pool may be NULL. Fails with CG_ERR_MEMORY if the device has no room.
cg_status cg_device_matrix_create(const cg_matrix *matrix, cg_gpu *gpu, cg_pool *pool, cg_task *task,
                                  cg_device_matrix **out, cg_error *err);
void cg_device_matrix_destroy(cg_device_matrix *copy); // accepts NULL
