#include "client/formats/run/results.h"
#include "client/cli/json.h"
#include "client/cli/output/output.h"
#include "proto/array.h"
#include "proto/codes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *const cg_run_group_names[CG_RUN_COUNT] = {"nodes", "links", "steps", "trials"};

static cg_status fail_to_spool(cg_error *err)
{
    return cg_fail(err, CG_ERR_SYSTEM, "cannot keep the results in a temporary file: %s; TMPDIR names another folder",
                   strerror(errno));
}

static cg_status fail_for_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory for the results");
}

static cg_status spool_array(cg_run_column *column, const cJSON *json, cg_payload payload, cg_error *err)
{
    cg_array array;
    CG_TRY(cg_array_open(json, payload, json->string, &array, err));
    size_t width = array.shape.rank == 2 ? array.shape.size[1] : 1;
    if (!column->spool) {
        snprintf(column->name, sizeof column->name, "%s", json->string);
        column->dtype = array.dtype;
        column->width = width;
        column->row = calloc(width + 1, sizeof *column->row);
        if (!column->row)
            return fail_for_memory(err);
        CG_TRY(cg_spool_open(&column->spool, err));
    }
    bool is_known_type = array.dtype == CG_F64 || array.dtype == CG_I32 || array.dtype == CG_U8;
    if (array.list || !is_known_type || array.dtype != column->dtype || width != column->width)
        return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent '%s' in an unexpected form", column->name);
    column->row_count += array.shape.size[0];
    if (array.count > 0 && fwrite(array.data, cg_dtype_bytes(array.dtype), array.count, column->spool) != array.count)
        return fail_to_spool(err);
    return CG_OK;
}

static size_t find_column(const cg_results *results, cg_run_group group, const char *name)
{
    size_t i = 0;
    while (i < results->column_count &&
           (results->columns[i].group != group || strcmp(results->columns[i].name, name) != 0))
        i++;
    return i;
}

static cg_status spool_group(cg_results *results, cg_run_group group, const cg_reply *chunk, cg_error *err)
{
    const cJSON *arrays = cJSON_GetObjectItemCaseSensitive(chunk->json, cg_run_group_names[group]);
    const cJSON *array = NULL;
    cJSON_ArrayForEach (array, arrays) {
        if (!array->string || strcmp(array->string, "id") == 0)
            continue;
        size_t i = find_column(results, group, array->string);
        if (i == CG_RUN_MAX_COLUMNS)
            return cg_fail(err, CG_ERR_SYSTEM, "the daemon sent more fields than this cgctl can hold");
        if (i == results->column_count)
            results->columns[results->column_count++].group = group;
        CG_TRY(spool_array(&results->columns[i], array, chunk->payload, err));
    }
    return CG_OK;
}

static cg_status spool_events(cg_results *results, const cJSON *events, cg_error *err)
{
    if (!results->events)
        CG_TRY(cg_spool_open(&results->events, err));
    cg_writer lines = {0};
    const cJSON *event = NULL;
    cJSON_ArrayForEach (event, events) {
        lines.has_value = false;
        cg_write_json(&lines, NULL, event, (cg_payload){0});
        cg_bytes_append(&lines.text, "\n", 1);
    }
    cg_status status = cg_writer_status(&lines) == CG_OK ? CG_OK : fail_for_memory(err);
    if (status == CG_OK && lines.text.size > 0 && fwrite(lines.text.data, lines.text.size, 1, results->events) != 1)
        status = fail_to_spool(err);
    cg_writer_free(&lines);
    return status;
}

static cg_status spool_chunk(void *context, const cg_reply *chunk, cg_error *err)
{
    cg_results *results = context;
    const cJSON *times = cJSON_GetObjectItemCaseSensitive(chunk->json, "times");
    if (times)
        CG_TRY(spool_array(&results->times, times, chunk->payload, err));
    for (cg_run_group group = 0; group < CG_RUN_COUNT; group++)
        CG_TRY(spool_group(results, group, chunk, err));
    const cJSON *events = cJSON_GetObjectItemCaseSensitive(chunk->json, "events");
    return events ? spool_events(results, events, err) : CG_OK;
}

static cg_status index_ids(cg_results *results, cg_run_group group, cg_error *err)
{
    const cJSON *ids = cg_results_item(results, group == CG_RUN_NODES ? "nodes.id" : "links.id");
    results->ids[group] = (const char **)calloc((size_t)cJSON_GetArraySize(ids) + 1, sizeof(const char *));
    if (!results->ids[group])
        return fail_for_memory(err);
    const cJSON *id = NULL;
    cJSON_ArrayForEach (id, ids)
        results->ids[group][results->id_count[group]++] = cJSON_IsString(id) ? id->valuestring : "";
    return CG_OK;
}

static cg_status finish_spools(cg_results *results, cg_error *err)
{
    if ((results->times.spool && fflush(results->times.spool) != 0) ||
        (results->events && fflush(results->events) != 0))
        return fail_to_spool(err);
    for (size_t i = 0; i < results->column_count; i++) {
        const cg_run_column *c = &results->columns[i];
        if (fflush(c->spool) != 0)
            return fail_to_spool(err);
        if (c->group <= CG_RUN_LINKS &&
            (c->width != results->id_count[c->group] || c->row_count != results->times.row_count))
            return cg_fail(err, CG_ERR_SYSTEM, "the daemon's '%s' does not match its IDs and times", c->name);
    }
    return CG_OK;
}

cg_status cg_results_receive(cg_results *results, cg_client *client)
{
    cg_error *err = &client->err;
    CG_TRY(cg_client_call(client, &(cg_chunk_reader){spool_chunk, results}, &results->reply));
    cJSON *result = cJSON_GetObjectItemCaseSensitive(results->reply.root, "result");
    CG_TRY(cg_json_expand(cJSON_GetObjectItemCaseSensitive(result, "iterations"), results->reply.payload, err));
    CG_TRY(index_ids(results, CG_RUN_NODES, err));
    CG_TRY(index_ids(results, CG_RUN_LINKS, err));
    return finish_spools(results, err);
}

static void release_column(cg_run_column *column)
{
    if (column->spool)
        fclose(column->spool);
    free(column->row);
}

void cg_results_release(cg_results *results)
{
    release_column(&results->times);
    for (size_t i = 0; i < results->column_count; i++)
        release_column(&results->columns[i]);
    if (results->events)
        fclose(results->events);
    free((void *)results->ids[CG_RUN_NODES]);
    free((void *)results->ids[CG_RUN_LINKS]);
    cg_reply_release(&results->reply);
}

const cJSON *cg_results_item(const cg_results *results, const char *path)
{
    return cg_json_at(results->reply.json, path);
}

const char *cg_field_unit(cg_field field, const cJSON *units)
{
    const char *member = cg_field_unit_member(field);
    return member ? cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(units, member)) : cg_field_fixed_unit(field);
}

const cg_run_column *cg_results_column(const cg_results *results, cg_run_group group, const char *name)
{
    size_t i = find_column(results, group, name);
    return i < results->column_count ? &results->columns[i] : NULL;
}

cg_results cg_results_with_usual_fields(const cg_results *results)
{
    cg_results usual = *results;
    usual.column_count = 0;
    for (const cg_run_column *column = results->columns; column < results->columns + results->column_count; column++)
        if (column->group != CG_RUN_LINKS || strcmp(column->name, "flow") == 0 || strcmp(column->name, "status") == 0)
            usual.columns[usual.column_count++] = *column;
    return usual;
}

// A spool that cannot be rewound fails the next read.
static void start_over(FILE *spool)
{
    if (spool)
        (void)fseek(spool, 0, SEEK_SET);
}

void cg_results_rewind(cg_results *results)
{
    start_over(results->times.spool);
    start_over(results->events);
    for (size_t i = 0; i < results->column_count; i++)
        start_over(results->columns[i].spool);
}

cg_status cg_run_column_read_row(cg_run_column *column, cg_error *err)
{
    if (fread(column->row, cg_dtype_bytes(column->dtype), column->width, column->spool) != column->width)
        return fail_to_spool(err);
    // Narrower types are widened in place, from the end.
    const unsigned char *bytes = (const unsigned char *)column->row;
    for (size_t i = column->width; column->dtype != CG_F64 && i-- > 0;) {
        int32_t value = bytes[i];
        if (column->dtype == CG_I32)
            memcpy(&value, bytes + i * sizeof value, sizeof value);
        column->row[i] = value;
    }
    return CG_OK;
}

cg_status cg_results_read_row(cg_results *results, cg_error *err)
{
    for (size_t i = 0; i < results->column_count; i++)
        if (results->columns[i].group <= CG_RUN_LINKS)
            CG_TRY(cg_run_column_read_row(&results->columns[i], err));
    return cg_run_column_read_row(&results->times, err);
}

const char *cg_link_status_name(double code)
{
    return cg_link_status_words[code >= 0 && code < CG_LINK_STATUS_WORDS ? (int)code : CG_LINK_STATUS_WORDS - 1];
}
