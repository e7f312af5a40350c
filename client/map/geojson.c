// A FeatureCollection with a Point for each node and a LineString for each link, one to a line, in the file's own
// coordinates. What is not about one element goes in the member "report".
#include "client/map/common.h"
#include "client/map/geometry.h"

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

// The standard has dropped this member and knows only degrees, but GDAL, and so QGIS, go by it.
static void write_crs(cg_writer *writer, int epsg)
{
    char name[48];
    snprintf(name, sizeof name, "urn:ogc:def:crs:EPSG::%d", epsg);
    cg_write_object(writer, "crs");
    cg_write_string(writer, "type", "name");
    cg_write_object(writer, "properties");
    cg_write_string(writer, "name", name);
    cg_write_end(writer);
    cg_write_end(writer);
}

static void write_report(collection *c)
{
    cg_writer *writer = &c->writer;
    const cg_map *map = c->map;
    const bool is_read_as_degrees = map->epsg == 0 || map->epsg == CG_EPSG_DEGREES;
    if (!is_read_as_degrees)
        write_crs(writer, map->epsg);
    cg_write_object(writer, "report");
    cg_map_write_heading(writer, map);
    if (is_read_as_degrees && !cg_map_may_be_degrees(&c->geometry)) {
        cg_write_string(writer, "note", cg_not_degrees_note);
        fprintf(stderr, "cgctl: note: %s\n", cg_not_degrees_note);
    }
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
    if (cg_map_is_placed(&c->geometry, node)) {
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
    if (cg_map_is_placed(geometry, from) && cg_map_is_placed(geometry, to)) {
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
    write_report(c);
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

cg_status cg_map_write_geojson(const cg_map *map, FILE *stream, cg_error *err)
{
    collection c = {.map = map, .times = cg_map_kept_times(map), .stream = stream};
    cg_status status = cg_map_geometry_read(&c.geometry, map, err);
    if (status == CG_OK) {
        write_collection(&c);
        cg_map_tell_of_losses(map, &c.geometry, "GeoJSON");
        if (cg_writer_status(&c.writer) != CG_OK)
            status = cg_fail(err, CG_ERR_MEMORY, "no memory to write the GeoJSON");
    }
    cg_writer_free(&c.writer);
    cg_map_geometry_release(&c.geometry);
    return status;
}
