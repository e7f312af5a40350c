#include "linalg/device_matrix.h"

#include "base/clock.h"
#include "linalg/sliced.h"

#include <stdlib.h>

enum { SLICE_BYTES = 64 << 20 };

typedef struct transfer {
    cg_buffer **buffer;
    const char *data;
    size_t size_bytes, done_bytes;
} transfer;

static cg_status upload_slice(cg_gl *gl, void *context, cg_error *err)
{
    transfer *job = context;
    if (!*job->buffer)
        CG_TRY(cg_gl_acquire(gl, job->size_bytes, job->buffer, err));
    size_t left_bytes = job->size_bytes - job->done_bytes;
    size_t part_bytes = left_bytes < SLICE_BYTES ? left_bytes : SLICE_BYTES;
    cg_gl_upload(gl, *job->buffer, job->done_bytes, job->data + job->done_bytes, part_bytes);
    job->done_bytes += part_bytes;
    return CG_OK;
}

static cg_status upload(cg_device_matrix *copy, transfer job, cg_task *task, cg_error *err)
{
    double start_us = cg_clock_us();
    while (job.done_bytes < job.size_bytes) {
        CG_TRY(cg_task_poll(task, 0, 1, err));
        CG_TRY(cg_gpu_run(copy->gpu, upload_slice, &job, err));
    }
    copy->size_bytes += job.size_bytes;
    task->timing.upload_us += cg_clock_us() - start_us;
    return CG_OK;
}

static transfer doubles(cg_buffer **buffer, const double *values, size_t count)
{
    return (transfer){buffer, (const char *)values, count * sizeof *values, 0};
}

static transfer ints(cg_buffer **buffer, const int32_t *values, size_t count)
{
    return (transfer){buffer, (const char *)values, count * sizeof *values, 0};
}

static void bind(cg_gl *gl, const void *context)
{
    const cg_device_matrix *copy = context;
    cg_gl_bind(gl, CG_MATRIX_BIND_VALUES, copy->values);
    if (copy->columns) {
        cg_gl_bind(gl, CG_MATRIX_BIND_COLUMNS, copy->columns);
        cg_gl_bind(gl, CG_MATRIX_BIND_SLICES, copy->table);
    }
}

static cg_status check_fit(const cg_device *device, size_t entry_count, cg_error *err)
{
    if (entry_count * sizeof(double) <= device->max_block_bytes)
        return CG_OK;
    return cg_fail(err, CG_ERR_UNAVAILABLE,
                   "the matrix takes %zu entries on the GPU, and %s holds at most %zu: use the backend cpu",
                   entry_count, device->name, device->max_block_bytes / sizeof(double));
}

static cg_status upload_dense(cg_device_matrix *copy, const cg_matrix *matrix, cg_task *task, cg_error *err)
{
    const cg_device *device = cg_gpu_device(copy->gpu);
    CG_TRY(check_fit(device, matrix->entry_count, err));
    int groups = cg_pcg_gpu_groups(device, ((size_t)matrix->n + CG_DENSE_ROWS - 1) / CG_DENSE_ROWS);
    copy->op = (cg_gpu_operator){matrix->n, "linalg/dense", groups, bind, copy};
    return upload(copy, doubles(&copy->values, matrix->values, matrix->entry_count), task, err);
}

// Leaves `sliced` for the caller to free.
static cg_status upload_sparse(cg_device_matrix *copy, const cg_matrix *matrix, cg_sliced *sliced, cg_task *task,
                               cg_error *err)
{
    const cg_device *device = cg_gpu_device(copy->gpu);
    double start_us = cg_clock_us();
    *sliced = cg_sliced_measure(matrix);
    CG_TRY(check_fit(device, sliced->entry_count, err));
    CG_TRY(cg_sliced_fill(sliced, matrix, task, err));
    task->timing.setup_us += cg_clock_us() - start_us;

    size_t useful = ((size_t)matrix->n + CG_PCG_GROUP_SIZE - 1) / CG_PCG_GROUP_SIZE;
    int groups = cg_pcg_gpu_groups(device, useful > sliced->long_rows ? useful : sliced->long_rows);
    copy->op = (cg_gpu_operator){matrix->n, "linalg/sparse", groups, bind, copy};
    CG_TRY(upload(copy, doubles(&copy->values, sliced->values, sliced->entry_count), task, err));
    CG_TRY(upload(copy, ints(&copy->columns, sliced->columns, sliced->entry_count), task, err));
    return upload(copy, ints(&copy->table, sliced->table, sliced->table_count), task, err);
}

cg_status cg_device_matrix_create(const cg_matrix *matrix, cg_gpu *gpu, cg_task *task, cg_device_matrix **out,
                                  cg_error *err)
{
    *out = NULL;
    cg_device_matrix *copy = calloc(1, sizeof *copy);
    if (!copy)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU's copy of the matrix");
    copy->gpu = gpu;
    cg_sliced sliced = {0};
    cg_status status =
        matrix->columns ? upload_sparse(copy, matrix, &sliced, task, err) : upload_dense(copy, matrix, task, err);
    cg_sliced_free(&sliced);
    if (status == CG_OK)
        status = upload(copy, doubles(&copy->inverse_diagonal, matrix->inverse_diagonal, (size_t)matrix->n), task, err);
    if (status == CG_OK)
        *out = copy;
    else
        cg_device_matrix_destroy(copy);
    return status;
}

void cg_device_matrix_destroy(cg_device_matrix *copy)
{
    if (!copy)
        return;
    cg_gpu_release(copy->gpu, copy->values);
    cg_gpu_release(copy->gpu, copy->columns);
    cg_gpu_release(copy->gpu, copy->table);
    cg_gpu_release(copy->gpu, copy->inverse_diagonal);
    free(copy);
}
