// A study's table on its network's map.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/study/results.h"

#include <stdlib.h>
#include <string.h>

// The links that cause a study's failures get a table of their own.
static cg_status write_with_fixes(cg_map map, cg_map_writer *write, FILE *stream, cg_error *err)
{
    const cJSON *fixes = cg_json_at(map.result, "to_fix"), *fix = NULL;
    const size_t count = (size_t)cJSON_GetArraySize(fixes);
    if (count == 0)
        return write(&map, stream, err);
    const char **ids = (const char **)calloc(count, sizeof *ids);
    double *failures = calloc(count, sizeof *failures);
    const cg_map_column column = {"failures_caused", .values = failures, .worse = CG_WORSE_HIGH};
    map.links = (cg_map_table){.ids = ids, .columns = &column, .column_count = 1};
    for (fix = ids && failures ? fixes->child : NULL; fix; fix = fix->next) {
        ids[map.links.row_count] = cg_member_string(fix, "link");
        failures[map.links.row_count++] = cg_member_number(fix, "failures");
    }
    const cg_status status =
        ids && failures ? write(&map, stream, err) : cg_fail(err, CG_ERR_MEMORY, "no memory for the map");
    free((void *)ids);
    free(failures);
    return status;
}

static cg_status write_map(const cg_study_table *table, cg_map_writer *write, FILE *stream, cg_error *err)
{
    const cg_reply *reply = table->reply;
    cg_map map = {.title = table->title,
                  .source = table->source,
                  .scenario = table->scenario,
                  .epsg = table->epsg,
                  .network = reply->json,
                  .payload = reply->payload,
                  .result = reply->json,
                  .result_payload = reply->payload,
                  .facts = table->facts,
                  .fact_count = table->fact_count,
                  .colour_by = table->rank,
                  .marked_label = cg_member_string(cg_json_at(reply->json, "marked"), "label")};
    cg_map_table *rows = strcmp(table->columns->name, "link") == 0 ? &map.links : &map.nodes;
    *rows = (cg_map_table){.row_count = table->row_count,
                           .ids = table->columns->texts,
                           .columns = table->columns + 1,
                           .column_count = table->column_count - 1};
    map.nodes.marked = cg_study_texts(cg_json_at(reply->json, "marked.nodes"), &map.nodes.marked_count);
    map.links.marked = cg_study_texts(cg_json_at(reply->json, "marked.links"), &map.links.marked_count);
    const cg_status status = map.nodes.marked && map.links.marked
                                 ? write_with_fixes(map, write, stream, err)
                                 : cg_fail(err, CG_ERR_MEMORY, "no memory for the map");
    free((void *)map.nodes.marked);
    free((void *)map.links.marked);
    return status;
}

cg_status cg_study_write_html(const cg_study_table *table, FILE *stream, cg_error *err)
{
    return write_map(table, cg_map_write_html, stream, err);
}

cg_status cg_study_write_geojson(const cg_study_table *table, FILE *stream, cg_error *err)
{
    return write_map(table, cg_map_write_geojson, stream, err);
}

cg_status cg_study_write_geopackage(const cg_study_table *table, FILE *stream, cg_error *err)
{
    return write_map(table, cg_map_write_geopackage, stream, err);
}
