#include "client/formats/study/results.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "proto/array.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the study's table");
}

const char **cg_study_texts(const cJSON *list, size_t *count)
{
    const char **texts = (const char **)calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof *texts);
    *count = 0;
    for (const cJSON *item = texts && list ? list->child : NULL; item; item = item->next)
        texts[(*count)++] = cJSON_GetStringValue(item);
    return texts;
}

static cg_status read_values(const cJSON *json, cg_payload payload, cg_map_column *column, size_t *count, cg_error *err)
{
    if (cJSON_IsArray(json)) {
        column->texts = cg_study_texts(json, count);
        return column->texts ? CG_OK : no_memory(err);
    }
    cg_array array;
    CG_TRY(cg_array_open(json, payload, column->name, &array, err));
    *count = array.count;
    double *values = calloc(array.count + 1, sizeof *values);
    column->values = values;
    return values ? cg_array_to_doubles(&array, column->name, values, err) : no_memory(err);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static cg_status read_column(cg_study_table *table, const cJSON *json, cg_error *err)
{
    const cJSON *result = table->reply->json, *rank = cg_json_at(result, "rank");
    cg_map_column *column = &table->columns[table->column_count++];
    column->name = json->string;
    column->unit = cJSON_GetStringValue(cg_json_at(cg_json_at(result, "unit_of"), column->name));
    size_t count = 0;
    CG_TRY(read_values(json, table->reply->payload, column, &count, err));
    if (column == table->columns)
        table->row_count = count;
    if (count != table->row_count)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent columns of different lengths");
    column->names_nodes = column->texts && ends_with(column->name, "_node");
    column->names_links = column->texts && ends_with(column->name, "_link");
    if (column->values && strcmp(column->name, cg_member_string(rank, "column")) == 0) {
        column->worse = strcmp(cg_member_string(rank, "worst"), "high") == 0 ? CG_WORSE_HIGH : CG_WORSE_LOW;
        table->rank_limit = cg_member_number(rank, "limit");
        column->limit = isnan(table->rank_limit) ? NULL : &table->rank_limit;
        table->rank = column;
    }
    return CG_OK;
}

__attribute__((format(printf, 3, 4))) static void append(cg_study_table *table, size_t fact, const char *format, ...)
{
    char *text = table->fact_texts[fact];
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof table->fact_texts[fact] - length, format, arguments);
    va_end(arguments);
}

static void add_fact(cg_study_table *table, const char *label, const char *text)
{
    if (*text && table->fact_count < CG_STUDY_FACTS)
        table->facts[table->fact_count++] = (cg_map_fact){label, text};
}

static void read_facts(cg_study_table *table)
{
    enum { TIME, DEMAND, SETTINGS };
    const cJSON *result = table->reply->json, *conditions = cg_json_at(result, "conditions");
    const cJSON *units = cg_json_at(result, "unit_of"), *demand = cg_json_at(conditions, "total_demand");
    const double duration_s = cg_member_number(conditions, "duration");
    const double multiplier = cg_member_number(conditions, "demand_multiplier");
    append(table, TIME, "%s", cg_clock_text(cg_member_number(conditions, "time")).text);
    if (strcmp(cg_member_string(conditions, "at"), "peak") == 0)
        append(table, TIME, ", the peak of demand");
    if (duration_s > 0)
        append(table, TIME, ", and on for %s", cg_clock_text(duration_s).text);
    append(table, DEMAND, "%.6g %s in all", cJSON_GetNumberValue(demand), cg_member_string(units, "total_demand"));
    if (multiplier != 1)
        append(table, DEMAND, ", with a multiplier of %g", multiplier);
    // The study's own thresholds follow those that every study has.
    for (const cJSON *item = demand ? demand->next : NULL; item; item = item->next) {
        const char *unit = cg_member_string(units, item->string);
        append(table, SETTINGS, "%s%s %.10g%s%s", item == demand->next ? "" : ", ", item->string, item->valuedouble,
               *unit ? " " : "", unit);
    }
    for (char *c = table->fact_texts[SETTINGS]; (c = strchr(c, '_'));)
        *c = ' ';
    add_fact(table, "At", table->fact_texts[TIME]);
    add_fact(table, "Demand", table->fact_texts[DEMAND]);
    add_fact(table, "Settings", table->fact_texts[SETTINGS]);
    const cJSON *line = NULL;
    cJSON_ArrayForEach (line, cg_json_at(result, "summary"))
        add_fact(table, cg_member_string(line, "label"), cg_member_string(line, "text"));
}

cg_status cg_study_columns_read(cg_study_table *table, const cg_reply *reply, const char *name, cg_error *err)
{
    const cJSON *columns = cg_json_at(reply->json, name);
    table->reply = reply;
    table->columns = calloc((size_t)cJSON_GetArraySize(columns) + 1, sizeof *table->columns);
    if (!table->columns)
        return no_memory(err);
    for (const cJSON *json = cJSON_IsObject(columns) ? columns->child : NULL; json; json = json->next)
        CG_TRY(read_column(table, json, err));
    return CG_OK;
}

cg_status cg_study_table_read(cg_study_table *table, const cg_reply *reply, cg_error *err)
{
    CG_TRY(cg_study_columns_read(table, reply, "table", err));
    if (!table->rank || !table->columns->texts)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon's result is not a study's table");
    read_facts(table);
    return CG_OK;
}

const cg_map_column *cg_study_find_column(const cg_study_table *table, const char *name)
{
    for (const cg_map_column *column = table->columns; column < table->columns + table->column_count; column++)
        if (strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

void cg_study_table_release(cg_study_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free((void *)table->columns[i].values);
        free((void *)table->columns[i].texts);
    }
    free(table->columns);
    *table = (cg_study_table){0};
}
