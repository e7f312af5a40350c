// A batch's results as CSV, and as a NumPy array.
#include "client/formats/csv.h"
#include "client/cli/output/heading.h"
#include "client/formats/batch/results.h"
#include "proto/format.h"

#include <math.h>
#include <stdlib.h>

static cg_status write_csv_header(const cg_batch_results *results, FILE *stream, cg_error *err)
{
    fputs("id", stream);
    for (size_t c = 0; c < results->summary_count; c++)
        fprintf(stream, ",%s", results->columns[c].name);
    cg_heading_write_csv(stream, results->base_scenario, true);
    for (size_t c = results->summary_count; c < results->column_count; c++) {
        const cg_chunk_column *column = &results->columns[c];
        if (c == results->summary_count)
            fputs(",time", stream);
        for (size_t i = 0; i < column->elements->count; i++) {
            char *name = NULL;
            if (asprintf(&name, "%s.%s.%s", column->group, column->elements->ids[i], column->name) < 0)
                return cg_fail(err, CG_ERR_MEMORY, "no memory for the names of the columns");
            putc_unlocked(',', stream);
            cg_csv_write_text(stream, name);
            free(name);
        }
    }
    putc_unlocked('\n', stream);
    return CG_OK;
}

static void write_cell(const cg_chunk_column *column, size_t i, FILE *stream)
{
    const char *word = cg_chunk_column_word(column, i);
    const double value = cg_chunk_column_value(column, i);
    char text[CG_NUMBER_BYTES];
    putc_unlocked(',', stream);
    if (word)
        cg_csv_write_text(stream, word);
    else if (column->array.dtype == CG_F32 && isfinite(value))
        fwrite_unlocked(text, 1, cg_format_float((float)value, text), stream);
    else
        cg_csv_write_number(stream, value);
}

static void write_csv_row(const cg_batch_results *results, size_t row, size_t time, FILE *stream)
{
    bool is_number = false;
    const char *id = cg_part_id(results->part, results->first + row, &is_number);
    if (is_number)
        fputs_unlocked(id, stream);
    else
        cg_csv_write_text(stream, id);
    for (size_t c = 0; c < results->summary_count; c++)
        write_cell(&results->columns[c], row, stream);
    cg_heading_write_csv(stream, results->base_scenario, false);
    for (size_t c = results->summary_count; c < results->column_count && time < results->time_count; c++) {
        const size_t width = results->columns[c].elements->count;
        if (c == results->summary_count)
            fprintf(stream, ",%d", results->times_s[time]);
        for (size_t i = 0; i < width; i++)
            write_cell(&results->columns[c], (row * results->time_count + time) * width + i, stream);
    }
    putc_unlocked('\n', stream);
}

cg_status cg_batch_write_csv(const cg_batch_results *results, FILE *stream, cg_error *err)
{
    if (results->done == 0)
        CG_TRY(write_csv_header(results, stream, err));
    const bool has_values = results->column_count > results->summary_count && results->time_count > 0;
    for (size_t row = 0; row < results->count; row++)
        for (size_t time = 0; time < (has_values ? results->time_count : 1); time++)
            write_csv_row(results, row, time, stream);
    return CG_OK;
}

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
