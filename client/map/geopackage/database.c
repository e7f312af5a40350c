#include "client/map/geopackage/database.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

// The tables and rows that the standard requires. The application ID is "GPKG", and the version 1.2.
static const char schema[] =
    "PRAGMA application_id = 1196444487; PRAGMA user_version = 10200; BEGIN;"
    "CREATE TABLE gpkg_spatial_ref_sys (srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY,"
    " organization TEXT NOT NULL, organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL,"
    " description TEXT);"
    "CREATE TABLE gpkg_contents (table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,"
    " description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),"
    " min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE, srs_id INTEGER REFERENCES gpkg_spatial_ref_sys(srs_id));"
    "CREATE TABLE gpkg_geometry_columns (table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents(table_name),"
    " column_name TEXT NOT NULL, geometry_type_name TEXT NOT NULL,"
    " srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys(srs_id), z TINYINT NOT NULL, m TINYINT NOT NULL,"
    " PRIMARY KEY (table_name, column_name));"
    "INSERT INTO gpkg_spatial_ref_sys VALUES ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),"
    " ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),"
    " ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563]],"
    "PRIMEM[\"Greenwich\",0],UNIT[\"degree\",0.0174532925199433],AUTHORITY[\"EPSG\",\"4326\"]]', NULL);";

static bool is_sound(const cg_package *package)
{
    return !package->failure[0];
}

static void check(cg_package *package, int code)
{
    if (code != SQLITE_OK && code != SQLITE_DONE && is_sound(package))
        snprintf(package->failure, sizeof package->failure, "%s",
                 code == SQLITE_NOMEM ? sqlite3_errstr(code) : sqlite3_errmsg(package->db));
}

void cg_package_fail_for_memory(cg_package *package)
{
    check(package, SQLITE_NOMEM);
}

void cg_package_run(cg_package *package, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (is_sound(package))
        check(package, sql ? sqlite3_exec(package->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM);
    sqlite3_free(sql);
}

// A reader finds any system other than WGS 84 by its code, since its definition would take a database of them all.
void cg_package_begin(cg_package *package, int epsg)
{
    *package = (cg_package){.srs_id = epsg > 0 ? epsg : -1};
    check(package, sqlite3_open(":memory:", &package->db));
    cg_package_run(package, "%s", schema);
    cg_package_run(package,
                   "INSERT OR IGNORE INTO gpkg_spatial_ref_sys VALUES ('EPSG:%d', %d, 'EPSG', %d, 'undefined', NULL)",
                   epsg, package->srs_id, epsg);
}

cg_status cg_package_finish(cg_package *package, FILE *stream, cg_error *err)
{
    cg_package_run(package, "COMMIT");
    sqlite3_int64 size_bytes = 0;
    unsigned char *bytes = is_sound(package) ? sqlite3_serialize(package->db, "main", &size_bytes, 0) : NULL;
    if (bytes)
        fwrite(bytes, 1, (size_t)size_bytes, stream);
    else
        cg_package_fail_for_memory(package);
    sqlite3_free(bytes);
    sqlite3_close(package->db);
    return is_sound(package) ? CG_OK : cg_fail(err, CG_ERR_SYSTEM, "cannot make the GeoPackage: %s", package->failure);
}

cg_package_table cg_table_begin(cg_package *package, const char *name, const char *shape, cg_map_bounds bounds)
{
    cg_package_table table = {package, name, .definition = sqlite3_str_new(NULL)};
    sqlite3_str_appendall(table.definition, "\"fid\" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL");
    cg_package_run(package, "INSERT INTO gpkg_contents (table_name, data_type, identifier) VALUES (%Q, %Q, %Q)", name,
                   shape ? "features" : "attributes", name);
    if (!shape)
        return table;
    cg_table_add_column(&table, "geom", shape, "");
    cg_package_run(package, "UPDATE gpkg_contents SET srs_id = %d WHERE table_name = %Q", package->srs_id, name);
    cg_package_run(package, "INSERT INTO gpkg_geometry_columns VALUES (%Q, 'geom', %Q, %d, 0, 0)", name, shape,
                   package->srs_id);
    if (bounds.left <= bounds.right)
        cg_package_run(package,
                       "UPDATE gpkg_contents SET min_x = %!.17g, min_y = %!.17g, max_x = %!.17g, max_y = %!.17g"
                       " WHERE table_name = %Q",
                       bounds.left, bounds.bottom, bounds.right, bounds.top, name);
    return table;
}

void cg_table_add_column(cg_package_table *table, const char *name, const char *type, const char *prefix)
{
    char *quoted = sqlite3_mprintf("\"%w\" ", name);
    const char *defined = sqlite3_str_value(table->definition);
    while (quoted && defined && *prefix && strcasestr(defined, quoted)) {
        char *longer = sqlite3_mprintf("\"%s%s", prefix, quoted + 1);
        sqlite3_free(quoted);
        quoted = longer;
    }
    if (!quoted)
        cg_package_fail_for_memory(table->package);
    sqlite3_str_appendf(table->definition, ", %s%s", quoted, type);
    sqlite3_free(quoted);
    table->column_count++;
}

void cg_table_open(cg_package_table *table)
{
    cg_package *package = table->package;
    check(package, sqlite3_str_errcode(table->definition));
    cg_package_run(package, "CREATE TABLE \"%w\" (%s)", table->name, sqlite3_str_value(table->definition));
    sqlite3_str *sql = table->definition;
    sqlite3_str_reset(sql);
    sqlite3_str_appendf(sql, "INSERT INTO \"%w\" VALUES (NULL", table->name);
    for (int i = 0; i < table->column_count; i++)
        sqlite3_str_appendall(sql, ", ?");
    sqlite3_str_appendall(sql, ")");
    check(package, sqlite3_str_errcode(sql));
    if (is_sound(package))
        check(package, sqlite3_prepare_v2(package->db, sqlite3_str_value(sql), -1, &table->insert, NULL));
}

void cg_table_put_text(cg_package_table *table, const char *text)
{
    if (is_sound(table->package))
        check(table->package, sqlite3_bind_text(table->insert, ++table->bound_count, text, -1, SQLITE_STATIC));
}

void cg_table_put_number(cg_package_table *table, double value)
{
    if (!isfinite(value))
        cg_table_put_text(table, NULL);
    else if (is_sound(table->package))
        check(table->package, sqlite3_bind_double(table->insert, ++table->bound_count, value));
}

// The package's header, without an envelope, and then well-known binary; both little-endian, as the protocol is.
void cg_table_put_shape(cg_package_table *table, const double *xy, size_t point_count)
{
    if (point_count == 0 || !is_sound(table->package)) {
        cg_table_put_text(table, NULL);
        return;
    }
    const uint32_t kind_and_count[] = {point_count == 1 ? 1 : 2, (uint32_t)point_count};
    unsigned char header[17] = {'G', 'P', 0, 1, [8] = 1};
    memcpy(header + 4, &table->package->srs_id, sizeof(int32_t));
    memcpy(header + 9, kind_and_count, sizeof kind_and_count);
    const size_t header_bytes = point_count == 1 ? 13 : 17, size_bytes = header_bytes + 2 * point_count * sizeof *xy;
    unsigned char *blob = sqlite3_malloc64(size_bytes);
    if (!blob) {
        cg_package_fail_for_memory(table->package);
        return;
    }
    memcpy(blob, header, header_bytes);
    memcpy(blob + header_bytes, xy, size_bytes - header_bytes);
    check(table->package, sqlite3_bind_blob64(table->insert, ++table->bound_count, blob, size_bytes, sqlite3_free));
}

void cg_table_end_row(cg_package_table *table)
{
    if (is_sound(table->package))
        check(table->package, sqlite3_step(table->insert));
    sqlite3_reset(table->insert);
    table->bound_count = 0;
}

void cg_table_close(cg_package_table *table)
{
    sqlite3_finalize(table->insert);
    sqlite3_free(sqlite3_str_finish(table->definition));
}
