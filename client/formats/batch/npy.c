// A batch's values as a NumPy array.
#include "client/formats/batch/results.h"
#include "client/formats/formats.h"

// Version 1.0 of the format, whose header is padded to a multiple of 64 bytes.
static void write_npy_header(const cg_batch_results *results, cg_dtype dtype, FILE *stream)
{
    enum { HEADER_BYTES = 192, PREFIX_BYTES = 10 };
    size_t width = 0;
    for (size_t c = results->summary_count; c < results->column_count; c++)
        width += results->columns[c].elements->count;
    char text[HEADER_BYTES];
    snprintf(text, sizeof text, "{'descr': '<f%zu', 'fortran_order': False, 'shape': (%zu, %zu, %zu), }",
             cg_dtype_bytes(dtype), results->total, results->time_count, width);
    const unsigned char prefix[PREFIX_BYTES] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES, 0};
    fwrite(prefix, 1, sizeof prefix, stream);
    fprintf(stream, "%-*s\n", HEADER_BYTES - PREFIX_BYTES - 1, text);
}

static void write_npy_values(const cg_chunk_column *column, size_t slot, cg_dtype dtype, FILE *stream)
{
    const size_t width = column->elements->count, value_bytes = cg_dtype_bytes(dtype);
    if (column->array.dtype == dtype) {
        fwrite_unlocked(column->array.data + slot * width * value_bytes, value_bytes, width, stream);
        return;
    }
    for (size_t i = slot * width; i < (slot + 1) * width; i++) {
        const double wide = cg_chunk_column_value(column, i);
        const float narrow = (float)wide;
        fwrite_unlocked(dtype == CG_F32 ? (const void *)&narrow : (const void *)&wide, value_bytes, 1, stream);
    }
}

cg_status cg_batch_write_npy(const cg_batch_results *results, FILE *stream, cg_error *err)
{
    (void)err;
    const cg_chunk_column *real = cg_batch_results_find(results, "min_pressure");
    const cg_dtype dtype = real && real->array.dtype == CG_F32 ? CG_F32 : CG_F64;
    if (results->done == 0)
        write_npy_header(results, dtype, stream);
    for (size_t slot = 0; slot < results->count * results->time_count; slot++)
        for (size_t c = results->summary_count; c < results->column_count; c++)
            write_npy_values(&results->columns[c], slot, dtype, stream);
    return CG_OK;
}
