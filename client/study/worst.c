// The few rows that a study's summary shows.
#include "client/study/table.h"
#include "client/summary.h"

#include <math.h>
#include <string.h>

enum { SHOWN_ROWS = 5, SHOWN_COLUMNS = 5, CELL_BYTES = 40 };

static size_t find_worst(const cg_study_table *table, size_t *rows)
{
    const double *values = table->rank->values, sign = table->rank->worse == CG_WORSE_HIGH ? 1 : -1;
    size_t count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (isnan(values[row]))
            continue;
        size_t at = count;
        for (; at > 0 && sign * values[row] > sign * values[rows[at - 1]]; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
        count += count < SHOWN_ROWS;
    }
    return count;
}

static void format_cell(const cg_map_column *column, size_t row, char *cell)
{
    if (column->texts ? !column->texts[row] : isnan(column->values[row]))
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
    char lines[SHOWN_ROWS + 1][SHOWN_COLUMNS * (CELL_BYTES + 2) + 1] = {{0}};
    for (size_t c = 0; c < SHOWN_COLUMNS && c < table->column_count; c++) {
        char cells[SHOWN_ROWS + 1][CELL_BYTES];
        int width = 0;
        snprintf(cells[0], CELL_BYTES, "%s", table->columns[c].name);
        for (size_t i = 0; i <= count; i++) {
            if (i > 0)
                format_cell(&table->columns[c], rows[i - 1], cells[i]);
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
