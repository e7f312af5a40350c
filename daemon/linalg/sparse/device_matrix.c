#include "linalg/sparse/device_matrix.h"

#include <stdlib.h>

static void bind(cg_gl *gl, const void *context)
{
    const cg_device_matrix *copy = context;
    cg_device_rows_bind(gl, cg_gl_kernel(gl, copy->op.kernel), copy->rows.parts);
}

static void multiply_parts(cg_gl *gl, const cg_kernel *kernel, const void *context)
{
    const cg_device_matrix *copy = context;
    for (int k = 0; k < copy->rows.part_count; k++) {
        cg_device_rows_bind(gl, kernel, &copy->rows.parts[k]);
        cg_gl_dispatch(gl, kernel, copy->op.groups, 1);
    }
}

static void apply(cg_gl *gl, const void *context, const cg_buffer *x, cg_buffer *y)
{
    const cg_device_matrix *copy = context;
    cg_device_rows_apply(gl, &(cg_device_job){CG_ROWS_PRODUCT, 1, &copy->rows, copy->inverse_diagonal, x, x, y});
}

static cg_status upload(cg_device_matrix *copy, const cg_matrix *matrix, cg_pool *pool, cg_task *task, cg_error *err)
{
    const cg_device_rows *rows = &copy->rows;
    size_t n = (size_t)matrix->n, group_rows = matrix->columns ? CG_PCG_GROUP_SIZE : CG_DENSE_ROWS;
    CG_TRY(cg_device_rows_upload(matrix, true, copy->gpu, pool, task, &copy->rows, err));
    size_t useful = (n + group_rows - 1) / group_rows;
    copy->op = (cg_gpu_operator){
        .n = matrix->n,
        .kernel = matrix->columns ? "linalg/product_sparse" : "linalg/product_dense",
        .groups = cg_gpu_operator_groups(cg_gpu_device(copy->gpu), useful > rows->long_rows ? useful : rows->long_rows),
        .bind = bind,
        .context = copy,
        .apply = apply,
        .multiply = rows->part_count > 1 ? multiply_parts : NULL,
    };
    copy->size_bytes = rows->size_bytes + n * sizeof(double);
    return cg_device_upload(copy->gpu, pool, matrix->inverse_diagonal, n * sizeof(double), task,
                            &copy->inverse_diagonal, err);
}

cg_status cg_device_matrix_create(const cg_matrix *matrix, cg_gpu *gpu, cg_pool *pool, cg_task *task,
                                  cg_device_matrix **out, cg_error *err)
{
    *out = NULL;
    cg_device_matrix *copy = calloc(1, sizeof *copy);
    if (!copy)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the GPU's copy of the matrix");
    copy->gpu = gpu;
    cg_status status = upload(copy, matrix, pool, task, err);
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
    cg_device_rows_release(&copy->rows);
    cg_gpu_release(copy->gpu, copy->inverse_diagonal);
    free(copy);
}
