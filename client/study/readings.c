// A file has a column for each sensor, or a row for each reading, with columns for the sensor's name and its value.
#include "client/study/readings.h"

#include "client/csv_reader.h"
#include "client/options.h"
#include "client/output.h"
#include "client/study/reading_time.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_SENSORS = 1024, ABSENT = -1, DAY_S = 86400 };

typedef struct reading {
    double time_s, value;
    int sensor, line;
} reading;

typedef struct parser {
    cg_sensor_log *log;
    cg_csv_reader csv;
    size_t width, time_column;
    double seconds_per_unit;
    int name_column, value_column; // or ABSENT
    int *sensors;                  // [width] of each column, or ABSENT
} parser;

static int name_count(const cg_sensor_log *log)
{
    return (int)(log->name_starts.size / sizeof(size_t));
}

static const char *name_of(const cg_sensor_log *log, int sensor)
{
    return log->names.data + ((const size_t *)log->name_starts.data)[sensor];
}

// *out is ABSENT for a sensor that was not chosen.
static cg_status find_name(cg_sensor_log *log, const char *name, size_t length, int *out, cg_error *err)
{
    for (*out = name_count(log) - 1; *out != ABSENT; --*out)
        if (strncmp(name_of(log, *out), name, length) == 0 && name_of(log, *out)[length] == '\0')
            return CG_OK;
    if (log->is_closed)
        return CG_OK;
    if (name_count(log) == MAX_SENSORS)
        return cg_fail(err, CG_ERR_INPUT, "there may be at most %d sensors: choose some with --sensors", MAX_SENSORS);
    *out = name_count(log);
    cg_bytes_append(&log->name_starts, &log->names.size, sizeof log->names.size);
    cg_bytes_append(&log->names, name, length);
    cg_bytes_append(&log->names, "", 1);
    return log->names.status || log->name_starts.status ? cg_fail(err, CG_ERR_MEMORY, "no memory for the sensors")
                                                        : CG_OK;
}

static cg_status add_names(cg_sensor_log *log, const char *list, cg_error *err)
{
    static const char separators[] = ",; \t\r\n\"";
    for (size_t length = 0; *(list += strspn(list, separators)); list += length) {
        int sensor = ABSENT;
        length = strcspn(list, separators);
        CG_TRY(find_name(log, list, length, &sensor, err));
    }
    return CG_OK;
}

static cg_status add_listed_names(cg_sensor_log *log, const char *path, cg_error *err)
{
    cg_line_reader lines = {0};
    cg_span line = {0};
    cg_status status = cg_line_reader_open(&lines, path, err);
    while (status == CG_OK && (status = cg_line_reader_next(&lines, &line, err)) == CG_OK && line.data) {
        char *text = strndup(line.data, line.length);
        status = text ? add_names(log, text, err) : cg_fail(err, CG_ERR_MEMORY, "no memory for the sensors");
        free(text);
    }
    cg_line_reader_close(&lines);
    return status;
}

cg_status cg_sensor_log_choose(cg_sensor_log *log, const char *list, cg_error *err)
{
    const bool is_file =
        access(list, F_OK) == 0 || cg_path_has_extension(list, ".txt") || cg_path_has_extension(list, ".csv");
    CG_TRY(is_file ? add_listed_names(log, list, err) : add_names(log, list, err));
    log->is_closed = true;
    return name_count(log) > 0 ? CG_OK : cg_fail(err, CG_ERR_INPUT, "--sensors names no sensor");
}

static int find_heading(const parser *p, const char *const *headings)
{
    for (; *headings; headings++)
        for (size_t column = 0; column < p->width; column++)
            if (strcasecmp(cg_csv_cell(&p->csv, column), *headings) == 0)
                return (int)column;
    return ABSENT;
}

static cg_status find_times(parser *p, cg_error *err)
{
    for (p->time_column = 0; p->time_column < p->width; p->time_column++)
        if ((p->seconds_per_unit = cg_time_heading_s(cg_csv_cell(&p->csv, p->time_column))) > 0)
            return CG_OK;
    p->time_column = 0;
    p->seconds_per_unit = 1;
    if (p->width > 0 && *cg_csv_cell(&p->csv, 0) == '\0') // an unnamed index, as pandas writes it
        return CG_OK;
    return cg_fail_line(err, p->csv.line,
                        "the column 'time' is missing; the header should read like time,J7,J12,flow:P3");
}

static cg_status read_header(parser *p, cg_error *err)
{
    p->width = p->csv.cell_count;
    CG_TRY(find_times(p, err));
    p->name_column = find_heading(p, (const char *const[]){"sensor", "id", "node", NULL});
    p->value_column = find_heading(p, (const char *const[]){"value", "pressure", NULL});
    if ((p->name_column == ABSENT) != (p->value_column == ABSENT))
        return cg_fail_line(err, p->csv.line,
                            "the column '%s' is missing; with a row for each reading, the header is time,sensor,value",
                            p->name_column == ABSENT ? "sensor" : "value");
    p->sensors = calloc(p->width, sizeof *p->sensors);
    if (!p->sensors)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the readings");
    for (size_t column = 0; column < p->width; column++) {
        const char *name = cg_csv_cell(&p->csv, column);
        p->sensors[column] = ABSENT;
        if (column != p->time_column && p->name_column == ABSENT && *name)
            CG_TRY(find_name(p->log, name, strlen(name), &p->sensors[column], err));
    }
    return CG_OK;
}

static cg_status read_time(parser *p, double *time_s, cg_error *err)
{
    const char *cell = cg_csv_cell(&p->csv, p->time_column);
    const bool is_date = cg_date_parse(cell, time_s);
    if (!is_date && cg_csv_number(&p->csv, cell, time_s) && *time_s >= 0)
        *time_s = round(*time_s * p->seconds_per_unit);
    else if (!is_date && !cg_duration_parse(cell, time_s))
        return cg_fail_line(err, p->csv.line, "'%.40s' is not a time: write seconds, H:MM or YYYY-MM-DD HH:MM", cell);
    if (p->log->readings.size > 0 && is_date != p->log->has_dates)
        return cg_fail_line(err, p->csv.line, "either every time has a date, or none has");
    p->log->has_dates = is_date;
    return CG_OK;
}

static cg_status add_reading(parser *p, double time_s, int sensor, size_t column, cg_error *err)
{
    static const char *const gaps[] = {"", "nan", "na", "n/a", "#n/a", "null", "-"};
    const char *cell = cg_csv_cell(&p->csv, column);
    if (sensor == ABSENT)
        return CG_OK;
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++)
        if (strcasecmp(cell, gaps[i]) == 0)
            return CG_OK;
    reading r = {.time_s = time_s, .sensor = sensor, .line = p->csv.line};
    if (!cg_csv_number(&p->csv, cell, &r.value))
        return cg_fail_line(err, r.line, "the reading of %.100s is not a number: '%.40s'", name_of(p->log, sensor),
                            cell);
    cg_bytes_append(&p->log->readings, &r, sizeof r);
    return p->log->readings.status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for the readings");
}

static cg_status read_row(parser *p, cg_error *err)
{
    double time_s = 0;
    if (p->csv.cell_count > p->width)
        return cg_fail_line(err, p->csv.line, "the row has %zu cells, but the header has %zu", p->csv.cell_count,
                            p->width);
    CG_TRY(read_time(p, &time_s, err));
    for (size_t column = 0; column < p->width; column++)
        CG_TRY(add_reading(p, time_s, p->sensors[column], column, err));
    if (p->name_column == ABSENT)
        return CG_OK;
    const char *name = cg_csv_cell(&p->csv, (size_t)p->name_column);
    int sensor = ABSENT;
    if (*cg_csv_cell(&p->csv, (size_t)p->value_column))
        CG_TRY(find_name(p->log, name, strlen(name), &sensor, err));
    return add_reading(p, time_s, sensor, (size_t)p->value_column, err);
}

static int compare_readings(const void *left, const void *right)
{
    const reading *a = left, *b = right;
    if (a->time_s != b->time_s)
        return a->time_s < b->time_s ? -1 : 1;
    return a->sensor != b->sensor ? a->sensor - b->sensor : a->line - b->line;
}

static cg_status sort_readings(cg_sensor_log *log, cg_error *err)
{
    reading *all = (reading *)log->readings.data;
    const size_t count = log->readings.size / sizeof *all;
    bool is_read[MAX_SENSORS] = {false};
    if (count > 0)
        qsort(all, count, sizeof *all, compare_readings);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && all[i].time_s == all[i - 1].time_s && all[i].sensor == all[i - 1].sensor)
            return cg_fail_line(err, all[i].line, "%.100s has a reading for this time already, on line %d",
                                name_of(log, all[i].sensor), all[i - 1].line);
        is_read[all[i].sensor] = true;
    }
    for (int sensor = 0; sensor < name_count(log) && log->is_closed; sensor++)
        if (!is_read[sensor])
            return cg_fail(err, CG_ERR_INPUT, "the column for the sensor '%.100s' is missing or empty",
                           name_of(log, sensor));
    return count > 0 ? CG_OK : cg_fail(err, CG_ERR_INPUT, "the file holds no readings");
}

static cg_status parse(parser *p, cg_error *err)
{
    cg_span first;
    CG_TRY(cg_line_reader_next(p->csv.lines, &first, err));
    if (!first.data)
        return cg_fail(err, CG_ERR_INPUT, "the file is empty");
    CG_TRY(cg_csv_read_header(&p->csv, first, err));
    CG_TRY(read_header(p, err));
    CG_TRY(cg_csv_read_row(&p->csv, err));
    while (p->csv.cell_count > 0) {
        CG_TRY(read_row(p, err));
        CG_TRY(cg_csv_read_row(&p->csv, err));
    }
    CG_TRY(cg_csv_check_numbers(&p->csv, err));
    return sort_readings(p->log, err);
}

cg_status cg_sensor_log_read(cg_sensor_log *log, const char *path, cg_error *err)
{
    cg_line_reader lines = {0};
    parser p = {.log = log, .csv = {.lines = &lines}};
    cg_status status = cg_line_reader_open(&lines, path, err);
    if (status == CG_OK)
        status = parse(&p, err);
    free(p.sensors);
    cg_csv_reader_free(&p.csv);
    cg_line_reader_close(&lines);
    return status;
}

static cg_status write_observed(const cg_sensor_log *log, cg_writer *params, cg_error *err)
{
    const reading *all = (const reading *)log->readings.data;
    const size_t count = log->readings.size / sizeof *all, width = (size_t)name_count(log);
    size_t time_count = 1;
    for (size_t i = 1; i < count; i++)
        time_count += all[i].time_s != all[i - 1].time_s;
    double *times_s = calloc(time_count, (1 + width) * sizeof(double));
    if (!times_s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the readings");
    double *values = times_s + time_count;
    for (size_t i = 0; i < time_count * width; i++)
        values[i] = NAN;
    const double origin_s = log->has_dates ? floor(all->time_s / DAY_S) * DAY_S : 0;
    for (size_t i = 0, t = 0; i < count; i++) {
        t += i > 0 && all[i].time_s != all[i - 1].time_s;
        times_s[t] = all[i].time_s - origin_s;
        values[t * width + (size_t)all[i].sensor] = all[i].value;
    }
    cg_write_object(params, "observed");
    cg_write_bool(params, "clock", log->has_dates);
    cg_write_doubles(params, "times", times_s, time_count);
    cg_write_array(params, "values", CG_F64, values, (cg_shape){2, {time_count, width}});
    cg_write_end(params);
    free(times_s);
    return CG_OK;
}

cg_status cg_sensor_log_write(const cg_sensor_log *log, cg_writer *params, cg_error *err)
{
    cg_write_list(params, "sensors");
    for (int sensor = 0; sensor < name_count(log); sensor++)
        cg_write_string(params, NULL, name_of(log, sensor));
    cg_write_end(params);
    return log->readings.size > 0 ? write_observed(log, params, err) : CG_OK;
}

void cg_sensor_log_free(cg_sensor_log *log)
{
    cg_bytes_free(&log->names);
    cg_bytes_free(&log->name_starts);
    cg_bytes_free(&log->readings);
}
