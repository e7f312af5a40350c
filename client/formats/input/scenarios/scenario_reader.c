#include "client/formats/input/scenarios/scenario_reader.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "proto/format.h"
#include "proto/shard.h"

#include <stdlib.h>
#include <string.h>

static cg_status next_line(cg_scenario_reader *source, cg_error *err)
{
    cg_span *line = &source->line;
    do {
        CG_TRY(cg_line_reader_next(&source->lines, line, err));
        for (; line->length > 0 && line->data[0] == ' '; line->length--)
            line->data++;
    } while (line->data && (line->length == 0 || (line->length == 1 && line->data[0] == '\t')));
    source->has_ended = !line->data;
    return CG_OK;
}

static cg_status next_row(cg_scenario_reader *source, cg_error *err)
{
    CG_TRY(cg_csv_read_row(&source->table.csv, err));
    source->has_ended = source->table.csv.cell_count == 0;
    return source->has_ended ? cg_csv_check_numbers(&source->table.csv, err) : CG_OK;
}

static cg_status open_file(cg_scenario_reader *source, const char *path, bool is_quiet, cg_error *err)
{
    *source = (cg_scenario_reader){
        .network = source->network, .table.quality_type = source->table.quality_type, .table.csv.is_quiet = is_quiet};
    CG_TRY(cg_line_reader_open(&source->lines, path, err));
    CG_TRY(next_line(source, err));
    source->is_table = !source->has_ended && !strstr(path, ".jsonl") && !strchr("{[", source->line.data[0]);
    if (source->is_table) {
        CG_TRY(cg_scenario_table_open(&source->table, &source->lines, source->line, source->network, err));
        CG_TRY(next_row(source, err));
    }
    return source->has_ended ? cg_fail(err, CG_ERR_INPUT, "the file holds no scenarios") : CG_OK;
}

cg_status cg_scenario_reader_open(cg_scenario_reader *source, const char *path, cg_error *err)
{
    return open_file(source, path, false, err);
}

void cg_scenario_reader_close(cg_scenario_reader *source)
{
    cg_line_reader_close(&source->lines);
    cg_scenario_table_close(&source->table);
}

// Its ID is `name`, or without one `number`.
static void add_entry(cg_part *part, int line, const char *name, double number)
{
    char digits[CG_NUMBER_BYTES];
    if (!name)
        cg_format_double(number, digits);
    const cg_part_entry entry = {part->ids.size, (size_t)line};
    cg_bytes_append(&part->entries, &entry, sizeof entry);
    cg_bytes_append(&part->ids, name ? "s" : "n", 1);
    cg_bytes_append(&part->ids, name ? name : digits, strlen(name ? name : digits) + 1);
}

static cg_status take_line(cg_scenario_reader *source, cg_part *part, cg_error *err)
{
    cJSON *scenario = NULL;
    if (cg_scenario_parse(source->line.data, source->line.length, &scenario, err) != CG_OK) {
        const cg_error cause = *err;
        return cg_fail_line(err, source->lines.number, "%s; each line must hold one whole scenario", cause.message);
    }
    const cJSON *id = cJSON_GetObjectItemCaseSensitive(scenario, "id");
    add_entry(part, source->lines.number, cJSON_GetStringValue(id),
              cJSON_IsNumber(id) ? id->valuedouble : (double)source->count);
    cJSON_Delete(scenario);
    cg_write_raw(&part->list, NULL, source->line.data, source->line.length);
    return next_line(source, err);
}

static cg_status take_row(cg_scenario_reader *source, cg_part *part, cg_error *err)
{
    const char *id = NULL;
    CG_TRY(cg_scenario_table_write_row(&source->table, &part->list, &id, err));
    add_entry(part, source->table.csv.line, id, (double)source->count);
    return next_row(source, err);
}

cg_status cg_scenario_reader_read(cg_scenario_reader *source, size_t size_bytes, cg_part *part, cg_error *err)
{
    enum { MAX_SCENARIOS = 1 << 17 };
    cg_part_free(part);
    cg_write_list(&part->list, NULL);
    do {
        CG_TRY(source->is_table ? take_row(source, part, err) : take_line(source, part, err));
        if (++source->count == source->stop)
            source->has_ended = true;
        if (cg_writer_status(&part->list) != CG_OK || part->ids.status != CG_OK || part->entries.status != CG_OK)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the scenarios");
    } while (!source->has_ended && part->list.text.size < size_bytes && cg_part_count(part) < MAX_SCENARIOS);
    cg_write_end(&part->list);
    return CG_OK;
}

bool cg_scenario_reader_may_change_quality(const cg_scenario_reader *source)
{
    return !source->is_table || source->table.has_quality;
}

// Up to `stop`, or with 0 to the end.
static cg_status skip(cg_scenario_reader *source, size_t stop, cg_error *err)
{
    enum { PART_BYTES = 1 << 20 };
    cg_part part = {0};
    cg_status status = CG_OK;
    for (source->stop = stop; status == CG_OK && !source->has_ended;)
        status = cg_scenario_reader_read(source, PART_BYTES, &part, err);
    cg_part_free(&part);
    return status;
}

cg_status cg_scenario_reader_narrow(cg_scenario_reader *source, int index, int count, size_t *total, cg_error *err)
{
    const char *path = source->lines.path;
    CG_TRY(skip(source, 0, err));
    *total = source->count;
    if ((size_t)count > *total)
        return cg_fail(err, CG_ERR_INPUT, "--shard asks for %d shards of only %zu scenarios", count, *total);
    cg_scenario_reader_close(source);
    CG_TRY(open_file(source, path, true, err));
    if (index > 1)
        CG_TRY(skip(source, cg_shard_end(*total, index - 1, count), err));
    source->stop = cg_shard_end(*total, index, count);
    source->has_ended = false;
    return CG_OK;
}

void cg_scenario_reader_write(const cg_scenario_reader *source, const cg_part *part, cg_writer *params)
{
    if (source->is_table) {
        cg_write_object(params, "table");
        cg_write_raw(params, "columns", source->table.names.text.data, source->table.names.text.size);
    }
    cg_write_raw(params, source->is_table ? "rows" : "scenarios", part->list.text.data, part->list.text.size);
    if (source->is_table)
        cg_write_end(params);
}

bool cg_scenario_reader_locate(const cg_scenario_reader *source, const cg_part *part, cg_error *err)
{
    const char *list = source->is_table ? "table.rows[" : "scenarios[";
    if (strncmp(err->field, "table.columns", strlen("table.columns")) == 0) {
        err->line = source->table.csv.header.line;
        return true;
    }
    if (strncmp(err->field, list, strlen(list)) != 0)
        return false;
    size_t row = strtoul(err->field + strlen(list), NULL, 10);
    err->line = row < cg_part_count(part) ? cg_part_line(part, row) : 0;
    // A scenario without an ID goes by its place in the request, and the line says more than that.
    char place[48];
    size_t size = (size_t)snprintf(place, sizeof place, "scenario %zu: ", row);
    if (strncmp(err->message, place, size) == 0)
        memmove(err->message, err->message + size, strlen(err->message + size) + 1);
    return true;
}
