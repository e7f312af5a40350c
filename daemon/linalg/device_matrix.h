// The GPU's copy of a checked matrix. It never changes, so several solves may use it at once.
#pragma once
#include "linalg/matrix.h"
#include "linalg/pcg_gpu.h"

typedef struct cg_device_matrix {
    cg_gpu *gpu; // borrowed; must outlive the copy
    cg_gpu_operator op;
    cg_buffer *values, *inverse_diagonal;
    cg_buffer *columns, *table; // NULL for a dense matrix
    size_t size_bytes;
} cg_device_matrix;

// Adds its times to the task. Fails with CG_ERR_UNAVAILABLE if the matrix does not fit one storage block.
cg_status cg_device_matrix_create(const cg_matrix *matrix, cg_gpu *gpu, cg_task *task, cg_device_matrix **out,
                                  cg_error *err);
void cg_device_matrix_destroy(cg_device_matrix *copy); // accepts NULL
