// matrix.batch.
#include "base/clock.h"
#include "linalg/direct/small.h"
#include "methods/matrix/input.h"
#include "methods/matrix/vectors.h"
#include "methods/table.h"

#include <math.h>

static const char *const VERDICTS[] = {
    [CG_SMALL_SOLVED] = "solved",
    [CG_SMALL_NOT_CONVERGED] = "not_converged",
    [CG_SMALL_SINGULAR] = "singular",
    [CG_SMALL_INDEFINITE] = "not_positive_definite",
    [CG_SMALL_UNSYMMETRIC] = "not_symmetric",
    [CG_SMALL_NOT_FINITE] = "not_finite",
};

static cg_status read_sparse(const cg_params *matrix, cg_small_batch *batch, cg_doubles *data, cg_error *err)
{
    cg_pattern pattern;
    CG_TRY(cg_pattern_read(matrix, &pattern, err));
    CG_TRY(cg_pattern_check(matrix, &pattern, err));
    CG_TRY(cg_params_doubles(matrix, "data", data, err));
    if (data->shape.rank != 2 || data->count == 0 || data->shape.size[1] != pattern.indices.count)
        return cg_params_fail(matrix, "data", err, "must have a row for each system, as long as indices: %zu",
                              pattern.indices.count);
    batch->n = pattern.n;
    batch->row_start = pattern.indptr.values;
    batch->columns = pattern.indices.values;
    return CG_OK;
}

static cg_status read_dense(const cg_params *matrix, cg_small_batch *batch, cg_doubles *data, cg_error *err)
{
    CG_TRY(cg_params_allow(matrix, "dense", err));
    CG_TRY(cg_params_doubles(matrix, "dense", data, err));
    size_t n = data->shape.size[1];
    if (data->shape.rank != 3 || data->count == 0 || data->shape.size[2] != n || n * n > INT32_MAX)
        return cg_params_fail(matrix, "dense", err,
                              "must be a list of square matrices, or have a shape of [count, n, n]");
    int32_t *indices = cg_call_alloc(matrix->call, n + 1 + n * n, sizeof *indices, err);
    if (!indices)
        return err->status;
    for (size_t at = 0; at < n + 1 + n * n; at++)
        indices[at] = (int32_t)(at <= n ? at * n : (at - n - 1) % n);
    batch->n = (int)n;
    batch->row_start = indices;
    batch->columns = indices + n + 1;
    return CG_OK;
}

static cg_status read_batch(cg_call *call, cg_small_batch *batch, cg_error *err)
{
    const cg_params *params = &call->params;
    cg_params matrix;
    cg_doubles data = {0}, b;
    CG_TRY(cg_params_object(params, "matrix", &matrix, err));
    CG_TRY((cg_params_get(&matrix, "dense") ? read_dense : read_sparse)(&matrix, batch, &data, err));
    CG_TRY(cg_params_number(params, "tolerance", &batch->tolerance, err));
    CG_TRY(cg_params_doubles(params, "b", &b, err));
    size_t n = (size_t)batch->n, count = data.shape.size[0];
    if (count > INT32_MAX / 2)
        return cg_fail(err, CG_ERR_LIMIT, "a batch may have at most %d systems", INT32_MAX / 2);
    if (b.shape.size[b.shape.rank - 1] != n || (b.count != n && b.count != count * n))
        return cg_params_fail(params, "b", err, "must be %zu rows of %zu elements, or one row for every system", count,
                              n);
    const size_t verdict_numbers = 5;
    CG_TRY(cg_vectors_expect(call, count * (n + verdict_numbers), err));
    batch->count = (int)count;
    batch->values = data.values;
    batch->b = b.values;
    batch->b_stride = b.count == n ? 0 : n;
    batch->x = cg_call_alloc(call, count, (n + 2) * sizeof(double) + 1, err);
    if (!batch->x)
        return err->status;
    batch->residual = batch->x + count * n;
    batch->backward_error = batch->residual + count;
    batch->verdicts = (uint8_t *)(batch->backward_error + count);
    return CG_OK;
}

static cg_status write_result(cg_call *call, const cg_small_batch *batch, const cg_gpu *gpu, cg_error *err)
{
    cg_writer *result = call->result;
    size_t count = (size_t)batch->count, solved = 0;
    double worst = NAN;
    for (size_t k = 0; k < count; k++) {
        solved += batch->verdicts[k] == CG_SMALL_SOLVED;
        worst = fmax(worst, batch->residual[k]);
    }
    cg_call_write_verdict(call, solved == count, gpu);
    cg_write_string(result, "method", "direct");
    cg_write_string(result, "reason",
                    call->backend == CG_BACKEND_AUTO ? "small systems take longer to move to a GPU than to solve"
                                                     : "the backend is as asked");
    cg_write_int(result, "n", batch->n);
    cg_write_int(result, "count", batch->count);
    cg_write_int(result, "solved", (int64_t)solved);
    cg_write_double(result, "tolerance", batch->tolerance);
    cg_write_double(result, "residual", worst);
    cg_call_begin_iterations(call, 1, &worst, &call->task.timing.solve_us);
    cg_write_end(result);
    cg_write_object(result, "systems");
    cg_write_list(result, "status");
    for (size_t k = 0; k < count; k++)
        cg_write_string(result, NULL, VERDICTS[batch->verdicts[k]]);
    cg_write_end(result);
    cg_write_doubles(result, "residual", batch->residual, count);
    cg_write_doubles(result, "backward_error", batch->backward_error, count);
    cg_write_end(result);
    return cg_vectors_write_rows(call, batch->x, (cg_shape){2, {count, (size_t)batch->n}}, err);
}

cg_status cg_method_matrix_batch(cg_call *call, cg_error *err)
{
    cg_small_batch batch = {0};
    double start_us = cg_clock_us();
    CG_TRY(read_batch(call, &batch, err));
    call->task.timing.parse_us += cg_clock_us() - start_us;
    cg_gpu *gpu = NULL;
    if (call->backend == CG_BACKEND_GPU)
        CG_TRY(cg_call_gpu(call, &gpu, err));
    CG_TRY(cg_small_solve(&batch, gpu, call->pool, &call->task, err));
    return write_result(call, &batch, gpu, err);
}
