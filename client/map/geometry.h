// A network's shape as plain arrays, read from its description and checked.
#pragma once
#include "client/map/map.h"

typedef struct cg_map_elements {
    size_t count;
    const char **ids, **types; // [count] borrowed from the description
    size_t *rows;              // [count] each one's row in the map's table, or SIZE_MAX
    bool *is_marked;           // [count]
} cg_map_elements;

typedef struct cg_map_geometry {
    cg_map_elements nodes, links;
    double *x, *y;                     // [nodes.count] NaN where the file has none
    double *from, *to, *vertex_counts; // [links.count] whole numbers, in range
    double *vertices;                  // [sum of vertex_counts][2]
} cg_map_geometry;

// Release it even after a failure.
cg_status cg_map_geometry_read(cg_map_geometry *geometry, const cg_map *map, cg_error *err);
void cg_map_geometry_release(cg_map_geometry *geometry);

bool cg_map_is_placed(const cg_map_geometry *geometry, size_t node);

typedef struct cg_map_bounds {
    double left, bottom, right, top; // left is above right when nothing has coordinates
} cg_map_bounds;

cg_map_bounds cg_map_bounds_of(const cg_map_geometry *geometry); // of the nodes and the vertices
bool cg_map_may_be_degrees(const cg_map_geometry *geometry);
