// A review's lists, for the terminal.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/review/review.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 10, CELL_BYTES = 100, FEWEST_DIGITS = 5 };

typedef struct cell {
    char text[CELL_BYTES];
} cell;

static bool is_time(const char *unit)
{
    return unit && strcmp(unit, "s") == 0;
}

static cell heading(const char *column, const char *unit)
{
    cell c;
    if (unit && !is_time(unit))
        snprintf(c.text, sizeof c.text, "%s (%s)", column, unit);
    else
        snprintf(c.text, sizeof c.text, "%s", column);
    for (char *at = c.text; (at = strchr(at, '_'));)
        *at = ' ';
    return c;
}

static cell number_cell(double value, int digits)
{
    cell c;
    if (fabs(value) >= 1e4 && digits == FEWEST_DIGITS)
        snprintf(c.text, sizeof c.text, "%.0f", value);
    else
        snprintf(c.text, sizeof c.text, "%.*g", digits, value);
    return c;
}

// As many as it takes to tell a change's two sides apart.
static int digits_for(const cJSON *row)
{
    const double before = cg_member_number(row, "before"), after = cg_member_number(row, "after");
    int digits = FEWEST_DIGITS;
    while (fabs(after - before) > 0 && strcmp(number_cell(before, digits).text, number_cell(after, digits).text) == 0)
        digits++;
    return digits;
}

static cell content(const cJSON *value, const char *unit, int digits)
{
    cell c = {"-"};
    if (cJSON_IsString(value))
        snprintf(c.text, sizeof c.text, "%s", value->valuestring);
    else if (cJSON_IsNumber(value) && is_time(unit))
        snprintf(c.text, sizeof c.text, "%s", cg_clock_text(60 * round(value->valuedouble / 60)).text);
    else if (cJSON_IsNumber(value))
        c = number_cell(value->valuedouble, digits);
    size_t length = 0;
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next) {
        const char *id = cJSON_IsString(item) ? item->valuestring : "";
        const bool fits = length + strlen(id) + sizeof ", , ..." < sizeof c.text;
        length +=
            (size_t)snprintf(c.text + length, sizeof c.text - length, "%s%s", length ? ", " : "", fits ? id : "...");
        if (!fits)
            break;
    }
    return c;
}

// Widens `widths` to the row, or to the headings for NULL; and prints it if asked.
static void lay_out(const cJSON *result, const cJSON *row, const char *const *columns, int *widths, bool prints)
{
    char line[MOST_COLUMNS * (CELL_BYTES + 2) + 3] = "";
    size_t length = 0;
    for (int c = 0; columns[c]; c++) {
        const char *unit = cg_review_unit(result, columns[c]);
        const cell text = row ? content(cg_json_at(row, columns[c]), unit, digits_for(row)) : heading(columns[c], unit);
        if ((int)strlen(text.text) > widths[c])
            widths[c] = (int)strlen(text.text);
        length +=
            (size_t)snprintf(line + length, sizeof line - length, "  %-*s", columns[c + 1] ? widths[c] : 0, text.text);
    }
    if (prints)
        cg_print_harmless_line(stdout, line);
}

static bool has_values(const cJSON *list, const char *column)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, list)
        if (cg_json_at(row, column) && !cJSON_IsNull(cg_json_at(row, column)))
            return true;
    return false;
}

void cg_review_print_list(const cJSON *result, const char *name, const char *title, const char *const *columns,
                          int most_rows)
{
    const cJSON *list = cg_json_at(result, name);
    const int count = cJSON_GetArraySize(list);
    const char *shown[MOST_COLUMNS + 1] = {0};
    int widths[MOST_COLUMNS] = {0};
    if (count == 0)
        return;
    for (int kept = 0; *columns && kept < MOST_COLUMNS; columns++)
        if (has_values(list, *columns))
            shown[kept++] = *columns;
    printf("\n%s\n", title);
    for (int prints = 0; prints < 2; prints++) {
        lay_out(result, NULL, shown, widths, prints);
        const cJSON *row = list->child;
        for (int i = 0; row && i < most_rows; i++, row = row->next)
            lay_out(result, row, shown, widths, prints);
    }
    if (count > most_rows)
        printf("  and %s more\n", cg_count_text(count - most_rows).text);
}
