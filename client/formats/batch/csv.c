// A batch's results as CSV.
#include "client/formats/csv.h"
#include "client/cli/output/heading.h"
#include "client/formats/batch/results.h"
#include "client/formats/formats.h"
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
