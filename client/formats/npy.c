#include "client/formats/npy.h"

#include <ctype.h>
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

static bool parse_header(const char *text, cg_array *out)
{
    while (out->dtype < CG_DTYPE_COUNT && !strstr(text, TYPES[out->dtype]))
        out->dtype++;
    const char *at = strchr(text, '(');
    if (out->dtype == CG_DTYPE_COUNT || !at || !strstr(text, "False"))
        return false;
    for (at++; isdigit((unsigned char)*at) && out->shape.rank < CG_MAX_RANK; at += strspn(at, ", ")) {
        char *end = NULL;
        const size_t size = strtoull(at, &end, 10);
        out->shape.size[out->shape.rank++] = size;
        if (__builtin_mul_overflow(out->count, size, &out->count))
            return false;
        at = end;
    }
    return *at == ')';
}

cg_status cg_npy_open(const cg_input *input, cg_array *out, cg_error *err)
{
    *out = (cg_array){.count = 1};
    if (input->size_bytes < PREFIX_BYTES || memcmp(input->bytes, MAGIC, sizeof MAGIC) != 0)
        return cg_fail(err, CG_ERR_INPUT, "%s is not a .npy file of version 1", input->path);
    uint16_t length = 0;
    memcpy(&length, input->bytes + sizeof MAGIC, sizeof length);
    const size_t start = PREFIX_BYTES + (size_t)length;
    if (start > input->size_bytes)
        return cg_fail(err, CG_ERR_INPUT, "%s is truncated", input->path);
    char text[HEADER_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)length, input->bytes + PREFIX_BYTES);
    if (!parse_header(text, out))
        return cg_fail(err, CG_ERR_INPUT,
                       "%s must hold a C-ordered array of uint8, uint16, int32, int64, float32 or float64",
                       input->path);
    if (out->count > (input->size_bytes - start) / cg_dtype_bytes(out->dtype))
        return cg_fail(err, CG_ERR_INPUT, "%s is truncated", input->path);
    out->data = input->bytes + start;
    return CG_OK;
}

cg_status cg_npy_send(const cg_input *input, cg_writer *params, const char *key, cg_error *err)
{
    cg_array array;
    CG_TRY(cg_npy_open(input, &array, err));
    if (array.shape.rank == 0)
        return cg_fail(err, CG_ERR_INPUT, "%s holds a single number, not an array", input->path);
    cg_write_array(params, key, array.dtype, array.data, array.shape);
    return CG_OK;
}
