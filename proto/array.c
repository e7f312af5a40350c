#include "proto/array.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { INDEX_BYTES = 24 * CG_MAX_RANK };

static bool read_size(const cJSON *json, size_t *out)
{
    if (!cJSON_IsNumber(json) || !(json->valuedouble >= 0 && json->valuedouble <= 0x1p53))
        return false;
    *out = (size_t)json->valuedouble;
    return (double)*out == json->valuedouble;
}

static size_t list_length(const cJSON *list)
{
    size_t length = 0;
    for (const cJSON *item = list->child; item; item = item->next)
        length++;
    return length;
}

// Writes "[row][column]" for the element or inner list that is number `flat` among those at depth `rank`.
static const char *index_text(const cg_shape *shape, int rank, size_t flat, char text[INDEX_BYTES])
{
    size_t index[CG_MAX_RANK] = {0};
    for (int axis = rank - 1; axis >= 0; axis--) {
        size_t size = shape->size[axis] ? shape->size[axis] : 1;
        index[axis] = flat % size;
        flat /= size;
    }
    text[0] = '\0';
    for (int axis = 0, used = 0; axis < rank; axis++)
        used += snprintf(text + used, (size_t)(INDEX_BYTES - used), "[%zu]", index[axis]);
    return text;
}

// Visits the values at one depth of nested lists in row-major order. Every list above that depth must be non-empty.
typedef struct walk {
    const cJSON *at[CG_MAX_RANK + 1];
    int depth;
} walk;

static const cJSON *descend(walk *w, int from)
{
    for (int level = from; level < w->depth; level++)
        w->at[level + 1] = w->at[level]->child;
    return w->at[w->depth];
}

static const cJSON *walk_first(walk *w, const cJSON *list, int depth)
{
    *w = (walk){.at = {list}, .depth = depth};
    return descend(w, 0);
}

static const cJSON *walk_next(walk *w)
{
    for (int level = w->depth; level > 0; level--) {
        if (w->at[level]->next) {
            w->at[level] = w->at[level]->next;
            return descend(w, level);
        }
    }
    return NULL;
}

static cg_status open_list(const cJSON *json, const char *field, cg_array *out, cg_error *err)
{
    cg_shape *shape = &out->shape;
    for (const cJSON *first = json; cJSON_IsArray(first); first = first->child) {
        if (shape->rank == CG_MAX_RANK)
            return cg_fail_field(err, field, "%s has more than %d dimensions", field, CG_MAX_RANK);
        shape->size[shape->rank++] = list_length(first);
    }
    for (int depth = 1; depth < shape->rank; depth++) {
        walk w;
        size_t flat = 0;
        for (const cJSON *row = walk_first(&w, json, depth); row; row = walk_next(&w), flat++) {
            char index[INDEX_BYTES];
            if (!cJSON_IsArray(row) || list_length(row) != shape->size[depth])
                return cg_fail_field(err, field, "%s%s must be a list of %zu values, like the first", field,
                                     index_text(shape, depth, flat, index), shape->size[depth]);
        }
    }
    out->list = json;
    out->count = cg_shape_count(*shape);
    return CG_OK;
}

static cg_status read_shape(const cJSON *json, const char *field, cg_array *out, cg_error *err)
{
    bool valid = cJSON_IsArray(json) && json->child;
    size_t product = 1;
    out->shape = (cg_shape){0};
    for (const cJSON *item = json->child; valid && item; item = item->next) {
        size_t size = 0;
        valid =
            out->shape.rank < CG_MAX_RANK && read_size(item, &size) && !__builtin_mul_overflow(product, size, &product);
        if (valid)
            out->shape.size[out->shape.rank++] = size;
    }
    if (!valid || product != out->count)
        return cg_fail_field(err, field, "%s: shape must list 1 to %d sizes whose product is the count, %zu", field,
                             CG_MAX_RANK, out->count);
    return CG_OK;
}

static cg_status read_dtype(const cJSON *json, const char *field, cg_dtype *out, cg_error *err)
{
    for (int dtype = 0; dtype < CG_DTYPE_COUNT && cJSON_IsString(json); dtype++) {
        *out = (cg_dtype)dtype;
        if (strcmp(json->valuestring, cg_dtype_name(*out)) == 0)
            return CG_OK;
    }
    return cg_fail_field(err, field, "%s: dtype must be one of f64, f32, i64, i32, u16, u8", field);
}

static cg_status open_reference(const cJSON *json, cg_payload payload, const char *field, cg_array *out, cg_error *err)
{
    enum { DTYPE, OFFSET, COUNT, SHAPE, MEMORY, PARTS };
    static const char *const names[PARTS] = {"dtype", "offset", "count", "shape", "memory"};
    const cJSON *parts[PARTS] = {0};
    for (const cJSON *item = json->child; item; item = item->next) {
        int part = 0;
        while (part < PARTS && strcmp(item->string, names[part]) != 0)
            part++;
        if (part == PARTS || parts[part])
            return cg_fail_field(err, field,
                                 "%s: unexpected '%.40s' in a reference, which has dtype, offset, count and shape",
                                 field, item->string);
        parts[part] = item;
    }

    CG_TRY(read_dtype(parts[DTYPE], field, &out->dtype, err));
    size_t offset = 0;
    if (!read_size(parts[OFFSET], &offset) || !read_size(parts[COUNT], &out->count))
        return cg_fail_field(err, field, "%s: offset and count must be whole numbers, 0 or more", field);
    if (offset > payload.size || out->count > (payload.size - offset) / cg_dtype_bytes(out->dtype))
        return cg_fail_field(err, field, "%s: %zu %s values at offset %zu do not fit in the payload of %zu bytes",
                             field, out->count, cg_dtype_name(out->dtype), offset, payload.size);
    static const double nothing = 0;
    out->data = payload.data ? payload.data + offset : (const char *)&nothing;
    out->offset_bytes = offset;
    out->shape = (cg_shape){1, {out->count}};
    return parts[SHAPE] && !cJSON_IsNull(parts[SHAPE]) ? read_shape(parts[SHAPE], field, out, err) : CG_OK;
}

cg_status cg_array_open(const cJSON *json, cg_payload payload, const char *field, cg_array *out, cg_error *err)
{
    *out = (cg_array){0};
    if (cJSON_IsArray(json))
        return open_list(json, field, out, err);
    if (cJSON_IsObject(json))
        return open_reference(json, payload, field, out, err);
    return cg_fail_field(err, field, "%s must be a list of numbers or a reference to the payload", field);
}

const void *cg_array_in_place(const cg_array *array, cg_dtype dtype)
{
    bool fits = !array->list && array->dtype == dtype && (uintptr_t)array->data % cg_dtype_bytes(dtype) == 0;
    return fits ? array->data : NULL;
}

static inline double load(const cg_array *array, size_t index)
{
    union {
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
        uint16_t u16;
    } value;
    switch (array->dtype) {
    case CG_F64:
        memcpy(&value.f64, array->data + index * sizeof value.f64, sizeof value.f64);
        return value.f64;
    case CG_F32:
        memcpy(&value.f32, array->data + index * sizeof value.f32, sizeof value.f32);
        return value.f32;
    case CG_I64:
        memcpy(&value.i64, array->data + index * sizeof value.i64, sizeof value.i64);
        return (double)value.i64;
    case CG_I32:
        memcpy(&value.i32, array->data + index * sizeof value.i32, sizeof value.i32);
        return value.i32;
    case CG_U16:
        memcpy(&value.u16, array->data + index * sizeof value.u16, sizeof value.u16);
        return value.u16;
    default:
        return (unsigned char)array->data[index];
    }
}

static cg_status bad_element(const cg_array *array, const char *field, size_t flat, const char *what, cg_error *err)
{
    char index[INDEX_BYTES];
    return cg_fail_field(err, field, "%s%s must be %s", field,
                         index_text(&array->shape, array->shape.rank, flat, index), what);
}

cg_status cg_array_to_doubles(const cg_array *array, const char *field, double *out, cg_error *err)
{
    if (!array->list && array->dtype == CG_F64 && array->count > 0) {
        memcpy(out, array->data, array->count * sizeof *out);
        return CG_OK;
    }
    walk w = {0};
    const cJSON *item = array->list ? walk_first(&w, array->list, array->shape.rank) : NULL;
    for (size_t i = 0; i < array->count; i++) {
        if (!item) {
            out[i] = load(array, i);
            continue;
        }
        if (item->type != cJSON_Number && item->type != cJSON_NULL)
            return bad_element(array, field, i, "a number", err);
        out[i] = item->type == cJSON_Number ? item->valuedouble : NAN;
        item = walk_next(&w);
    }
    return CG_OK;
}

cg_status cg_array_to_ints(const cg_array *array, const char *field, int32_t *out, cg_error *err)
{
    walk w = {0};
    const cJSON *item = array->list ? walk_first(&w, array->list, array->shape.rank) : NULL;
    for (size_t i = 0; i < array->count; i++) {
        double value = item ? cJSON_GetNumberValue(item) : load(array, i);
        if (!(value >= INT32_MIN && value <= INT32_MAX) || value != (int32_t)value)
            return bad_element(array, field, i, "a whole number that fits in 32 bits", err);
        out[i] = (int32_t)value;
        if (item)
            item = walk_next(&w);
    }
    return CG_OK;
}

cg_status cg_file_open(const cJSON *json, const cg_array *array, const char *field, cg_file *out, cg_error *err)
{
    if (cJSON_IsString(json))
        *out = (cg_file){json->valuestring, strlen(json->valuestring)};
    else if (array->dtype == CG_U8)
        *out = (cg_file){array->data, array->count};
    else
        return cg_fail_field(err, field, "%s must be the file's content, as a string or a u8 reference to the payload",
                             field);
    return CG_OK;
}
