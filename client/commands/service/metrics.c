#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"

#include <string.h>

static cg_status write_metrics(cg_client *client, cg_output *output, cg_reply *reply)
{
    CG_TRY(cg_output_add_given_or_standard(output, &client->arguments, &client->err));
    cg_client_begin_request(client, "metrics");
    CG_TRY(cg_client_call(client, NULL, reply));
    const char *text = cg_member_string(reply->json, "text");
    return cg_output_commit_text(output, text, strlen(text), &client->err);
}

static cg_status run(cg_client *client)
{
    cg_output output = {0};
    cg_reply reply = {0};
    const cg_status status = write_metrics(client, &output, &reply);
    cg_reply_release(&reply);
    cg_output_discard(&output);
    return status;
}

static const cg_option options[] = {
    {"output", CG_OPTION_REPEATED, "FILE", "write them to this file, whole or not at all", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_metrics_command = {
    .name = "metrics",
    .operands = "",
    .summary = "print the daemon's counters for Prometheus",
    .description = "Prints the daemon's counters in Prometheus's text format. `cgd --metrics` serves them over HTTP.\n",
    .groups = groups,
    .examples = "cgctl metrics\n"
                "cgctl metrics --output /var/lib/prometheus/node-exporter/cgd.prom\n",
    .run = run,
};
