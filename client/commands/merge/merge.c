// `cgctl merge`. Every shard is checked before anything is written.
#include "client/commands/merge/merge.h"

#include "client/cli/json.h"
#include "client/cli/output/output.h"
#include "client/cli/output/overwrite.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/map/crs.h"
#include "proto/shard.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { RANGES_SHOWN = 12 };

typedef struct merge {
    cg_client *client;
    cg_reply first; // the heading of the first operand, which the others are compared with
    cg_shard_set set;
    const char *path, *device_path; // the shard being checked, and the one that named `device`
    char device[200];
    bool has_warned;
} merge;

static cg_status compare_jobs(const merge *m, const cJSON *job, cg_error *err)
{
    const cJSON *first = cg_json_at(m->first.json, "job"), *item = NULL;
    const cJSON *const both[] = {first, job};
    for (int i = 0; i < 2; i++) {
        cJSON_ArrayForEach (item, both[i]) {
            const char *name = item->string ? item->string : "";
            const char *ours = cg_member_string(job, name), *theirs = cg_member_string(first, name);
            if (strcmp(ours, theirs) != 0)
                return cg_fail(err, CG_ERR_INPUT, "%s and %s are of different jobs, by their %s: %.60s against %.60s",
                               m->path, m->client->arguments.operands[0], name, *ours ? ours : "none",
                               *theirs ? theirs : "none");
        }
    }
    return CG_OK;
}

static cg_status place(merge *m, const cJSON *heading, cg_error *err)
{
    const double index = cg_member_number(heading, "index"), count = cg_member_number(heading, "count");
    if (!(index >= 1 && index <= count))
        return cg_shard_fail_damaged(m->path, err);
    if (count != (double)m->set.count)
        return cg_fail(err, CG_ERR_INPUT, "%s is one of %.0f shards, but %s is one of %zu", m->path, count,
                       m->client->arguments.operands[0], m->set.count);
    CG_TRY(compare_jobs(m, cg_json_at(heading, "job"), err));
    const char **slot = &m->set.paths[(size_t)index - 1];
    if (*slot)
        return cg_fail(err, CG_ERR_INPUT, "shard %.0f/%.0f is given twice: %s and %s", index, count, *slot, m->path);
    *slot = m->path;
    return CG_OK;
}

// As the ranges that sbatch --array takes.
static cg_status refuse_missing(const cg_shard_set *set, cg_error *err)
{
    char ranges[RANGES_SHOWN * 16 + 8] = "", *end = ranges;
    size_t missing_count = 0, range_count = 0;
    for (size_t first = 0, next = 1; first < set->count; first = next++) {
        if (set->paths[first])
            continue;
        while (next < set->count && !set->paths[next])
            next++;
        missing_count += next - first;
        if (++range_count > RANGES_SHOWN)
            continue;
        end += snprintf(end, 9, "%s%zu", end == ranges ? "" : ",", first + 1);
        if (next > first + 1)
            end += snprintf(end, 9, "-%zu", next);
    }
    if (missing_count == 0)
        return CG_OK;
    return cg_fail(err, CG_ERR_INPUT, "%zu of %zu shards %s missing: %s%s", missing_count, set->count,
                   missing_count == 1 ? "is" : "are", ranges, range_count > RANGES_SHOWN ? " and more" : "");
}

static cg_status observe(void *context, const char *method, cg_reply *message, cg_error *err)
{
    (void)err;
    merge *m = context;
    const char *device = cg_member_string(message->json, "device");
    if (*method || !*device)
        return CG_OK;
    m->client->not_converged |= strcmp(cg_member_string(message->json, "status"), "not_converged") == 0;
    if (!m->device_path) {
        m->device_path = m->path;
        snprintf(m->device, sizeof m->device, "%s", device);
    } else if (!m->has_warned && strncmp(device, m->device, sizeof m->device - 1) != 0) {
        m->has_warned = true;
        fprintf(stderr, "cgctl: warning: %s and %s ran on different devices, whose last bits may differ\n",
                m->device_path, m->path);
    }
    return CG_OK;
}

static cg_status gather(merge *m, cg_error *err)
{
    const cg_arguments *arguments = &m->client->arguments;
    for (size_t i = 0; cg_output_path(arguments, i); i++)
        CG_TRY(cg_refuse_overwrite(arguments, cg_output_path(arguments, i), err));
    CG_TRY(cg_shard_read_heading(arguments->operands[0], &m->first, err));
    const double count = cg_member_number(m->first.json, "count");
    if (!(count >= 1 && count <= CG_MAX_SHARDS))
        return cg_shard_fail_damaged(arguments->operands[0], err);
    m->set = (cg_shard_set){(const char **)calloc((size_t)count, sizeof(char *)), (size_t)count,
                            cg_member_string(m->first.json, "title"), cg_member_string(m->first.json, "source"),
                            m->first.json};
    // Shards of the first release have their scenario's checksum, but not its name.
    if (cg_json_at(m->first.json, "job.--scenario") && !cg_json_at(m->first.json, "scenario_file"))
        cJSON_AddStringToObject(cJSON_GetObjectItemCaseSensitive(m->first.root, "params"), "scenario_file", "unnamed");
    if (!m->set.paths)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for the list of shards");
    for (size_t i = 0; i < arguments->operand_count; i++) {
        cg_reply heading = {0};
        m->path = arguments->operands[i];
        cg_status status = cg_shard_read_heading(m->path, &heading, err);
        if (status == CG_OK)
            status = place(m, heading.json, err);
        cg_reply_release(&heading);
        CG_TRY(status);
    }
    CG_TRY(refuse_missing(&m->set, err));
    for (size_t i = 0; i < m->set.count; i++) {
        m->path = m->set.paths[i];
        CG_TRY(cg_shard_read(m->path, observe, m, err));
    }
    return CG_OK;
}

static cg_status run(cg_client *client)
{
    merge m = {.client = client};
    cg_status status = gather(&m, &client->err);
    const char *command = cg_member_string(cg_json_at(m.first.json, "job"), "command");
    if (status == CG_OK)
        status = strcmp(command, "batch") == 0     ? cg_merge_batch(client, &m.set)
                 : strcmp(command, "sensors") == 0 ? cg_merge_sensors(client, &m.set)
                                                   : cg_merge_study(client, &m.set);
    free((void *)m.set.paths);
    cg_reply_release(&m.first);
    return status;
}

static const cg_option options[] = {
    {"output", CG_OPTION_REPEATED, "FILE", "write the results, in any format of the command that was sharded", NULL},
    CG_CRS_OPTION,
    {"json", CG_OPTION_FLAG, NULL, "print the whole result as JSON, and nothing else", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", options}, {0}};

const cg_command cg_merge_command = {
    .name = "merge",
    .operands = "SHARD...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "join the shards of a batch or a study",
    .description = "Joins the files that --shard I/N wrote, in any order, into the results of the whole job. It needs\n"
                   "no daemon, and refuses shards that are missing, repeated, damaged or of another job.\n",
    .groups = groups,
    .examples = "cgctl batch town.inp many.csv --backend cpu --shard 1/2 --output 1.shard\n"
                "cgctl batch town.inp many.csv --backend cpu --shard 2/2 --output 2.shard\n"
                "cgctl merge *.shard --output results.csv\n",
    .run = run,
};
