#include "client/formats/input/tables/numbers.h"
#include "proto/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 128 };

static size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

static bool may_group(const char *cell, const char *mark)
{
    const char *digits = cell + (*cell == '-' || *cell == '+');
    const size_t before = count_digits(digits);
    return digits + before == mark && before >= 1 && before <= 3 && *digits != '0' && count_digits(mark + 1) == 3 &&
           !mark[4];
}

// The last point or comma, unless that one comes twice and so groups thousands.
static const char *find_decimal_mark(const char *cell)
{
    const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
    const char *mark = point && (!comma || point > comma) ? point : comma;
    return mark && strchr(cell, *mark) == mark ? mark : NULL;
}

// `mark` is the decimal mark, or NULL. *grouping is what groups thousands, and is left alone if nothing does.
static bool parse(const char *cell, const char *mark, double *value, char *grouping)
{
    char plain[MAX_NUMBER_BYTES];
    size_t size = 0;
    for (const char *at = cell, *end = cell + strlen(cell); at < end;) {
        size_t gap = at != mark && strchr(".,'", *at) ? 1 : cg_space_bytes(at, end);
        bool groups = gap > 0 && at > cell && isdigit((unsigned char)at[-1]) && count_digits(at + gap) == 3;
        if (size == sizeof plain || (gap > 0 && !groups))
            return false;
        if (groups)
            *grouping = *at;
        else
            plain[size++] = (char)(at == mark ? '.' : *at);
        at += groups ? gap : 1;
    }
    return cg_number_parse(plain, size, value);
}

// A spreadsheet saves money as it shows it: $1,076.00, -£0.08 or 95,50 €. Returns the cell, or else `bare`.
static const char *without_currency(const char *cell, char bare[MAX_NUMBER_BYTES])
{
    static const char *const signs[] = {"$", "€", "£", "¥", "₹"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        const char *sign = strstr(cell, signs[i]), *after = sign ? sign + strlen(signs[i]) : NULL;
        if (!sign || strlen(cell) >= MAX_NUMBER_BYTES || (*after && sign > cell + (*cell == '-')))
            continue;
        const char *gap = cell;
        while (gap + cg_space_bytes(gap, sign) < sign)
            gap++;
        after += cg_space_bytes(after, after + strlen(after));
        snprintf(bare, MAX_NUMBER_BYTES, "%.*s%s", (int)(gap - cell), cell, after);
        return bare;
    }
    return cell;
}

bool cg_cell_number(cg_number_style *style, const char *cell, int line, double *value)
{
    char bare[MAX_NUMBER_BYTES];
    cell = without_currency(cell, bare);
    const char *mark = find_decimal_mark(cell);
    const bool is_doubtful = mark && may_group(cell, mark);
    char grouping = '\0';
    if (!parse(cell, is_doubtful && *mark == style->grouping_mark ? NULL : mark, value, &grouping))
        return false;
    if (!is_doubtful && (grouping == '.' || grouping == ','))
        style->marks[grouping == ','].groups = true;
    if (!mark)
        return true;
    cg_mark *evidence = &style->marks[*mark == ','];
    evidence->is_decimal |= !is_doubtful;
    if (is_doubtful && evidence->doubtful_line == 0) {
        evidence->doubtful_line = line;
        snprintf(evidence->doubtful, sizeof evidence->doubtful, "%.*s", (int)sizeof evidence->doubtful - 1, cell);
    }
    return true;
}

bool cg_cell_is_number(const char *cell)
{
    double value = 0;
    return cg_cell_number(&(cg_number_style){0}, cell, 0, &value);
}

// Spreadsheets put semicolons between cells where the comma is the decimal mark.
static bool is_usual_decimal(int is_comma, char delimiter)
{
    return is_comma == (delimiter == ';');
}

char cg_number_style_grouping(const cg_number_style *sample, char delimiter)
{
    for (int is_comma = 0; is_comma < 2; is_comma++) {
        const cg_mark *mark = &sample->marks[is_comma];
        // The sample may hold IDs such as 1.2, so that alone does not overturn the usual mark.
        const bool is_displaced = sample->marks[!is_comma].is_decimal && !is_usual_decimal(is_comma, delimiter);
        if (!mark->is_decimal && (mark->groups || is_displaced))
            return is_comma ? ',' : '.';
    }
    return '\0';
}

cg_status cg_number_style_check(const cg_number_style *style, char delimiter, cg_error *err)
{
    for (int is_comma = 0; is_comma < 2; is_comma++) {
        const cg_mark *mark = &style->marks[is_comma];
        const bool seems_to_group = mark->groups || style->marks[!is_comma].is_decimal;
        const bool is_settled = style->grouping_mark == (is_comma ? ',' : '.')
                                    ? seems_to_group && !mark->is_decimal
                                    : mark->is_decimal || (is_usual_decimal(is_comma, delimiter) && !seems_to_group);
        if (mark->doubtful_line > 0 && !is_settled)
            return cg_fail_line(err, mark->doubtful_line,
                                "the %s in %s may be a decimal mark or may group thousands; save the numbers without "
                                "grouping, or with a fourth decimal",
                                is_comma ? "comma" : "point", mark->doubtful);
    }
    return CG_OK;
}
