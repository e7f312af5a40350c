// Node and link values as aligned text.
#include "client/cli/output/summary.h"
#include "client/formats/run/text.h"
#include "water/model/field_kinds.h"

#include <math.h>
#include <string.h>

enum { CELL_WIDTH = 11, MAX_ID_WIDTH = 40 };

typedef struct table {
    cg_run_group group;
    int id_width;
    size_t count;
    struct cell {
        const cg_run_column *column;
        const char *unit, *blank; // the second stands for a value that is null
        int width, decimals;
    } cells[CG_RUN_MAX_COLUMNS];
} table;

static int character_count(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

static struct cell cell_for(const cg_run_column *column, const cJSON *units)
{
    const char *name = column->name;
    int name_width = (int)strlen(name);
    struct cell cell = {column, "", "cut off", name_width > CELL_WIDTH ? name_width : CELL_WIDTH, 3};
    const int field = cg_field_find(column->group == CG_RUN_NODES ? CG_NODES : CG_LINKS, name);
    if (field == CG_NONE) // of a newer daemon
        return cell;
    const cg_field_kind *kind = &cg_field_kinds[field];
    const char *unit = cg_field_unit((cg_field)field, units);
    cell.unit = unit ? unit : "";
    if (kind->elements != CG_FIELD_OF_NODES && kind->elements != CG_FIELD_OF_LINKS)
        cell.blank = "-";
    if (kind->quantity == CG_MEASURES_HEADLOSS)
        cell.unit = strcmp(cg_member_string(units, "head"), "m") == 0 ? "m/km; m" : "ft/kft; ft";
    // In the large flow units a house's demand would round to nothing.
    static const char *const large_units[] = {"CFS", "MGD", "IMGD", "AFD", "MLD", "CMS"};
    for (size_t i = 0; i < sizeof large_units / sizeof *large_units; i++)
        if (strcmp(cell.unit, large_units[i]) == 0)
            cell.decimals = 6;
    if (kind->is_code)
        cell.decimals = 0;
    return cell;
}

static table lay_out(const cg_results *results, cg_run_group group)
{
    table t = {.group = group, .id_width = 4};
    for (size_t i = 0; i < results->id_count[group]; i++) {
        int width = character_count(results->ids[group][i]);
        if (width > t.id_width && width <= MAX_ID_WIDTH)
            t.id_width = width;
    }
    for (size_t i = 0; i < results->column_count; i++)
        if (results->columns[i].group == group)
            t.cells[t.count++] = cell_for(&results->columns[i], cg_results_item(results, "units"));
    return t;
}

static void write_heading(const cg_results *results, const table *t, FILE *stream)
{
    const char *noun = t->group == CG_RUN_NODES ? "Node" : "Link";
    if (results->statistic)
        fprintf(stream, "\n%s results, %s over the report times\n", noun, results->statistic);
    else
        fprintf(stream, "\n%s results at %s\n", noun, cg_clock_text(results->times.row[0]).text);
    fprintf(stream, "  %-*s", t->id_width, noun);
    for (size_t k = 0; k < t->count; k++)
        fprintf(stream, " %*s", t->cells[k].width, t->cells[k].column->name);
    fprintf(stream, "\n  %*s", t->id_width, "");
    for (size_t k = 0; k < t->count; k++)
        fprintf(stream, " %*s", t->cells[k].width, t->cells[k].unit);
    putc('\n', stream);
}

static void write_table(const cg_results *results, const table *t, FILE *stream)
{
    if (t->count == 0)
        return;
    write_heading(results, t, stream);
    const cg_run_column *status = cg_results_column(results, CG_RUN_LINKS, "status");
    for (size_t i = 0; i < results->id_count[t->group]; i++) {
        const char *id = results->ids[t->group][i];
        int padding = t->id_width - character_count(id);
        fprintf(stream, "  %s%*s", id, padding > 0 ? padding : 0, "");
        for (const struct cell *cell = t->cells; cell < t->cells + t->count; cell++) {
            double value = cell->column->row[i];
            if (cell->column == status)
                fprintf(stream, " %*s", cell->width, cg_link_status_name(value));
            else if (isnan(value))
                fprintf(stream, " %*s", cell->width, cell->blank);
            else
                fprintf(stream, " %*.*f", cell->width, cell->decimals, value);
        }
        putc('\n', stream);
    }
}

cg_status cg_results_write_tables(cg_results *results, FILE *stream, cg_error *err)
{
    const table nodes = lay_out(results, CG_RUN_NODES);
    const table links = lay_out(results, CG_RUN_LINKS);
    cg_results_rewind(results);
    for (size_t row = 0; row < results->times.row_count && !ferror(stream); row++) {
        CG_TRY(cg_results_read_row(results, err));
        write_table(results, &nodes, stream);
        write_table(results, &links, stream);
    }
    return CG_OK;
}
