#include "base/clock.h"
#include "linalg/direct/cholesky_library.h"

#include <stdlib.h>

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to factorise the matrix");
}

static cg_status factorise(const cg_matrix *matrix, const cg_direct *ordering, cg_direct *direct, cg_error *err)
{
    *direct = (cg_direct){NULL, ordering->flops, ordering->factor_bytes, ordering->factor_bytes};
    int bad_row = -1;
    CG_TRY(cg_cholesky_factor(matrix, ordering, direct, &bad_row, err));
    if (bad_row < 0)
        return CG_OK;
    return cg_fail_field(err, "matrix",
                         "the matrix is singular or not positive definite: the pivot of row %d, counting from 0, "
                         "is not positive",
                         bad_row);
}

// Orders the matrix or, given its ordering, factorises it.
static cg_status create(const cg_matrix *matrix, const cg_direct *ordering, cg_task *task, cg_direct **out,
                        cg_error *err)
{
    const double start_us = cg_clock_us();
    const bool is_dense = !matrix->columns;
    CG_TRY(cg_task_poll(task, 0, 1, err));
    // For the permuted copies that a library keeps while it works.
    CG_TRY(cg_task_reserve(task, 2 * cg_matrix_bytes(matrix) + 16 * (size_t)matrix->n * sizeof(int32_t), err));
    cg_matrix indexed = *matrix;
    if (is_dense)
        CG_TRY(cg_matrix_add_indices(&indexed, err));
    cg_direct *direct = calloc(1, sizeof *direct);
    const cg_status status = !direct    ? no_memory(err)
                             : ordering ? factorise(&indexed, ordering, direct, err)
                                        : cg_cholesky_order(&indexed, is_dense, direct, err);
    if (is_dense)
        free(indexed.row_start);
    task->timing.setup_us += cg_clock_us() - start_us;
    if (status == CG_OK)
        *out = direct;
    else
        cg_direct_destroy(direct);
    return status;
}

static cg_status check_work(double flops, cg_error *err)
{
    if (flops <= CG_DIRECT_MOST_FLOPS)
        return CG_OK;
    return cg_fail(err, CG_ERR_LIMIT,
                   "the factorisation would take %.2g operations, above the limit of %.2g: use the method cg", flops,
                   CG_DIRECT_MOST_FLOPS);
}

cg_status cg_direct_order(const cg_matrix *matrix, cg_task *task, cg_direct **out, cg_error *err)
{
    *out = NULL;
    double n = matrix->n;
    CG_TRY(check_work(matrix->columns ? 0 : n * n * n / 3, err));
    return create(matrix, NULL, task, out, err);
}

cg_status cg_direct_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_task *task, cg_direct **out,
                           cg_error *err)
{
    *out = NULL;
    CG_TRY(check_work(ordering->flops, err));
    CG_TRY(cg_task_reserve(task, ordering->factor_bytes, err));
    return create(matrix, ordering, task, out, err);
}

cg_direct *cg_direct_copy(const cg_direct *direct)
{
    cg_direct *copy = direct ? malloc(sizeof *copy) : NULL;
    if (copy) {
        *copy = *direct;
        copy->factor = cg_cholesky_copy(direct->factor);
    }
    if (copy && copy->factor)
        return copy;
    free(copy);
    return NULL;
}

void cg_direct_destroy(cg_direct *direct)
{
    if (direct && direct->factor)
        cg_cholesky_free(direct->factor);
    free(direct);
}
