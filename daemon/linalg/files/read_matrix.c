#include "linalg/files/market.h"
#include "linalg/files/read.h"

#include <stdlib.h>
#include <string.h>

enum { POLL_ENTRIES = 1 << 16 };

static cg_status next_entry(cg_market *market, cg_market_entry *entry, cg_task *task, cg_error *err)
{
    if (market->read_count % POLL_ENTRIES == POLL_ENTRIES - 1)
        CG_TRY(cg_task_poll(task, 0, 1, err));
    return cg_market_next(market, entry, err);
}

// Reads on to the entry at this position and returns its line, or 0. Lines are only needed for errors, so finding
// them again is cheaper than keeping them.
static int find_line(cg_market market, cg_position at)
{
    cg_market_entry entry = {0};
    cg_error ignored;
    while (market.read_count < market.entry_count && cg_market_next(&market, &entry, &ignored) == CG_OK)
        if (entry.at.row == at.row && entry.at.column == at.column)
            return market.tokens.lines.number;
    return 0;
}

static cg_position mirror_of(cg_position at)
{
    return (cg_position){at.column, at.row};
}

static cg_status read_array(cg_market market, cg_task *task, cg_matrix **out, cg_error *err)
{
    CG_TRY(cg_matrix_create_dense(market.rows, task, out, err));
    while (market.read_count < market.entry_count) {
        cg_market_entry entry = {0};
        CG_TRY(next_entry(&market, &entry, task, err));
        size_t row = (size_t)entry.at.row, column = (size_t)entry.at.column;
        (*out)->values[row * market.rows + column] = entry.value;
        if (market.symmetric)
            (*out)->values[column * market.rows + row] = market.skew ? -entry.value : entry.value;
    }
    return cg_market_close(&market, err);
}

static void place(cg_matrix *matrix, cg_position at, double value)
{
    int32_t slot = matrix->row_start[at.row]++;
    matrix->columns[slot] = at.column;
    matrix->values[slot] = value;
}

// A counting sort by row.
cg_status cg_market_gather(const cg_market *market, const cg_market_entry *entries, bool mirrored, cg_task *task,
                           cg_matrix **out, cg_error *err)
{
    const cg_market_entry *end = entries + market->entry_count;
    size_t count = market->entry_count;
    for (const cg_market_entry *entry = entries; mirrored && entry < end; entry++)
        count += entry->at.row != entry->at.column;
    CG_TRY(cg_matrix_create_sparse(market->rows, count, task, out, err));
    int32_t *start = (*out)->row_start;
    for (const cg_market_entry *entry = entries; entry < end; entry++) {
        start[entry->at.row + 1]++;
        start[entry->at.column + 1] += mirrored && entry->at.row != entry->at.column;
    }
    for (size_t row = 0; row < market->rows; row++)
        start[row + 1] += start[row];
    for (const cg_market_entry *entry = entries; entry < end; entry++) {
        place(*out, entry->at, entry->value);
        if (mirrored && entry->at.row != entry->at.column)
            place(*out, mirror_of(entry->at), market->skew ? -entry->value : entry->value);
    }
    // Placing has moved each row's start to the next row's.
    memmove(start + 1, start, market->rows * sizeof *start);
    start[0] = 0;
    return cg_matrix_tidy(*out, task, err);
}

// A symmetric file may give each entry in either triangle. One given in both could mean its value or twice that.
static cg_status refuse_both_triangles(const cg_market *market, const cg_market_entry *entries, cg_task *task,
                                       cg_error *err)
{
    cg_matrix *listed = NULL;
    cg_status status = cg_market_gather(market, entries, false, task, &listed, err);
    for (size_t k = 0; k < market->entry_count && status == CG_OK; k++) {
        cg_position at = entries[k].at;
        if (at.row < at.column && entries[k].value != 0 && cg_matrix_at(listed, at.column, at.row) != 0)
            status = cg_fail_line(err, find_line(*market, at),
                                  "row %d, column %d mirrors the entry on line %d: a symmetric file lists one "
                                  "triangle, so remove the other or make the header say general",
                                  at.row + 1, at.column + 1, find_line(*market, mirror_of(at)));
    }
    cg_matrix_destroy(listed);
    return status;
}

static cg_status read_entries(const cg_market *start, cg_market_entry *entries, cg_task *task, cg_matrix **out,
                              cg_error *err)
{
    cg_market market = *start;
    for (size_t k = 0; k < market.entry_count; k++)
        CG_TRY(next_entry(&market, &entries[k], task, err));
    CG_TRY(cg_market_close(&market, err));
    CG_TRY(cg_market_gather(start, entries, start->symmetric, task, out, err));
    if (start->symmetric && (*out)->summed > 0)
        CG_TRY(refuse_both_triangles(start, entries, task, err));
    return CG_OK;
}

static cg_status read_coordinates(const cg_market *market, cg_task *task, cg_matrix **out, cg_error *err)
{
    CG_TRY(cg_task_reserve(task, market->entry_count * sizeof(cg_market_entry), err));
    cg_market_entry *entries = calloc(market->entry_count + 1, sizeof *entries);
    if (!entries)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for %zu entries", market->entry_count);
    cg_status status = read_entries(market, entries, task, out, err);
    free(entries);
    return status;
}

static void add_line(const cg_market *market, cg_position fault, cg_error *err)
{
    err->line = find_line(*market, fault);
    if (err->line == 0)
        err->line = find_line(*market, mirror_of(fault));
    if (err->line == 0)
        err->line = market->size_line;
    if (market->pattern) {
        cg_error cause = *err;
        cg_fail_line(err, cause.line, "%s (in a pattern file every listed entry is 1)", cause.message);
    }
}

static cg_status read_market(const cg_text *text, cg_triangle triangle, cg_task *task, cg_matrix **out, cg_error *err)
{
    cg_market market;
    CG_TRY(cg_market_open(text, &market, err));
    if (market.rows != market.columns)
        return cg_fail_line(err, market.size_line, "the matrix is not square: it has %zu rows and %zu columns",
                            market.rows, market.columns);
    // A few bytes must not make us allocate for a billion rows.
    if (market.rows > text->size_bytes)
        return cg_fail_line(err, market.size_line,
                            "the matrix is not positive definite: %zu entries cannot fill a diagonal of %zu",
                            market.entry_count, market.rows);
    CG_TRY(market.array ? read_array(market, task, out, err) : read_coordinates(&market, task, out, err));
    CG_TRY(cg_matrix_mirror(out, triangle, 1, task, err));
    cg_position fault = {0};
    cg_status status = cg_matrix_admit(*out, 1, task, &fault, err);
    if (status == CG_ERR_INPUT || (status == CG_OK && (*out)->refusal))
        add_line(&market, fault, status == CG_OK ? (*out)->refusal : err);
    return status;
}

cg_status cg_read_matrix(const cg_text *text, cg_triangle triangle, cg_task *task, cg_matrix **out, cg_error *err)
{
    *out = NULL;
    cg_status status = read_market(text, triangle, task, out, err);
    if (status == CG_OK)
        return CG_OK;
    cg_matrix_destroy(*out);
    *out = NULL;
    int line = status == CG_ERR_INPUT ? cg_market_amgx_line(text) : 0;
    if (line == 0)
        return status;
    const cg_error cause = *err;
    return cg_fail_line(err, line,
                        "this is an AmgX header, and the blocks, diagonal or vectors that AmgX adds to Matrix Market "
                        "are not read: save the matrix alone, and b apart. As plain Matrix Market, on line %d, %s",
                        cause.line, cause.message);
}
