#include "client/formats/input/tables/id_list.h"

#include "client/cli/output/output.h"
#include "client/formats/input/tables/csv_reader.h"

#include <search.h>
#include <string.h>
#include <unistd.h>

typedef struct reading {
    const cg_id_list *kind;
    cg_known_network *network;
    cg_csv_reader csv;
    void *seen; // a search tree of the network's own IDs
} reading;

bool cg_is_file_of_names(const char *text)
{
    return access(text, F_OK) == 0 || cg_path_has_extension(text, ".txt") || cg_path_has_extension(text, ".csv");
}

static const char *known_id(const reading *r, const char *cell)
{
    return cg_known_id(r->network, r->kind->has_links, cell);
}

static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)next;
    const reading *r = context;
    const int column = cg_find_column(row, r->kind->headings);
    return column >= 0 && !known_id(r, cg_row_cell(row, (size_t)column));
}

static const char *id_cell(const reading *r)
{
    return cg_csv_cell(&r->csv, r->csv.knows_header ? (size_t)cg_find_column(&r->csv.header, r->kind->headings) : 0);
}

// A junction may be called Total.
static bool is_data(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    (void)csv, (void)label;
    const reading *r = context;
    return known_id(r, id_cell(r)) || cg_is_unseparated_row(r->network, r->kind->has_links, text);
}

static int compare_ids(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void leave_id(void *id)
{
    (void)id;
}

static cg_status take_row(reading *r, cg_writer *params, cg_error *err)
{
    const char *cell = id_cell(r), *id = known_id(r, cell), *noun = r->kind->has_links ? "link" : "node";
    if (!*cell)
        return cg_fail_line(err, r->csv.line, "this row has no %s", noun);
    if (!id && (r->seen || r->csv.knows_header))
        return cg_fail_line(err, r->csv.line, "the network has no %s '%.100s'", noun, cell);
    if (!id)
        return cg_fail_line(err, r->csv.line,
                            "the network has no %s '%.100s'; give one ID to a line, or head the column '%s'", noun,
                            cell, noun);
    if (!r->csv.knows_header && known_id(r, cg_csv_cell(&r->csv, 1)))
        return cg_fail_line(err, r->csv.line,
                            "this row has several %ss; give one ID to a line, or head the column '%s'", noun, noun);
    if (tfind(id, &r->seen, compare_ids))
        return CG_OK;
    cg_write_string(params, NULL, id);
    return tsearch(id, &r->seen, compare_ids) ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the IDs");
}

static cg_status read_rows(reading *r, cg_writer *params, cg_error *err)
{
    CG_TRY(cg_csv_start(&r->csv, err));
    cg_write_list(params, r->kind->param);
    CG_TRY(cg_csv_read_row(&r->csv, err));
    while (r->csv.cell_count > 0) {
        CG_TRY(take_row(r, params, err));
        CG_TRY(cg_csv_read_row(&r->csv, err));
    }
    cg_write_end(params);
    return r->seen ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the file names no %s", r->kind->plural);
}

cg_status cg_id_list_send(cg_client *client, const char *path, const cg_id_list *kind, cg_known_network *network,
                          cg_writer *params)
{
    cg_line_reader lines = {0};
    reading r = {kind, network, {.lines = &lines, .kind = {is_header, is_data, &r}, .may_lack_header = true}, NULL};
    cg_status status = cg_line_reader_open(&lines, path, &client->err);
    if (status == CG_OK)
        status = read_rows(&r, params, &client->err);
    if (status != CG_OK)
        client->blamed_path = path;
    tdestroy(r.seen, leave_id);
    cg_csv_reader_free(&r.csv);
    cg_line_reader_close(&lines);
    return status;
}
