// Every limit of the daemon. `info` reports them by these names, and `cgd --limit NAME=VALUE` sets them.
#pragma once
#include "base/error.h"

#include <stddef.h>

typedef struct cg_limits {
    size_t message_bytes, payload_bytes, nesting, elements, gunzip_bytes, reply_bytes, unread_bytes;
    size_t connections, queued_jobs, running_jobs, connection_jobs, user_jobs;
    size_t memory_bytes, cache_bytes, device_bytes, shared_bytes, shared_blocks, handles;
    size_t run_seconds, stall_seconds, device_idle_seconds, device_stall_seconds;
} cg_limits;

typedef struct cg_limit {
    const char *name;
    size_t offset;   // in cg_limits
    size_t standard; // 0 where it follows from the machine's memory
    size_t most;
    const char *meaning;
} cg_limit;

extern const cg_limit cg_limit_table[]; // ends with a NULL name

cg_limits cg_limits_default(void);
size_t cg_limits_get(const cg_limits *limits, const cg_limit *limit);

// Applies "NAME=VALUE", where the value may end in K, M or G (powers of 1,024).
cg_status cg_limits_set(cg_limits *limits, const char *setting, cg_error *err);
