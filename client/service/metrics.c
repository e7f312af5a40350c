#include "client/command.h"
#include "client/output.h"
#include "client/summary.h"

static cg_status run(cg_client *client)
{
    const char *path = cg_option_text(&client->arguments, "output");
    cg_output output;
    CG_TRY(cg_output_open(&output, path ? path : "-", &client->err));
    cg_request_begin(client, "metrics");
    cg_reply reply;
    cg_status status = cg_call(client, NULL, &reply);
    if (status == CG_OK) {
        fputs(cg_member_string(reply.json, "text"), output.stream);
        status = cg_output_commit(&output, &client->err);
    }
    cg_reply_release(&reply);
    cg_output_discard(&output);
    return status;
}

static const cg_option options[] = {
    {"output", CG_OPTION_TEXT, "FILE", "write them to this file, whole or not at all", NULL},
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
