#include "methods/matrix_input.h"

#include "linalg/read.h"
#include "methods/models.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cg_loaded_matrix {
    cg_matrix *host;
    pthread_mutex_t lock; // guards `device`
    cg_device_matrix *device;
};

static void destroy_loaded(void *value)
{
    cg_loaded_matrix *loaded = value;
    cg_device_matrix_destroy(loaded->device);
    cg_matrix_destroy(loaded->host);
    pthread_mutex_destroy(&loaded->lock);
    free(loaded);
}

static const cg_cache_kind matrix_kind = {"matrix", destroy_loaded};

const cg_matrix *cg_loaded_host(const cg_loaded_matrix *loaded)
{
    return loaded->host;
}

static void destroy_device(void *copy)
{
    cg_device_matrix_destroy(copy);
}

cg_status cg_loaded_device(cg_call *call, cg_loaded_matrix *loaded, cg_gpu *gpu, const cg_device_matrix **out,
                           cg_error *err)
{
    cg_status status = CG_OK;
    pthread_mutex_lock(&loaded->lock);
    bool is_first = !loaded->device;
    if (loaded->device && cg_gpu_has_dropped(gpu, loaded->device->inverse_diagonal)) {
        status = cg_model_retire(call, loaded, loaded->device, destroy_device, err);
        if (status == CG_OK)
            loaded->device = NULL;
    }
    if (!loaded->device) {
        status = cg_device_matrix_create(loaded->host, gpu, call->pool, &call->task, &loaded->device, err);
        if (status == CG_OK && is_first)
            cg_model_grow(call, loaded, loaded->device->size_bytes);
    }
    *out = loaded->device;
    pthread_mutex_unlock(&loaded->lock);
    return status;
}

// A matrix as it was sent, before it is built.
typedef struct source {
    cg_params params;
    cg_key key;
    cg_file mtx;
    int n;
    cg_ints indptr, indices;
    cg_doubles data;
    // Leaves *out for the caller to destroy, even on failure.
    cg_status (*build)(struct source *from, cg_matrix **out, cg_error *err);
} source;

// Names the field in an input error that a solver made.
static cg_status blame(const char *field, cg_status status, cg_error *err)
{
    if (status == CG_ERR_INPUT)
        snprintf(err->field, sizeof err->field, "%s", field);
    return status;
}

static cg_status open_text(const cg_params *params, const char *name, cg_file file, cg_text *text, cg_error *err)
{
    CG_TRY(cg_params_gunzip(params, name, &file, err));
    if (!cg_text_decode(file.data, file.size, text))
        return cg_fail(err, CG_ERR_MEMORY, "no memory to decode %s.%s", params->path, name);
    cg_status status = text->owned ? cg_task_reserve(&params->call->task, text->size_bytes, err) : CG_OK;
    if (status != CG_OK)
        cg_text_release(text);
    return status;
}

static cg_status build_mtx(source *from, cg_matrix **out, cg_error *err)
{
    cg_text text;
    CG_TRY(open_text(&from->params, "mtx", from->mtx, &text, err));
    cg_status status = cg_read_matrix(&text, &from->params.call->task, out, err);
    cg_text_release(&text);
    return blame("matrix.mtx", status, err);
}

static cg_status build_dense(source *from, cg_matrix **out, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    CG_TRY(blame("matrix.dense", cg_matrix_create_dense(from->data.shape.size[0], task, out, err), err));
    memcpy((*out)->values, from->data.values, from->data.count * sizeof(double));
    return blame("matrix.dense", cg_matrix_check(*out, 0, task, &(cg_position){0}, err), err);
}

static cg_status check_structure(const source *from, cg_error *err)
{
    const cg_params *params = &from->params;
    const int32_t *indptr = from->indptr.values, *indices = from->indices.values;
    size_t n = (size_t)from->n, count = from->indices.count;
    if (from->indptr.count != n + 1)
        return cg_params_fail(params, "indptr", err, "has %zu elements, but n + 1 is %zu", from->indptr.count, n + 1);
    if (from->data.count != count)
        return cg_params_fail(params, "data", err, "has %zu elements, but indices has %zu", from->data.count, count);
    if (indptr[0] != 0 || (size_t)indptr[n] != count)
        return cg_params_fail(params, "indptr", err, "runs from %d to %d, but must run from 0 to %zu, the size of data",
                              indptr[0], indptr[n], count);
    for (size_t row = 0; row < n; row++)
        if (indptr[row + 1] < indptr[row])
            return cg_params_fail(params, "indptr", err, "falls from %d to %d at element %zu", indptr[row],
                                  indptr[row + 1], row + 1);
    for (size_t k = 0; k < count; k++)
        if (indices[k] < 0 || indices[k] >= from->n)
            return cg_params_fail(params, "indices", err, "is out of range at element %zu: %d is not from 0 to %d", k,
                                  indices[k], from->n - 1);
    return CG_OK;
}

static cg_status build_csr(source *from, cg_matrix **out, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    CG_TRY(check_structure(from, err));
    size_t count = from->data.count;
    CG_TRY(cg_matrix_create_sparse((size_t)from->n, count, task, out, err));
    memcpy((*out)->row_start, from->indptr.values, from->indptr.count * sizeof(int32_t));
    if (count > 0) {
        memcpy((*out)->columns, from->indices.values, count * sizeof(int32_t));
        memcpy((*out)->values, from->data.values, count * sizeof(double));
    }
    CG_TRY(cg_matrix_tidy(*out, task, err));
    return blame("matrix.data", cg_matrix_check(*out, 0, task, &(cg_position){0}, err), err);
}

static cg_status open_mtx(source *from, cg_error *err)
{
    CG_TRY(cg_params_allow(&from->params, "mtx", err));
    CG_TRY(cg_params_file(&from->params, "mtx", &from->mtx, err));
    from->key = cg_model_key_extend(cg_model_key(from->params.call, "mtx", 3), from->mtx.data, from->mtx.size);
    from->build = build_mtx;
    return CG_OK;
}

static cg_status open_dense(source *from, cg_error *err)
{
    CG_TRY(cg_params_allow(&from->params, "dense", err));
    CG_TRY(cg_params_doubles(&from->params, "dense", &from->data, err));
    cg_shape shape = from->data.shape;
    if (shape.rank != 2)
        return cg_params_fail(&from->params, "dense", err, "must be a list of rows, or have a shape of [n, n]");
    if (shape.size[0] != shape.size[1])
        return cg_params_fail(&from->params, "dense", err, "is not square: it has %zu rows and %zu columns",
                              shape.size[0], shape.size[1]);
    from->key = cg_model_key(from->params.call, "dense", 5);
    from->key = cg_model_key_extend(from->key, from->data.values, from->data.count * sizeof(double));
    from->build = build_dense;
    return CG_OK;
}

static cg_status open_csr(source *from, cg_error *err)
{
    const cg_params *params = &from->params;
    CG_TRY(cg_params_allow(params, "n indptr indices data dense mtx handle", err)); // all, for a misspelling's sake
    CG_TRY(cg_params_require(params, "n", err));
    CG_TRY(cg_params_int(params, "n", 1, INT32_MAX / 2, &from->n, err));
    CG_TRY(cg_params_ints(params, "indptr", &from->indptr, err));
    CG_TRY(cg_params_ints(params, "indices", &from->indices, err));
    CG_TRY(cg_params_doubles(params, "data", &from->data, err));
    from->key = cg_model_key(params->call, &from->n, sizeof from->n);
    from->key = cg_model_key_extend(from->key, from->indptr.values, from->indptr.count * sizeof(int32_t));
    from->key = cg_model_key_extend(from->key, from->indices.values, from->indices.count * sizeof(int32_t));
    from->key = cg_model_key_extend(from->key, from->data.values, from->data.count * sizeof(double));
    from->build = build_csr;
    return CG_OK;
}

static cg_status build_and_store(source *from, void **model, cg_error *err)
{
    cg_loaded_matrix *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the matrix");
    pthread_mutex_init(&loaded->lock, NULL);
    cg_status status = from->build(from, &loaded->host, err);
    if (status != CG_OK) {
        destroy_loaded(loaded);
        return status;
    }
    *model = loaded;
    return cg_model_store(from->params.call, &matrix_kind, from->key, model, cg_matrix_bytes(loaded->host), err);
}

cg_status cg_matrix_param(cg_call *call, cg_loaded_matrix **out, cg_error *err)
{
    source from = {0};
    void *model = NULL;
    CG_TRY(cg_params_require(&call->params, "matrix", err));
    CG_TRY(cg_params_object(&call->params, "matrix", &from.params, err));
    if (cg_params_get(&from.params, "handle")) {
        CG_TRY(cg_params_allow(&from.params, "handle", err));
        CG_TRY(cg_model_open(&from.params, &matrix_kind, &model, err));
    } else {
        if (cg_params_get(&from.params, "mtx"))
            CG_TRY(open_mtx(&from, err));
        else
            CG_TRY(cg_params_get(&from.params, "dense") ? open_dense(&from, err) : open_csr(&from, err));
        model = cg_model_recall(call, &matrix_kind, from.key);
        if (!model)
            CG_TRY(build_and_store(&from, &model, err));
    }
    *out = model;
    return CG_OK;
}

static cg_status read_vector_file(cg_call *call, const char *name, size_t n, const double **out, cg_error *err)
{
    cg_params params;
    cg_file file;
    cg_text text;
    CG_TRY(cg_params_object(&call->params, name, &params, err));
    CG_TRY(cg_params_allow(&params, "file", err));
    CG_TRY(cg_params_file(&params, "file", &file, err));
    double *values = cg_call_alloc(call, n, sizeof *values, err);
    if (!values)
        return err->status;
    CG_TRY(open_text(&params, "file", file, &text, err));
    cg_status status = cg_read_vector(&text, n, values, &call->task, err);
    cg_text_release(&text);
    *out = values;
    char field[32];
    snprintf(field, sizeof field, "%s.file", name);
    return blame(field, status, err);
}

cg_status cg_vector_param(cg_call *call, const char *name, size_t n, const double **out, cg_error *err)
{
    const cg_params *params = &call->params;
    if (cJSON_GetObjectItemCaseSensitive(cg_params_get(params, name), "file"))
        return read_vector_file(call, name, n, out, err);
    cg_doubles vector;
    CG_TRY(cg_params_doubles(params, name, &vector, err));
    if (vector.count != n)
        return cg_params_fail(params, name, err, "has %zu elements, but the matrix has %zu rows", vector.count, n);
    if (vector.shape.size[0] != n && vector.shape.size[vector.shape.rank - 1] != n)
        return cg_params_fail(params, name, err, "must be one row or one column");
    for (size_t i = 0; i < n; i++)
        if (!isfinite(vector.values[i]))
            return cg_params_fail(params, name, err, "is %s at element %zu",
                                  isnan(vector.values[i]) ? "NaN" : "infinite", i);
    *out = vector.values;
    return CG_OK;
}
