#include "client/map/geometry.h"
#include "client/cli/json.h"
#include "proto/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static cg_status fail_for_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the network's geometry");
}

static cg_status fail_for_form(const char *what, cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "the daemon did not send the network's '%s' as expected", what);
}

static cg_status read_texts(const cJSON *list, size_t count, const char ***texts, cg_error *err)
{
    *texts = (const char **)calloc(count + 1, sizeof **texts);
    if (!*texts)
        return fail_for_memory(err);
    const cJSON *item = list ? list->child : NULL;
    for (size_t i = 0; i < count; i++, item = item->next) {
        if (!item || !cJSON_IsString(item))
            return fail_for_form("id and type", err);
        (*texts)[i] = item->valuestring;
    }
    return CG_OK;
}

static cg_status read_numbers(const cg_map *map, const char *path, size_t count, double **values, cg_error *err)
{
    const cJSON *json = cg_json_at(map->network, path);
    cg_array array;
    if (!json || cg_array_open(json, map->payload, path, &array, err) != CG_OK || array.count != count)
        return fail_for_form(path, err);
    *values = calloc(count + 1, sizeof **values);
    return *values ? cg_array_to_doubles(&array, path, *values, err) : fail_for_memory(err);
}

typedef struct entry {
    const char *id;
    size_t index;
} entry;

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->id, ((const entry *)b)->id);
}

static const entry *find_entry(const entry *sorted, size_t count, const char *id)
{
    return bsearch(&(entry){id ? id : "", 0}, sorted, count, sizeof *sorted, compare_entries);
}

static cg_status match_rows(cg_map_elements *elements, const cg_map_table *table, cg_error *err)
{
    elements->rows = calloc(elements->count + 1, sizeof *elements->rows);
    elements->is_marked = calloc(elements->count + 1, sizeof *elements->is_marked);
    entry *sorted = elements->rows && elements->is_marked ? calloc(elements->count + 1, sizeof *sorted) : NULL;
    if (!sorted)
        return fail_for_memory(err);
    for (size_t i = 0; i < elements->count; i++) {
        sorted[i] = (entry){elements->ids[i], i};
        elements->rows[i] = SIZE_MAX;
    }
    qsort(sorted, elements->count, sizeof *sorted, compare_entries);
    for (size_t row = 0; row < table->row_count; row++) {
        const entry *found = find_entry(sorted, elements->count, table->ids[row]);
        if (found && elements->rows[found->index] == SIZE_MAX)
            elements->rows[found->index] = row;
    }
    for (size_t i = 0; i < table->marked_count; i++) {
        const entry *found = find_entry(sorted, elements->count, table->marked[i]);
        if (found)
            elements->is_marked[found->index] = true;
    }
    free(sorted);
    return CG_OK;
}

static cg_status read_elements(cg_map_elements *elements, const cJSON *json, const cg_map_table *table, cg_error *err)
{
    elements->count = (size_t)cJSON_GetArraySize(cg_json_at(json, "id"));
    CG_TRY(read_texts(cg_json_at(json, "id"), elements->count, &elements->ids, err));
    CG_TRY(read_texts(cg_json_at(json, "type"), elements->count, &elements->types, err));
    return match_rows(elements, table, err);
}

static bool is_below(double value, size_t bound)
{
    return value >= 0 && value < (double)bound;
}

cg_status cg_map_geometry_read(cg_map_geometry *geometry, const cg_map *map, cg_error *err)
{
    *geometry = (cg_map_geometry){0};
    CG_TRY(read_elements(&geometry->nodes, cg_json_at(map->network, "nodes"), &map->nodes, err));
    CG_TRY(read_elements(&geometry->links, cg_json_at(map->network, "links"), &map->links, err));
    const size_t node_count = geometry->nodes.count, link_count = geometry->links.count;
    CG_TRY(read_numbers(map, "nodes.x", node_count, &geometry->x, err));
    CG_TRY(read_numbers(map, "nodes.y", node_count, &geometry->y, err));
    CG_TRY(read_numbers(map, "links.from", link_count, &geometry->from, err));
    CG_TRY(read_numbers(map, "links.to", link_count, &geometry->to, err));
    CG_TRY(read_numbers(map, "links.vertex_count", link_count, &geometry->vertex_counts, err));
    size_t vertex_count = 0;
    for (size_t i = 0; i < link_count; i++) {
        if (!is_below(geometry->from[i], node_count) || !is_below(geometry->to[i], node_count) ||
            !is_below(geometry->vertex_counts[i], INT32_MAX))
            return fail_for_form("links", err);
        vertex_count += (size_t)geometry->vertex_counts[i];
    }
    return read_numbers(map, "links.vertices", 2 * vertex_count, &geometry->vertices, err);
}

static void release_elements(cg_map_elements *elements)
{
    free((void *)elements->ids);
    free((void *)elements->types);
    free(elements->rows);
    free(elements->is_marked);
}

void cg_map_geometry_release(cg_map_geometry *geometry)
{
    release_elements(&geometry->nodes);
    release_elements(&geometry->links);
    free(geometry->x);
    free(geometry->y);
    free(geometry->from);
    free(geometry->to);
    free(geometry->vertex_counts);
    free(geometry->vertices);
}

bool cg_map_is_placed(const cg_map_geometry *geometry, size_t node)
{
    return isfinite(geometry->x[node]) && isfinite(geometry->y[node]);
}

static cg_map_bounds widened(cg_map_bounds b, double x, double y)
{
    return (cg_map_bounds){fmin(b.left, x), fmin(b.bottom, y), fmax(b.right, x), fmax(b.top, y)};
}

cg_map_bounds cg_map_bounds_of(const cg_map_geometry *geometry)
{
    cg_map_bounds bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (size_t node = 0; node < geometry->nodes.count; node++)
        if (cg_map_is_placed(geometry, node))
            bounds = widened(bounds, geometry->x[node], geometry->y[node]);
    const double *vertex = geometry->vertices;
    for (size_t link = 0; link < geometry->links.count; link++)
        for (size_t i = 0; i < (size_t)geometry->vertex_counts[link]; i++, vertex += 2)
            bounds = widened(bounds, vertex[0], vertex[1]);
    return bounds;
}

// Many schematics run from 0 to 100, but no network spans a thousand kilometres.
bool cg_map_may_be_degrees(const cg_map_geometry *geometry)
{
    const cg_map_bounds b = cg_map_bounds_of(geometry);
    return b.left >= -180 && b.right <= 180 && b.bottom >= -90 && b.top <= 90 &&
           fmax(b.right - b.left, b.top - b.bottom) <= 10;
}
