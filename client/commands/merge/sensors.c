// Places sensors by the impacts in a study's shards, which are read as they are needed and never held whole.
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/merge/merge.h"
#include "client/commands/studies/study.h"
#include "proto/array.h"
#include "proto/sensors/placement.h"

#include <stdlib.h>
#include <string.h>

typedef struct merger {
    const cg_shard_set *shards;
    cg_reply first; // the result of the first shard, with the sums of all
    cg_sensor_problem problem;
    cg_placement placement;
    cg_writer result;

    // While the shards are read.
    const char *path;
    cg_impact_visitor *visit;
    void *visit_context;
    uint32_t next_block;
    cg_bytes aligned;
} merger;

static cg_status no_memory(cg_error *err)
{
    return cg_fail(err, CG_ERR_MEMORY, "no memory to merge the shards");
}

static void add_up(const cJSON *sums, const cJSON *more)
{
    cJSON *item = NULL;
    cJSON_ArrayForEach (item, sums)
        if (cJSON_IsNumber(item) && item->string && strcmp(item->string, "count") != 0)
            cJSON_SetNumberValue(item, item->valuedouble + cg_member_number(more, item->string));
}

static cg_status take_result(void *context, const char *method, cg_reply *message, cg_error *err)
{
    (void)err;
    merger *m = context;
    if (*method)
        return CG_OK;
    if (m->first.json) {
        add_up(cg_json_at(m->first.json, "timing"), cg_json_at(message->json, "timing"));
        add_up(cg_json_at(m->first.json, "iterations"), cg_json_at(message->json, "iterations"));
    } else {
        m->first = *message;
        *message = (cg_reply){0};
    }
    return CG_OK;
}

static cg_status take_chunk(void *context, const char *method, cg_reply *message, cg_error *err)
{
    merger *m = context;
    cg_array impacts;
    if (!*method)
        return CG_OK;
    if (cg_array_open(cg_json_at(message->json, "impacts"), message->payload, "impacts", &impacts, err) != CG_OK ||
        !cg_array_in_place(&impacts, CG_U8))
        return cg_shard_fail_damaged(m->path, err);
    m->aligned.size = 0;
    cg_bytes_append(&m->aligned, impacts.data, impacts.count);
    if (m->aligned.status != CG_OK)
        return no_memory(err);
    for (size_t at = 0; at < impacts.count;) {
        const cg_impact_record *record = (const cg_impact_record *)(m->aligned.data + at);
        if (!cg_impact_record_is_sound(&m->problem, record, impacts.count - at) || record->block != m->next_block++)
            return cg_shard_fail_damaged(m->path, err);
        CG_TRY(m->visit(m->visit_context, record, err));
        at += record->word_count * sizeof(uint32_t);
    }
    return CG_OK;
}

static cg_status read_impacts(void *context, cg_impact_visitor *visit, void *visit_context, cg_error *err)
{
    merger *m = context;
    m->visit = visit;
    m->visit_context = visit_context;
    m->next_block = 0;
    for (size_t i = 0; i < m->shards->count; i++)
        CG_TRY(cg_shard_read(m->path = m->shards->paths[i], take_chunk, m, err));
    return m->next_block == (uint32_t)cg_sensor_block_count(&m->problem) ? CG_OK : cg_shard_fail_damaged(m->path, err);
}

static bool is_kept(const char *key, const cg_arguments *arguments)
{
    if (strcmp(key, "nodes") == 0 || strcmp(key, "links") == 0)
        return cg_study_needs_network(arguments);
    return strcmp(key, "problem") != 0 && strcmp(key, "summary") != 0;
}

static cg_status merge(merger *m, cg_client *client, cg_error *err)
{
    for (size_t i = 0; i < m->shards->count; i++)
        CG_TRY(cg_shard_read(m->shards->paths[i], take_result, m, err));
    if (!cg_sensor_problem_read(cg_json_at(m->first.json, "problem"), &m->problem))
        return cg_shard_fail_damaged(m->shards->paths[0], err);
    CG_TRY(cg_placement_make(&m->problem, read_impacts, m, &(cg_task){0}, &m->placement, err));
    const cJSON *member = NULL;
    cg_write_object(&m->result, NULL);
    CG_TRY(cg_placement_write(&m->result, &m->placement, err));
    cJSON_ArrayForEach (member, m->first.json)
        if (is_kept(member->string, &client->arguments))
            cg_write_json(&m->result, member->string, member, m->first.payload);
    cg_write_end(&m->result);
    return cg_merge_present(client, m->shards, &m->result);
}

cg_status cg_merge_sensors(cg_client *client, const cg_shard_set *shards)
{
    merger m = {.shards = shards, .result.binary = true};
    const cg_status status = merge(&m, client, &client->err);
    cg_writer_free(&m.result);
    cg_bytes_free(&m.aligned);
    cg_placement_release(&m.placement);
    free((void *)m.problem.source_ids);
    free((void *)m.problem.site_ids);
    cg_reply_release(&m.first);
    return status;
}
