#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/studies/required_flows.h"
#include "client/commands/studies/study.h"
#include "client/formats/input/tables/id_list.h"
#include "client/formats/shard/shard.h"
#include "proto/number.h"

#include <string.h>

static const cg_id_list hydrant_list = {"nodes", "hydrants",
                                        .headings = "node nodeid junction junctionid hydrant hydrantid id name"};

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    const char *nodes = cg_option_text(&client->arguments, "nodes");
    const char *hydrants = cg_option_text(&client->arguments, "hydrants");
    if (nodes && hydrants)
        return cg_fail(&client->err, CG_ERR_INPUT, "give the hydrants by --nodes or by --hydrants, not both");
    if (hydrants)
        CG_TRY(cg_id_list_send(client, hydrants, &hydrant_list, context, params));
    if (nodes)
        cg_write_name_list(params, "nodes", nodes);
    return cg_send_required_flows(client, context, params);
}

static cg_status run(cg_client *client)
{
    const char *required = cg_option_text(&client->arguments, "required");
    double flow = 0;
    const bool has_file = required && !cg_number_parse(required, strlen(required), &flow);
    cg_known_network network = {0};
    const cg_study_job job = {.method = "network.fireflow",
                              .title = "Fire flow",
                              .context = &network,
                              .network = has_file || cg_option_given(&client->arguments, "hydrants") ? &network : NULL,
                              .write_params = write_params,
                              .can_shard = true,
                              .file_param = has_file ? "required" : NULL};
    const cg_status status = cg_study_submit(client, &job);
    cg_known_network_release(&network);
    return status;
}

static const cg_option options[] = {
    {"required", CG_OPTION_TEXT, "FLOW|FILE", "pass or fail at this flow, or at each in a CSV of node,required", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B", "the hydrants (default: every junction)", NULL},
    {"hydrants", CG_OPTION_TEXT, "FILE", "the hydrants, from a list of IDs or a CSV with the column node", NULL},
    {"tag", CG_OPTION_TEXT, "NAME", "the hydrants are the junctions that have this tag in [TAGS]", "tag"},
    {"min-pressure", CG_OPTION_NUMBER, "P", "the pressure to keep (default: 20 psi, or 14 m)", "min_pressure"},
    {"max-flow", CG_OPTION_NUMBER, "FLOW", "look no further (default: 10000 gpm, or 630 L/s)", "max_flow"},
    {"max-velocity", CG_OPTION_NUMBER, "V", "also keep pipes below this, in ft/s or m/s", "max_velocity"},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options}, {"", cg_shared_study_options},         {"", cg_shard_options},
    {"", cg_job_options}, {"Connection", cg_connection_options}, {0},
};

const cg_command cg_fireflow_command = {
    .name = "fireflow",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find the flow that each hydrant can give",
    .description = "Finds the largest extra flow at each junction that keeps it, and every customer who had enough\n"
                   "pressure beforehand, at the minimum pressure or more. With --required, names the pipes that cause\n"
                   "most failures. Values are in the file's units.\n",
    .groups = groups,
    .examples = "cgctl fireflow town.inp --output fireflow.html\n"
                "cgctl fireflow town.inp --required 30 --at 18:00 --output fireflow.csv\n",
    .run = run,
};
