// Reads the header of a Matrix Market file, then its entries one by one. A copy of the reader goes on from the same
// place. Every error has its line.
#pragma once
#include "linalg/files/tokens.h"
#include "linalg/sparse/matrix.h"

typedef struct cg_market {
    bool array, pattern, symmetric;
    size_t rows, columns;
    size_t entry_count; // in the file; never more than its size allows
    int size_line;

    cg_tokens tokens; // tokens.lines.number is the line of the last entry read
    size_t read_count;
    cg_position next; // in an array
} cg_market;

typedef struct cg_market_entry {
    cg_position at;
    double value;
} cg_market_entry;

bool cg_market_has_banner(const cg_text *text);

cg_status cg_market_open(const cg_text *text, cg_market *market, cg_error *err); // borrows the text

// Call it entry_count times, then cg_market_close, which refuses any more entries.
cg_status cg_market_next(cg_market *market, cg_market_entry *entry, cg_error *err);
cg_status cg_market_close(cg_market *market, cg_error *err);
