// Plays a batch's shards back. Each holds the result of network.load, then for each request a "part" with the IDs of
// its scenarios and the count of the whole batch, its chunks, and its result.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/summary.h"
#include "client/commands/batch/view.h"
#include "client/commands/merge/merge.h"
#include "proto/array.h"

#include <string.h>

typedef struct merger {
    const char *path, *first_path;
    const cJSON *heading;
    cg_batch_view view;
    cg_part part;
    cg_reply network, result;
} merger;

static cg_status take_part(merger *m, const cg_reply *note, cg_error *err)
{
    const double total = cg_member_number(note->json, "total");
    cg_array ids;
    if (cg_array_open(cg_json_at(note->json, "ids"), note->payload, "ids", &ids, err) != CG_OK || !ids.data ||
        ids.dtype != CG_U8 || !(total >= 1 && total < 1e15) || !cg_part_from_ids(&m->part, ids.data, ids.count))
        return cg_shard_fail_damaged(m->path, err);
    m->view.results.total = (size_t)total;
    return CG_OK;
}

// Daemons of different versions may give different summaries.
static bool has_same_summary(const cJSON *chunk, const cJSON *other)
{
    const cJSON *columns = cg_json_at(chunk, "scenarios"), *others = cg_json_at(other, "scenarios"), *column = NULL;
    cJSON_ArrayForEach (column, columns)
        if (cJSON_GetObjectItemCaseSensitive(others, column->string) == NULL)
            return false;
    return cJSON_GetArraySize(columns) == cJSON_GetArraySize(others);
}

static cg_status take_chunk(merger *m, const cg_reply *chunk, cg_error *err)
{
    const cg_batch_results *results = &m->view.results;
    if (results->heading && !has_same_summary(chunk->json, results->heading))
        return cg_fail(err, CG_ERR_INPUT, "%s and %s have different columns: run every shard with one version of cgd",
                       m->path, m->first_path);
    CG_TRY(cg_batch_view_take(&m->view, &m->part, chunk, err));
    CG_FOR_EACH_OUTPUT (file, &m->view.output)
        if (file->format->write.batch == cg_batch_write_npy && results->column_count == results->summary_count)
            return cg_fail(
                err, CG_ERR_INPUT,
                "the shards hold no values for a .npy file: they were run without --nodes, --links or --fields");
    return CG_OK;
}

static cg_status take(void *context, const char *method, cg_reply *message, cg_error *err)
{
    merger *m = context;
    if (strcmp(method, "part") == 0)
        return take_part(m, message, err);
    if (strcmp(method, "chunk") == 0)
        return take_chunk(m, message, err);
    const bool is_network = cg_json_at(message->json, "handle") != NULL;
    if (is_network && m->network.json)
        return CG_OK;
    cg_reply *kept = is_network ? &m->network : &m->result;
    cg_reply_release(kept);
    *kept = *message;
    *message = (cg_reply){0};
    if (!is_network)
        return cg_overview_add_result(&m->view.overview, kept->json, &m->part, err);
    CG_TRY(cg_batch_results_init(&m->view.results, kept->json, err));
    return cg_heading_copy(m->view.results.base_scenario, m->heading, err);
}

static cg_status merge(merger *m, const cg_shard_set *shards, cg_error *err)
{
    CG_TRY(cg_batch_view_open(&m->view, err));
    for (size_t i = 0; i < shards->count; i++) {
        m->path = shards->paths[i];
        CG_TRY(cg_shard_read(m->path, take, m, err));
    }
    if (!m->result.json || m->view.results.done + m->view.results.count != m->view.results.total)
        return cg_fail(err, CG_ERR_INPUT, "the shards do not hold all %zu scenarios", m->view.results.total);
    return cg_batch_view_finish(&m->view, shards->source, m->result.json, err);
}

cg_status cg_merge_batch(cg_client *client, const cg_shard_set *shards)
{
    merger m = {.first_path = shards->paths[0], .heading = shards->heading, .view.client = client};
    const cg_status status = merge(&m, shards, &client->err);
    cg_batch_view_release(&m.view);
    cg_part_free(&m.part);
    cg_reply_release(&m.network);
    cg_reply_release(&m.result);
    return status;
}
