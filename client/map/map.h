// Results on a network's map: a self-contained HTML report, GeoJSON or a GeoPackage. The caller describes what it has,
// and everything is borrowed for the length of the call:
//
//     const cg_map_column columns[] = {
//         {"available_flow", .unit = "GPM", .values = flow, .worse = CG_WORSE_LOW, .limit = &required},
//         {"limiting_node", .texts = limiting, .names_nodes = true},
//     };
//     const cg_map map = {.title = "Fire flow", .source = path, .network = loaded.json, .payload = loaded.payload,
//                         .result = reply.json, .result_payload = reply.payload,
//                         .nodes = {.row_count = count, .ids = ids, .columns = columns, .column_count = 2},
//                        , .colour_by = &columns[0]};
//     CG_TRY(cg_map_write_html(&map, stream, err));
//
// The page is client/map/page/: plain HTML, CSS and JavaScript that the build joins and embeds in cgctl. The data is
// compressed and in base64, and the scripts make only text nodes of it, so no ID or title is ever read as markup.
// tests/end_to_end/test_map.c works the page in headless Chromium, where that is installed. Nodes without coordinates
// are placed by stress majorisation.
#pragma once
#include "proto/frame.h"

#include <stdbool.h>
#include <stdio.h>

// The `include` to ask the daemon for, as a list for cg_write_name_list.
#define CG_MAP_INCLUDE "topology,coordinates,values"

// Which end of a column gets the alarming colour and the top of the table.
typedef enum cg_map_worse { CG_WORSE_NEITHER, CG_WORSE_LOW, CG_WORSE_HIGH } cg_map_worse;

typedef struct cg_map_column {
    const char *name;  // as in the CSV, such as "available_flow"; the GeoJSON property
    const char *label; // for people; NULL makes "Available flow" of the name
    const char *unit;  // may be NULL

    // One of these two. NaN and NULL mean no value.
    const double *values;     // [row_count], or [time_count][row_count] for a series
    const char *const *texts; // [row_count]; a column with few different texts can colour the map too

    bool is_series;
    cg_map_worse worse;
    const double *limit;           // NULL, or a threshold: values strictly on its worse side fail, and are marked
    const char *const *categories; // NULL, or the names of the values 0, 1, ..., ending with NULL: {"fail", "pass"}
    bool is_signed;                // a link's flow: coloured and ranked by its size, with arrows for its direction
    bool blank_is_cut_off;         // a junction without a value has no water, which is worse than any value
    bool names_nodes, names_links; // the texts are IDs, and a click goes there
} cg_map_column;

// Rows about nodes, or about links. Elements without a row are drawn grey. Leave it zeroed when there are none.
typedef struct cg_map_table {
    size_t row_count;
    const char *const *ids; // [row_count] in any order; a row with an unknown or repeated ID is left out
    const cg_map_column *columns;
    size_t column_count;
    const char *const *marked; // [marked_count] IDs that get a symbol of their own, with or without a row
    size_t marked_count;
} cg_map_table;

// A line of the conditions and findings: {"Time", "19:00, the peak of demand"}. An empty label continues the last.
typedef struct cg_map_fact {
    const char *label, *text;
} cg_map_fact;

typedef struct cg_map {
    const char *title;     // "Fire flow"
    const char *source;    // the path of the network's file
    const cJSON *scenario; // or NULL: as the user wrote it, for the report's list of changes
    int epsg;              // the code of the coordinates' system, or 0

    // The result of network.load, or the `network` of a job's result, with CG_MAP_INCLUDE; binary or not.
    const cJSON *network;
    cg_payload payload;

    // The job's result, or NULL. Whichever it has of status, backend, device, units, warnings, timing and iterations
    // (residual, microseconds) are shown, and so is its heading. A study's `failing` and `missing` rows lead the table.
    const cJSON *result;
    cg_payload result_payload;
    const char *const *sections; // or NULL: the members of the result that page/sections.js shows; ends with NULL

    const cg_map_fact *facts; // [fact_count]
    size_t fact_count;

    cg_map_table nodes, links;
    const cg_map_column *colour_by; // a column of either table, which also ranks the rows; NULL for the first

    const char *marked_label; // of the tables' marked elements: "Sensor"

    // For series.
    const double *times_s; // [time_count]
    size_t time_count;
    size_t run_time_count; // the times there were before the caller thinned them by cg_map_time_stride; else 0

    // The effort of each hydraulic step, [step_count] each, for a plot; may be left out.
    const double *step_time_s, *step_trials, *step_microseconds;
    size_t step_count;
} cg_map;

// They fail with CG_ERR_MEMORY, or CG_ERR_SYSTEM for a `network` that lacks what CG_MAP_INCLUDE asks for. A GIS
// file gives an element without coordinates a null geometry. Write errors are left in the stream for its owner to find.
typedef cg_status cg_map_writer(const cg_map *map, FILE *stream, cg_error *err);
cg_map_writer cg_map_write_html;
cg_map_writer cg_map_write_geojson;
cg_map_writer cg_map_write_geopackage;

// To bound its size, a map keeps every n-th time of its series and says so; this is n, given the values that all the
// series have at one time. The writers thin by themselves: it is for a caller that cannot hold every time in memory.
size_t cg_map_time_stride(size_t time_count, size_t values_per_time);
