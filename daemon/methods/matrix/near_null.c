#include "methods/matrix/near_null.h"

#include "linalg/files/read.h"
#include "methods/matrix/input.h"
#include "proto/numpy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char VECTORS[] = "near_null_space", COORDINATES[] = "coordinates";

static const char *given_field(const cg_params *matrix)
{
    return cg_params_get(matrix, VECTORS) ? VECTORS : cg_params_get(matrix, COORDINATES) ? COORDINATES : NULL;
}

static bool is_file(const cg_params *matrix, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(cg_params_get(matrix, name), "file") != NULL;
}

static cg_status open_file(const cg_params *matrix, const char *name, cg_params *holder, cg_file *out, cg_error *err)
{
    CG_TRY(cg_params_object(matrix, name, holder, err));
    return cg_params_file(holder, "file", out, err);
}

cg_status cg_near_null_key(const cg_params *matrix, cg_key *key, cg_error *err)
{
    const char *name = given_field(matrix);
    if (!name)
        return CG_OK;
    if (name == VECTORS && cg_params_get(matrix, COORDINATES))
        return cg_params_fail(matrix, COORDINATES, err, "cannot be given together with %s", VECTORS);
    *key = cg_model_key_extend(*key, name, strlen(name));
    if (is_file(matrix, name)) {
        cg_file file;
        CG_TRY(open_file(matrix, name, &(cg_params){0}, &file, err));
        *key = cg_model_key_extend(*key, file.data, file.size);
        return CG_OK;
    }
    cg_doubles array;
    CG_TRY(cg_params_doubles(matrix, name, &array, err));
    *key = cg_model_key_extend(*key, array.shape.size, (size_t)array.shape.rank * sizeof *array.shape.size);
    *key = cg_model_key_extend(*key, array.values, array.count * sizeof(double));
    return CG_OK;
}

static cg_status read_npy(cg_call *call, cg_file file, cg_doubles *out, cg_error *err)
{
    cg_numpy_array array;
    CG_TRY(cg_npy_read(file.data, file.size, &array, err));
    double *values = cg_call_alloc(call, array.count + 1, sizeof *values, err);
    if (!values)
        return err->status;
    for (size_t at = 0; at < array.count; at++)
        values[at] = cg_numpy_at(&array, at);
    *out = (cg_doubles){values, array.count, {array.rank, {array.shape[0], array.shape[1]}}};
    return CG_OK;
}

static cg_status read_text(const cg_params *holder, cg_file file, cg_doubles *out, cg_error *err)
{
    cg_text text;
    CG_TRY(cg_matrix_open_text(holder, "file", file, &text, err));
    size_t *size = out->shape.size;
    cg_status status = cg_read_table(&text, NULL, &size[0], &size[1], err);
    double *values = status == CG_OK ? cg_call_alloc(holder->call, size[0] * size[1] + 1, sizeof *values, err) : NULL;
    status = values ? cg_read_table(&text, values, &size[0], &size[1], err) : err->status;
    cg_text_release(&text);
    *out = (cg_doubles){values, size[0] * size[1], {2, {size[0], size[1]}}};
    return status;
}

static cg_status read_numbers(const cg_params *matrix, const char *name, cg_doubles *out, cg_error *err)
{
    if (!is_file(matrix, name))
        return cg_params_doubles(matrix, name, out, err);
    cg_params holder;
    cg_file file;
    CG_TRY(open_file(matrix, name, &holder, &file, err));
    CG_TRY(cg_params_gunzip(&holder, "file", &file, err));
    cg_status status =
        cg_is_npy(file.data, file.size) ? read_npy(matrix->call, file, out, err) : read_text(&holder, file, out, err);
    return cg_matrix_blame(holder.path, status, err);
}

// Gives a finite table with its longer side down.
static cg_status read_upright(const cg_params *matrix, const char *name, cg_doubles *out, cg_error *err)
{
    CG_TRY(read_numbers(matrix, name, out, err));
    if (out->shape.rank > 2 || out->shape.rank == 0 || out->count == 0)
        return cg_params_fail(matrix, name, err, "must be a table of numbers");
    for (size_t at = 0; at < out->count; at++)
        if (!isfinite(out->values[at]))
            return cg_params_fail(matrix, name, err, "is not finite at element %zu", at);
    size_t rows = out->shape.size[0], columns = out->count / rows;
    out->shape = (cg_shape){2, {rows, columns}};
    if (rows >= columns)
        return CG_OK;
    double *turned = cg_call_alloc(matrix->call, out->count, sizeof *turned, err);
    if (!turned)
        return err->status;
    for (size_t at = 0; at < out->count; at++)
        turned[at % columns * rows + at / columns] = out->values[at];
    *out = (cg_doubles){turned, out->count, {2, {columns, rows}}};
    return CG_OK;
}

cg_status cg_near_null_param(const cg_params *matrix, int n, cg_near_null *out, cg_error *err)
{
    const char *name = given_field(matrix);
    if (!name)
        return CG_OK;
    cg_doubles table = {0};
    CG_TRY(read_upright(matrix, name, &table, err));
    size_t rows = table.shape.size[0], columns = table.shape.size[1];
    cg_task *task = &matrix->call->task;
    if (name == VECTORS && (rows != (size_t)n || columns > CG_MOST_MODES))
        return cg_params_fail(matrix, name, err, "is %zu x %zu, but must have %d rows and at most %d columns", rows,
                              columns, n, CG_MOST_MODES);
    if (name == VECTORS)
        return cg_near_null_of_vectors(table.values, n, (int)columns, task, out, err);
    if (columns > 3 || (rows != (size_t)n && table.count != (size_t)n))
        return cg_params_fail(matrix, name, err,
                              "is %zu x %zu, but must have up to 3 columns, and as many numbers or rows as the matrix "
                              "has unknowns, %d. If some were eliminated, leave out their nodes or give %s",
                              rows, columns, n, VECTORS);
    return cg_near_null_of_coordinates(table.values, (int)rows, (int)columns, n, task, out, err);
}
