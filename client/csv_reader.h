// A table as a spreadsheet saves it: with commas, semicolons, tabs or bars between cells, quotes, titles above the
// header, blank rows, and numbers with either decimal mark. A failure has its line.
#pragma once
#include "client/line_reader.h"

// What the numbers so far say of a point [0] or a comma [1].
typedef struct cg_csv_mark {
    bool is_decimal;   // in some number it can be nothing else
    int doubtful_line; // of the first number, such as 1,500, where it might group thousands; or 0
    char doubtful[16];
} cg_csv_mark;

// Zeroed but for `lines`.
typedef struct cg_csv_reader {
    cg_line_reader *lines; // borrowed
    int line;              // where the row began
    size_t cell_count;     // up to the row's last cell that is not empty; 0 after the last row
    char delimiter;        // NUL in a file of one column
    bool has_stated_delimiter;
    cg_bytes text, starts; // the cells, each with a NUL; and the size_t at which each begins
    cg_csv_mark marks[2];
} cg_csv_reader;

void cg_csv_reader_free(cg_csv_reader *csv);

// Makes the header the current row, given the file's first line. It is the first row that has two cells or more, or
// one that is a single word.
cg_status cg_csv_read_header(cg_csv_reader *csv, cg_span first_line, cg_error *err);
cg_status cg_csv_read_row(cg_csv_reader *csv, cg_error *err); // the next that is not blank

// Without the spaces around it, and "" beyond the last. It may be changed in place, and lasts until the next row.
char *cg_csv_cell(const cg_csv_reader *csv, size_t column);

// A lone point or comma is read as the decimal mark. After the last row, cg_csv_check_numbers fails if the file as a
// whole leaves that in doubt.
bool cg_csv_number(cg_csv_reader *csv, const char *cell, double *value);
cg_status cg_csv_check_numbers(const cg_csv_reader *csv, cg_error *err);
