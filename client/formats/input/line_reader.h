// The lines of a text file of any size, as UTF-8, read a block at a time. The file may be gzipped.
#pragma once
#include "proto/bytes.h"
#include "proto/text.h"

typedef struct cg_line_reader {
    const char *path; // borrowed; as errors name it
    int number;       // of the line last returned, from 1

    struct gzFile_s *file;
    cg_bytes raw;
    size_t taken_bytes; // of `raw`, which `text` is made from
    cg_text text;
    cg_lines lines;
    bool has_lines, has_ended, is_wide, has_met_nul;
} cg_line_reader;

// The path "-" is standard input.
cg_status cg_line_reader_open(cg_line_reader *reader, const char *path, cg_error *err);
void cg_line_reader_close(cg_line_reader *reader); // accepts a zeroed or failed one

// The line lasts until the next call. line->data is NULL after the last. A line with a NUL fails, and so does
// every later call, so that looking ahead cannot lose it.
cg_status cg_line_reader_next(cg_line_reader *reader, cg_span *line, cg_error *err);

// Fails if these first bytes are those of an .xlsx, .ods or .xls file.
cg_status cg_refuse_workbook(const char *start, size_t size_bytes, cg_error *err);
