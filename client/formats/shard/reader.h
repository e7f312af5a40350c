// Reads the files that shard.h describes.
#pragma once
#include "client/cli/client.h"

// Takes one message, and may keep it by moving it out and zeroing it. `method` is empty for a result.
typedef cg_status cg_shard_visitor(void *context, const char *method, cg_reply *message, cg_error *err);

// The first message, which the caller releases, also after a failure.
cg_status cg_shard_read_heading(const char *path, cg_reply *heading, cg_error *err);

// Visits the messages between the first and the last, and checks their sum at the end.
cg_status cg_shard_read(const char *path, cg_shard_visitor *visit, void *context, cg_error *err);

cg_status cg_shard_fail_damaged(const char *path, cg_error *err);
