#include "client/formats/npy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PREFIX_BYTES = 10, HEADER_BYTES = 192 }; // the magic, version and length; and with the text that follows
static const char MAGIC[] = "\x93NUMPY\x01";
static const char *const TYPES[CG_DTYPE_COUNT] = {"'<f8'", "'<f4'", "'<i8'", "'<i4'", "'<u2'", "'|u1'"};

void cg_npy_write(FILE *stream, const cg_array *array)
{
    fwrite(MAGIC, 1, sizeof MAGIC, stream);
    fwrite(&(uint16_t){HEADER_BYTES - PREFIX_BYTES}, 2, 1, stream);
    int length = fprintf(stream, "{'descr': %s, 'fortran_order': False, 'shape': (", TYPES[array->dtype]);
    for (int axis = 0; axis < array->shape.rank; axis++)
        length += fprintf(stream, "%zu, ", array->shape.size[axis]);
    fprintf(stream, "%-*s\n", HEADER_BYTES - PREFIX_BYTES - length - 1, ")}");
    fwrite(array->data, cg_dtype_bytes(array->dtype), array->count, stream);
}

// The protocol's type that is the same as the array's, or CG_DTYPE_COUNT.
static cg_dtype same_dtype(const cg_numpy_array *array)
{
    cg_dtype dtype = 0;
    while (dtype < CG_DTYPE_COUNT &&
           (*cg_dtype_name(dtype) != array->kind || cg_dtype_bytes(dtype) != array->item_bytes))
        dtype++;
    return dtype;
}

static void rearrange(const cg_numpy_array *array, cg_dtype dtype, void *out)
{
    for (size_t i = 0; i < array->count; i++) {
        const double value = cg_numpy_at(array, i);
        if (dtype == CG_F64)
            ((double *)out)[i] = value;
        else if (dtype == CG_F32)
            ((float *)out)[i] = (float)value;
        else // the low bytes, which come first
            memcpy((char *)out + i * cg_dtype_bytes(dtype), &(int64_t){llround(value)}, cg_dtype_bytes(dtype));
    }
}

cg_status cg_npy_blame(const char *path, cg_error *err)
{
    const cg_error cause = *err;
    return cg_fail(err, cause.status, "%s: %s", path, cause.message);
}

cg_status cg_npy_send_array(const cg_numpy_array *array, const char *path, cg_writer *params, const char *key,
                            cg_error *err)
{
    if (array->kind == 'S' || array->kind == 'U')
        return cg_fail(err, CG_ERR_INPUT, "%s holds text, not numbers", path);
    if (array->rank == 0)
        return cg_fail(err, CG_ERR_INPUT, "%s holds a single number, not an array", path);
    cg_shape shape = {.rank = array->rank};
    memcpy(shape.size, array->shape, sizeof shape.size);
    const cg_dtype same = same_dtype(array), dtype = same < CG_DTYPE_COUNT ? same : CG_I64;
    void *copy = NULL;
    if (dtype != same || array->is_by_columns || array->is_big_endian) {
        copy = calloc(array->count + 1, cg_dtype_bytes(dtype));
        if (!copy)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the array in %s", path);
        rearrange(array, dtype, copy);
    }
    cg_write_array(params, key, dtype, copy ? copy : array->data, shape);
    free(copy);
    return CG_OK;
}

cg_status cg_npy_send(const cg_input *input, cg_writer *params, const char *key, cg_error *err)
{
    cg_numpy_array array;
    if (!cg_is_npy(input->bytes, input->size_bytes))
        return cg_fail(err, CG_ERR_INPUT, "%s is not a .npy file", input->path);
    if (cg_npy_read(input->bytes, input->size_bytes, &array, err) != CG_OK)
        return cg_npy_blame(input->path, err);
    return cg_npy_send_array(&array, input->path, params, key, err);
}
