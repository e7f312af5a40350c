#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/searches/limits.h"
#include "client/commands/studies/study.h"

#include <string.h>

static cg_status add_tariff(void *context, cg_client *client, cJSON **scenario)
{
    static const cg_wanted_column columns[] = {
        {"time", "time from start starttime hour clock period timeofday", .kind = CG_CELL_TIME, .is_time_of_day = true},
        {"price", "price tariff rate unitprice cost priceper pricekwh pricemwh", .is_per_kwh = true},
        {0},
    };
    if (!cg_option_given(&client->arguments, "tariff"))
        return CG_OK;
    cg_writer text = {0};
    cg_write_object(&text, NULL);
    cg_status status = cg_send_table_option(client, "tariff", columns, context, &text);
    cg_write_end(&text);
    cJSON *read = status == CG_OK ? cJSON_ParseWithLength(text.text.data, text.text.size) : NULL;
    if (!*scenario)
        *scenario = cJSON_CreateObject();
    cJSON_DeleteItemFromObjectCaseSensitive(*scenario, "tariff");
    if (status == CG_OK &&
        (!*scenario || !cJSON_AddItemToObject(*scenario, "tariff", cJSON_DetachItemFromObject(read, "tariff"))))
        status = cg_fail(&client->err, CG_ERR_MEMORY, "no memory for the tariff");
    cJSON_Delete(read);
    cg_writer_free(&text);
    return status;
}

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    const char *pumps = cg_option_text(&client->arguments, "pumps");
    const char *variable = cg_option_text(&client->arguments, "variable-speed");
    if (pumps)
        cg_write_name_list(params, "pumps", pumps);
    if (variable)
        cg_write_name_list(params, "variable_speed", variable);
    return cg_send_limits(client, context, params);
}

static cg_status run(cg_client *client)
{
    cg_known_network network = {0};
    const cg_study_job job = {.method = "network.schedule",
                              .title = "Pump schedule",
                              .context = &network,
                              .network = &network,
                              .edit_scenario = add_tariff,
                              .write_params = write_params,
                              .file_param = "limits",
                              .is_search = true,
                              .subject = CG_SUBJECT_schedule};
    const cg_status status = cg_study_submit(client, &job);
    if (status == CG_ERR_INPUT && strstr(client->err.field, "tariff") && cg_option_given(&client->arguments, "tariff"))
        client->blamed_path = cg_option_text(&client->arguments, "tariff");
    cg_known_network_release(&network);
    return status;
}

static const cg_option options[] = {
    {"tariff", CG_OPTION_TEXT, "FILE", "a CSV of time of day and price for a kWh (default: the file's)", NULL},
    {"pumps", CG_OPTION_TEXT, "A,B", "the pumps to schedule (default: all)", NULL},
    {"step", CG_OPTION_DURATION, "H:MM", "between the times at which a pump may switch (default: 1:00)", "step"},
    {"duration", CG_OPTION_DURATION, "D", "of the schedule (default: the file's, or else a day)", "duration"},
    {"variable-speed", CG_OPTION_TEXT, "A,B|all", "the pumps whose speed may vary", NULL},
    {"min-speed", CG_OPTION_NUMBER, "X", "of those, while they run (default: 0.7)", "min_speed"},
    {"max-speed", CG_OPTION_NUMBER, "X", "likewise (default: 1)", "max_speed"},
    {"output", CG_OPTION_REPEATED, "FILE", "the new .inp, an .html chart, or the pumps as .csv or .json", NULL},
    {0},
};

static const cg_option more_limits[] = {
    {"max-starts", CG_OPTION_COUNT, "N", "of each pump, counted round the clock", "max_starts"},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", options},
    {"Limits", cg_limit_options},
    {"", more_limits},
    {"Search", cg_shared_search_options},
    {"", cg_job_options},
    {"Connection", cg_connection_options},
    {0},
};

const cg_command cg_schedule_command = {
    .name = "schedule",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find the cheapest times to run the pumps",
    .description =
        "Finds when each pump should run, so that the energy costs least while the pressures are kept and every\n"
        "tank ends as full as it began. If it finds nothing that keeps every limit, it writes the nearest\n"
        "schedule, says what fails, and exits 1. Values are in the file's units.\n",
    .groups = groups,
    .examples = "cgctl schedule town.inp --max-starts 3 --output scheduled.inp --output schedule.html\n"
                "cgctl schedule town.inp --tariff prices.csv --step 0:30 --variable-speed all\n",
    .run = run,
};
