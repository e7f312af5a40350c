#include "rpc/limits.h"

#include "base/allowance.h"

#include <stdlib.h>
#include <string.h>

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define HUGE_SIZE ((size_t)1 << 48)
#define NAMED(field) #field, offsetof(cg_limits, field)

const cg_limit cg_limit_table[] = {
    {NAMED(message_bytes), 512 * MIB, HUGE_SIZE, "one line of JSON"},
    {NAMED(payload_bytes), 4 * GIB, HUGE_SIZE, "one binary payload"},
    {NAMED(nesting), 32, 500, "depth of objects and lists in a message"},
    {NAMED(elements), 16 * MIB, HUGE_SIZE, "JSON values in a message"},
    {NAMED(gunzip_bytes), GIB, HUGE_SIZE, "a gzipped file once expanded"},
    {NAMED(reply_bytes), GIB, HUGE_SIZE, "one reply or chunk"},
    {NAMED(unread_bytes), 32 * MIB, HUGE_SIZE, "output that a client may leave unread before its jobs wait"},
    {NAMED(connections), 1024, MIB, "open connections, on each of the Unix socket and TCP"},
    {NAMED(queued_jobs), 4096, MIB, "unanswered requests of one connection"},
    {NAMED(running_jobs), 128, 4096, "jobs running at once"},
    {NAMED(connection_jobs), 16, 4096, "jobs running at once for one connection"},
    {NAMED(user_jobs), 64, 4096, "jobs running at once for one user"},
    {NAMED(memory_bytes), 0, HUGE_SIZE, "messages, running jobs, unread output and simulations, in all"},
    {NAMED(cache_bytes), 0, HUGE_SIZE, "loaded models, in all"},
    {NAMED(device_bytes), 1024 * GIB, HUGE_SIZE, "GPU memory; never over four fifths of what was free at the start"},
    {NAMED(shared_bytes), 4096 * GIB, HUGE_SIZE, "addresses of the memory that clients share, in all"},
    {NAMED(shared_blocks), 8192, MIB, "blocks of that memory, in all; one on the card counts as 16"},
    {NAMED(handles), 4096, MIB, "handles kept; the one used longest ago makes way"},
    {NAMED(run_seconds), 3600, GIB, "run time of one job"},
    {NAMED(stall_seconds), 60, GIB, "silence in the middle of a message, or of a reader while memory is short"},
    {NAMED(device_idle_seconds), 60, GIB, "time without a GPU job, after which its memory is given back"},
    {NAMED(device_stall_seconds), 300, GIB, "silence of the GPU, after which systemd's watchdog is not fed"},
    {0},
};

static void put(cg_limits *limits, const cg_limit *limit, size_t value)
{
    memcpy((char *)limits + limit->offset, &value, sizeof value);
}

size_t cg_limits_get(const cg_limits *limits, const cg_limit *limit)
{
    size_t value = 0;
    memcpy(&value, (const char *)limits + limit->offset, sizeof value);
    return value;
}

cg_limits cg_limits_default(void)
{
    cg_limits limits = {0};
    for (const cg_limit *limit = cg_limit_table; limit->name; limit++)
        put(&limits, limit, limit->standard);
    size_t memory_mib = cg_allowed_memory_bytes("") / MIB;
    limits.memory_bytes = memory_mib / 2 * MIB;
    limits.cache_bytes = memory_mib / 4 * MIB;

    // Under `ulimit -v` each job's stack counts in full, so an eighth of the room is theirs.
    enum { LEAST_JOBS = 4, STACK_MIB = 8 };
    size_t stacks = cg_allowed_mapping_bytes() / 8 / (STACK_MIB * MIB);
    if (stacks < limits.running_jobs) {
        limits.running_jobs = stacks > LEAST_JOBS ? stacks : LEAST_JOBS;
        limits.user_jobs = limits.running_jobs / 2;
    }
    if (cg_allowed_mapping_bytes() / 8 < limits.shared_bytes) // so does a client's memory
        limits.shared_bytes = cg_allowed_mapping_bytes() / 8;
    return limits;
}

cg_status cg_limits_set(cg_limits *limits, const char *setting, cg_error *err)
{
    size_t length = strcspn(setting, "=");
    const cg_limit *limit = cg_limit_table;
    while (limit->name && !(strlen(limit->name) == length && memcmp(limit->name, setting, length) == 0))
        limit++;
    if (!limit->name)
        return cg_fail(err, CG_ERR_INPUT, "there is no limit named '%.*s'", (int)length, setting);

    static const char suffixes[] = "KMG";
    char *end = NULL;
    size_t value = strtoull(setting + length + (setting[length] == '='), &end, 10);
    const char *suffix = *end ? strchr(suffixes, *end) : NULL;
    int shift = suffix ? 10 * (int)(suffix - suffixes + 1) : 0;
    if (end[suffix != NULL] != '\0' || value == 0 || value > limit->most >> shift)
        return cg_fail(err, CG_ERR_INPUT, "'%s': expected %s=N, with N a whole number from 1 to %zu", setting,
                       limit->name, limit->most);
    put(limits, limit, value << shift);
    return CG_OK;
}
