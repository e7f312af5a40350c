// Tidy CSV: a row for each element at each time, and a column for each field.
#include "client/formats/csv.h"
#include "client/cli/output/heading.h"
#include "client/formats/formats.h"
#include "client/formats/run/results.h"

#include <stdlib.h>

typedef struct layout {
    size_t count;
    const cg_run_column *cells[2][CG_RUN_MAX_COLUMNS]; // by group; NULL where its elements lack the field
    char *ending;                                      // of every row
} layout;

// A field that nodes and links both have shares one column.
static layout write_header(const cg_results *results, FILE *stream)
{
    layout l = {0};
    fputs("time_s,kind,id", stream);
    for (size_t i = 0; i < results->column_count; i++) {
        const cg_run_column *column = &results->columns[i];
        if (column->group > CG_RUN_LINKS)
            continue;
        const cg_run_column *of_nodes = cg_results_column(results, CG_RUN_NODES, column->name);
        if (column->group == CG_RUN_LINKS && of_nodes)
            continue;
        l.cells[CG_RUN_NODES][l.count] = of_nodes;
        l.cells[CG_RUN_LINKS][l.count++] = cg_results_column(results, CG_RUN_LINKS, column->name);
        fprintf(stream, ",%s", column->name);
    }
    cg_heading_write_csv(stream, results->reply.json, true);
    putc('\n', stream);
    return l;
}

static void write_group(const cg_results *results, const layout *l, cg_run_group group, FILE *stream)
{
    const cg_run_column *status = cg_results_column(results, CG_RUN_LINKS, "status");
    char start[48];
    snprintf(start, sizeof start, "%.0f,%s,", results->times.row[0], group == CG_RUN_NODES ? "node" : "link");
    for (size_t i = 0; i < results->id_count[group]; i++) {
        fputs_unlocked(start, stream);
        cg_csv_write_text(stream, results->ids[group][i]);
        for (size_t k = 0; k < l->count; k++) {
            const cg_run_column *cell = l->cells[group][k];
            putc_unlocked(',', stream);
            if (cell && cell == status)
                fputs_unlocked(cg_link_status_name(cell->row[i]), stream);
            else if (cell)
                cg_csv_write_number(stream, cell->row[i]);
        }
        fputs_unlocked(l->ending, stream);
        putc_unlocked('\n', stream);
    }
}

static cg_status write_rows(cg_results *results, const layout *l, FILE *stream, cg_error *err)
{
    cg_results_rewind(results);
    for (size_t row = 0; row < results->times.row_count && !ferror(stream); row++) {
        CG_TRY(cg_results_read_row(results, err));
        write_group(results, l, CG_RUN_NODES, stream);
        write_group(results, l, CG_RUN_LINKS, stream);
    }
    return CG_OK;
}

cg_status cg_results_write_csv(cg_results *results, FILE *stream, cg_error *err)
{
    layout l = write_header(results, stream);
    l.ending = cg_heading_csv_cells(results->reply.json);
    const cg_status status =
        l.ending ? write_rows(results, &l, stream, err) : cg_fail(err, CG_ERR_MEMORY, "no memory to write CSV");
    free(l.ending);
    return status;
}
