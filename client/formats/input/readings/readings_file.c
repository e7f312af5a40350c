// A file has a column for each sensor, or a row for each reading, with columns for the sensor's name and its value.
#include "client/formats/input/readings/readings.h"
#include "client/formats/input/readings/time_column.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ABSENT = -1, OPC_GOOD = 192 };

typedef struct column {
    int sensor;
    double factor;
    int flag_column;  // that says whether its readings are good, or ABSENT
    bool is_stranger; // it names nothing in the network, and has so far held no number
} column;

// A reading before its time is settled.
typedef struct entry {
    cg_reading reading;
    size_t row;
    double code; // its quality, where that is a number; otherwise OPC_GOOD
} entry;

typedef struct parser {
    cg_sensor_log *log;
    cg_csv_reader csv;
    cg_time_column times;
    int name_column, value_column, unit_column; // or ABSENT
    column *columns;                            // [csv.header.cell_count]
    cg_bytes entries;
    bool has_opc_codes;
    int gap_count, gap_line; // of readings that a word replaces or marks as bad
    char first_gap[160];
} parser;

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the readings");
}

static const char *cell_at(const parser *p, int index)
{
    return index == ABSENT ? "" : cg_csv_cell(&p->csv, (size_t)index);
}

// It has a column of times, and holds no time itself, as the line "Date,2024-03-01" above a table does.
static bool is_header(void *context, const cg_row *row, const cg_row *next)
{
    parser *p = context;
    cg_timestamp stamp;
    double clock_s = 0;
    bool has_time_below = next->cell_count == 0;
    for (size_t i = 0; i < row->cell_count; i++) {
        const char *cell = cg_row_cell(row, i), *below = cg_row_cell(next, i);
        if (cg_timestamp_parse(cell, &stamp) || cg_clock_parse(cell, &clock_s))
            return false;
        has_time_below |= cg_time_heading_s(cell) != 0 && cg_time_heading_s(below) == 0;
    }
    return row->cell_count > 1 && has_time_below && cg_time_column_find(&p->times, row);
}

static bool has_a_time(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    (void)csv, (void)label, (void)text;
    const parser *p = context;
    return cg_time_column_is_readable(&p->times);
}

// An ID may itself end in what looks like a unit, as Tank_m does.
static cg_sensor_name name_sensor(parser *p, const char *text, cg_column_heading *heading, bool is_flow)
{
    cg_known_network *network = &p->log->network;
    const cg_sensor_name whole = cg_sensor_name_read(network, text, false);
    const bool is_whole = whole.is_known || (!network->description && !strpbrk(text, " ["));
    const cg_column_heading parts = is_whole ? (cg_column_heading){0} : cg_column_heading_split(text);
    if (*parts.unit)
        memcpy(heading->unit, parts.unit, sizeof parts.unit);
    cg_unit unit;
    is_flow |= cg_unit_find(heading->unit, &unit) && unit.dimension == CG_FLOW;
    return cg_sensor_name_read(network, is_whole ? text : parts.name, is_flow);
}

static cg_status choose_sensor(parser *p, const cg_sensor_name *name, const char *unit, column *c, cg_error *err)
{
    CG_TRY(cg_sensor_log_find(p->log, name->text, &c->sensor, err));
    c->factor = 1;
    if (c->sensor == CG_NO_SENSOR || (p->log->network.description && !name->is_known)) // the daemon refuses the name
        return CG_OK;
    const cg_status status = cg_known_factor(&p->log->network, name->measure, name->text, unit, &c->factor, err);
    if (status != CG_OK)
        err->line = p->csv.line;
    return status;
}

// "U1 Quality" goes with the column before it, and "Quality" with all since the last such.
static bool take_flag_column(parser *p, size_t index)
{
    const char *text = cg_row_cell(&p->csv.header, index), *word = text + strlen(text);
    while (word > text && !isalpha((unsigned char)word[-1]))
        word--;
    while (word > text && isalpha((unsigned char)word[-1]))
        word--;
    if (!cg_is_word_among(word, "quality status flag") || cg_sensor_name_read(&p->log->network, text, false).is_known)
        return false;
    for (size_t i = index; i > 0 && p->columns[i - 1].flag_column == ABSENT && (word == text || i == index); i--)
        p->columns[i - 1].flag_column = (int)index;
    return true;
}

static cg_status name_columns(parser *p, cg_error *err)
{
    for (size_t i = 0; i < p->csv.header.cell_count; i++) {
        const char *text = cg_row_cell(&p->csv.header, i);
        if (!*text || cg_time_column_has(&p->times, i) || cg_is_word_among(text, "unnamed0") || take_flag_column(p, i))
            continue;
        cg_column_heading heading = {0};
        if (*cg_row_cell(&p->csv.units, i))
            heading = cg_csv_heading(&p->csv, i);
        const cg_sensor_name name = name_sensor(p, text, &heading, false);
        p->columns[i].is_stranger = p->log->network.description && !name.is_known && !p->log->is_closed;
        if (!p->columns[i].is_stranger)
            CG_TRY(choose_sensor(p, &name, heading.unit, &p->columns[i], err));
    }
    return CG_OK;
}

static cg_status read_header(parser *p, cg_error *err)
{
    const cg_row *header = &p->csv.header;
    if (!cg_time_column_find(&p->times, header)) {
        if (*cg_row_cell(header, 0))
            return cg_fail_line(err, header->line,
                                "the column 'time' is missing; the header should read like time,J7,J12,flow:P3");
        p->times.columns[0] = 0; // an unnamed index, as pandas writes it
        p->times.units_s[0] = cg_time_heading_s("time");
    }
    p->name_column = cg_find_column(header, "sensor sensorid tagname id node nodeid tag pointname point name");
    p->value_column = cg_find_column(header, "value pressure reading measurement flow level head");
    if (p->value_column == ABSENT && cg_find_column(header, "sensor tagname id node") == ABSENT)
        p->name_column = ABSENT;
    if (p->name_column == ABSENT && cg_find_column(header, "value pressure") == ABSENT)
        p->value_column = ABSENT;
    if ((p->name_column == ABSENT) != (p->value_column == ABSENT))
        return cg_fail_line(err, header->line,
                            "the column '%s' is missing; with a row for each reading, the header is time,sensor,value",
                            p->name_column == ABSENT ? "sensor" : "value");
    p->columns = calloc(header->cell_count, sizeof *p->columns);
    if (!p->columns)
        return no_memory(err);
    for (size_t i = 0; i < header->cell_count; i++)
        p->columns[i] = (column){.sensor = CG_NO_SENSOR, .flag_column = ABSENT};
    p->times.has_row_for_each_time = p->name_column == ABSENT;
    if (p->name_column == ABSENT)
        return name_columns(p, err);
    p->unit_column = cg_find_column(header, "unit units uom engunits engineeringunits");
    // In cgctl's own results, `quality` is the water's.
    if (cg_find_column(header, "kind") == ABSENT)
        p->columns[p->value_column].flag_column = cg_find_column(header, "opcquality quality qualitytext status flag");
    return CG_OK;
}

static void count_gap(parser *p, int sensor, int line, const char *word)
{
    if (p->gap_count++ > 0)
        return;
    p->gap_line = line;
    snprintf(p->first_gap, sizeof p->first_gap, "%.100s, which says '%.40s'", cg_sensor_log_name(p->log, sensor), word);
}

static bool is_empty(const char *cell)
{
    return !*cell || strcmp(cell, "-") == 0 || (*cell != '#' && cg_is_word_among(cell, "nan na null"));
}

// Historians have many words for a failed reading. One that tells of a state is no such word, and is not dropped.
static bool is_failure(const char *cell)
{
    if (*cell == '#' || *cell == '[' || strncasecmp(cell, "bad", 3) == 0 || strncasecmp(cell, "err", 3) == 0)
        return true;
    const bool is_full_width = strncmp(cell, "０", 2) == 0; // such digits share their first two bytes
    return !strpbrk(cell, "0123456789") && !is_full_width &&
           !cg_is_word_among(cell, "low high on off open closed true false yes no");
}

static bool marks_as_bad(const char *flag)
{
    static const char *const words[] = {"bad", "uncertain", "questionable", "suspect", "invalid", "fail", "error"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasestr(flag, words[i]))
            return true;
    return false;
}

static cg_status add_reading(parser *p, int index, cg_error *err)
{
    const column *c = &p->columns[index];
    const char *cell = cell_at(p, index), *flag = cell_at(p, c->flag_column);
    if (c->sensor == CG_NO_SENSOR || is_empty(cell))
        return CG_OK;
    entry e = {{.sensor = c->sensor, .line = p->csv.line}, cg_time_column_count(&p->times) - 1, OPC_GOOD};
    const bool is_number = cg_csv_number(&p->csv, cell, &e.reading.value);
    const bool is_filler = e.reading.value == -9999 || e.reading.value == -99999; // what loggers write for no reading
    if (marks_as_bad(flag) || (is_number ? is_filler : is_failure(cell))) {
        count_gap(p, c->sensor, p->csv.line, marks_as_bad(flag) ? flag : cell);
        return CG_OK;
    }
    if (!is_number)
        return cg_fail_line(err, p->csv.line, "the reading of %.100s is not a number: '%.40s'",
                            cg_sensor_log_name(p->log, c->sensor), cell);
    e.reading.value *= c->factor;
    if (cg_cell_number(&(cg_number_style){0}, flag, 0, &e.code))
        p->has_opc_codes |= e.code == OPC_GOOD;
    cg_bytes_append(&p->entries, &e, sizeof e);
    return p->entries.status == CG_OK ? CG_OK : no_memory(err);
}

static cg_status read_named_reading(parser *p, cg_error *err)
{
    if (!*cell_at(p, p->value_column))
        return CG_OK;
    cg_column_heading heading = cg_csv_heading(&p->csv, (size_t)p->value_column);
    if (*cell_at(p, p->unit_column))
        snprintf(heading.unit, sizeof heading.unit, "%s", cell_at(p, p->unit_column));
    const char *prefix = cg_is_word_among(heading.name, "head")    ? "head:"
                         : cg_is_word_among(heading.name, "level") ? "level:"
                                                                   : "";
    char text[256];
    snprintf(text, sizeof text, "%s%s", prefix, cell_at(p, p->name_column));
    const cg_sensor_name name = name_sensor(p, text, &heading, cg_is_word_among(heading.name, "flow"));
    CG_TRY(choose_sensor(p, &name, heading.unit, &p->columns[p->value_column], err));
    return add_reading(p, p->value_column, err);
}

static cg_status read_row(parser *p, cg_error *err)
{
    const size_t width = p->csv.header.cell_count;
    if (p->csv.cell_count > width)
        return cg_fail_line(err, p->csv.line, "the row has %zu cells, but the header has %zu", p->csv.cell_count,
                            width);
    CG_TRY(cg_time_column_add(&p->times, err));
    if (p->name_column != ABSENT)
        return read_named_reading(p, err);
    for (size_t i = 0; i < width; i++) {
        column *c = &p->columns[i];
        // Numbers show that it was meant as a sensor, and the daemon then says which ID comes closest.
        if (c->is_stranger && cg_cell_is_number(cg_csv_cell(&p->csv, i))) {
            c->is_stranger = false;
            c->factor = 1;
            CG_TRY(cg_sensor_log_find(p->log, cg_csv_heading(&p->csv, i).name, &c->sensor, err));
        }
        CG_TRY(add_reading(p, (int)i, err));
    }
    return CG_OK;
}

static int compare_entries(const void *left, const void *right)
{
    const cg_reading *a = &((const entry *)left)->reading, *b = &((const entry *)right)->reading;
    if (a->time_s != b->time_s)
        return a->time_s < b->time_s ? -1 : 1;
    return a->sensor != b->sensor ? a->sensor - b->sensor : a->line - b->line;
}

// Exports that overlap give a reading twice, which does no harm.
static cg_status keep_readings(parser *p, cg_error *err)
{
    entry *all = (entry *)p->entries.data;
    const size_t count = p->entries.size / sizeof *all;
    for (size_t i = 0; i < count; i++)
        all[i].reading.time_s = cg_time_column_at_s(&p->times, all[i].row);
    if (count > 0)
        qsort(all, count, sizeof *all, compare_entries);
    const cg_reading *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const cg_reading *r = &all[i].reading;
        if (p->has_opc_codes && all[i].code < OPC_GOOD) {
            count_gap(p, r->sensor, r->line, "a quality below 192");
        } else if (!last || last->time_s != r->time_s || last->sensor != r->sensor) {
            cg_bytes_append(&p->log->readings, r, sizeof *r);
            last = r;
        } else if (last->value != r->value) {
            return cg_fail_line(err, r->line, "%.100s has a reading for this time already, on line %d",
                                cg_sensor_log_name(p->log, r->sensor), last->line);
        }
    }
    p->log->has_dates = p->times.has_dates;
    return p->log->readings.status == CG_OK ? CG_OK : no_memory(err);
}

static cg_status check_sensors(const cg_sensor_log *log, cg_error *err)
{
    const cg_reading *all = (const cg_reading *)log->readings.data;
    const size_t count = log->readings.size / sizeof *all;
    for (int sensor = 0; sensor < cg_sensor_log_count(log) && log->is_closed; sensor++) {
        size_t i = 0;
        while (i < count && all[i].sensor != sensor)
            i++;
        if (i == count)
            return cg_fail(err, CG_ERR_INPUT, "the column for the sensor '%.100s' is missing or empty",
                           cg_sensor_log_name(log, sensor));
    }
    return count > 0 ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the file holds no readings");
}

static void print_notes(parser *p)
{
    for (size_t i = 0; i < p->csv.header.cell_count; i++)
        if (p->columns[i].is_stranger)
            cg_csv_note(&p->csv, p->csv.header.line,
                        "the column '%.60s' is left out: it is no node or link, and holds no numbers",
                        cg_row_cell(&p->csv.header, i));
    if (p->gap_count == 1)
        cg_csv_note(&p->csv, p->gap_line, "the reading of %s, is taken as missing", p->first_gap);
    else if (p->gap_count > 1)
        cg_csv_note(&p->csv, p->gap_line, "%d readings are taken as missing, such as this one of %s", p->gap_count,
                    p->first_gap);
}

static cg_status parse(parser *p, cg_error *err)
{
    CG_TRY(cg_csv_start(&p->csv, err));
    CG_TRY(read_header(p, err));
    CG_TRY(cg_csv_read_row(&p->csv, err));
    while (p->csv.cell_count > 0) {
        CG_TRY(read_row(p, err));
        CG_TRY(cg_csv_read_row(&p->csv, err));
    }
    CG_TRY(cg_csv_check_numbers(&p->csv, err));
    CG_TRY(cg_time_column_settle(&p->times, err));
    CG_TRY(keep_readings(p, err));
    print_notes(p);
    return check_sensors(p->log, err);
}

cg_status cg_sensor_log_read(cg_sensor_log *log, const char *path, cg_error *err)
{
    cg_line_reader lines = {0};
    parser p = {.log = log,
                .csv = {.lines = &lines, .kind = {is_header, has_a_time, &p}},
                .times = {.csv = &p.csv, .date_order = log->date_order}};
    cg_status status = cg_line_reader_open(&lines, path, err);
    if (status == CG_OK)
        status = parse(&p, err);
    free(p.columns);
    cg_bytes_free(&p.entries);
    cg_bytes_free(&p.times.rows);
    cg_csv_reader_free(&p.csv);
    cg_line_reader_close(&lines);
    return status;
}
