#include "client/formats/input/tables/csv_reader.h"
#include "client/cli/output/summary.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_TITLE_LINES = 200, SAMPLE_BYTES = 1 << 18, MAX_NOTES = 10 };

void cg_csv_reader_free(cg_csv_reader *csv)
{
    cg_row_free(&csv->row);
    cg_row_free(&csv->header);
    cg_row_free(&csv->units);
    cg_bytes_free(&csv->rows.kept);
}

const char *cg_csv_cell(const cg_csv_reader *csv, size_t column)
{
    return cg_row_cell(csv->line == csv->header.line ? &csv->header : &csv->row, column);
}

cg_column_heading cg_csv_heading(const cg_csv_reader *csv, size_t column)
{
    cg_column_heading heading = cg_column_heading_split(cg_row_cell(&csv->header, column));
    const char *unit = cg_row_cell(&csv->units, column);
    unit += strspn(unit, "([");
    if (!*heading.unit && !cg_is_word_among(unit, "unit units"))
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strcspn(unit, ")]"), unit);
    return heading;
}

int cg_find_column(const cg_row *header, const char *words)
{
    for (; *words; words += strspn(words, " ")) {
        char word[32];
        words += snprintf(word, sizeof word, "%.*s", (int)strcspn(words, " "), words);
        for (size_t column = 0; column < header->cell_count; column++)
            if (cg_is_word_among(cg_column_heading_split(cg_row_cell(header, column)).name, word))
                return (int)column;
    }
    return -1;
}

void cg_csv_note(cg_csv_reader *csv, int line, const char *format, ...)
{
    if (csv->is_quiet || ++csv->note_count > MAX_NOTES + 1)
        return;
    char text[512] = "further notes on this file are not shown";
    va_list arguments;
    va_start(arguments, format);
    if (csv->note_count <= MAX_NOTES)
        vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: note: ", csv->lines->path, line);
    cg_print_harmless_line(stderr, text);
}

static bool has_number(const cg_row *row)
{
    for (size_t column = 0; column < row->cell_count; column++)
        if (cg_cell_is_number(cg_row_cell(row, column)))
            return true;
    return false;
}

static bool is_no_title(void *context, const cg_row *row, const cg_row *next)
{
    (void)context;
    if (row->cell_count == 1 && strchr(cg_row_cell(row, 0), ' '))
        return false;
    return row->cell_count >= next->cell_count || has_number(next);
}

// Reads the line as the header and the row after it, and stays just after the header. False if a quote is left open.
static bool try_header(cg_csv_reader *csv, cg_span line)
{
    cg_error ignored;
    if (cg_row_reader_split(&csv->rows, line, &csv->header, &ignored) != CG_OK || csv->header.cell_count == 0)
        return false;
    const cg_row_place after = csv->rows.place;
    if (cg_row_reader_next(&csv->rows, &csv->row, &ignored) != CG_OK)
        csv->row.cell_count = 0;
    csv->rows.place = after;
    return true;
}

// Looks among the first lines, or with `in_comments` among those that begin with #, as NumPy writes a header.
static cg_status find_header(cg_csv_reader *csv, cg_table_kind kind, bool in_comments, bool *found, cg_error *err)
{
    cg_row_reader *rows = &csv->rows;
    const cg_row_place start = rows->place;
    char stated_delimiter = '\0';
    for (int count = 0; kind.is_header && !*found && count < MAX_TITLE_LINES;) {
        cg_span line;
        CG_TRY(cg_row_reader_line(rows, &line, err));
        if (!line.data)
            break;
        const cg_row_place after = rows->place;
        const size_t quote = line.length > 0 && line.data[0] == '"';
        const bool is_comment = line.length > 0 && line.data[0] == '#';
        count += line.length > 0 && !is_comment;
        if (line.length >= quote + 5 && strncasecmp(line.data + quote, "sep=", 4) == 0) {
            stated_delimiter = line.data[quote + 4];
        } else if (is_comment == in_comments) {
            line = (cg_span){line.data + is_comment, line.length - is_comment};
            rows->delimiter = (char)(stated_delimiter ? stated_delimiter : cg_commonest_delimiter(line));
            *found = try_header(csv, line) && kind.is_header(kind.context, &csv->header, &csv->row);
        }
        if (!*found)
            rows->place = after;
    }
    if (!*found)
        rows->place = start;
    return CG_OK;
}

static bool is_units_row(const cg_row *row)
{
    cg_unit unit;
    for (size_t column = 0; column < row->cell_count; column++) {
        const char *cell = cg_row_cell(row, column);
        const bool is_format = strcasestr(cell, "yy") && strcasestr(cell, "mm") && strcasestr(cell, "dd");
        if (!cg_unit_find(cell, &unit) && !is_format && !cg_is_price_unit(cell) &&
            !cg_is_word_among(cell, "unit units hmm hhmm hhmmss utc text id"))
            return false;
    }
    return row->cell_count > 1;
}

// Takes the row of units if there is one, and samples the numbers below.
static cg_status look_ahead(cg_csv_reader *csv, cg_error *err)
{
    cg_row_reader *rows = &csv->rows;
    cg_row_place start = rows->place;
    CG_TRY(cg_row_reader_next(rows, &csv->units, err));
    if (is_units_row(&csv->units))
        start = rows->place;
    else
        csv->units.cell_count = 0;
    rows->place = start;
    cg_number_style sample = {0};
    double value = 0;
    do {
        CG_TRY(cg_row_reader_next(rows, &csv->row, err));
        for (size_t column = 0; column < csv->row.cell_count; column++)
            cg_cell_number(&sample, cg_row_cell(&csv->row, column), csv->row.line, &value);
    } while (csv->row.cell_count > 0 && rows->place.offset < start.offset + SAMPLE_BYTES);
    csv->numbers.grouping_mark = cg_number_style_grouping(&sample, rows->delimiter);
    rows->place = start;
    return CG_OK;
}

cg_status cg_csv_read_header(cg_csv_reader *csv, cg_span first_line, cg_error *err)
{
    csv->rows = (cg_row_reader){.lines = csv->lines, .is_keeping = true};
    CG_TRY(cg_row_reader_keep(&csv->rows, first_line, err));
    csv->rows.place = (cg_row_place){.line = csv->lines->number - 1};
    bool found = false;
    CG_TRY(find_header(csv, csv->kind, false, &found, err));
    if (!csv->may_lack_header)
        CG_TRY(find_header(csv, csv->kind, true, &found, err));
    csv->knows_header = found;
    if (!found && csv->may_lack_header) {
        csv->rows.delimiter = ',';
        csv->rows.is_keeping = false;
        csv->header.cell_count = 0;
        csv->header.line = 0;
        return CG_OK;
    }
    CG_TRY(find_header(csv, (cg_table_kind){.is_header = is_no_title}, false, &found, err));
    if (!found)
        return cg_fail(err, CG_ERR_INPUT, "the file has no row of column names");
    CG_TRY(look_ahead(csv, err));
    csv->rows.is_keeping = false;
    csv->line = csv->header.line;
    csv->cell_count = csv->header.cell_count;
    return CG_OK;
}

cg_status cg_csv_start(cg_csv_reader *csv, cg_error *err)
{
    cg_span first_line;
    CG_TRY(cg_line_reader_next(csv->lines, &first_line, err));
    return first_line.data ? cg_csv_read_header(csv, first_line, err) : cg_fail(err, CG_ERR_INPUT, "the file is empty");
}

// As where two exports were joined.
static bool repeats(const cg_row *row, const cg_row *earlier)
{
    for (size_t column = 0; column < row->cell_count; column++)
        if (strcmp(cg_row_cell(row, column), cg_row_cell(earlier, column)) != 0)
            return false;
    return row->cell_count == earlier->cell_count && row->cell_count > 1;
}

static cg_row_label label_of(const char *text, bool is_alone)
{
    if (strchr("*#", *text))
        return is_alone || text[1] == ' ' ? CG_LABEL_FOOTNOTE : CG_LABEL_NONE;
    char word[16];
    size_t length = 0;
    for (; isalpha((unsigned char)text[length]) && length + 1 < sizeof word; length++)
        word[length] = text[length];
    word[length] = '\0';
    const char *rest = text + length;
    if (*rest && !strchr(" :.", *rest) && !is_alone)
        return CG_LABEL_NONE;
    const bool is_whole = !*rest || *rest == ' ' || *rest == ':' || strcmp(rest, ".") == 0;
    if ((is_whole && cg_is_word_among(word, "total totals subtotal sum summe gesamt totaal totale somme suma")) ||
        cg_is_word_among(text, "grandtotal subtotal"))
        return CG_LABEL_TOTAL;
    if (is_whole && cg_is_word_among(word, "average avg mean median min minimum max maximum count stdev stddev"))
        return CG_LABEL_STATISTIC;
    const bool is_remark =
        is_whole && *rest && cg_is_word_among(word, "source sources note notes exported generated printed prepared");
    return is_remark || (is_alone && strchr(text, ' ') && !cg_cell_is_number(text)) ? CG_LABEL_FOOTNOTE : CG_LABEL_NONE;
}

static bool is_left_out(cg_csv_reader *csv)
{
    size_t first = 0;
    while (!*cg_row_cell(&csv->row, first))
        first++;
    if (repeats(&csv->row, &csv->header) || repeats(&csv->row, &csv->units))
        return true;
    const char *text = cg_row_cell(&csv->row, first);
    const cg_row_label label = label_of(text, first + 1 == csv->cell_count);
    if (label == CG_LABEL_NONE || (csv->kind.is_data && csv->kind.is_data(csv->kind.context, csv, label, text)))
        return false;
    cg_csv_note(csv, csv->line, "the row '%.60s' is left out, as %s", text,
                label == CG_LABEL_FOOTNOTE ? "a remark" : "a summary of other rows");
    return true;
}

cg_status cg_csv_read_row(cg_csv_reader *csv, cg_error *err)
{
    do {
        CG_TRY(cg_row_reader_next(&csv->rows, &csv->row, err));
        csv->line = csv->row.line;
        csv->cell_count = csv->row.cell_count;
    } while (csv->cell_count > 0 && is_left_out(csv));
    return CG_OK;
}

bool cg_csv_number(cg_csv_reader *csv, const char *cell, double *value)
{
    return cg_cell_number(&csv->numbers, cell, csv->line, value);
}

cg_status cg_csv_check_numbers(const cg_csv_reader *csv, cg_error *err)
{
    return cg_number_style_check(&csv->numbers, csv->rows.delimiter, err);
}
