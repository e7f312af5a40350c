#include "client/cli/connection/connection.h"
#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void print_finding(const char *problem, const char *advice)
{
    putchar('\n');
    cg_print_row("Problem", "%s", problem);
    cg_print_row("What to do", "%s", advice);
}

static void print_report(const cJSON *report, const cg_daemon_connection *connection)
{
    const cJSON *device = cg_json_at(report, "device"), *finding = NULL;
    bool uses_gpu = cJSON_IsTrue(cg_json_at(report, "uses_gpu"));
    puts(uses_gpu ? "The GPU is in use. `auto` still solves small jobs on the CPU, where they are faster."
                  : "No GPU is in use: jobs run on the CPU.");
    cg_print_row("Daemon", "%s%s", connection->address, connection->is_private ? ", your private one" : "");
    cg_print_row("Device", "%s%s", cg_member_string(device, "name"),
                 cJSON_IsTrue(cg_json_at(device, "software")) ? ", a software renderer" : "");
    if (uses_gpu && cg_json_at(device, "uuid"))
        cg_print_row("UUID", "%s", cg_member_string(device, "uuid"));
    if (uses_gpu && cJSON_IsFalse(cg_json_at(report, "ready")))
        cg_print_row("Shaders", "still compiling; until they are ready, `auto` jobs run on the CPU");
    cJSON_ArrayForEach (finding, cg_json_at(report, "findings"))
        print_finding(cg_member_string(finding, "problem"), cg_member_string(finding, "advice"));
    if (connection->is_private && !getenv("SLURM_JOB_ID") && access(CG_SYSTEM_SOCKET, W_OK) != 0 && errno == EACCES)
        print_finding("you may not use the system service at " CG_SYSTEM_SOCKET,
                      "have the administrator run `usermod -aG cgd YOU`, and log in again");
    if (!uses_gpu)
        printf("\nThe daemon looks for a GPU when it starts. After a change, %s.\n",
               connection->is_private ? "kill the pid that `cgctl info` shows" : "restart it");
}

static cg_status run(cg_client *client)
{
    cg_client_begin_request(client, "doctor");
    cg_reply reply;
    CG_TRY(cg_client_call(client, NULL, &reply));
    if (cg_option_given(&client->arguments, "json"))
        cg_print_json(&reply);
    else
        print_report(reply.json, client->connection);
    cg_reply_release(&reply);
    return CG_OK;
}

static const cg_option options[] = {
    {"json", CG_OPTION_FLAG, NULL, "print the daemon's findings as JSON", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "explain why the GPU is not being used, and what to do",
    .description = "Has the daemon check the card, its driver, its device files and EGL, as its own user and inside\n"
                   "its own sandbox.\n",
    .groups = groups,
    .examples = "cgctl doctor\n",
    .run = run,
};
