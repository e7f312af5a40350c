#include "client/cli/json.h"
#include "client/commands/command.h"

#include <stdlib.h>

static cg_status run(cg_client *client)
{
    const char *text = client->arguments.operands[0];
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    if (number < 1 || *end)
        return cg_fail(&client->err, CG_ERR_INPUT, "'%s' is not a job's number: `cgctl status` lists them", text);
    cg_write_int(cg_client_begin_request(client, "cancel"), "job", number);
    cg_reply reply;
    CG_TRY(cg_client_call(client, NULL, &reply));
    bool cancelled = cJSON_IsTrue(cg_json_at(reply.json, "cancelled"));
    cg_reply_release(&reply);
    if (!cancelled)
        return cg_fail(&client->err, CG_ERR_INPUT, "job %lld is not running or queued", number);
    printf("job %lld: cancelled\n", number);
    return CG_OK;
}

static const cg_option_group groups[] = {{"Connection", cg_connection_options}, {0}};

const cg_command cg_cancel_command = {
    .name = "cancel",
    .operands = "JOB",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "stop a running or queued job",
    .description = "Stops the job that `cgctl status` shows with this number. You may cancel your own jobs; root and\n"
                   "the daemon's user may cancel any.\n",
    .groups = groups,
    .examples = "sudo cgctl cancel 4711\n",
    .run = run,
};
