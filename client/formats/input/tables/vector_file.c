#include "client/formats/input/tables/vector_file.h"

#include "client/formats/input/tables/csv_reader.h"
#include "proto/format.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

// The last column that holds a number, or -1.
static int find_values(const cg_row *row)
{
    int column = (int)row->cell_count - 1;
    while (column >= 0 && !cg_cell_is_number(cg_row_cell(row, (size_t)column)))
        column--;
    return column;
}

// A name above the first value, or above the dash that stands for its unit. pandas heads an unnamed series ",0".
static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)context;
    if (row->cell_count == 2 && !*cg_row_cell(row, 0) && strcmp(cg_row_cell(row, 1), "0") == 0)
        return true;
    const bool has_dash = next->cell_count > 0 && strcmp(cg_row_cell(next, next->cell_count - 1), "-") == 0;
    const int column = has_dash ? (int)next->cell_count - 1 : find_values(next);
    const char *name = column >= 0 ? cg_row_cell(row, (size_t)column) : "";
    return isalpha((unsigned char)*name) && !cg_is_word_among(name, "nan na inf infinity") && find_values(row) < 0;
}

// Before the value there may be empty cells, labels, and the row's number, counted from 0 or 1.
static bool has_only_labels(const cg_csv_reader *csv, int values, size_t row, double *first_number)
{
    for (int column = 0; column < values; column++) {
        double number = 0;
        if (!cg_cell_number(&(cg_number_style){0}, cg_csv_cell(csv, (size_t)column), 0, &number))
            continue;
        *first_number = row == 0 ? number : *first_number;
        if ((*first_number != 0 && *first_number != 1) || number != *first_number + (double)row)
            return false;
    }
    return true;
}

static bool read_column(cg_csv_reader *csv, cg_bytes *column)
{
    cg_error ignored;
    if (cg_csv_start(csv, &ignored) != CG_OK || !csv->knows_header)
        return false;
    double first_number = 0, value = 0;
    int line = 1, values = -1;
    for (size_t row = 0; cg_csv_read_row(csv, &ignored) == CG_OK;) {
        if (csv->cell_count == 0)
            return row > 0 && cg_csv_check_numbers(csv, &ignored) == CG_OK && column->status == CG_OK;
        if (row == 0 && csv->cell_count == 1 && strcmp(cg_csv_cell(csv, 0), "-") == 0)
            continue;
        values = row == 0 ? find_values(&csv->row) : values;
        if (values < 0 || values != find_values(&csv->row) || csv->cell_count > csv->header.cell_count)
            return false;
        const char *cell = cg_csv_cell(csv, (size_t)values);
        const bool may_be_two = csv->rows.delimiter == '\0' && strpbrk(cell, " \t"); // as in "2 500"
        if (may_be_two || !has_only_labels(csv, values, row++, &first_number) || !cg_csv_number(csv, cell, &value))
            return false;
        for (; line < csv->line; line++)
            cg_bytes_append(column, "\n", 1);
        char text[CG_NUMBER_BYTES];
        cg_bytes_append(column, text, cg_format_double(value, text));
    }
    return false;
}

// Neither Matrix Market nor .npy is one, and a pipe cannot be read a second time.
static bool may_be_table(const cg_input *input)
{
    char start[2] = "";
    struct stat status;
    cg_input_peek(input, start, sizeof start);
    return *start != '%' && *start != '\x93' && strcmp(input->path, "stdin") != 0 && stat(input->path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

cg_status cg_vector_file_write(cg_writer *params, const char *key, const cg_input *input, cg_error *err)
{
    if (cg_refuse_workbook(input->bytes, input->size_bytes, err) != CG_OK) {
        const cg_error cause = *err;
        return cg_fail_field(err, key, "%s: %s", input->path, cause.message);
    }
    cg_line_reader lines = {0};
    cg_csv_reader csv = {.lines = &lines, .kind.is_header = is_header};
    cg_bytes column = {0};
    cg_error ignored;
    const bool is_table = may_be_table(input) && cg_line_reader_open(&lines, input->path, &ignored) == CG_OK &&
                          read_column(&csv, &column);
    cg_write_file(params, key, is_table ? column.data : input->bytes, is_table ? column.size : input->size_bytes);
    cg_bytes_free(&column);
    cg_csv_reader_free(&csv);
    cg_line_reader_close(&lines);
    return CG_OK;
}
