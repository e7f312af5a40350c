// The report is the page with one message in it, in the protocol's binary form, compressed and in base64. So no text
// from a network's file ever meets the HTML parser. page/data.js reads it back.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/map/common.h"
#include "client/map/page.h"
#include "proto/rpc.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void write_texts(cg_writer *writer, const char *key, const char *const *texts, size_t count)
{
    cg_write_list(writer, key);
    for (size_t i = 0; i < count; i++)
        cg_write_string(writer, NULL, texts[i]);
    cg_write_end(writer);
}

// Floats as [4][time][row] bytes: their slowly changing high bytes compress well once they lie together.
static void write_series(cg_writer *writer, const double *values, size_t row_count, cg_map_times times)
{
    const size_t count = times.count * row_count;
    unsigned char *planes = cg_write_reference(writer, "series", CG_U8, (cg_shape){1, {sizeof(float) * count}});
    for (size_t time = 0; planes && time < times.count; time++) {
        for (size_t row = 0; row < row_count; row++) {
            const float value = (float)values[time * times.stride * row_count + row];
            unsigned char bytes[sizeof value];
            memcpy(bytes, &value, sizeof value);
            for (size_t k = 0; k < sizeof value; k++)
                planes[k * count + time * row_count + row] = bytes[k];
        }
    }
}

static void write_column(cg_writer *writer, const cg_map *map, const cg_map_column *column, size_t row_count)
{
    static const char *const worse[] = {NULL, "low", "high"};
    cg_write_object(writer, NULL);
    cg_write_string(writer, "name", column->name);
    cg_write_string(writer, "label", column->label);
    cg_write_string(writer, "unit", column->unit);
    cg_write_string(writer, "worse", worse[column->worse]);
    cg_write_bool(writer, "signed", column->is_signed);
    cg_write_bool(writer, "blankIsCutOff", column->blank_is_cut_off);
    cg_write_bool(writer, "colours", column == map->colour_by);
    if (column->limit)
        cg_write_double(writer, "limit", *column->limit);
    if (column->names_nodes || column->names_links)
        cg_write_string(writer, "names", column->names_nodes ? "nodes" : "links");
    if (column->categories) {
        size_t count = 0;
        while (column->categories[count])
            count++;
        write_texts(writer, "categories", column->categories, count);
    }
    if (column->texts)
        write_texts(writer, "texts", column->texts, row_count);
    else if (column->is_series)
        write_series(writer, column->values, row_count, cg_map_kept_times(map));
    else
        cg_write_doubles(writer, "values", column->values, row_count);
    cg_write_end(writer);
}

static void write_table(cg_writer *writer, const char *key, const cg_map *map, const cg_map_table *table)
{
    cg_write_object(writer, key);
    write_texts(writer, "id", table->ids, table->row_count);
    write_texts(writer, "marked", table->marked, table->marked_count);
    cg_write_list(writer, "columns");
    for (size_t i = 0; table->row_count > 0 && i < table->column_count; i++)
        write_column(writer, map, &table->columns[i], table->row_count);
    cg_write_end(writer);
    cg_write_end(writer);
}

static void write_message(cg_writer *writer, const cg_map *map)
{
    static const char *const shown[] = {"backend", "device", "units",   "timing", "iterations", "failing", "missing",
                                        "rank",    "curve",  "unit_of", "search", "energy",     "to_fix",  NULL};
    cg_write_object(writer, NULL);
    cg_map_write_heading(writer, map);
    cg_map_copy_result(writer, map, shown);
    cg_write_json(writer, "network", map->network, map->payload);
    if (map->sections) {
        cg_write_object(writer, "sections");
        cg_map_copy_result(writer, map, map->sections);
        cg_write_end(writer);
    }
    cg_write_string(writer, "date", cg_date_text().text);
    cg_write_string(writer, "version", CG_VERSION);
    if (map->scenario)
        cg_write_json(writer, "scenario_changes", map->scenario, (cg_payload){0});
    write_table(writer, "nodes", map, &map->nodes);
    write_table(writer, "links", map, &map->links);
    cg_write_string(writer, "marked_label", map->marked_label);
    if (map->step_count > 0) {
        cg_write_object(writer, "steps");
        cg_write_doubles(writer, "time", map->step_time_s, map->step_count);
        cg_write_doubles(writer, "trials", map->step_trials, map->step_count);
        cg_write_doubles(writer, "microseconds", map->step_microseconds, map->step_count);
        cg_write_end(writer);
    }
    cg_write_finish(writer);
}

static void write_base64(FILE *stream, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { BYTES_PER_LINE = 3072 };
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (at + k < size ? bytes[at + k] : 0U);
        if (at % BYTES_PER_LINE == 0)
            putc_unlocked('\n', stream);
        for (size_t k = 0; k < 4; k++)
            putc_unlocked(at + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=', stream);
    }
}

// False when memory runs out.
static bool write_page(const cg_bytes *message, FILE *stream)
{
    uLongf size = compressBound(message->size);
    unsigned char *packed = malloc(size);
    const bool is_packed =
        packed && compress2(packed, &size, (const unsigned char *)message->data, message->size, Z_BEST_SPEED) == Z_OK;
    if (is_packed) {
        const char *page = (const char *)cg_map_page, *mark = strstr(page, CG_MAP_DATA_MARK);
        fwrite(page, 1, (size_t)(mark - page), stream);
        write_base64(stream, packed, size);
        fputs(mark + strlen(CG_MAP_DATA_MARK), stream);
    }
    free(packed);
    return is_packed;
}

cg_status cg_map_write_html(const cg_map *map, FILE *stream, cg_error *err)
{
    if (!cg_json_at(map->network, "links.from") || !cg_json_at(map->network, "nodes.x"))
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon did not send the network's topology and coordinates");
    cg_writer writer = {.binary = true};
    write_message(&writer, map);
    cg_bytes_append(&writer.text, writer.payload.data, writer.payload.size);
    const bool is_written = cg_writer_status(&writer) == CG_OK && write_page(&writer.text, stream);
    cg_writer_free(&writer);
    return is_written ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to write the report");
}
