#include "client/map/common.h"
#include "client/cli/json.h"
#include "client/cli/output/heading.h"

#include <string.h>

size_t cg_map_time_stride(size_t time_count, size_t values_per_time)
{
    // A value takes 4 bytes before it is compressed, and a slider has no use for more times than it has pixels.
    enum { MAX_VALUES = 6000000, MAX_TIMES = 2400 };
    size_t room = MAX_VALUES / (values_per_time ? values_per_time : 1);
    room = room > MAX_TIMES ? MAX_TIMES : room;
    if (time_count <= room)
        return 1;
    return room == 0 ? time_count : (time_count + room - 1) / room;
}

static size_t series_width(const cg_map_table *table)
{
    size_t width = 0;
    for (size_t i = 0; i < table->column_count; i++)
        width += table->columns[i].is_series ? table->row_count : 0;
    return width;
}

cg_map_times cg_map_kept_times(const cg_map *map)
{
    const size_t stride = cg_map_time_stride(map->time_count, series_width(&map->nodes) + series_width(&map->links));
    return (cg_map_times){stride, (map->time_count + stride - 1) / stride};
}

void cg_map_write_heading(cg_writer *writer, const cg_map *map)
{
    // Reports get passed on, so the folder stays out of them.
    const char *slash = map->source ? strrchr(map->source, '/') : NULL;
    const cg_heading_text scenario = cg_heading_scenario(map->result);
    cg_write_string(writer, "title", map->title);
    cg_write_string(writer, "source", slash ? slash + 1 : map->source);
    cg_heading_write(writer, map->result);
    cg_write_string(writer, "scenario", *scenario.text ? scenario.text : NULL);
    cg_map_copy_result(writer, map, (const char *const[]){"status", "warnings", NULL});
    cg_write_list(writer, "facts");
    for (size_t i = 0; i < map->fact_count; i++) {
        cg_write_object(writer, NULL);
        cg_write_string(writer, "label", map->facts[i].label);
        cg_write_string(writer, "text", map->facts[i].text);
        cg_write_end(writer);
    }
    cg_write_end(writer);

    const cg_map_times times = cg_map_kept_times(map);
    cg_write_list(writer, "times");
    for (size_t i = 0; i < times.count; i++)
        cg_write_double(writer, NULL, map->times_s[i * times.stride]);
    cg_write_end(writer);
    cg_write_int(writer, "run_time_count", (int64_t)(map->run_time_count ? map->run_time_count : map->time_count));
}

void cg_map_copy_result(cg_writer *writer, const cg_map *map, const char *const *names)
{
    for (; *names; names++) {
        const cJSON *member = cg_json_at(map->result, *names);
        if (member)
            cg_write_json(writer, *names, member, map->result_payload);
    }
}

const char *cg_map_category(const cg_map_column *column, double value)
{
    for (size_t i = 0; column->categories[i]; i++)
        if (value == (double)i)
            return column->categories[i];
    return NULL;
}

const char cg_not_degrees_note[] = "the coordinates cannot be degrees, but a GIS will read them as longitude and "
                                   "latitude; name their system with --crs EPSG:N";

void cg_map_tell_of_losses(const cg_map *map, const cg_map_geometry *geometry, const char *format)
{
    size_t unplaced = 0;
    for (size_t i = 0; i < geometry->nodes.count; i++)
        unplaced += !cg_map_is_placed(geometry, i);
    if (unplaced > 0)
        fprintf(stderr, "cgctl: nodes without coordinates, and their links, have no geometry in %s: %zu of %zu\n",
                format, unplaced, geometry->nodes.count);
    const size_t kept_count = cg_map_kept_times(map).count;
    const size_t time_count = map->run_time_count ? map->run_time_count : map->time_count;
    if (kept_count < time_count)
        fprintf(stderr, "cgctl: to bound its size, the %s holds %zu of the %zu times\n", format, kept_count,
                time_count);
}
