// A review as a map, or as JSON or CSV.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/formats/csv.h"
#include "client/formats/formats.h"
#include "client/formats/review/review.h"
#include "client/formats/search/page.h"

#include <stdlib.h>
#include <string.h>

const char *cg_review_unit(const cJSON *result, const char *column)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(column, ":"), column);
    return cJSON_GetStringValue(cg_json_at(cg_json_at(result, "unit_of"), name));
}

static cg_status read_table(const cg_review *review, const char *name, cg_study_table *table, cg_error *err)
{
    *table = (cg_study_table){.title = review->title, .source = review->source};
    CG_TRY(cg_study_columns_read(table, review->reply, name, err));
    for (size_t c = 0; c < table->column_count; c++)
        table->columns[c].unit = cg_review_unit(review->reply->json, table->columns[c].name);
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, cg_json_at(review->reply->json, "summary"))
        if (table->fact_count < CG_STUDY_FACTS)
            table->facts[table->fact_count++] =
                (cg_map_fact){cg_member_string(line, "label"), cg_member_string(line, "text")};
    return CG_OK;
}

static cg_map_table map_rows(const cg_study_table *table)
{
    if (table->column_count == 0)
        return (cg_map_table){0};
    return (cg_map_table){.row_count = table->row_count,
                          .ids = table->columns->texts,
                          .columns = table->columns + 1,
                          .column_count = table->column_count - 1};
}

static cg_status draw(const cg_review *review, const cg_study_table *nodes, const cg_study_table *links,
                      cg_map_writer *write, FILE *stream, cg_error *err)
{
    const cg_reply *reply = review->reply;
    cg_map map = {.title = review->title,
                  .source = review->source,
                  .network = reply->json,
                  .payload = reply->payload,
                  .result = reply->json,
                  .result_payload = reply->payload,
                  .epsg = review->epsg,
                  .sections = review->sections,
                  .facts = nodes->facts,
                  .fact_count = nodes->fact_count,
                  .nodes = map_rows(nodes),
                  .links = map_rows(links),
                  .colour_by = nodes->rank,
                  .marked_label = cg_member_string(cg_json_at(reply->json, "marked"), "label")};
    const char **marked = cg_study_texts(cg_json_at(reply->json, "marked.links"), &map.links.marked_count);
    map.links.marked = marked;
    const cg_status status = marked ? write(&map, stream, err) : cg_fail(err, CG_ERR_MEMORY, "no memory for the map");
    free((void *)marked);
    return status;
}

// For a file that could not be read, and so has no map.
static void write_plain_page(const cg_study_table *table, FILE *stream)
{
    const cJSON *finding = NULL;
    cg_page_begin(table, "", stream);
    fputs("<h2>Errors</h2><table class=rows>\n", stream);
    cJSON_ArrayForEach (finding, cg_json_at(table->reply->json, "findings")) {
        const double line = cg_member_number(finding, "line");
        fprintf(stream, line > 0 ? "<tr><td>Line %.0f" : "<tr><td>", line);
        cg_page_element(stream, "<td>", cg_member_string(finding, "message"), "\n");
    }
    fputs("</table>\n", stream);
    cg_page_end(stream);
}

static cg_status write_map(const cg_review *review, cg_map_writer *write, FILE *stream, cg_error *err)
{
    cg_study_table nodes = {0}, links = {0};
    cg_status status = read_table(review, "node_table", &nodes, err);
    if (status == CG_OK)
        status = read_table(review, "link_table", &links, err);
    if (status == CG_OK && (cg_json_at(review->reply->json, "nodes") || write == cg_map_write_geopackage))
        status = draw(review, &nodes, &links, write, stream, err);
    else if (status == CG_OK && write == cg_map_write_html)
        write_plain_page(&nodes, stream);
    else if (status == CG_OK)
        fputs("{\"type\":\"FeatureCollection\",\"features\":[]}\n", stream);
    cg_study_table_release(&nodes);
    cg_study_table_release(&links);
    return status;
}

cg_status cg_review_write_html(const cg_review *review, FILE *stream, cg_error *err)
{
    return write_map(review, cg_map_write_html, stream, err);
}

cg_status cg_review_write_geojson(const cg_review *review, FILE *stream, cg_error *err)
{
    return write_map(review, cg_map_write_geojson, stream, err);
}

cg_status cg_review_write_geopackage(const cg_review *review, FILE *stream, cg_error *err)
{
    return write_map(review, cg_map_write_geopackage, stream, err);
}

cg_status cg_review_write_json(const cg_review *review, FILE *stream, cg_error *err)
{
    return cg_study_write_json(&(cg_study_table){.reply = review->reply}, stream, err);
}

// A row for each element of each finding.
static void write_findings(const cJSON *findings, FILE *stream)
{
    static const char *const texts[] = {"severity", "code", "kind", "message"};
    const cJSON *finding = NULL;
    fputs("severity,code,kind,message,line,id\n", stream);
    cJSON_ArrayForEach (finding, findings) {
        const cJSON *id = cJSON_GetArrayItem(cg_json_at(finding, "ids"), 0);
        do {
            for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
                cg_csv_write_text(stream, cg_member_string(finding, texts[i]));
                fputc(',', stream);
            }
            cg_csv_write_number(stream, cg_member_number(finding, "line"));
            fputc(',', stream);
            cg_csv_write_text(stream, id && cJSON_IsString(id) ? id->valuestring : "");
            fputc('\n', stream);
        } while (id && (id = id->next));
    }
}

cg_status cg_review_write_csv(const cg_review *review, FILE *stream, cg_error *err)
{
    const cJSON *findings = cg_json_at(review->reply->json, "findings");
    if (findings) {
        write_findings(findings, stream);
        return CG_OK;
    }
    cg_study_table nodes = {0};
    cg_status status = read_table(review, "node_table", &nodes, err);
    if (status == CG_OK)
        status = cg_study_write_csv(&nodes, stream, err);
    cg_study_table_release(&nodes);
    return status;
}
