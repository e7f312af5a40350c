#include "client/formats/input/tables/columns.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/input/readings/reading_time.h"
#include "client/formats/input/tables/csv_reader.h"

#include <math.h>
#include <string.h>

typedef struct reading {
    const cg_wanted_column *wanted;
    cg_known_network *network;
    cg_csv_reader csv;
    int places[CG_MOST_WANTED_COLUMNS]; // -1 for one that the file lacks
    double factors[CG_MOST_WANTED_COLUMNS];
    cg_writer lists[CG_MOST_WANTED_COLUMNS];
} reading;

static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    (void)next;
    for (const cg_wanted_column *column = ((const reading *)context)->wanted; column->name; column++)
        if (!column->is_optional && cg_find_column(row, column->headings) < 0)
            return false;
    return true;
}

// A node may be called Max.
static bool is_data(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    (void)label;
    const reading *r = context;
    const char *cell = cg_csv_cell(csv, (size_t)r->places[0]);
    if (r->wanted->kind == CG_CELL_NODE)
        return cg_known_id(r->network, false, cell) || cg_is_unseparated_row(r->network, false, text);
    if (r->wanted->kind == CG_CELL_TEXT)
        return *cg_csv_cell(csv, (size_t)r->places[1]) != '\0';
    return cg_cell_is_number(cell);
}

// What a price is for: "Cost ($/ft)", "Cost per ft" and "Cost/ft" all give ft.
static const char *price_basis(const cg_column_heading *heading)
{
    cg_unit unit;
    if (!*heading->unit)
        return cg_price_basis(heading->name);
    return cg_unit_find(heading->unit, &unit) ? heading->unit : cg_price_basis(heading->unit);
}

// NaN if the heading states no unit.
static double time_unit_s(const cg_column_heading *heading)
{
    cg_unit unit;
    const bool is_stated = cg_unit_find(*heading->unit ? heading->unit : heading->name, &unit);
    return is_stated && unit.dimension == CG_TIME ? 1 / unit.per_base : NAN;
}

// Brackets may also hold a remark, as in "Cost (2024)".
static cg_status find_factor(reading *r, int c, cg_error *err)
{
    const cg_wanted_column *column = &r->wanted[c];
    const cg_column_heading heading = cg_csv_heading(&r->csv, (size_t)r->places[c]);
    const char *name = column->is_per_measure || column->is_per_kwh ? price_basis(&heading) : heading.unit;
    cg_unit unit;
    r->factors[c] = column->is_per_kwh && cg_is_word_among(name, "mwh") ? 1e-3 : 1;
    if (column->kind == CG_CELL_TIME)
        r->factors[c] = time_unit_s(&heading);
    if (column->measure == CG_MEASURE_PLAIN || !*name)
        return CG_OK;
    if (!cg_unit_find(name, &unit)) {
        cg_csv_note(&r->csv, r->csv.line, "'%s' is no unit that is known, so %s is taken in the network's own", name,
                    column->name);
        return CG_OK;
    }
    CG_TRY(cg_known_factor(r->network, column->measure, heading.name, name, &r->factors[c], err));
    r->factors[c] = column->is_per_measure ? 1 / r->factors[c] : r->factors[c];
    return CG_OK;
}

// An optional column may be there under a heading that is not known.
static void note_unused(reading *r, const char *absent)
{
    for (size_t place = 0; place < r->csv.header.cell_count; place++) {
        bool is_used = !*cg_row_cell(&r->csv.header, place);
        for (int c = 0; r->wanted[c].name; c++)
            is_used |= r->places[c] == (int)place;
        if (!is_used)
            cg_csv_note(&r->csv, r->csv.line, "the column '%.60s' is not used, and there is none called %s",
                        cg_row_cell(&r->csv.header, place), absent);
    }
}

static cg_status find_columns(reading *r, cg_error *err)
{
    const char *absent = NULL;
    for (int c = 0; r->wanted[c].name; c++) {
        r->places[c] = cg_find_column(&r->csv.header, r->wanted[c].headings);
        cg_write_list(&r->lists[c], NULL);
        if (r->places[c] >= 0)
            CG_TRY(find_factor(r, c, err));
        else if (!r->wanted[c].is_optional)
            return cg_fail(err, CG_ERR_INPUT, "there is no column '%.*s' in the header",
                           (int)strcspn(r->wanted[c].headings, " "), r->wanted[c].headings);
        else if (!absent)
            absent = r->wanted[c].name;
    }
    if (cg_find_column(&r->csv.header, "unit units") >= 0)
        cg_csv_note(&r->csv, r->csv.line, "the column of units is not used: a unit belongs in a heading, in brackets");
    else if (absent)
        note_unused(r, absent);
    return CG_OK;
}

// Of a span such as 7:00-16:30, the start.
static bool parse_clock(const reading *r, int c, const char *cell, double *time_s)
{
    const bool is_clock = r->wanted[c].is_time_of_day ||
                          cg_member_number(cg_json_at(r->network->description, "options"), "start_clock") == 0;
    char start[32];
    size_t length = strcspn(cell, "-");
    if (strstr(cell, "–"))
        length = (size_t)(strstr(cell, "–") - cell);
    while (length > 0 && cell[length - 1] == ' ')
        length--;
    snprintf(start, sizeof start, "%.*s", (int)length, cell);
    if (strchr(start, ':'))
        return (is_clock && cg_twelve_hour_parse(start, time_s)) || cg_duration_parse(start, time_s);
    char with_minutes[sizeof start + sizeof ":00"]; // 7 AM is 7:00 AM
    const int digits = (int)strspn(start, "0123456789");
    snprintf(with_minutes, sizeof with_minutes, "%.*s:00%s", digits, start, start + digits);
    return is_clock && cg_twelve_hour_parse(with_minutes, time_s);
}

// A number without a unit is hours. But 22.30 and 2230 are also how people write 22:30.
static cg_status parse_time(reading *r, int c, const char *cell, double *time_s, cg_error *err)
{
    const double week_h = 168;
    if (!cg_csv_number(&r->csv, cell, time_s))
        return parse_clock(r, c, cell, time_s)
                   ? CG_OK
                   : cg_fail(err, CG_ERR_INPUT, "%s must be a time such as 18:30, not '%.60s'", r->wanted[c].name,
                             cell);
    const char *mark = strpbrk(cell, ".,");
    const bool may_have_minutes = mark && strlen(mark + 1) == 2 && strcmp(mark + 1, "00") > 0 && mark[1] < '6';
    if (isnan(r->factors[c]) && (may_have_minutes || *time_s > week_h))
        return cg_fail(err, CG_ERR_INPUT,
                       "%.60s may be hours or a time of day: write it as H:MM, or head the column 'time (h)'", cell);
    *time_s *= isnan(r->factors[c]) ? 3600 : r->factors[c];
    return CG_OK;
}

static cg_status take_cell(reading *r, int c, cg_error *err)
{
    const cg_wanted_column *column = &r->wanted[c];
    const char *cell = cg_csv_cell(&r->csv, (size_t)r->places[c]);
    double value = NAN;
    if (!*cell && !column->is_optional)
        return cg_fail(err, CG_ERR_INPUT, "this row has no %s", column->name);
    if (column->kind == CG_CELL_TEXT || !*cell) {
        cg_write_string(&r->lists[c], NULL, *cell ? cell : NULL);
        return CG_OK;
    }
    if (column->kind == CG_CELL_FIELD) {
        char name[64];
        snprintf(name, sizeof name, "%s", cell);
        cg_lower_words(name, strlen(name));
        cg_write_string(&r->lists[c], NULL, strlen(cell) < sizeof name ? name : cell);
        return CG_OK;
    }
    if (column->kind == CG_CELL_NODE) {
        const char *id = cg_known_id(r->network, false, cell);
        cg_write_string(&r->lists[c], NULL, id);
        return id ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the network has no node '%.100s'", cell);
    }
    if (column->kind == CG_CELL_TIME)
        CG_TRY(parse_time(r, c, cell, &value, err));
    else if (cg_csv_number(&r->csv, cell, &value))
        value *= r->factors[c];
    else
        return cg_fail(err, CG_ERR_INPUT, "%s must be a number, not '%.60s'", column->name, cell);
    cg_write_double(&r->lists[c], NULL, value);
    return CG_OK;
}

static cg_status take_row(reading *r, size_t width, cg_error *err)
{
    if (r->csv.cell_count > width)
        return cg_fail(err, CG_ERR_INPUT, "this row has %zu cells, but the header has %zu", r->csv.cell_count, width);
    for (int c = 0; r->wanted[c].name; c++)
        if (r->places[c] >= 0)
            CG_TRY(take_cell(r, c, err));
    return CG_OK;
}

static cg_status at_line(const reading *r, cg_status status, cg_error *err)
{
    if (status != CG_OK)
        err->line = r->csv.line;
    return status;
}

static cg_status send_columns(reading *r, cg_writer *params, cg_error *err)
{
    CG_TRY(cg_csv_start(&r->csv, err));
    CG_TRY(at_line(r, find_columns(r, err), err));
    const size_t width = r->csv.cell_count;
    CG_TRY(cg_csv_read_row(&r->csv, err));
    if (r->csv.cell_count == 0)
        return cg_fail(err, CG_ERR_INPUT, "the file has no rows below its header");
    while (r->csv.cell_count > 0) {
        CG_TRY(at_line(r, take_row(r, width, err), err));
        CG_TRY(cg_csv_read_row(&r->csv, err));
    }
    for (int c = 0; r->wanted[c].name; c++) {
        cg_write_end(&r->lists[c]);
        if (cg_writer_status(&r->lists[c]) != CG_OK)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the table");
        if (r->places[c] >= 0)
            cg_write_raw(params, r->wanted[c].name, r->lists[c].text.data, r->lists[c].text.size);
    }
    return cg_csv_check_numbers(&r->csv, err);
}

cg_status cg_columns_send(cg_client *client, const char *path, const cg_wanted_column *columns,
                          cg_known_network *network, cg_writer *params)
{
    cg_line_reader lines = {0};
    reading r = {.wanted = columns, .network = network, .csv = {.lines = &lines, .kind = {is_header, is_data, &r}}};
    cg_status status = cg_line_reader_open(&lines, path, &client->err);
    if (status == CG_OK)
        status = send_columns(&r, params, &client->err);
    if (status != CG_OK)
        client->blamed_path = path;
    for (int c = 0; c < CG_MOST_WANTED_COLUMNS; c++)
        cg_writer_free(&r.lists[c]);
    cg_csv_reader_free(&r.csv);
    cg_line_reader_close(&lines);
    return status;
}
