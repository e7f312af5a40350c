// The lines of a table, cut into cells. Most callers want client/formats/input/tables/csv_reader.h, which is built on
// this.
#pragma once
#include "client/formats/input/line_reader.h"

// Zeroed, it is empty.
typedef struct cg_row {
    int line;          // where it began
    size_t cell_count; // up to its last cell that is not empty
    bool follows_blank;
    cg_bytes text, starts; // the cells, each with a NUL; and the size_t at which each begins
} cg_row;

const char *cg_row_cell(const cg_row *row, size_t column); // without the spaces around it, and "" beyond the last
void cg_row_free(cg_row *row);

typedef struct cg_row_place {
    size_t offset; // in `kept`
    int line;      // the last that was read
} cg_row_place;

// While it is keeping lines, an earlier `place` may be put back, and they are then read again.
typedef struct cg_row_reader {
    cg_line_reader *lines; // borrowed
    char delimiter;        // NUL in a file of one column
    bool is_keeping;
    cg_bytes kept; // lines, each with a NUL; the owner frees it
    cg_row_place place;
} cg_row_reader;

cg_status cg_row_reader_keep(cg_row_reader *rows, cg_span line, cg_error *err);  // one that was read elsewhere
cg_status cg_row_reader_line(cg_row_reader *rows, cg_span *line, cg_error *err); // as cg_line_reader_next

// Cuts the line that was just read. A quoted cell may take in further lines.
cg_status cg_row_reader_split(cg_row_reader *rows, cg_span line, cg_row *row, cg_error *err);
cg_status cg_row_reader_next(cg_row_reader *rows, cg_row *row, cg_error *err); // not blank; no cells after the last

char cg_commonest_delimiter(cg_span line);              // a tab, semicolon, comma or bar; NUL if it has none
size_t cg_space_bytes(const char *at, const char *end); // of the space at `at`, which may be a no-break one; or 0
