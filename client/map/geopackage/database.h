// A GeoPackage (OGC 12-128) while it is built in memory. Failure is sticky: write everything, then ask
// cg_package_finish.
#pragma once
#include "client/map/geometry.h"

#include <sqlite3.h>

typedef struct cg_package {
    sqlite3 *db;
    int srs_id; // the EPSG code, or -1 for plane coordinates of no known system
    char failure[200];
} cg_package;

void cg_package_begin(cg_package *package, int epsg);

// Writes the file, unless something has failed, and releases the package.
cg_status cg_package_finish(cg_package *package, FILE *stream, cg_error *err);

void cg_package_fail_for_memory(cg_package *package);
void cg_package_run(cg_package *package, const char *format, ...); // SQL, in the format of sqlite3_mprintf

// A table is begun, given its columns, opened, given each row's values in the columns' order, and closed.
typedef struct cg_package_table {
    cg_package *package;
    const char *name;
    int column_count, bound_count;
    sqlite3_str *definition;
    sqlite3_stmt *insert;
} cg_package_table;

// With a `shape`, "POINT" or "LINESTRING", it is a layer, whose first column is the geometry.
cg_package_table cg_table_begin(cg_package *package, const char *name, const char *shape, cg_map_bounds bounds);

// A name that is taken, in any letter case, gets the prefix until it is not.
void cg_table_add_column(cg_package_table *table, const char *name, const char *type, const char *prefix);
void cg_table_open(cg_package_table *table);
void cg_table_put_text(cg_package_table *table, const char *text); // borrowed to the row's end; NULL is null
void cg_table_put_number(cg_package_table *table, double value);   // NaN is null
void cg_table_put_shape(cg_package_table *table, const double *xy, size_t point_count); // null, a point or a line
void cg_table_end_row(cg_package_table *table);
void cg_table_close(cg_package_table *table);
