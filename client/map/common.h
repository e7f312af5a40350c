// What the writers of a map share.
#pragma once
#include "client/map/geometry.h"
#include "proto/writer.h"

// The times that a map keeps: 0, stride, 2 stride and so on.
typedef struct cg_map_times {
    size_t stride, count;
} cg_map_times;

cg_map_times cg_map_kept_times(const cg_map *map);

// Into the open object: title, source, facts, times and run_time_count.
void cg_map_write_heading(cg_writer *writer, const cg_map *map);

// Copies the named members that the job's result has into the open object. `names` ends with NULL.
void cg_map_copy_result(cg_writer *writer, const cg_map *map, const char *const *names);

// The name of a value of a column that has categories; NULL if it has none.
const char *cg_map_category(const cg_map_column *column, double value);

enum { CG_EPSG_DEGREES = 4326 };
extern const char cg_not_degrees_note[];

// Says on standard error what a GIS would not show: elements without coordinates, and times that were thinned away.
void cg_map_tell_of_losses(const cg_map *map, const cg_map_geometry *geometry, const char *format);
