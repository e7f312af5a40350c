// A map as a GeoPackage: the layers `nodes` and `links`, a table of each one's series, and the table `report`.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/map/common.h"
#include "client/map/geopackage/database.h"
#include "proto/array.h"
#include "proto/codes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_INPUTS = 40 };

typedef struct layer {
    cg_package *package;
    const cg_map *map;
    const cg_map_geometry *geometry;
    const cg_map_elements *elements;
    const cg_map_table *results;
    bool is_links;
    cg_map_column inputs[MAX_INPUTS]; // with a row for each element, from malloc
    size_t input_count;
} layer;

static bool is_input(const char *name)
{
    static const char *const others[] = {"id", "type", "x", "y", "from", "to", "vertex_count", "vertices"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strcmp(name, others[i]) == 0)
            return false;
    return true;
}

// Passes over a member that does not have a value for each element.
static void read_input(layer *l, const cJSON *json)
{
    const size_t count = l->elements->count;
    cg_map_column *input = &l->inputs[l->input_count];
    const bool is_status = strcmp(json->string, "status") == 0, is_setting = strcmp(json->string, "setting") == 0;
    *input = (cg_map_column){.name = is_status ? "initial_status" : is_setting ? "initial_setting" : json->string};
    cg_array array;
    cg_error ignored;
    if (cJSON_IsArray(json) && (cJSON_IsString(json->child) || strcmp(json->string, "tag") == 0)) {
        const char **texts = (const char **)calloc(count + 1, sizeof *texts);
        size_t i = 0;
        for (const cJSON *item = json->child; texts && item && i < count; item = item->next)
            texts[i++] = cJSON_GetStringValue(item);
        input->texts = texts;
    } else if (cg_array_open(json, l->map->payload, json->string, &array, &ignored) == CG_OK && array.count == count) {
        double *values = calloc(count + 1, sizeof *values);
        if (values)
            cg_array_to_doubles(&array, json->string, values, &ignored);
        input->values = values;
        input->categories = is_status ? cg_link_status_words : NULL;
    } else {
        return;
    }
    if (input->texts || input->values)
        l->input_count++;
    else
        cg_package_fail_for_memory(l->package);
}

static void add_column(cg_package_table *table, const cg_map_column *column, const char *prefix)
{
    cg_table_add_column(table, column->name, column->texts || column->categories ? "TEXT" : "REAL", prefix);
}

static void put_cell(cg_package_table *table, const cg_map_column *column, size_t at)
{
    if (at == SIZE_MAX || column->texts)
        cg_table_put_text(table, at == SIZE_MAX ? NULL : column->texts[at]);
    else if (column->categories)
        cg_table_put_text(table, cg_map_category(column, column->values[at]));
    else
        cg_table_put_number(table, column->values[at]);
}

static void put_line(const layer *l, cg_package_table *table, size_t link, const double *vertices)
{
    const cg_map_geometry *g = l->geometry;
    const size_t from = (size_t)g->from[link], to = (size_t)g->to[link], count = (size_t)g->vertex_counts[link] + 2;
    double *xy = calloc(2 * count, sizeof *xy);
    if (!xy) {
        cg_package_fail_for_memory(l->package);
        return;
    }
    memcpy(xy, (const double[]){g->x[from], g->y[from]}, 2 * sizeof *xy);
    memcpy(xy + 2, vertices, 2 * (count - 2) * sizeof *xy);
    memcpy(xy + 2 * (count - 1), (const double[]){g->x[to], g->y[to]}, 2 * sizeof *xy);
    cg_table_put_shape(table, xy, cg_map_is_placed(g, from) && cg_map_is_placed(g, to) ? count : 0);
    free(xy);
}

static bool has_series(const layer *l)
{
    for (size_t c = 0; c < l->results->column_count; c++)
        if (l->results->columns[c].is_series)
            return l->results->row_count > 0;
    return false;
}

static cg_package_table open_layer(const layer *l)
{
    cg_package_table table = cg_table_begin(l->package, l->is_links ? "links" : "nodes",
                                            l->is_links ? "LINESTRING" : "POINT", cg_map_bounds_of(l->geometry));
    static const char *const names[] = {"id", "type", "from_node", "to_node"};
    for (size_t i = 0; i < (l->is_links ? 4 : 2); i++)
        cg_table_add_column(&table, names[i], "TEXT", "");
    if (l->results->marked_count > 0)
        cg_table_add_column(&table, "marked", "TEXT", "");
    if (has_series(l))
        cg_table_add_column(&table, "time", "INTEGER", "");
    for (size_t c = 0; c < l->results->column_count; c++)
        add_column(&table, &l->results->columns[c], "result_");
    for (size_t c = 0; c < l->input_count; c++)
        add_column(&table, &l->inputs[c], "input_");
    cg_table_open(&table);
    return table;
}

// Of a series, a layer holds the first time.
static void write_layer(const layer *l)
{
    const cg_map_geometry *g = l->geometry;
    cg_package_table table = open_layer(l);
    const double *vertices = g->vertices;
    for (size_t i = 0; i < l->elements->count; i++) {
        if (l->is_links)
            put_line(l, &table, i, vertices);
        else
            cg_table_put_shape(&table, (const double[]){g->x[i], g->y[i]}, cg_map_is_placed(g, i));
        cg_table_put_text(&table, l->elements->ids[i]);
        cg_table_put_text(&table, l->elements->types[i]);
        if (l->is_links) {
            cg_table_put_text(&table, g->nodes.ids[(size_t)g->from[i]]);
            cg_table_put_text(&table, g->nodes.ids[(size_t)g->to[i]]);
            vertices += 2 * (size_t)g->vertex_counts[i];
        }
        if (l->results->marked_count > 0)
            cg_table_put_text(&table, l->elements->is_marked[i] ? l->map->marked_label : NULL);
        if (has_series(l))
            cg_table_put_number(&table, l->map->times_s[0]);
        for (size_t c = 0; c < l->results->column_count; c++)
            put_cell(&table, &l->results->columns[c], l->elements->rows[i]);
        for (size_t c = 0; c < l->input_count; c++)
            put_cell(&table, &l->inputs[c], i);
        cg_table_end_row(&table);
    }
    cg_table_close(&table);
}

static void write_series(const layer *l, cg_map_times times)
{
    const cg_map_table *results = l->results;
    const cg_map_column *end = results->columns + results->column_count;
    cg_package_table table =
        cg_table_begin(l->package, l->is_links ? "link_series" : "node_series", NULL, (cg_map_bounds){0});
    cg_table_add_column(&table, "id", "TEXT", "");
    cg_table_add_column(&table, "time", "INTEGER", "");
    for (const cg_map_column *column = results->columns; column < end; column++)
        if (column->is_series)
            add_column(&table, column, "result_");
    cg_table_open(&table);
    for (size_t time = 0; time < l->map->time_count; time += times.stride) {
        for (size_t row = 0; row < results->row_count; row++) {
            cg_table_put_text(&table, results->ids[row]);
            cg_table_put_number(&table, l->map->times_s[time]);
            for (const cg_map_column *column = results->columns; column < end; column++)
                if (column->is_series)
                    put_cell(&table, column, time * results->row_count + row);
            cg_table_end_row(&table);
        }
    }
    cg_table_close(&table);
}

static void write_elements(cg_package *package, const cg_map *map, const cg_map_geometry *geometry, bool is_links)
{
    layer l = {package,
               map,
               geometry,
               is_links ? &geometry->links : &geometry->nodes,
               is_links ? &map->links : &map->nodes,
               .is_links = is_links};
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cg_json_at(map->network, is_links ? "links" : "nodes"))
        if (json->string && is_input(json->string) && l.input_count < MAX_INPUTS)
            read_input(&l, json);
    write_layer(&l);
    const cg_map_times times = cg_map_kept_times(map);
    if (times.count > 1 && has_series(&l))
        write_series(&l, times);
    for (size_t c = 0; c < l.input_count; c++) {
        free((void *)l.inputs[c].texts);
        free((void *)l.inputs[c].values);
    }
}

static void put_line_of_report(cg_package_table *table, const char *kind, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    cg_table_put_text(table, kind);
    cg_table_put_text(table, name);
    cg_table_put_text(table, text);
    cg_table_end_row(table);
}

static void write_report(cg_package *package, const cg_map *map)
{
    cg_package_table table = cg_table_begin(package, "report", NULL, (cg_map_bounds){0});
    cg_table_add_column(&table, "kind", "TEXT", "");
    cg_table_add_column(&table, "name", "TEXT", "");
    cg_table_add_column(&table, "text", "TEXT", "");
    cg_table_open(&table);
    put_line_of_report(&table, "heading", "title", map->title);
    put_line_of_report(&table, "heading", "source", map->source ? basename(map->source) : NULL);
    put_line_of_report(&table, "heading", "scenario", cg_heading_scenario(map->result).text);
    put_line_of_report(&table, "heading", "status", cg_member_string(map->result, "status"));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, cg_json_at(map->result, "warnings"))
        put_line_of_report(&table, "warning", cg_member_string(item, "code"), cg_member_string(item, "message"));
    for (size_t i = 0; i < map->fact_count; i++)
        put_line_of_report(&table, "fact", map->facts[i].label, map->facts[i].text);
    cJSON_ArrayForEach (item, cg_json_at(map->result, "units"))
        put_line_of_report(&table, "unit", item->string, cJSON_GetStringValue(item));
    for (size_t c = 0; c < map->nodes.column_count; c++)
        put_line_of_report(&table, "node_unit", map->nodes.columns[c].name, map->nodes.columns[c].unit);
    for (size_t c = 0; c < map->links.column_count; c++)
        put_line_of_report(&table, "link_unit", map->links.columns[c].name, map->links.columns[c].unit);
    cg_table_close(&table);
}

// The check of a file that cannot be read has no network, and gets empty layers.
cg_status cg_map_write_geopackage(const cg_map *map, FILE *stream, cg_error *err)
{
    cg_map_geometry geometry = {0};
    cg_status status = cg_json_at(map->network, "nodes") ? cg_map_geometry_read(&geometry, map, err) : CG_OK;
    if (status == CG_OK) {
        cg_package package;
        cg_package_begin(&package, map->epsg);
        write_elements(&package, map, &geometry, false);
        write_elements(&package, map, &geometry, true);
        write_report(&package, map);
        status = cg_package_finish(&package, stream, err);
        cg_map_tell_of_losses(map, &geometry, "GeoPackage");
        if (map->epsg == CG_EPSG_DEGREES && !cg_map_may_be_degrees(&geometry))
            fprintf(stderr, "cgctl: note: %s\n", cg_not_degrees_note);
    }
    cg_map_geometry_release(&geometry);
    return status;
}
