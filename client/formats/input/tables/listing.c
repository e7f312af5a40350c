#include "client/formats/input/tables/listing.h"

#include <string.h>

static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)next;
    const cg_listing *listing = context;
    return cg_find_column(row, listing->headings[0]) >= 0 && cg_find_column(row, listing->headings[1]) >= 0;
}

// A node may be called Max, and a column of places may begin with Source Road.
static bool is_data(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    const cg_listing *listing = context;
    const char *first = cg_csv_cell(csv, (size_t)cg_find_column(&csv->header, listing->headings[0]));
    const char *second = cg_csv_cell(csv, (size_t)cg_find_column(&csv->header, listing->headings[1]));
    if (listing->network && listing->network->description && cg_is_unseparated_row(listing->network, false, text))
        return true;
    if (!*first || !*second || (text != first && text != second))
        return *first && *second;
    if (listing->network && listing->network->description)
        return cg_known_id(listing->network, false, first) != NULL;
    return label == CG_LABEL_STATISTIC || (!strpbrk(text, " :") && !cg_cell_is_number(second));
}

static int usual_length(const char *headings)
{
    return (int)strcspn(headings, " ");
}

static cg_status find_columns(const cg_csv_reader *csv, const cg_listing *listing, size_t *columns, cg_error *err)
{
    const char *const *headings = listing->headings;
    for (int c = 0; c < 2; c++) {
        const int column = cg_find_column(&csv->header, headings[c]);
        columns[c] = (size_t)column;
        if (column < 0)
            return cg_fail_line(err, csv->line, "there is no column '%.*s'; the first line should read %.*s,%.*s",
                                usual_length(headings[c]), headings[c], usual_length(headings[0]), headings[0],
                                usual_length(headings[1]), headings[1]);
    }
    return CG_OK;
}

// A row's own unit comes before the heading's, whose brackets may also hold a remark, as in "Required (2024)".
static cg_status find_flow_factor(cg_csv_reader *csv, const cg_listing *listing, size_t column, const char *own_unit,
                                  cg_error *err)
{
    cg_column_heading heading = cg_csv_heading(csv, column);
    if (*own_unit)
        snprintf(heading.unit, sizeof heading.unit, "%s", own_unit);
    cg_unit unit;
    if (!*own_unit && !cg_unit_find(heading.unit, &unit) && !strchr(heading.unit, '/')) {
        cg_csv_note(csv, csv->line, "'%s' is no unit that is known, so the flows are taken in the network's own",
                    heading.unit);
        *heading.unit = '\0';
    }
    const cg_status status =
        cg_known_factor(listing->network, CG_MEASURE_FLOW, heading.name, heading.unit, listing->flow_factor, err);
    if (status != CG_OK)
        err->line = csv->line;
    return status;
}

static cg_status take_row(cg_csv_reader *csv, const cg_listing *listing, const size_t *columns, size_t width,
                          cg_error *err)
{
    const char *cells[] = {cg_csv_cell(csv, columns[0]), cg_csv_cell(csv, columns[1])};
    if (csv->cell_count > width)
        return cg_fail_line(err, csv->line, "this row has %zu cells, but the header has %zu", csv->cell_count, width);
    for (int c = 0; c < 2; c++)
        if (!*cells[c])
            return cg_fail_line(err, csv->line, "this row has no %.*s", usual_length(listing->headings[c]),
                                listing->headings[c]);
    const int unit_column = listing->flow_factor ? cg_find_column(&csv->header, "unit units") : -1;
    if (unit_column >= 0)
        CG_TRY(find_flow_factor(csv, listing, columns[1], cg_csv_cell(csv, (size_t)unit_column), err));
    const cg_status status = listing->take(listing->context, csv, cells[0], cells[1], err);
    if (status != CG_OK)
        err->line = csv->line;
    return status;
}

static cg_status read_rows(cg_csv_reader *csv, const cg_listing *listing, cg_error *err)
{
    size_t columns[2] = {0};
    CG_TRY(cg_csv_start(csv, err));
    CG_TRY(find_columns(csv, listing, columns, err));
    if (listing->flow_factor)
        CG_TRY(find_flow_factor(csv, listing, columns[1], "", err));
    const size_t width = csv->cell_count;
    CG_TRY(cg_csv_read_row(csv, err));
    if (csv->cell_count == 0)
        return cg_fail(err, CG_ERR_INPUT, "the file has no rows below its header");
    while (csv->cell_count > 0) {
        CG_TRY(take_row(csv, listing, columns, width, err));
        CG_TRY(cg_csv_read_row(csv, err));
    }
    return cg_csv_check_numbers(csv, err);
}

cg_status cg_listing_read(cg_client *client, const char *path, const cg_listing *listing)
{
    cg_line_reader lines = {0};
    cg_csv_reader csv = {.lines = &lines, .kind = {is_header, is_data, (void *)listing}};
    cg_status status = cg_line_reader_open(&lines, path, &client->err);
    if (status == CG_OK)
        status = read_rows(&csv, listing, &client->err);
    if (status != CG_OK)
        client->blamed_path = path;
    cg_csv_reader_free(&csv);
    cg_line_reader_close(&lines);
    return status;
}
