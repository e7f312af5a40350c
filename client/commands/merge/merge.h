// What `cgctl merge` hands to the merger of each kind of job.
#pragma once
#include "client/formats/shard/reader.h"

// Whole, undamaged and of one job.
typedef struct cg_shard_set {
    const char **paths; // [count] in the shards' order
    size_t count;
    const char *title, *source;
    const cJSON *heading; // names the scenario, for cg_heading_copy
} cg_shard_set;

// Each writes --output and prints what the unsharded command would.
cg_status cg_merge_batch(cg_client *client, const cg_shard_set *shards);
cg_status cg_merge_study(cg_client *client, const cg_shard_set *shards);
cg_status cg_merge_sensors(cg_client *client, const cg_shard_set *shards);

// Does that for a study, given its whole result in a binary writer.
cg_status cg_merge_present(cg_client *client, const cg_shard_set *shards, const cg_writer *result);
