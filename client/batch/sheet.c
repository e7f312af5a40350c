#include "client/batch/sheet.h"
#include "client/json.h"
#include "client/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const groups[] = {"nodes", "links"};

static cg_status list_ids(const cJSON *holder, cg_id_list *lists, cg_error *err)
{
    for (int space = 0; space < 2; space++) {
        const cJSON *list = cg_json_at(cg_json_at(holder, groups[space]), "id"), *id = NULL;
        lists[space].ids = (const char **)calloc((size_t)cJSON_GetArraySize(list) + 1, sizeof(char *));
        if (!lists[space].ids)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for the network's IDs");
        cJSON_ArrayForEach (id, list)
            lists[space].ids[lists[space].count++] = cJSON_IsString(id) ? id->valuestring : "";
    }
    return CG_OK;
}

cg_status cg_sheet_init(cg_sheet *sheet, const cJSON *network, cg_error *err)
{
    *sheet = (cg_sheet){.base_scenario = cJSON_CreateObject()};
    if (!sheet->base_scenario)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
    return list_ids(network, sheet->network_ids, err);
}

void cg_sheet_free(cg_sheet *sheet)
{
    for (int space = 0; space < 2; space++) {
        free((void *)sheet->network_ids[space].ids);
        free((void *)sheet->selected_ids[space].ids);
    }
    cJSON_Delete(sheet->base_scenario);
    cJSON_Delete(sheet->heading);
    free(sheet->times_s);
}

static cg_status keep_heading(cg_sheet *sheet, const cJSON *chunk, cg_error *err)
{
    const cJSON *times = cg_json_at(chunk, "times"), *time = NULL;
    sheet->heading = cJSON_Duplicate(chunk, true);
    sheet->times_s = calloc((size_t)cJSON_GetArraySize(times) + 1, sizeof *sheet->times_s);
    if (!sheet->heading || !sheet->times_s)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
    cJSON_ArrayForEach (time, times)
        sheet->times_s[sheet->time_count++] = time->valueint;
    return list_ids(sheet->heading, sheet->selected_ids, err);
}

static const cg_id_list *words_of(const cg_sheet *sheet, const char *name)
{
    static const char *verdict_words[] = {"solved", "cut_off", "not_converged"};
    static const char *status_words[] = {"closed", "open", "active"};
    static const cg_id_list verdicts = {verdict_words, 3}, statuses = {status_words, 3};
    if (strcmp(name, "min_pressure_node") == 0)
        return &sheet->network_ids[0];
    if (strcmp(name, "max_velocity_link") == 0)
        return &sheet->network_ids[1];
    if (strcmp(name, "verdict") == 0)
        return &verdicts;
    return strcmp(name, "status") == 0 ? &statuses : NULL;
}

static cg_status refuse_chunk(cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "the daemon's results do not fit the scenarios that were sent");
}

static cg_status read_group(cg_sheet *sheet, const cg_reply *chunk, const char *group, const cg_id_list *elements,
                            cg_error *err)
{
    const cJSON *object = cg_json_at(chunk->json, group), *json = NULL;
    cJSON_ArrayForEach (json, object) {
        if (!json->string || strcmp(json->string, "id") == 0)
            continue;
        cg_sheet_column column = {group, json->string, .elements = elements, .words = words_of(sheet, json->string)};
        cg_array *array = &column.array;
        if (sheet->column_count == CG_SHEET_MAX_COLUMNS ||
            cg_array_open(json, chunk->payload, json->string, array, err) != CG_OK ||
            array->count != sheet->count * (elements ? sheet->time_count * elements->count : 1) ||
            (array->count > 0 && !cg_array_in_place(array, array->dtype)))
            return refuse_chunk(err);
        sheet->columns[sheet->column_count++] = column;
    }
    return CG_OK;
}

cg_status cg_sheet_read(cg_sheet *sheet, const cg_part *part, const cg_reply *chunk, cg_error *err)
{
    double first = cg_member_number(chunk->json, "first"), count = cg_member_number(chunk->json, "count");
    if (!(first >= 0 && count >= 1 && first + count <= (double)cg_part_count(part)))
        return refuse_chunk(err);
    if (!sheet->heading)
        CG_TRY(keep_heading(sheet, chunk->json, err));
    sheet->part = part;
    sheet->done += sheet->count;
    sheet->first = (size_t)first;
    sheet->count = (size_t)count;
    sheet->column_count = 0;
    CG_TRY(read_group(sheet, chunk, "scenarios", NULL, err));
    sheet->summary_count = sheet->column_count;
    for (int space = 0; space < 2; space++)
        CG_TRY(read_group(sheet, chunk, groups[space], &sheet->selected_ids[space], err));
    return cg_sheet_find(sheet, "verdict") && cg_sheet_find(sheet, "min_pressure_node") ? CG_OK : refuse_chunk(err);
}

double cg_sheet_value(const cg_sheet_column *column, size_t i)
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

const char *cg_sheet_word(const cg_sheet_column *column, size_t i)
{
    double code = column->words ? cg_sheet_value(column, i) : NAN;
    return code >= 0 && code < (double)column->words->count ? column->words->ids[(size_t)code] : NULL;
}

const cg_sheet_column *cg_sheet_find(const cg_sheet *sheet, const char *name)
{
    for (const cg_sheet_column *column = sheet->columns; column < sheet->columns + sheet->column_count; column++)
        if (strcmp(column->name, name) == 0)
            return column;
    return NULL;
}

double cg_sheet_number(const cg_sheet *sheet, const char *name, size_t row)
{
    const cg_sheet_column *column = cg_sheet_find(sheet, name);
    return column ? cg_sheet_value(column, row) : NAN;
}
