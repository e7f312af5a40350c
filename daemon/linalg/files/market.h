// Reads the header of a Matrix Market file, then its entries one by one. A copy of the reader goes on from the same
// place. Every error has its line.
#pragma once
#include "linalg/files/tokens.h"
#include "linalg/sparse/matrix.h"

typedef struct cg_market {
    bool array, pattern;
    bool symmetric, skew; // the first says that one triangle is listed, and the second that its mirror is negated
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
int cg_market_amgx_line(const cg_text *text); // of the header that NVIDIA's AmgX adds, or 0

cg_status cg_market_open(const cg_text *text, cg_market *market, cg_error *err); // borrows the text

// Call it entry_count times, then cg_market_close, which refuses any more entries.
cg_status cg_market_next(cg_market *market, cg_market_entry *entry, cg_error *err);
cg_status cg_market_close(cg_market *market, cg_error *err);

// A tidy sparse matrix from as many entries as the header says. With `mirrored`, one off the diagonal goes to both
// triangles. The caller destroys *out even on failure.
cg_status cg_market_gather(const cg_market *market, const cg_market_entry *entries, bool mirrored, cg_task *task,
                           cg_matrix **out, cg_error *err);
