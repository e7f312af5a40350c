// A batch's results as CSV, and as a NumPy array.
#include "client/batch/sheet.h"
#include "client/csv.h"
#include "client/heading.h"
#include "proto/format.h"

#include <math.h>
#include <stdlib.h>

static cg_status write_csv_header(const cg_sheet *sheet, FILE *stream, cg_error *err)
{
    fputs("id", stream);
    for (size_t c = 0; c < sheet->summary_count; c++)
        fprintf(stream, ",%s", sheet->columns[c].name);
    cg_heading_write_csv(stream, sheet->base_scenario, true);
    for (size_t c = sheet->summary_count; c < sheet->column_count; c++) {
        const cg_sheet_column *column = &sheet->columns[c];
        if (c == sheet->summary_count)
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

static void write_cell(const cg_sheet_column *column, size_t i, FILE *stream)
{
    const char *word = cg_sheet_word(column, i);
    const double value = cg_sheet_value(column, i);
    char text[CG_NUMBER_BYTES];
    putc_unlocked(',', stream);
    if (word)
        cg_csv_write_text(stream, word);
    else if (column->array.dtype == CG_F32 && isfinite(value))
        fwrite_unlocked(text, 1, cg_format_float((float)value, text), stream);
    else
        cg_csv_write_number(stream, value);
}

static void write_csv_row(const cg_sheet *sheet, size_t row, size_t time, FILE *stream)
{
    bool is_number = false;
    const char *id = cg_part_id(sheet->part, sheet->first + row, &is_number);
    if (is_number)
        fputs_unlocked(id, stream);
    else
        cg_csv_write_text(stream, id);
    for (size_t c = 0; c < sheet->summary_count; c++)
        write_cell(&sheet->columns[c], row, stream);
    cg_heading_write_csv(stream, sheet->base_scenario, false);
    for (size_t c = sheet->summary_count; c < sheet->column_count && time < sheet->time_count; c++) {
        const size_t width = sheet->columns[c].elements->count;
        if (c == sheet->summary_count)
            fprintf(stream, ",%d", sheet->times_s[time]);
        for (size_t i = 0; i < width; i++)
            write_cell(&sheet->columns[c], (row * sheet->time_count + time) * width + i, stream);
    }
    putc_unlocked('\n', stream);
}

cg_status cg_sheet_write_csv(const cg_sheet *sheet, FILE *stream, cg_error *err)
{
    if (sheet->done == 0)
        CG_TRY(write_csv_header(sheet, stream, err));
    const bool has_values = sheet->column_count > sheet->summary_count && sheet->time_count > 0;
    for (size_t row = 0; row < sheet->count; row++)
        for (size_t time = 0; time < (has_values ? sheet->time_count : 1); time++)
            write_csv_row(sheet, row, time, stream);
    return CG_OK;
}

// Version 1.0 of the format, whose header is padded to a multiple of 64 bytes.
static void write_npy_header(const cg_sheet *sheet, cg_dtype dtype, FILE *stream)
{
    enum { HEADER_BYTES = 192, PREFIX_BYTES = 10 };
    size_t width = 0;
    for (size_t c = sheet->summary_count; c < sheet->column_count; c++)
        width += sheet->columns[c].elements->count;
    char text[HEADER_BYTES];
    snprintf(text, sizeof text, "{'descr': '<f%zu', 'fortran_order': False, 'shape': (%zu, %zu, %zu), }",
             cg_dtype_bytes(dtype), sheet->total, sheet->time_count, width);
    const unsigned char prefix[PREFIX_BYTES] = {0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_BYTES - PREFIX_BYTES, 0};
    fwrite(prefix, 1, sizeof prefix, stream);
    fprintf(stream, "%-*s\n", HEADER_BYTES - PREFIX_BYTES - 1, text);
}

static void write_npy_values(const cg_sheet_column *column, size_t slot, cg_dtype dtype, FILE *stream)
{
    const size_t width = column->elements->count, value_bytes = cg_dtype_bytes(dtype);
    if (column->array.dtype == dtype) {
        fwrite_unlocked(column->array.data + slot * width * value_bytes, value_bytes, width, stream);
        return;
    }
    for (size_t i = slot * width; i < (slot + 1) * width; i++) {
        const double wide = cg_sheet_value(column, i);
        const float narrow = (float)wide;
        fwrite_unlocked(dtype == CG_F32 ? (const void *)&narrow : (const void *)&wide, value_bytes, 1, stream);
    }
}

cg_status cg_sheet_write_npy(const cg_sheet *sheet, FILE *stream, cg_error *err)
{
    (void)err;
    const cg_sheet_column *real = cg_sheet_find(sheet, "min_pressure");
    const cg_dtype dtype = real && real->array.dtype == CG_F32 ? CG_F32 : CG_F64;
    if (sheet->done == 0)
        write_npy_header(sheet, dtype, stream);
    for (size_t slot = 0; slot < sheet->count * sheet->time_count; slot++)
        for (size_t c = sheet->summary_count; c < sheet->column_count; c++)
            write_npy_values(&sheet->columns[c], slot, dtype, stream);
    return CG_OK;
}
