// The few rows that a study's summary shows.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/study/results.h"
#include "proto/study_failures.h"

#include <math.h>
#include <string.h>

enum { SHOWN_ROWS = 5, LEADING_COLUMNS = 5, MOST_COLUMNS = 9, CELL_BYTES = 40 };

static bool is_among(const size_t *rows, size_t count, size_t row)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i] == row)
            return true;
    return false;
}

// Adds the rows that a list of IDs names, until there are `most`.
static size_t add_listed(const cg_study_table *table, const cJSON *list, size_t *rows, size_t count, size_t most)
{
    for (const cJSON *id = list ? list->child : NULL; cJSON_IsString(id) && count < most; id = id->next) {
        for (size_t row = 0; row < table->row_count; row++) {
            const char *own = table->columns->texts[row];
            if (own && strcmp(own, id->valuestring) == 0 && !is_among(rows, count, row)) {
                rows[count++] = row;
                break;
            }
        }
    }
    return count;
}

static bool has_note(const cg_study_table *table, size_t row, const char *note)
{
    const cg_map_column *notes = cg_study_find_column(table, "note");
    return notes && notes->texts && notes->texts[row] && strcmp(notes->texts[row], note) == 0;
}

// Rows that fail, then those without a result, which always get a line, then the worst of the rest.
static size_t find_worst(const cg_study_table *table, size_t *rows)
{
    const double *values = table->rank->values, sign = table->rank->worse == CG_WORSE_HIGH ? 1 : -1;
    const cJSON *failing = cg_json_at(table->reply->json, "failing"),
                *missing = cg_json_at(table->reply->json, "missing");
    const size_t failing_count = add_listed(table, failing, rows, 0, SHOWN_ROWS - (cJSON_GetArraySize(missing) > 0));
    const size_t listed_count = add_listed(table, missing, rows, failing_count, SHOWN_ROWS);
    size_t count = listed_count;
    for (size_t row = 0; row < table->row_count; row++) {
        if (isnan(values[row]) || has_note(table, row, CG_UNRANKED_NOTE) || is_among(rows, listed_count, row))
            continue;
        size_t at = count;
        for (; at > listed_count && sign * values[row] > sign * values[rows[at - 1]]; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
        count += count < SHOWN_ROWS;
    }
    return count;
}

// The first columns, then those that say which rows fail and why.
static bool is_shown(const cg_study_table *table, size_t c)
{
    const char *name = table->columns[c].name;
    return c < LEADING_COLUMNS || strcmp(name, "verdict") == 0 || strcmp(name, "chance_low") == 0 ||
           strcmp(name, CG_CAUSE_COLUMN) == 0 ||
           strcmp(name, cg_member_string(cg_json_at(table->reply->json, "rank"), "limit_column")) == 0;
}

static void format_cell(const cg_study_table *table, const cg_map_column *column, size_t row, char *cell)
{
    if (strcmp(column->name, "residual_pressure") == 0 && has_note(table, row, "cannot_be_drawn"))
        snprintf(cell, CELL_BYTES, "cannot be drawn");
    else if (column->texts ? !column->texts[row] : isnan(column->values[row]))
        snprintf(cell, CELL_BYTES, "-");
    else if (column->texts)
        snprintf(cell, CELL_BYTES, "%s", column->texts[row]);
    else
        snprintf(cell, CELL_BYTES, fabs(column->values[row]) < 1e4 ? "%.4g%s%s" : "%.0f%s%s", column->values[row],
                 column->unit ? " " : "", column->unit ? column->unit : "");
}

void cg_study_print_worst(const cg_study_table *table)
{
    size_t rows[SHOWN_ROWS + 1];
    const size_t count = find_worst(table, rows);
    char lines[SHOWN_ROWS + 1][MOST_COLUMNS * (CELL_BYTES + 2) + 1] = {{0}};
    for (size_t c = 0; c < table->column_count; c++) {
        if (!is_shown(table, c))
            continue;
        char cells[SHOWN_ROWS + 1][CELL_BYTES];
        int width = 0;
        snprintf(cells[0], CELL_BYTES, "%s", table->columns[c].name);
        for (size_t i = 0; i <= count; i++) {
            if (i > 0)
                format_cell(table, &table->columns[c], rows[i - 1], cells[i]);
            if (strlen(cells[i]) == CELL_BYTES - 1)
                memset(cells[i] + CELL_BYTES - 4, '.', 3);
            width = (int)strlen(cells[i]) > width ? (int)strlen(cells[i]) : width;
        }
        for (size_t i = 0; i <= count; i++) {
            const size_t used = strlen(lines[i]);
            snprintf(lines[i] + used, sizeof lines[i] - used, "  %*.39s", c == 0 ? -width : width, cells[i]);
        }
    }
    if (count > 0)
        putchar('\n');
    for (size_t i = 0; count > 0 && i <= count; i++)
        cg_print_harmless_line(stdout, lines[i]);
}
