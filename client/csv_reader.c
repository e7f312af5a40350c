#include "client/csv_reader.h"
#include "proto/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_ROW_BYTES = 1 << 28, MAX_NUMBER_BYTES = 128 };

void cg_csv_reader_free(cg_csv_reader *csv)
{
    cg_bytes_free(&csv->text);
    cg_bytes_free(&csv->starts);
}

char *cg_csv_cell(const cg_csv_reader *csv, size_t column)
{
    return csv->text.data +
           (column < csv->cell_count ? ((const size_t *)csv->starts.data)[column] : csv->text.size - 1);
}

// The size of the space at `at`, which may be a no-break one; 0 if there is none.
static size_t space_bytes(const char *at, const char *end)
{
    if (at < end && (*at == ' ' || *at == '\t'))
        return 1;
    if (end - at >= 2 && memcmp(at, "\u00a0", 2) == 0)
        return 2;
    return end - at >= 3 && memcmp(at, "\u202f", 3) == 0 ? 3 : 0;
}

static void end_cell(cg_csv_reader *csv, size_t start)
{
    cg_bytes *text = &csv->text;
    for (size_t size = 1; size <= 3 && text->size >= start + size; size++) {
        if (space_bytes(text->data + text->size - size, text->data + text->size) == size) {
            text->size -= size;
            size = 0;
        }
    }
    cg_bytes_append(&csv->starts, &start, sizeof start);
    if (text->size > start)
        csv->cell_count = csv->starts.size / sizeof start;
    cg_bytes_append(text, "", 1);
}

// From an opening quote to just after its closing one, which may be on a later line.
static cg_status read_quoted(cg_csv_reader *csv, const char **at, const char **end, cg_error *err)
{
    for (++*at;;) {
        const char *quote = memchr(*at, '"', (size_t)(*end - *at));
        bool is_doubled = quote && quote + 1 < *end && quote[1] == '"';
        cg_bytes_append(&csv->text, *at, (size_t)((quote ? quote + is_doubled : *end) - *at));
        if (quote) {
            *at = quote + 1 + is_doubled;
            if (!is_doubled)
                return CG_OK;
            continue;
        }
        cg_span line;
        CG_TRY(cg_line_reader_next(csv->lines, &line, err));
        if (!line.data)
            return cg_fail_line(err, csv->line, "a quote that opens here is never closed");
        cg_bytes_append(&csv->text, "\n", 1);
        *at = line.data;
        *end = line.data + line.length;
    }
}

static cg_status split(cg_csv_reader *csv, cg_span line, cg_error *err)
{
    csv->line = csv->lines->number;
    csv->cell_count = csv->text.size = csv->starts.size = 0;
    csv->text.limit = csv->starts.limit = MAX_ROW_BYTES;
    for (const char *at = line.data, *end = at + line.length;; at++) {
        const size_t start = csv->text.size;
        while (space_bytes(at, end) > 0 && *at != csv->delimiter)
            at += space_bytes(at, end);
        if (at < end && *at == '"')
            CG_TRY(read_quoted(csv, &at, &end, err));
        const char *stop = memchr(at, csv->delimiter, (size_t)(end - at));
        cg_bytes_append(&csv->text, at, (size_t)((stop ? stop : end) - at));
        end_cell(csv, start);
        if (!stop)
            break;
        at = stop;
    }
    if (csv->text.status != CG_OK || csv->starts.status != CG_OK)
        return cg_fail_line(err, csv->line, "the row is too long");
    return CG_OK;
}

static char commonest_delimiter(cg_span line)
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

cg_status cg_csv_read_header(cg_csv_reader *csv, cg_span first_line, cg_error *err)
{
    for (cg_span line = first_line; line.data;) {
        if (line.length >= 5 && strncasecmp(line.data, "sep=", 4) == 0) {
            csv->delimiter = line.data[4];
            csv->has_stated_delimiter = true;
        } else if (line.length > 0 && line.data[0] != '#') {
            if (!csv->has_stated_delimiter)
                csv->delimiter = commonest_delimiter(line);
            CG_TRY(split(csv, line, err));
            if (csv->cell_count > 1 || (csv->cell_count == 1 && !strchr(cg_csv_cell(csv, 0), ' ')))
                return CG_OK;
        }
        CG_TRY(cg_line_reader_next(csv->lines, &line, err));
    }
    return cg_fail(err, CG_ERR_INPUT, "the file has no row of column names");
}

cg_status cg_csv_read_row(cg_csv_reader *csv, cg_error *err)
{
    for (csv->cell_count = 0; csv->cell_count == 0;) {
        cg_span line;
        CG_TRY(cg_line_reader_next(csv->lines, &line, err));
        if (!line.data)
            break;
        CG_TRY(split(csv, line, err));
    }
    return CG_OK;
}

static size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

static void weigh_mark(cg_csv_reader *csv, const char *cell, const char *mark)
{
    cg_csv_mark *evidence = &csv->marks[*mark == ','];
    const char *digits = cell + (*cell == '-' || *cell == '+');
    size_t before = count_digits(digits);
    bool may_group = digits + before == mark && before >= 1 && before <= 3 && *digits != '0' &&
                     count_digits(mark + 1) == 3 && !mark[4];
    evidence->is_decimal |= !may_group;
    if (may_group && evidence->doubtful_line == 0) {
        evidence->doubtful_line = csv->line;
        snprintf(evidence->doubtful, sizeof evidence->doubtful, "%s", cell);
    }
}

// The last point or comma, unless that one comes twice and so groups thousands.
static const char *find_decimal_mark(const char *cell)
{
    const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
    const char *mark = point && (!comma || point > comma) ? point : comma;
    return mark && strchr(cell, *mark) == mark ? mark : NULL;
}

bool cg_csv_number(cg_csv_reader *csv, const char *cell, double *value)
{
    const char *mark = find_decimal_mark(cell), *end = cell + strlen(cell);
    char plain[MAX_NUMBER_BYTES];
    size_t size = 0;
    for (const char *at = cell; at < end;) {
        size_t gap = at != mark && strchr(".,'", *at) ? 1 : space_bytes(at, end);
        bool groups = gap > 0 && at > cell && isdigit((unsigned char)at[-1]) && count_digits(at + gap) == 3;
        if (size == sizeof plain || (gap > 0 && !groups))
            return false;
        if (!groups)
            plain[size++] = (char)(at == mark ? '.' : *at);
        at += groups ? gap : 1;
    }
    if (!cg_number_parse(plain, size, value))
        return false;
    if (mark)
        weigh_mark(csv, cell, mark);
    return true;
}

cg_status cg_csv_check_numbers(const cg_csv_reader *csv, cg_error *err)
{
    for (int is_comma = 0; is_comma < 2; is_comma++) {
        const cg_csv_mark *mark = &csv->marks[is_comma];
        bool is_usual = is_comma == (csv->delimiter == ';') && !csv->marks[!is_comma].is_decimal;
        if (mark->doubtful_line > 0 && !mark->is_decimal && !is_usual)
            return cg_fail_line(err, mark->doubtful_line,
                                "the %s in %s may be a decimal mark or may group thousands; save the numbers without "
                                "grouping, or with a fourth decimal",
                                is_comma ? "comma" : "point", mark->doubtful);
    }
    return CG_OK;
}
