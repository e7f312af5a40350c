#include "proto/numpy.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6 };

bool cg_is_npy(const void *file, size_t size)
{
    return size >= MAGIC_BYTES && memcmp(file, "\x93NUMPY", MAGIC_BYTES) == 0;
}

// What follows a key of the header's dictionary, without its opening quote or bracket; empty if there is no such key.
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": (") : "";
}

static cg_status read_type(const char *type, cg_numpy_array *out, cg_error *err)
{
    bool has_order = *type && strchr("<>|=", *type);
    out->is_big_endian = *type == '>';
    out->kind = type[has_order];
    size_t size = out->kind ? strtoul(type + has_order + 1, NULL, 10) : 0;
    out->item_bytes = out->kind == 'U' ? 4 * size : size;
    if (out->kind == 'c')
        return cg_fail(err, CG_ERR_INPUT, "the values are complex, and only real ones can be used");
    if (out->kind == 'O')
        return cg_fail(
            err, CG_ERR_INPUT,
            "the file holds pickled Python objects, not numbers; a sparse matrix needs scipy.sparse.save_npz");
    bool is_whole = (out->kind == 'i' || out->kind == 'u' || out->kind == 'b') && (size == 1 || size == 2);
    bool is_wide = (out->kind == 'i' || out->kind == 'u' || out->kind == 'f') && (size == 4 || size == 8);
    bool is_text = (out->kind == 'S' || out->kind == 'U') && size > 0 && size < 256;
    if (is_whole || is_wide || is_text)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "the .npy array must hold float64, float32 or integers");
}

static cg_status read_shape(const char *at, cg_numpy_array *out, cg_error *err)
{
    out->count = 1;
    bool overflows = false;
    while (isdigit((unsigned char)*at)) {
        if (out->rank == CG_MAX_RANK)
            return cg_fail(err, CG_ERR_INPUT, "the .npy array has too many dimensions");
        char *end = NULL;
        out->shape[out->rank] = strtoull(at, &end, 10);
        overflows |= __builtin_mul_overflow(out->count, out->shape[out->rank++], &out->count);
        at = end + strspn(end, "L, ");
    }
    return *at == ')' && !overflows ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the .npy header's shape is damaged");
}

cg_status cg_npy_read(const void *file, size_t size, cg_numpy_array *out, cg_error *err)
{
    const unsigned char *bytes = file;
    *out = (cg_numpy_array){0};
    if (!cg_is_npy(file, size) || size < MAGIC_BYTES + 6)
        return cg_fail(err, CG_ERR_INPUT, "the .npy header is damaged or cut short");
    size_t length_bytes = bytes[MAGIC_BYTES] == 1 ? 2 : 4, start = MAGIC_BYTES + 2 + length_bytes;
    uint32_t length = 0;
    memcpy(&length, bytes + MAGIC_BYTES + 2, length_bytes);
    if (length > size - start)
        return cg_fail(err, CG_ERR_INPUT, "the .npy header is damaged or cut short");
    char header[256];
    snprintf(header, sizeof header, "%.*s", (int)(length < sizeof header ? length : sizeof header), bytes + start);
    CG_TRY(read_type(value_of(header, "descr"), out, err));
    CG_TRY(read_shape(value_of(header, "shape"), out, err));
    out->is_by_columns = *value_of(header, "fortran_order") == 'T';
    size_t held = (size - start - length) / out->item_bytes;
    if (held < out->count)
        return cg_fail(err, CG_ERR_INPUT, "the .npy array is cut short: it has %zu of its %zu values", held,
                       out->count);
    out->data = bytes + start + length;
    return CG_OK;
}

void cg_numpy_release(cg_numpy_array *array)
{
    free(array->unpacked);
    *array = (cg_numpy_array){0};
}

static size_t place_by_columns(const cg_numpy_array *array, size_t index)
{
    size_t place = 0;
    for (int axis = array->rank; axis-- > 0; index /= array->shape[axis])
        place = place * array->shape[axis] + index % array->shape[axis];
    return place;
}

double cg_numpy_at(const cg_numpy_array *array, size_t index)
{
    if (array->kind == 'S' || array->kind == 'U')
        return NAN;
    size_t size = array->item_bytes, unused_bits = 64 - 8 * size;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } item = {0};
    memcpy(&item, array->data + size * (array->is_by_columns ? place_by_columns(array, index) : index), size);
    if (array->is_big_endian)
        item.bits = __builtin_bswap64(item.bits) >> unused_bits;
    if (array->kind == 'f')
        return size == sizeof(double) ? item.wide : item.narrow;
    return array->kind == 'i' ? (double)((int64_t)(item.bits << unused_bits) >> unused_bits) : (double)item.bits;
}

bool cg_numpy_says(const cg_numpy_array *array, const char *text)
{
    size_t step = array->kind == 'U' ? 4 : 1, length = strlen(text);
    bool same = array->data && array->count == 1 && array->item_bytes == step * length;
    for (size_t k = 0; same && k < length; k++)
        same = array->data[k * step] == (unsigned char)text[k];
    return same;
}
