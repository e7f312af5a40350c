#include "client/formats/input/readings/readings.h"

#include "client/formats/input/tables/csv_reader.h"
#include "client/formats/input/tables/id_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SENSORS = 1024, DAY_S = 86400 };

int cg_sensor_log_count(const cg_sensor_log *log)
{
    return (int)(log->name_starts.size / sizeof(size_t));
}

const char *cg_sensor_log_name(const cg_sensor_log *log, int sensor)
{
    return log->names.data + ((const size_t *)log->name_starts.data)[sensor];
}

cg_sensor_name cg_sensor_name_read(cg_known_network *network, const char *text, bool is_flow)
{
    static const struct {
        const char *prefix;
        cg_measure measure;
    } kinds[] = {{"pressure:", CG_MEASURE_PRESSURE},
                 {"head:", CG_MEASURE_HEAD},
                 {"level:", CG_MEASURE_HEAD},
                 {"flow:", CG_MEASURE_FLOW}};
    const char *node = cg_known_id(network, false, text), *link = cg_known_id(network, true, text), *prefix = "";
    const bool is_link = link && (!node || is_flow || (strcmp(node, text) != 0 && strcmp(link, text) == 0));
    const char *id = is_link ? link : node;
    cg_sensor_name name = {.measure = is_link ? CG_MEASURE_FLOW : CG_MEASURE_PRESSURE};
    if (is_link && node && strcmp(node, link) == 0)
        prefix = "flow:";
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !id && !*prefix; i++) {
        if (strncasecmp(text, kinds[i].prefix, strlen(kinds[i].prefix)) != 0)
            continue;
        prefix = kinds[i].prefix;
        name.measure = kinds[i].measure;
        text += strlen(prefix) + strspn(text + strlen(prefix), " ");
        id = cg_known_id(network, name.measure == CG_MEASURE_FLOW, text);
    }
    name.is_known = id != NULL;
    snprintf(name.text, sizeof name.text, "%s%s", prefix, id ? id : text);
    return name;
}

cg_status cg_sensor_log_find(cg_sensor_log *log, const char *name, int *sensor, cg_error *err)
{
    for (*sensor = cg_sensor_log_count(log) - 1; *sensor != CG_NO_SENSOR; --*sensor)
        if (strcmp(cg_sensor_log_name(log, *sensor), name) == 0)
            return CG_OK;
    if (log->is_closed)
        return CG_OK;
    if (cg_sensor_log_count(log) == MAX_SENSORS)
        return cg_fail(err, CG_ERR_INPUT, "there may be at most %d sensors: choose some with --sensors", MAX_SENSORS);
    *sensor = cg_sensor_log_count(log);
    cg_bytes_append(&log->name_starts, &log->names.size, sizeof log->names.size);
    cg_bytes_append(&log->names, name, strlen(name) + 1);
    return log->names.status || log->name_starts.status ? cg_fail(err, CG_ERR_MEMORY, "no memory for the sensors")
                                                        : CG_OK;
}

static cg_status add_names(cg_sensor_log *log, const char *list, cg_error *err)
{
    static const char separators[] = ",; \t\r\n\"";
    for (size_t length = 0; *(list += strspn(list, separators)); list += length) {
        char name[256];
        int sensor = CG_NO_SENSOR;
        length = strcspn(list, separators);
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        CG_TRY(cg_sensor_log_find(log, cg_sensor_name_read(&log->network, name, false).text, &sensor, err));
    }
    return CG_OK;
}

static int find_name_column(const cg_row *row)
{
    return cg_find_column(row, "sensor sensors sensorid tagname node nodes nodeid junction id tag name");
}

static bool heads_names(void *context, const cg_row *row, const cg_row *next)
{
    (void)next;
    cg_sensor_log *log = context;
    const int column = find_name_column(row);
    return column >= 0 && !cg_known_id(&log->network, false, cg_row_cell(row, (size_t)column));
}

static bool names_a_sensor(void *context, const cg_csv_reader *csv, cg_row_label label, const char *text)
{
    cg_sensor_log *log = context;
    const char *name = csv->knows_header ? cg_csv_cell(csv, (size_t)find_name_column(&csv->header)) : text;
    if (name != text)
        return *name && (label != CG_LABEL_TOTAL || strchr(text, ' '));
    char first[256];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ",; \t"), text);
    return log->network.description ? cg_sensor_name_read(&log->network, first, false).is_known
                                    : label != CG_LABEL_TOTAL && !strchr("#*", *text);
}

// A table with a column of names, or else nothing but names.
static cg_status add_listed_names(cg_sensor_log *log, cg_csv_reader *csv, cg_error *err)
{
    csv->kind = (cg_table_kind){heads_names, names_a_sensor, log};
    CG_TRY(cg_csv_start(csv, err));
    const int chosen = csv->knows_header ? find_name_column(&csv->header) : -1;
    CG_TRY(cg_csv_read_row(csv, err));
    while (csv->cell_count > 0) {
        for (size_t column = 0; column < csv->cell_count; column++)
            if (chosen < 0 || chosen == (int)column)
                CG_TRY(add_names(log, cg_csv_cell(csv, column), err));
        CG_TRY(cg_csv_read_row(csv, err));
    }
    return CG_OK;
}

static cg_status add_file_of_names(cg_sensor_log *log, const char *path, cg_error *err)
{
    cg_line_reader lines = {0};
    cg_csv_reader csv = {.lines = &lines, .may_lack_header = true};
    cg_status status = cg_line_reader_open(&lines, path, err);
    if (status == CG_OK && (status = add_listed_names(log, &csv, err)) != CG_OK) {
        const cg_error cause = *err;
        cg_fail(err, status, "%s: %s", path, cause.message);
    }
    cg_csv_reader_free(&csv);
    cg_line_reader_close(&lines);
    return status;
}

cg_status cg_sensor_log_choose(cg_sensor_log *log, const char *list, cg_error *err)
{
    CG_TRY(cg_is_file_of_names(list) ? add_file_of_names(log, list, err) : add_names(log, list, err));
    log->is_closed = true;
    return cg_sensor_log_count(log) > 0 ? CG_OK : cg_fail(err, CG_ERR_INPUT, "--sensors names no sensor");
}

static cg_status write_observed(const cg_sensor_log *log, cg_writer *params, cg_error *err)
{
    const cg_reading *all = (const cg_reading *)log->readings.data;
    const size_t count = log->readings.size / sizeof *all, width = (size_t)cg_sensor_log_count(log);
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
    for (int sensor = 0; sensor < cg_sensor_log_count(log); sensor++)
        cg_write_string(params, NULL, cg_sensor_log_name(log, sensor));
    cg_write_end(params);
    return log->readings.size > 0 ? write_observed(log, params, err) : CG_OK;
}

void cg_sensor_log_free(cg_sensor_log *log)
{
    cg_known_network_release(&log->network);
    cg_bytes_free(&log->names);
    cg_bytes_free(&log->name_starts);
    cg_bytes_free(&log->readings);
}

void cg_sensor_log_blame(cg_client *client)
{
    static const char option[] = "--sensors";
    const cg_error was = client->err;
    if (cg_option_given(&client->arguments, "sensors") || strncmp(was.message, option, strlen(option)) != 0)
        return;
    client->blamed_path = cg_option_text(&client->arguments, "observed");
    cg_fail(&client->err, was.status, "the file%s", was.message + strlen(option));
}
