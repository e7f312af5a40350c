#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/studies/study.h"
#include "client/commands/studies/valves.h"
#include "client/formats/shard/shard.h"

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    (void)context;
    const char *links = cg_option_text(&client->arguments, "links");
    if (links)
        cg_write_name_list(params, "links", links);
    return cg_send_valves(client, params);
}

static cg_status run(cg_client *client)
{
    const cg_study_job job = {.method = "network.criticality",
                              .title = "Criticality",
                              .write_params = write_params,
                              .can_shard = true,
                              .file_param = "valves"};
    return cg_study_submit(client, &job);
}

static const cg_option options[] = {
    {"links", CG_OPTION_TEXT, "A,B|all", "the links to close; 'all' adds pumps and valves (default: every pipe)", NULL},
    {"valves", CG_OPTION_TEXT, "FILE", "rank whole segments, between the valves in a CSV of link,node", NULL},
    {"min-pressure", CG_OPTION_NUMBER, "P", "the pressure that customers need (default: 20 psi, or 14 m)",
     "min_pressure"},
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "keep each closed for this long (default: one instant)",
     "duration"},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options}, {"", cg_shared_study_options},         {"", cg_shard_options},
    {"", cg_job_options}, {"Connection", cg_connection_options}, {0},
};

const cg_command cg_criticality_command = {
    .name = "criticality",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "rank pipes by the demand lost when each is closed",
    .description = "Holds each pipe closed in turn, under pressure-driven demand, and ranks them by the demand lost\n"
                   "against the intact network. Values are in the file's units.\n",
    .groups = groups,
    .examples = "cgctl criticality town.inp --output criticality.html\n"
                "cgctl criticality town.inp --at 6:00 --duration 24:00 --valves valves.csv --output segments.csv\n",
    .run = run,
};
