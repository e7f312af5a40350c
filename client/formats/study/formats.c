// A study's table as a file.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/formats/csv.h"
#include "client/formats/study/results.h"

#include <stdlib.h>
#include <string.h>

// The conditions and units are columns too, so that the header stays on the first line and files can be stacked.
static void write_conditions(const cJSON *result, bool is_header, FILE *stream)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, cg_json_at(result, "conditions")) {
        if (!cJSON_IsNumber(item))
            continue;
        fputc(',', stream);
        if (is_header)
            cg_csv_write_text(stream, item->string);
        else
            cg_csv_write_number(stream, item->valuedouble);
    }
    if (is_header)
        fputs(",flow_unit,pressure_unit", stream);
    else
        fprintf(stream, ",%s,%s", cg_member_string(cg_json_at(result, "units"), "flow"),
                cg_member_string(cg_json_at(result, "units"), "pressure"));
    cg_heading_write_csv(stream, result, is_header);
    fputc('\n', stream);
}

cg_status cg_study_write_csv(const cg_study_table *table, FILE *stream, cg_error *err)
{
    char *ending = NULL;
    size_t ending_bytes = 0;
    FILE *memory = open_memstream(&ending, &ending_bytes);
    if (memory)
        write_conditions(table->reply->json, false, memory);
    if (!memory || fclose(memory) != 0)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to write CSV");
    for (size_t c = 0; c < table->column_count; c++)
        fprintf(stream, "%s%s", c ? "," : "", table->columns[c].name);
    write_conditions(table->reply->json, true, stream);
    for (size_t row = 0; row < table->row_count; row++) {
        for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++) {
            if (column != table->columns)
                fputc_unlocked(',', stream);
            if (column->values)
                cg_csv_write_number(stream, column->values[row]);
            else if (column->texts[row])
                cg_csv_write_text(stream, column->texts[row]);
        }
        fwrite(ending, 1, ending_bytes, stream);
    }
    free(ending);
    return CG_OK;
}

cg_status cg_study_write_json(const cg_study_table *table, FILE *stream, cg_error *err)
{
    cg_writer writer = {0};
    cg_write_json(&writer, NULL, table->reply->json, table->reply->payload);
    cg_write_finish(&writer);
    const cg_status status = cg_writer_status(&writer);
    if (status == CG_OK)
        fwrite(writer.text.data, 1, writer.text.size, stream);
    cg_writer_free(&writer);
    return status == CG_OK ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory to write JSON");
}

static cg_status write_map(const cg_study_table *table, cg_map_writer *write, FILE *stream, cg_error *err)
{
    const cg_reply *reply = table->reply;
    cg_map map = {.title = table->title,
                  .source = table->source,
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
                                 ? write(&map, stream, err)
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
