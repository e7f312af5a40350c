// A FeatureCollection with a Point for each node and a LineString for each link, one to a line, in the file's own
// coordinates. What is not about one element goes in the member "report".
#include "client/map/common.h"
#include "client/map/geometry.h"

#include <math.h>

typedef struct collection {
    const cg_map *map;
    cg_map_geometry geometry;
    cg_map_times times;
    cg_writer writer;
    FILE *stream;
} collection;

// Sends what has been written so far, and starts a new line.
static void flush_line(collection *c)
{
    if (cg_writer_status(&c->writer) == CG_OK)
        fwrite(c->writer.text.data, 1, c->writer.text.size, c->stream);
    putc('\n', c->stream);
    c->writer.text.size = 0;
}

static void write_units(cg_writer *writer, const char *key, const cg_map_table *table)
{
    cg_write_object(writer, key);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].unit && table->columns[i].unit[0])
            cg_write_string(writer, table->columns[i].name, table->columns[i].unit);
    cg_write_end(writer);
}

static void write_report(cg_writer *writer, const cg_map *map)
{
    cg_write_object(writer, "report");
    cg_map_write_heading(writer, map);
    write_units(writer, "node_units", &map->nodes);
    write_units(writer, "link_units", &map->links);
    cg_write_end(writer);
}

static void write_value(cg_writer *writer, const char *key, const cg_map_column *column, size_t at)
{
    if (column->texts)
        cg_write_string(writer, key, column->texts[at]);
    else if (column->categories)
        cg_write_string(writer, key, cg_map_category(column, column->values[at]));
    else
        cg_write_double(writer, key, column->values[at]);
}

static void write_results(collection *c, const cg_map_table *table, size_t row)
{
    for (size_t i = 0; row != SIZE_MAX && i < table->column_count; i++) {
        const cg_map_column *column = &table->columns[i];
        if (!column->is_series || c->times.count == 1) {
            write_value(&c->writer, column->name, column, row);
            continue;
        }
        cg_write_list(&c->writer, column->name);
        for (size_t time = 0; time < c->times.count; time++)
            write_value(&c->writer, NULL, column, time * c->times.stride * table->row_count + row);
        cg_write_end(&c->writer);
    }
}

// Leaves the feature and its properties open.
static void begin_feature(cg_writer *writer, const char *kind, const cg_map_elements *elements, size_t index)
{
    cg_write_object(writer, NULL);
    cg_write_string(writer, "type", "Feature");
    cg_write_object(writer, "properties");
    cg_write_string(writer, "id", elements->ids[index]);
    cg_write_string(writer, "kind", kind);
    cg_write_string(writer, "type", elements->types[index]);
}

static bool is_placed(const cg_map_geometry *geometry, size_t node)
{
    return isfinite(geometry->x[node]) && isfinite(geometry->y[node]);
}

static void write_position(collection *c, const char *key, size_t node)
{
    cg_write_doubles(&c->writer, key, (const double[]){c->geometry.x[node], c->geometry.y[node]}, 2);
}

static void write_node(collection *c, size_t node)
{
    cg_writer *writer = &c->writer;
    const cg_map_elements *nodes = &c->geometry.nodes;
    begin_feature(writer, "node", nodes, node);
    write_results(c, &c->map->nodes, nodes->rows[node]);
    if (nodes->is_marked[node])
        cg_write_string(writer, "marked", c->map->marked_label);
    cg_write_end(writer);
    if (is_placed(&c->geometry, node)) {
        cg_write_object(writer, "geometry");
        cg_write_string(writer, "type", "Point");
        write_position(c, "coordinates", node);
        cg_write_end(writer);
    } else {
        cg_write_null(writer, "geometry");
    }
    cg_write_end(writer);
}

static void write_link(collection *c, size_t link, const double *vertices)
{
    cg_writer *writer = &c->writer;
    const cg_map_geometry *geometry = &c->geometry;
    const size_t from = (size_t)geometry->from[link], to = (size_t)geometry->to[link];
    begin_feature(writer, "link", &geometry->links, link);
    cg_write_string(writer, "from", geometry->nodes.ids[from]);
    cg_write_string(writer, "to", geometry->nodes.ids[to]);
    write_results(c, &c->map->links, geometry->links.rows[link]);
    if (geometry->links.is_marked[link])
        cg_write_string(writer, "marked", c->map->marked_label);
    cg_write_end(writer);
    if (is_placed(geometry, from) && is_placed(geometry, to)) {
        cg_write_object(writer, "geometry");
        cg_write_string(writer, "type", "LineString");
        cg_write_list(writer, "coordinates");
        write_position(c, NULL, from);
        for (size_t i = 0; i < (size_t)geometry->vertex_counts[link]; i++)
            cg_write_doubles(writer, NULL, vertices + 2 * i, 2);
        write_position(c, NULL, to);
        cg_write_end(writer);
        cg_write_end(writer);
    } else {
        cg_write_null(writer, "geometry");
    }
    cg_write_end(writer);
}

static void write_collection(collection *c)
{
    cg_write_object(&c->writer, NULL);
    cg_write_string(&c->writer, "type", "FeatureCollection");
    write_report(&c->writer, c->map);
    cg_write_list(&c->writer, "features");
    flush_line(c);
    for (size_t i = 0; i < c->geometry.nodes.count; i++) {
        write_node(c, i);
        flush_line(c);
    }
    const double *vertices = c->geometry.vertices;
    for (size_t i = 0; i < c->geometry.links.count; i++) {
        write_link(c, i, vertices);
        flush_line(c);
        vertices += 2 * (size_t)c->geometry.vertex_counts[i];
    }
    cg_write_end(&c->writer);
    cg_write_end(&c->writer);
    flush_line(c);
}

// A GIS would show neither loss.
static void tell_of_losses(const collection *c)
{
    size_t unplaced = 0;
    for (size_t i = 0; i < c->geometry.nodes.count; i++)
        unplaced += !is_placed(&c->geometry, i);
    if (unplaced > 0)
        fprintf(stderr, "cgctl: nodes without coordinates, and their links, have no geometry in GeoJSON: %zu of %zu\n",
                unplaced, c->geometry.nodes.count);
    const size_t time_count = c->map->run_time_count ? c->map->run_time_count : c->map->time_count;
    if (c->times.count < time_count)
        fprintf(stderr, "cgctl: to bound its size, the GeoJSON holds %zu of the %zu times\n", c->times.count,
                time_count);
}

cg_status cg_map_write_geojson(const cg_map *map, FILE *stream, cg_error *err)
{
    collection c = {.map = map, .times = cg_map_kept_times(map), .stream = stream};
    cg_status status = cg_map_geometry_read(&c.geometry, map, err);
    if (status == CG_OK) {
        write_collection(&c);
        tell_of_losses(&c);
        if (cg_writer_status(&c.writer) != CG_OK)
            status = cg_fail(err, CG_ERR_MEMORY, "no memory to write the GeoJSON");
    }
    cg_writer_free(&c.writer);
    cg_map_geometry_release(&c.geometry);
    return status;
}
