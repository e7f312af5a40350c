#include "client/study/listing.h"

#include <string.h>
#include <strings.h>

// A unit in brackets may follow the heading.
static bool is_among(const char *cell, const char *headings)
{
    size_t length = strcspn(cell, "([");
    while (length > 0 && cell[length - 1] == ' ')
        length--;
    for (const char *word = headings; *word; word += strspn(word, " ")) {
        const size_t word_length = strcspn(word, " ");
        if (word_length == length && strncasecmp(word, cell, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

static int usual_length(const char *headings)
{
    return (int)strcspn(headings, " ");
}

static cg_status find_columns(const cg_csv_reader *csv, const cg_listing *listing, size_t *columns, cg_error *err)
{
    const char *const *headings = listing->headings;
    for (int c = 0; c < 2; c++) {
        for (columns[c] = 0; columns[c] < csv->cell_count; columns[c]++)
            if (is_among(cg_csv_cell(csv, columns[c]), headings[c]))
                break;
        if (columns[c] == csv->cell_count)
            return cg_fail_line(err, csv->line, "there is no column '%.*s'; the first line should read %.*s,%.*s",
                                usual_length(headings[c]), headings[c], usual_length(headings[0]), headings[0],
                                usual_length(headings[1]), headings[1]);
    }
    return CG_OK;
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
    const cg_status status = listing->take(listing->context, csv, cells[0], cells[1], err);
    if (status != CG_OK)
        err->line = csv->line;
    return status;
}

static cg_status read_rows(cg_csv_reader *csv, const cg_listing *listing, cg_error *err)
{
    cg_span first_line;
    size_t columns[2];
    CG_TRY(cg_line_reader_next(csv->lines, &first_line, err));
    if (!first_line.data)
        return cg_fail(err, CG_ERR_INPUT, "the file is empty");
    CG_TRY(cg_csv_read_header(csv, first_line, err));
    CG_TRY(find_columns(csv, listing, columns, err));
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
    cg_csv_reader csv = {.lines = &lines};
    cg_status status = cg_line_reader_open(&lines, path, &client->err);
    if (status == CG_OK)
        status = read_rows(&csv, listing, &client->err);
    if (status != CG_OK)
        client->blamed_path = path;
    cg_csv_reader_free(&csv);
    cg_line_reader_close(&lines);
    return status;
}
