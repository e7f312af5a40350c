#include "methods/matrix/input.h"

#include "linalg/files/read.h"
#include "methods/matrix/hash.h"
#include "methods/matrix/near_null.h"
#include "proto/numpy.h"
#include "rpc/handles.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DESCRIBING "triangle near_null_space coordinates" // the fields that may come with any form of matrix

struct cg_loaded_matrix {
    cg_resident *resident;
    cg_key key;
    cg_pattern sent; // if the compressed rows had to be tidied, so that new values can come in the same order
    int32_t *sent_memory;
    cg_triangle triangle; // that new values come in
};

static void destroy_loaded(void *value)
{
    cg_loaded_matrix *loaded = value;
    cg_resident_destroy(loaded->resident);
    free(loaded->sent_memory);
    free(loaded);
}

static const cg_cache_kind matrix_kind = {"matrix", destroy_loaded};

cg_resident *cg_loaded_resident(const cg_loaded_matrix *loaded)
{
    return loaded->resident;
}

void cg_matrix_describe(cg_writer *result, const cg_matrix *matrix)
{
    cg_write_int(result, "n", matrix->n);
    cg_write_int(result, "entries", (int64_t)matrix->entry_count);
    cg_write_string(result, "storage", matrix->columns ? "sparse" : "dense");
}

// A matrix as it was sent, before it is built.
typedef struct source {
    cg_params params;
    cg_key key;
    cg_file mtx;
    cg_pattern pattern;
    cg_doubles data;
    const char *field; // that holds the values
    cg_triangle triangle;
    bool tidied;
    // Leaves *out for the caller to destroy, even on failure.
    cg_status (*build)(struct source *from, cg_matrix **out, cg_error *err);
    cg_resident *forebear; // or NULL
    bool retire, reused;
} source;

cg_status cg_matrix_blame(const char *field, cg_status status, cg_error *err)
{
    if (status == CG_ERR_INPUT)
        snprintf(err->field, sizeof err->field, "%s", field);
    return status;
}

cg_status cg_matrix_open_text(const cg_params *params, const char *name, cg_file file, cg_text *text, cg_error *err)
{
    CG_TRY(cg_params_gunzip(params, name, &file, err));
    if (!cg_text_decode(file.data, file.size, text))
        return cg_fail(err, CG_ERR_MEMORY, "%s.%s: %s", params->path, name, text->failure);
    cg_status status = text->owned ? cg_task_reserve(&params->call->task, text->size_bytes, err) : CG_OK;
    if (status != CG_OK)
        cg_text_release(text);
    return status;
}

static cg_status admit(const source *from, cg_matrix **matrix, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    CG_TRY(cg_matrix_mirror(matrix, from->triangle, 0, task, err));
    if ((*matrix)->columns && cg_rows_adopt(*matrix, (*matrix)->columns, (*matrix)->values, from->params.call->pool))
        return CG_OK;
    return cg_matrix_admit(*matrix, 0, task, &(cg_position){0}, err);
}

static cg_status read_file(source *from, cg_matrix **out, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    cg_file file = from->mtx;
    CG_TRY(cg_params_gunzip(&from->params, "mtx", &file, err));
    if (cg_is_npy(file.data, file.size) || cg_is_npz(file.data, file.size)) {
        CG_TRY(cg_read_numpy_matrix(file.data, file.size, task, out, err));
        return admit(from, out, err);
    }
    cg_text text;
    CG_TRY(cg_matrix_open_text(&from->params, "mtx", file, &text, err));
    cg_status status = cg_read_matrix(&text, from->triangle, task, out, err);
    cg_text_release(&text);
    return status;
}

static cg_status build_mtx(source *from, cg_matrix **out, cg_error *err)
{
    cg_status status = read_file(from, out, err);
    from->triangle = CG_TRIANGLE_BOTH; // new values come for the matrix as it is stored
    return cg_matrix_blame(from->field, status, err);
}

static cg_status build_dense(source *from, cg_matrix **out, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    CG_TRY(cg_matrix_blame(from->field, cg_matrix_create_dense(from->data.shape.size[0], task, out, err), err));
    memcpy((*out)->values, from->data.values, from->data.count * sizeof(double));
    return cg_matrix_blame(from->field, admit(from, out, err), err);
}

static cg_status build_csr(source *from, cg_matrix **out, cg_error *err)
{
    cg_call *call = from->params.call;
    const cg_pattern *pattern = &from->pattern;
    size_t count = pattern->indices.count;
    if (from->data.count != count)
        return cg_params_fail(&from->params, "data", err, "has %zu elements, but %s has %zu", from->data.count,
                              from->forebear ? "the pattern" : "indices", count);
    CG_TRY(cg_pattern_check_starts(&from->params, pattern, err));
    CG_TRY(cg_matrix_create_sparse((size_t)pattern->n, count, &call->task, out, err));
    memcpy((*out)->row_start, pattern->indptr.values, pattern->indptr.count * sizeof(int32_t));
    // One that is adopted is symmetric, so either of its triangles would give the same.
    if (cg_rows_adopt(*out, pattern->indices.values, from->data.values, call->pool))
        return CG_OK;
    from->tidied = true;
    CG_TRY(cg_pattern_check(&from->params, pattern, err));
    CG_TRY(cg_matrix_tidy(*out, &call->task, err));
    return cg_matrix_blame(from->field, admit(from, out, err), err);
}

static cg_status open_mtx(source *from, cg_error *err)
{
    CG_TRY(cg_params_allow(&from->params, "mtx " DESCRIBING, err));
    CG_TRY(cg_params_file(&from->params, "mtx", &from->mtx, err));
    from->key = cg_model_key_extend(cg_model_key(from->params.call, "mtx", 3), from->mtx.data, from->mtx.size);
    from->field = "matrix.mtx";
    from->build = build_mtx;
    return CG_OK;
}

static cg_status open_dense(source *from, cg_error *err)
{
    CG_TRY(cg_params_allow(&from->params, "dense " DESCRIBING, err));
    CG_TRY(cg_params_doubles(&from->params, "dense", &from->data, err));
    cg_shape shape = from->data.shape;
    if (shape.rank != 2)
        return cg_params_fail(&from->params, "dense", err, "must be a list of rows, or have a shape of [n, n]");
    if (shape.size[0] != shape.size[1])
        return cg_params_fail(&from->params, "dense", err, "is not square: it has %zu rows and %zu columns",
                              shape.size[0], shape.size[1]);
    from->key = cg_model_key(from->params.call, "dense", 5);
    cg_key_extend_shared(&from->key, from->params.call->pool, from->data.values, from->data.count * sizeof(double));
    from->field = "matrix.dense";
    from->build = build_dense;
    return CG_OK;
}

static cg_status open_csr(source *from, cg_error *err)
{
    const cg_params *params = &from->params;
    const cg_pattern *pattern = &from->pattern;
    CG_TRY(cg_pattern_read(params, &from->pattern, err));
    CG_TRY(cg_params_doubles(params, "data", &from->data, err));
    from->key = cg_model_key(params->call, &pattern->n, sizeof pattern->n);
    cg_key_extend_shared(&from->key, from->params.call->pool, pattern->indptr.values,
                         pattern->indptr.count * sizeof(int32_t));
    cg_key_extend_shared(&from->key, from->params.call->pool, pattern->indices.values,
                         pattern->indices.count * sizeof(int32_t));
    cg_key_extend_shared(&from->key, from->params.call->pool, from->data.values, from->data.count * sizeof(double));
    from->field = "matrix.data";
    from->build = build_csr;
    return CG_OK;
}

static cg_status open_source(source *from, cg_error *err)
{
    if (cg_params_get(&from->params, "mtx"))
        CG_TRY(open_mtx(from, err));
    else
        CG_TRY(cg_params_get(&from->params, "dense") ? open_dense(from, err) : open_csr(from, err));
    int triangle = CG_TRIANGLE_BOTH;
    CG_TRY(cg_params_one_of(&from->params, "triangle", &triangle, err));
    from->triangle = (cg_triangle)triangle;
    if (triangle != CG_TRIANGLE_BOTH)
        from->key = cg_model_key_extend(from->key, &triangle, sizeof triangle);
    return cg_near_null_key(&from->params, &from->key, err);
}

static size_t pattern_bytes(const cg_pattern *pattern)
{
    return (pattern->indptr.count + pattern->indices.count) * sizeof(int32_t);
}

static cg_status keep_pattern(cg_loaded_matrix *loaded, const cg_pattern *pattern, cg_task *task, cg_error *err)
{
    CG_TRY(cg_task_reserve(task, pattern_bytes(pattern), err));
    int32_t *memory = loaded->sent_memory = malloc(pattern_bytes(pattern));
    if (!memory)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the matrix");
    loaded->sent = *pattern;
    loaded->sent.indptr.values = memcpy(memory, pattern->indptr.values, pattern->indptr.count * sizeof *memory);
    loaded->sent.indices.values =
        memcpy(memory + pattern->indptr.count, pattern->indices.values, pattern->indices.count * sizeof *memory);
    return CG_OK;
}

static cg_status prepare(const source *from, cg_resident *resident, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    if (from->forebear)
        return cg_resident_prepare(resident, cg_resident_modes(from->forebear), task, err);
    cg_near_null modes = {0};
    cg_status status = cg_near_null_param(&from->params, cg_resident_matrix(resident)->n, &modes, err);
    if (status == CG_OK)
        status = cg_resident_prepare(resident, &modes, task, err);
    cg_near_null_free(&modes);
    return status;
}

static cg_status build_loaded(source *from, cg_loaded_matrix *loaded, cg_error *err)
{
    cg_task *task = &from->params.call->task;
    cg_matrix *matrix = NULL;
    cg_status status = from->build(from, &matrix, err);
    if (status != CG_OK) {
        cg_matrix_destroy(matrix);
        return status;
    }
    if (matrix->refusal)
        cg_matrix_blame(from->field, CG_ERR_INPUT, matrix->refusal);
    CG_TRY(cg_resident_create(matrix, &loaded->resident, err));
    CG_TRY(prepare(from, loaded->resident, err));
    if (from->tidied)
        CG_TRY(keep_pattern(loaded, &from->pattern, task, err));
    if (from->forebear)
        CG_TRY(cg_resident_bequeath(from->forebear, loaded->resident, from->retire, task, &from->reused, err));
    loaded->key = from->key;
    loaded->triangle = from->triangle;
    return CG_OK;
}

static cg_status build_and_store(source *from, void **model, cg_error *err)
{
    cg_loaded_matrix *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the matrix");
    cg_status status = build_loaded(from, loaded, err);
    if (status != CG_OK) {
        destroy_loaded(loaded);
        return status;
    }
    *model = loaded;
    size_t size_bytes = cg_resident_bytes(loaded->resident) + pattern_bytes(&loaded->sent);
    return cg_model_store(from->params.call, &matrix_kind, from->key, model, size_bytes, err);
}

cg_status cg_matrix_param(cg_call *call, cg_loaded_matrix **out, cg_error *err)
{
    source from = {0};
    void *model = NULL;
    CG_TRY(cg_params_object(&call->params, "matrix", &from.params, err));
    if (cg_params_get(&from.params, "handle")) {
        CG_TRY(cg_params_allow(&from.params, "handle", err));
        CG_TRY(cg_model_open(&from.params, &matrix_kind, &model, err));
    } else {
        CG_TRY(open_source(&from, err));
        model = cg_model_recall(call, &matrix_kind, from.key);
        if (!model)
            CG_TRY(build_and_store(&from, &model, err));
    }
    *out = model;
    return CG_OK;
}

cg_status cg_matrix_revise(cg_call *call, bool retire, cg_loaded_matrix **out, bool *reused, cg_error *err)
{
    void *model = NULL;
    CG_TRY(cg_model_open(&call->params, &matrix_kind, &model, err));
    const cg_loaded_matrix *old = model;
    const cg_matrix *matrix = cg_resident_matrix(old->resident);
    size_t n = (size_t)matrix->n;
    source from = {.params = call->params,
                   .field = "data",
                   .triangle = old->triangle,
                   .forebear = old->resident,
                   .retire = retire};
    CG_TRY(cg_params_doubles(&call->params, "data", &from.data, err));
    if (matrix->columns) {
        const cg_pattern stored = {matrix->n,
                                   {.values = matrix->row_start, .count = n + 1},
                                   {.values = matrix->columns, .count = matrix->entry_count}};
        from.pattern = old->sent_memory ? old->sent : stored;
        from.build = build_csr;
    } else {
        if (from.data.count != n * n)
            return cg_params_fail(&call->params, "data", err, "has %zu elements, but the matrix has %zu",
                                  from.data.count, n * n);
        from.data.shape.size[0] = n;
        from.build = build_dense;
    }
    // What it inherits may change its bits, so it is never taken for the same values sent whole.
    from.key = cg_model_key_extend(old->key, from.data.values, from.data.count * sizeof(double));
    CG_TRY(build_and_store(&from, &model, err));
    *out = model;
    *reused = from.reused;
    return CG_OK;
}
