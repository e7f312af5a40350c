// `cgctl shutdown`.
#include "client/cli/output/heading.h"
#include "client/commands/command.h"
#include "client/commands/review/review.h"
#include "client/commands/studies/study.h"
#include "client/commands/studies/valves.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/review/review.h"

#include <string.h>

// The context is where the scenario is kept.
static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    cJSON **scenario = (cJSON **)context;
    if (!cg_option_given(&client->arguments, "valves") || !cg_option_given(&client->arguments, "link"))
        return cg_fail(&client->err, CG_ERR_INPUT, "give the pipe as --link, and the isolation valves as --valves");
    CG_TRY(cg_scenario_option_read(client, scenario));
    client->blamed_path = NULL;
    cg_scenario_write(params, *scenario);
    return cg_send_valves(client, params);
}

static void blame(void *context, cg_client *client)
{
    (void)context;
    if (strncmp(client->err.field, "valves", strlen("valves")) == 0)
        client->blamed_path = cg_option_text(&client->arguments, "valves");
    else
        cg_scenario_option_blame(client);
}

static cg_status add_heading(void *context, cg_client *client, const cJSON *result)
{
    return cg_heading_add(result, &client->arguments, *(cJSON **)context, &client->err);
}

static void print_lists(const char *path, const cJSON *result)
{
    (void)path;
    const int all = 200, some = 15;
    cg_review_print_list(result, "valves", "Valves to close", (const char *const[]){"valve", "link", "node", NULL},
                         all);
    cg_review_print_list(result, "if_stuck", "If a valve sticks",
                         (const char *const[]){"valve", "more_customers", "open_to", "close_instead", NULL}, all);
    cg_review_print_list(result, "tanks", "Tanks",
                         (const char *const[]){"node", "hours_to_empty", "hours_if_intact", "lowest_level", NULL}, all);
    cg_review_print_list(result, "customers", "Customers who go dry or low",
                         (const char *const[]){"node", "state", "after", "min_pressure", "volume_lost", NULL}, some);
}

static cg_status run(cg_client *client)
{
    cJSON *scenario = NULL;
    const cg_review_job job = {.method = "network.shutdown",
                               .title = "Shutdown",
                               .sections =
                                   (const char *const[]){"valves", "if_stuck", "tanks", "customers", "series", NULL},
                               .context = (void *)&scenario,
                               .write_params = write_params,
                               .blame = blame,
                               .read_result = add_heading,
                               .print_more = print_lists};
    const cg_status status = cg_review_submit(client, &job);
    cJSON_Delete(scenario);
    return status;
}

static const cg_option options[] = {
    {"link", CG_OPTION_TEXT, "ID", "the pipe to take out of service", "link"},
    {"valves", CG_OPTION_TEXT, "FILE", "the isolation valves, in a CSV of id,link,node", NULL},
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "keep it shut for this long (default: 24:00)", "duration"},
    {"min-pressure", CG_OPTION_NUMBER, "P", "the pressure that customers need (default: 20 psi, or 14 m)",
     "min_pressure"},
    {0},
};

static const cg_option_group groups[] = {{"Options", options},
                                         {"", cg_shared_study_options},
                                         {"", cg_job_options},
                                         {"Connection", cg_connection_options},
                                         {0}};

const cg_command cg_shutdown_command = {
    .name = "shutdown",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "plan the shutdown of one pipe",
    .description = "Finds the valves to close, who goes dry or low, the hours until each tank empties, and the next\n"
                   "valves if one sticks. Values are in the file's units.\n",
    .groups = groups,
    .examples =
        "cgctl shutdown town.inp --valves valves.csv --link P70\n"
        "cgctl shutdown town.inp --valves valves.csv --link P70 --at 22:00 --duration 8:00 --output works.html\n",
    .run = run,
};
