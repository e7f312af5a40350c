#include "client/commands/studies/hydrant_list.h"

#include "client/formats/input/tables/csv_reader.h"

#include <search.h>
#include <string.h>

static const char headings[] = "node nodeid junction junctionid hydrant hydrantid id name";

typedef struct hydrant_list {
    cg_known_network *network;
    cg_csv_reader csv;
    void *seen; // a search tree of the network's own IDs
} hydrant_list;

static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)next;
    const hydrant_list *list = context;
    const int column = cg_find_column(row, headings);
    return column >= 0 && !cg_known_id(list->network, false, cg_row_cell(row, (size_t)column));
}

static const char *node_cell(const cg_csv_reader *csv)
{
    return cg_csv_cell(csv, csv->knows_header ? (size_t)cg_find_column(&csv->header, headings) : 0);
}

// A junction may be called Total.
static bool is_data(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    (void)label, (void)text;
    const hydrant_list *list = context;
    return cg_known_id(list->network, false, node_cell(csv)) != NULL;
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void leave_id(void *id)
{
    (void)id;
}

static cg_status take_row(hydrant_list *list, cg_writer *params, cg_error *err)
{
    const char *cell = node_cell(&list->csv), *id = cg_known_id(list->network, false, cell);
    if (!*cell)
        return cg_fail_line(err, list->csv.line, "this row has no node");
    if (!id)
        return cg_fail_line(err, list->csv.line, "the network has no node '%.100s'%s", cell,
                            list->seen || list->csv.knows_header ? "" : "; head the column of junctions 'node'");
    if (tfind(id, &list->seen, compare_ids))
        return CG_OK;
    cg_write_string(params, NULL, id);
    return tsearch(id, &list->seen, compare_ids) ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the hydrants");
}

static cg_status read_rows(hydrant_list *list, cg_writer *params, cg_error *err)
{
    CG_TRY(cg_csv_start(&list->csv, err));
    cg_write_list(params, "nodes");
    CG_TRY(cg_csv_read_row(&list->csv, err));
    while (list->csv.cell_count > 0) {
        CG_TRY(take_row(list, params, err));
        CG_TRY(cg_csv_read_row(&list->csv, err));
    }
    cg_write_end(params);
    return list->seen ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the file names no hydrants");
}

cg_status cg_send_hydrants(cg_client *client, const char *path, cg_known_network *network, cg_writer *params)
{
    cg_line_reader lines = {0};
    hydrant_list list = {
        network, {.lines = &lines, .kind = {is_header, is_data, &list}, .may_lack_header = true}, NULL};
    cg_status status = cg_line_reader_open(&lines, path, &client->err);
    if (status == CG_OK)
        status = read_rows(&list, params, &client->err);
    if (status != CG_OK)
        client->blamed_path = path;
    tdestroy(list.seen, leave_id);
    cg_csv_reader_free(&list.csv);
    cg_line_reader_close(&lines);
    return status;
}
