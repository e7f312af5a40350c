#include "methods/matrix/vectors.h"

#include "base/pages.h"
#include "linalg/files/read.h"
#include "methods/matrix/input.h"
#include "proto/numpy.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum { CHUNK_NUMBERS = 1 << 16, TEXT_NUMBER_BYTES = 20 };

static cg_status read_values(const cg_params *params, cg_file file, size_t n, double *values, cg_error *err)
{
    CG_TRY(cg_params_gunzip(params, "file", &file, err));
    if (cg_is_npy(file.data, file.size))
        return cg_read_numpy_vector(file.data, file.size, n, values, err);
    cg_text text;
    CG_TRY(cg_matrix_open_text(params, "file", file, &text, err));
    cg_status status = cg_read_vector(&text, n, values, &params->call->task, err);
    cg_text_release(&text);
    return status;
}

static cg_status read_vector_file(cg_call *call, const char *name, cg_vectors *out, cg_error *err)
{
    cg_params params;
    cg_file file;
    CG_TRY(cg_params_object(&call->params, name, &params, err));
    CG_TRY(cg_params_file(&params, "file", &file, err));
    double *values = cg_call_alloc(call, out->n, sizeof *values, err);
    if (!values)
        return err->status;
    cg_status status = read_values(&params, file, out->n, values, err);
    out->values = values;
    char field[32];
    snprintf(field, sizeof field, "%s.file", name);
    return cg_matrix_blame(field, status, err);
}

typedef struct table {
    const double *from; // [rows][columns]
    double *to;         // [columns][rows]
    size_t rows, columns;
    atomic_bool flawed;
} table;

static void transpose_rows(void *context, int share, int first, int end)
{
    (void)share;
    const table *job = context;
    const size_t tile = 32;
    for (size_t left = 0; left < job->columns; left += tile)
        for (size_t row = (size_t)first; row < (size_t)end; row++)
            for (size_t column = left; column < left + tile && column < job->columns; column++)
                job->to[column * job->rows + row] = job->from[row * job->columns + column];
}

static const double *transposed(cg_call *call, const double *from, size_t rows, size_t columns, cg_error *err)
{
    table job = {from, cg_call_alloc(call, rows * columns, sizeof *from, err), rows, columns, false};
    if (job.to)
        cg_rows_share(call->pool, (int)rows, rows * columns, transpose_rows, &job);
    return job.to;
}

static void seek_flaws(void *context, int share, int first, int end)
{
    (void)share;
    table *job = context;
    bool finite = true;
    for (size_t at = (size_t)first * job->columns; at < (size_t)end * job->columns; at++)
        finite &= isfinite(job->from[at]) != 0;
    if (!finite)
        job->flawed = true;
}

cg_status cg_vectors_param(cg_call *call, const char *name, size_t n, cg_vectors *out, cg_error *err)
{
    const cg_params *params = &call->params;
    *out = (cg_vectors){.n = n, .width = 1};
    if (cJSON_GetObjectItemCaseSensitive(cg_params_get(params, name), "file"))
        return read_vector_file(call, name, out, err);
    cg_doubles array;
    CG_TRY(cg_params_doubles(params, name, &array, err));
    bool fits = array.shape.size[0] == n || array.shape.size[array.shape.rank - 1] == n;
    if (array.count != n && !(array.shape.rank == 2 && fits && array.count > 0 && array.count / n <= INT32_MAX))
        return cg_params_fail(params, name, err, "has %zu elements, but the matrix has %zu rows", array.count, n);
    if (!fits)
        return cg_params_fail(params, name, err, "must be one row or one column for each right-hand side");
    out->width = array.count / n;
    out->by_rows = out->width > 1 && array.shape.size[0] != n;
    table job = {.from = array.values, .columns = out->width};
    cg_rows_share(call->pool, (int)n, array.count / 4, seek_flaws, &job);
    for (size_t i = 0; job.flawed && i < array.count; i++)
        if (!isfinite(array.values[i]))
            return cg_params_fail(params, name, err, "is %s at element %zu",
                                  isnan(array.values[i]) ? "NaN" : "infinite", i);
    out->values = out->by_rows ? transposed(call, array.values, out->width, n, err) : array.values;
    return out->values ? CG_OK : err->status;
}

cg_status cg_vectors_expect(cg_call *call, size_t count, cg_error *err)
{
    size_t number_bytes = call->result->binary ? sizeof(double) : TEXT_NUMBER_BYTES;
    return call->stream ? CG_OK : cg_call_expect_reply(call, count * number_bytes, err);
}

static cg_shape shape_by_columns(const cg_vectors *like)
{
    return (cg_shape){like->width > 1 ? 2 : 1, {like->n, like->width}};
}

double *cg_vectors_place(cg_call *call, const cg_vectors *like, bool is_sent, bool *is_written, cg_error *err)
{
    size_t count = like->n * like->width;
    *is_written = is_sent && call->result->binary && !call->stream && !like->by_rows;
    if (*is_written && cg_task_reserve(&call->task, count * sizeof(double), err) != CG_OK)
        return NULL;
    double *x = *is_written ? cg_write_reference(call->result, "x", CG_F64, shape_by_columns(like))
                            : cg_call_alloc(call, count, sizeof *x, err);
    if (!x && *is_written)
        cg_fail(err, CG_ERR_MEMORY, "no memory for a result of %zu numbers", count);
    return cg_prefer_huge_pages(x, count * sizeof *x);
}

cg_status cg_vectors_write_rows(cg_call *call, const double *x, cg_shape shape, cg_error *err)
{
    if (!call->stream) {
        cg_write_array(call->result, "x", CG_F64, x, shape);
        return CG_OK;
    }
    size_t rows = shape.size[0], length = shape.rank > 1 ? shape.size[1] : 1;
    size_t chunk_rows = length < CHUNK_NUMBERS ? CHUNK_NUMBERS / length : 1;
    for (size_t first = 0; first < rows; first += chunk_rows) {
        shape.size[0] = rows - first < chunk_rows ? rows - first : chunk_rows;
        cg_write_array(cg_call_begin_chunk(call, first), "x", CG_F64, x + first * length, shape);
        CG_TRY(cg_call_send_chunk(call, err));
    }
    return CG_OK;
}

cg_status cg_vectors_write(cg_call *call, const double *x, const cg_vectors *like, cg_error *err)
{
    if (!like->by_rows)
        return cg_vectors_write_rows(call, x, shape_by_columns(like), err);
    x = transposed(call, x, like->n, like->width, err);
    return x ? cg_vectors_write_rows(call, x, (cg_shape){2, {like->width, like->n}}, err) : err->status;
}
