// A study's table as CSV.
#include "client/formats/csv.h"
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/formats/formats.h"
#include "client/formats/study/results.h"

#include <stdlib.h>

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
    for (size_t c = 0; c < table->column_count; c++) {
        fputs(c ? "," : "", stream);
        cg_csv_write_text(stream, table->columns[c].name);
    }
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
