#include "client/formats/batch/results.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const groups[] = {"nodes", "links"};

static cg_status list_ids(const cJSON *holder, cg_name_list *lists, cg_error *err)
{
    for (int space = 0; space < 2; space++) {
        const cJSON *list = cg_json_at(cg_json_at(holder, groups[space]), "id"), *id = NULL;
        const char **ids = (const char **)calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof *ids);
        if (!ids)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the network's IDs");
        lists[space].ids = ids;
        cJSON_ArrayForEach (id, list)
            ids[lists[space].count++] = cJSON_IsString(id) ? id->valuestring : "";
    }
    return CG_OK;
}

cg_status cg_batch_results_init(cg_batch_results *results, const cJSON *network, cg_error *err)
{
    *results = (cg_batch_results){.base_scenario = cJSON_CreateObject()};
    if (!results->base_scenario)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
    return list_ids(network, results->network_ids, err);
}

void cg_batch_results_free(cg_batch_results *results)
{
    for (int space = 0; space < 2; space++) {
        free((void *)results->network_ids[space].ids);
        free((void *)results->selected_ids[space].ids);
    }
    cJSON_Delete(results->base_scenario);
    cJSON_Delete(results->heading);
    free(results->times_s);
}

static cg_status keep_heading(cg_batch_results *results, const cJSON *chunk, cg_error *err)
{
    const cJSON *times = cg_json_at(chunk, "times"), *time = NULL;
    results->heading = cJSON_Duplicate(chunk, true);
    results->times_s = calloc((size_t)cJSON_GetArraySize(times) + 1, sizeof *results->times_s);
    if (!results->heading || !results->times_s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
    cJSON_ArrayForEach (time, times)
        results->times_s[results->time_count++] = time->valueint;
    return list_ids(results->heading, results->selected_ids, err);
}

static const cg_name_list *words_of(const cg_batch_results *results, const char *name)
{
    static const cg_name_list verdicts = {cg_verdict_words, CG_VERDICT_WORDS};
    static const cg_name_list statuses = {cg_link_status_words, CG_LINK_STATUS_WORDS};
    const char *last_word = strrchr(name, '_');
    if (last_word && strcmp(last_word, "_node") == 0)
        return &results->network_ids[0];
    if (strcmp(name, "max_velocity_link") == 0)
        return &results->network_ids[1];
    if (strcmp(name, "verdict") == 0)
        return &verdicts;
    return strcmp(name, "status") == 0 ? &statuses : NULL;
}

static cg_status refuse_chunk(cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "the daemon's results do not fit the scenarios that were sent");
}

static cg_status read_group(cg_batch_results *results, const cg_reply *chunk, const char *group,
                            const cg_name_list *elements, cg_error *err)
{
    const cJSON *object = cg_json_at(chunk->json, group), *json = NULL;
    cJSON_ArrayForEach (json, object) {
        if (!json->string || strcmp(json->string, "id") == 0)
            continue;
        cg_chunk_column column = {group, json->string, .elements = elements, .words = words_of(results, json->string)};
        cg_array *array = &column.array;
        if (results->column_count == CG_BATCH_MAX_COLUMNS ||
            cg_array_open(json, chunk->payload, json->string, array, err) != CG_OK ||
            array->count != results->count * (elements ? results->time_count * elements->count : 1) ||
            (array->count > 0 && !cg_array_in_place(array, array->dtype)))
            return refuse_chunk(err);
        results->columns[results->column_count++] = column;
    }
    return CG_OK;
}

cg_status cg_batch_results_read(cg_batch_results *results, const cg_part *part, const cg_reply *chunk, cg_error *err)
{
    double first = cg_member_number(chunk->json, "first"), count = cg_member_number(chunk->json, "count");
    if (!(first >= 0 && count >= 1 && first + count <= (double)cg_part_count(part)))
        return refuse_chunk(err);
    if (!results->heading)
        CG_TRY(keep_heading(results, chunk->json, err));
    results->part = part;
    results->done += results->count;
    results->first = (size_t)first;
    results->count = (size_t)count;
    const size_t earlier_column_count = results->column_count;
    results->column_count = 0;
    CG_TRY(read_group(results, chunk, "scenarios", NULL, err));
    results->summary_count = results->column_count;
    for (int space = 0; space < 2; space++)
        CG_TRY(read_group(results, chunk, groups[space], &results->selected_ids[space], err));
    if (results->done > 0 && results->column_count != earlier_column_count) // they would not stand under the header
        return refuse_chunk(err);
    return cg_batch_results_find(results, "verdict") && cg_batch_results_find(results, "min_pressure_node")
               ? CG_OK
               : refuse_chunk(err);
}

double cg_chunk_column_value(const cg_chunk_column *column, size_t i)
{
    const void *data = column->array.data;
    switch (column->array.dtype) {
    case CG_F64:
        return ((const double *)data)[i];
    case CG_F32:
        return ((const float *)data)[i];
    case CG_I32:
        return ((const int32_t *)data)[i] < 0 ? NAN : (double)((const int32_t *)data)[i];
    default:
        return ((const uint8_t *)data)[i] == UINT8_MAX ? NAN : (double)((const uint8_t *)data)[i];
    }
}

const char *cg_chunk_column_word(const cg_chunk_column *column, size_t i)
{
    double code = column->words ? cg_chunk_column_value(column, i) : NAN;
    return code >= 0 && code < (double)column->words->count ? column->words->ids[(size_t)code] : NULL;
}

const cg_chunk_column *cg_batch_results_find(const cg_batch_results *results, const char *name)
{
    for (const cg_chunk_column *column = results->columns; column < results->columns + results->column_count; column++)
        if (strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

double cg_batch_results_number(const cg_batch_results *results, const char *name, size_t row)
{
    const cg_chunk_column *column = cg_batch_results_find(results, name);
    return column ? cg_chunk_column_value(column, row) : NAN;
}
