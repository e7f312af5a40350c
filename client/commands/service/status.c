#include "client/cli/connection/connection.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"

#include <string.h>

static double number_at(const cJSON *json, const char *path)
{
    return cJSON_GetNumberValue(cg_json_at(json, path));
}

static void print_daemon(const cJSON *status, const char *address)
{
    const cJSON *device = cg_json_at(status, "device");
    const char *reason = cg_member_string(device, "reason");
    printf("cgd %s at %s, up %s\n", cg_member_string(status, "version"), address,
           cg_clock_text(cg_member_number(status, "uptime_seconds")).text);
    if (*reason)
        cg_print_row("Device", "none: %s", reason);
    else
        cg_print_row("Device", "%s%s", cg_member_string(device, "name"),
                     cJSON_IsTrue(cg_json_at(device, "software")) ? ", a software renderer" : "");
    if (cg_json_at(device, "memory_bytes"))
        cg_print_row("GPU memory", "%s of %s", cg_size_text(number_at(status, "counters.gpu_bytes")).text,
                     cg_size_text(cg_member_number(device, "memory_bytes")).text);
    if (number_at(status, "counters.gpu_rebuilds") > 0)
        cg_print_row("GPU faults", "%.0f, each repaired", number_at(status, "counters.gpu_rebuilds"));
    cg_print_row("Processor", "%s, %.0f threads", cg_member_string(status, "processor"),
                 cg_member_number(status, "threads"));
    cg_print_row("Memory", "%s of %s", cg_size_text(number_at(status, "counters.memory_bytes")).text,
                 cg_size_text(number_at(status, "limits.memory_bytes")).text);
    cg_print_row("Models", "%.0f, in %s of %s", number_at(status, "counters.models"),
                 cg_size_text(number_at(status, "counters.cache_bytes")).text,
                 cg_size_text(number_at(status, "limits.cache_bytes")).text);
    cg_print_row("Clients", "%.0f, with this one", cg_member_number(status, "connections"));
    cg_print_row("Jobs", "%.0f running, %.0f queued, %s done", cg_member_number(status, "running"),
                 cg_member_number(status, "queued"), cg_count_text(number_at(status, "counters.jobs")).text);
}

static void print_job(const cJSON *job)
{
    printf("  %8.0f  %-16s %-20s %-8s %9s", cg_member_number(job, "job"), cg_member_string(job, "user"),
           cg_member_string(job, "method"), cg_member_string(job, "state"),
           cg_elapsed_text(cg_member_number(job, "seconds") * 1e6).text);
    if (cg_json_at(job, "backend"))
        printf("  %-7s %10s", cg_member_string(job, "backend"),
               cg_size_text(cg_member_number(job, "memory_bytes")).text);
    if (cg_member_number(job, "total") > 0)
        printf(" %4.0f%%", 100 * cg_member_number(job, "done") / cg_member_number(job, "total"));
    putchar('\n');
}

static void print_jobs(const cJSON *status)
{
    enum { SHOWN_QUEUED = 20 };
    const cJSON *jobs = cg_json_at(status, "jobs"), *job = NULL;
    if (cJSON_GetArraySize(jobs) > 0)
        printf("\n  %8s  %-16s %-20s %-8s %9s  %-7s %10s %5s\n", "Job", "User", "Method", "State", "For", "Backend",
               "Memory", "Done");
    cJSON_ArrayForEach (job, jobs)
        if (strcmp(cg_member_string(job, "state"), "queued") != 0)
            print_job(job);
    int queued = 0;
    cJSON_ArrayForEach (job, jobs)
        if (strcmp(cg_member_string(job, "state"), "queued") == 0 && queued++ < SHOWN_QUEUED)
            print_job(job);
    if (queued > SHOWN_QUEUED)
        printf("  and %.0f more in the queue\n", cg_member_number(status, "queued") - SHOWN_QUEUED);
}

static cg_status run(cg_client *client)
{
    cg_client_begin_request(client, "status");
    cg_reply reply;
    CG_TRY(cg_client_call(client, NULL, &reply));
    if (cg_option_given(&client->arguments, "json")) {
        cg_print_json(&reply);
    } else {
        print_daemon(reply.json, client->connection->address);
        print_jobs(reply.json);
    }
    cg_reply_release(&reply);
    return CG_OK;
}

static const cg_option options[] = {
    {"json", CG_OPTION_FLAG, NULL, "print it as JSON", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_status_command = {
    .name = "status",
    .operands = "",
    .summary = "show the device, memory, queue, and who is running what",
    .description = "Shows the daemon's device and memory, and each running or queued job with its number and user.\n",
    .groups = groups,
    .examples = "cgctl status\n"
                "watch cgctl status\n",
    .run = run,
};
