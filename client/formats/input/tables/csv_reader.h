// The one reader of tables, as spreadsheets, historians and people save them: see docs/tables.md. It finds the header
// below any titles, takes a row of units, and leaves out blank rows, totals and footnotes. A failure has its line.
#pragma once
#include "client/formats/input/tables/headings.h"
#include "client/formats/input/tables/numbers.h"

// What the first cell of a row makes it look like.
typedef enum cg_row_label { CG_LABEL_NONE, CG_LABEL_TOTAL, CG_LABEL_STATISTIC, CG_LABEL_FOOTNOTE } cg_row_label;

struct cg_csv_reader;

// What sets one kind of table apart. Either function may be NULL.
typedef struct cg_table_kind {
    bool (*is_header)(void *context, const cg_row *row, const cg_row *next);
    // Asked of a row that has a label, and would otherwise be left out. `text` is its first cell that is not empty.
    bool (*is_data)(void *context, const struct cg_csv_reader *csv, cg_row_label label, const char *text);
    void *context;
} cg_table_kind;

// Zeroed but for the first four.
typedef struct cg_csv_reader {
    cg_line_reader *lines; // borrowed
    cg_table_kind kind;
    bool may_lack_header; // if kind.is_header accepts no row, all are data, and are cut at commas
    bool is_quiet;        // prints no notes

    int line;          // where the row began
    size_t cell_count; // up to the row's last cell that is not empty; 0 after the last row
    cg_row row, header, units;
    bool knows_header; // kind.is_header accepted it

    cg_row_reader rows;
    cg_number_style numbers;
    int note_count;
} cg_csv_reader;

void cg_csv_reader_free(cg_csv_reader *csv);

// Makes the header the current row, given the line that was last read. If kind.is_header accepts none of the first
// rows, it is the first that does not look like a title.
cg_status cg_csv_read_header(cg_csv_reader *csv, cg_span first_line, cg_error *err);
cg_status cg_csv_start(cg_csv_reader *csv, cg_error *err); // the same, for a file of which nothing has been read
cg_status cg_csv_read_row(cg_csv_reader *csv, cg_error *err);

const char *cg_csv_cell(const cg_csv_reader *csv, size_t column);          // lasts until the next row
cg_column_heading cg_csv_heading(const cg_csv_reader *csv, size_t column); // with its unit, from either row

// The first column whose name is the earliest of `words`, as cg_is_word_among takes them; -1 if there is none.
int cg_find_column(const cg_row *header, const char *words);

// After the last row, cg_csv_check_numbers fails if the file as a whole leaves a number such as 1,500 in doubt.
bool cg_csv_number(cg_csv_reader *csv, const char *cell, double *value);
cg_status cg_csv_check_numbers(const cg_csv_reader *csv, cg_error *err);

// Tells the user, on standard error, how a line was taken. Only the first few are shown.
void cg_csv_note(cg_csv_reader *csv, int line, const char *format, ...) __attribute__((format(printf, 3, 4)));
