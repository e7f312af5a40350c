// The entries of a matrix on the GPU, cut by rows into parts that each fit a storage block.
#pragma once
#include "gpu/gpu.h"
#include "linalg/sparse/rows.h"

typedef struct cg_device_part {
    int first_row, row_count;
    cg_buffer *values;
    cg_buffer *columns, *table; // NULL for a dense matrix
} cg_device_part;

typedef struct cg_device_rows {
    cg_gpu *gpu;
    int layout; // of shaders/linalg/row_operations.h
    int n, mean_length, longest, part_count;
    size_t long_rows; // of a sliced matrix
    cg_device_part *parts;
    size_t size_bytes;
} cg_device_rows;

// These add their times to the task, and the caller releases *out even on failure. `sliced` asks for the form of
// sliced.h for a sparse matrix, every row of which must have an entry.
cg_status cg_device_rows_upload(const cg_matrix *matrix, bool sliced, cg_gpu *gpu, cg_pool *pool, cg_task *task,
                                cg_device_rows *out, cg_error *err);
cg_status cg_device_upload(cg_gpu *gpu, cg_pool *pool, const void *data, size_t size_bytes, cg_task *task,
                           cg_buffer **out, cg_error *err);
void cg_device_rows_release(cg_device_rows *rows); // accepts a zeroed one

// Both bind a part. The second also tells the kernel which rows it holds.
void cg_device_rows_bind_arrays(cg_gl *gl, const cg_device_part *part);
void cg_device_rows_bind(cg_gl *gl, const cg_kernel *kernel, const cg_device_part *part);

// As cg_rows_job, but the width is a power of two, and every buffer is set even if the operation does not use it.
typedef struct cg_device_job {
    int operation, width;
    const cg_device_rows *matrix;
    const cg_buffer *weights, *x, *b, *y;
} cg_device_job;
void cg_device_rows_apply(cg_gl *gl, const cg_device_job *job);
