#include "client/formats/input/tables/rows.h"

#include <string.h>

enum { MAX_ROW_BYTES = 1 << 28 };

void cg_row_free(cg_row *row)
{
    cg_bytes_free(&row->text);
    cg_bytes_free(&row->starts);
    *row = (cg_row){0};
}

const char *cg_row_cell(const cg_row *row, size_t column)
{
    return column < row->cell_count ? row->text.data + ((const size_t *)row->starts.data)[column] : "";
}

cg_status cg_row_reader_line(cg_row_reader *rows, cg_span *line, cg_error *err)
{
    rows->place.line++;
    if (rows->place.offset < rows->kept.size) {
        *line = (cg_span){rows->kept.data + rows->place.offset, strlen(rows->kept.data + rows->place.offset)};
        rows->place.offset += line->length + 1;
        return CG_OK;
    }
    CG_TRY(cg_line_reader_next(rows->lines, line, err));
    return line->data && rows->is_keeping ? cg_row_reader_keep(rows, *line, err) : CG_OK;
}

cg_status cg_row_reader_keep(cg_row_reader *rows, cg_span line, cg_error *err)
{
    cg_bytes_append(&rows->kept, line.data, line.length);
    cg_bytes_append(&rows->kept, "", 1);
    rows->place.offset = rows->kept.size;
    return rows->kept.status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the table");
}

size_t cg_space_bytes(const char *at, const char *end)
{
    if (at < end && (*at == ' ' || *at == '\t'))
        return 1;
    if (end - at >= 2 && memcmp(at, "\u00a0", 2) == 0)
        return 2;
    return end - at >= 3 && memcmp(at, "\u202f", 3) == 0 ? 3 : 0;
}

static void end_cell(cg_row *row, size_t start)
{
    cg_bytes *text = &row->text;
    for (size_t size = 1; size <= 3 && text->size >= start + size; size++) {
        if (cg_space_bytes(text->data + text->size - size, text->data + text->size) == size) {
            text->size -= size;
            size = 0;
        }
    }
    cg_bytes_append(&row->starts, &start, sizeof start);
    if (text->size > start)
        row->cell_count = row->starts.size / sizeof start;
    cg_bytes_append(text, "", 1);
}

// From an opening quote to just after its closing one, which may be on a later line.
static cg_status read_quoted(cg_row_reader *rows, cg_row *row, const char **at, const char **end, cg_error *err)
{
    for (++*at;;) {
        const char *quote = memchr(*at, '"', (size_t)(*end - *at));
        bool is_doubled = quote && quote + 1 < *end && quote[1] == '"';
        cg_bytes_append(&row->text, *at, (size_t)((quote ? quote + is_doubled : *end) - *at));
        if (quote) {
            *at = quote + 1 + is_doubled;
            if (!is_doubled)
                return CG_OK;
            continue;
        }
        cg_span line;
        CG_TRY(cg_row_reader_line(rows, &line, err));
        if (!line.data)
            return cg_fail_line(err, row->line, "a quote that opens here is never closed");
        cg_bytes_append(&row->text, "\n", 1);
        *at = line.data;
        *end = line.data + line.length;
    }
}

cg_status cg_row_reader_split(cg_row_reader *rows, cg_span line, cg_row *row, cg_error *err)
{
    row->line = rows->place.line;
    row->cell_count = row->text.size = row->starts.size = 0;
    row->text.limit = row->starts.limit = MAX_ROW_BYTES;
    for (const char *at = line.data, *end = at + line.length;; at++) {
        const size_t start = row->text.size;
        while (cg_space_bytes(at, end) > 0 && *at != rows->delimiter)
            at += cg_space_bytes(at, end);
        if (at < end && *at == '"')
            CG_TRY(read_quoted(rows, row, &at, &end, err));
        const char *stop = memchr(at, rows->delimiter, (size_t)(end - at));
        cg_bytes_append(&row->text, at, (size_t)((stop ? stop : end) - at));
        end_cell(row, start);
        if (!stop)
            break;
        at = stop;
    }
    if (row->text.status != CG_OK || row->starts.status != CG_OK)
        return cg_fail_line(err, row->line, "the row is too long");
    return CG_OK;
}

// Blank, a rule such as ---|---, or the fence around a table that was copied from a page.
static bool is_blank(const cg_row *row)
{
    for (size_t column = 0; column < row->cell_count; column++) {
        const char *cell = cg_row_cell(row, column);
        const size_t length = strspn(cell, "-=_:");
        if (*cell && (length < 3 || cell[length]) && strncmp(cell, "```", 3) != 0)
            return false;
    }
    return true;
}

cg_status cg_row_reader_next(cg_row_reader *rows, cg_row *row, cg_error *err)
{
    for (row->follows_blank = false;; row->follows_blank = true) {
        cg_span line;
        row->cell_count = 0;
        CG_TRY(cg_row_reader_line(rows, &line, err));
        if (!line.data)
            return CG_OK;
        CG_TRY(cg_row_reader_split(rows, line, row, err));
        if (!is_blank(row))
            return CG_OK;
    }
}

char cg_commonest_delimiter(cg_span line)
{
    size_t most = 0;
    char best = '\0';
    for (const char *delimiter = "\t;,|"; *delimiter; delimiter++) {
        size_t count = 0;
        bool is_quoted = false;
        for (size_t i = 0; i < line.length; i++) {
            is_quoted ^= line.data[i] == '"';
            count += !is_quoted && line.data[i] == *delimiter;
        }
        if (count > most) {
            most = count;
            best = *delimiter;
        }
    }
    return best;
}
