#include "client/cli/selection.h"
#include "client/commands/command.h"
#include "client/commands/studies/study.h"
#include "client/formats/input/tables/id_list.h"
#include "client/formats/shard/shard.h"
#include "client/map/crs.h"

static const char *const lists[] = {"evaluate", "candidates", "existing", "nodes", NULL};

static bool gives_file(const cg_arguments *arguments, const char *option)
{
    return cg_option_given(arguments, option) && cg_is_file_of_names(cg_option_text(arguments, option));
}

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    const cg_arguments *arguments = &client->arguments;
    if (cg_option_given(arguments, "count") == cg_option_given(arguments, "evaluate"))
        return cg_fail(&client->err, CG_ERR_INPUT,
                       "give either --count N to choose sensors, or --evaluate A,B to score them");
    for (const char *const *name = lists; *name; name++) {
        const cg_id_list kind = {*name, "nodes",
                                 .headings = "node nodeid junction junctionid candidate sensor id name"};
        if (gives_file(arguments, *name))
            CG_TRY(cg_id_list_send(client, cg_option_text(arguments, *name), &kind, context, params));
        else if (cg_option_given(arguments, *name))
            cg_write_name_list(params, *name, cg_option_text(arguments, *name));
    }
    return CG_OK;
}

static cg_status run(cg_client *client)
{
    bool has_file = false;
    for (const char *const *name = lists; *name; name++)
        has_file |= gives_file(&client->arguments, *name);
    cg_known_network network = {0};
    const cg_study_job job = {.method = "network.sensors",
                              .title = "Sensors",
                              .context = &network,
                              .network = has_file ? &network : NULL,
                              .write_params = write_params,
                              .can_shard = true,
                              .shards_are_chunks = true};
    const cg_status status = cg_study_submit(client, &job);
    cg_known_network_release(&network);
    return status;
}

static const cg_option sensor_options[] = {
    {"count", CG_OPTION_COUNT, "N", "choose this many sensors", "count"},
    {"evaluate", CG_OPTION_TEXT, "A,B|FILE", "score these instead", NULL},
    {"objective", CG_OPTION_CHOICE, "time|volume|likelihood", "what to choose them for (default: time)", "objective"},
    {"candidates", CG_OPTION_TEXT, "A,B|FILE", "the nodes that may have one (default: all)", NULL},
    {"existing", CG_OPTION_TEXT, "A,B|FILE", "sensors that are in place, and stay", NULL},
    {"threshold", CG_OPTION_NUMBER, "C", "a sensor detects more than this, in mg/L (default: 0)", "threshold"},
    {"table-memory", CG_OPTION_COUNT, "MIB", "choose by a sample of the events beyond this (default: 4096)",
     "table_memory"},
    {0},
};

static const cg_option event_options[] = {
    {"nodes", CG_OPTION_TEXT, "A,B|FILE", "where to inject (default: all)", NULL},
    {"mass", CG_OPTION_NUMBER, "PER_MINUTE", "milligrams injected (default: 479167)", "mass"},
    {"inject-for", CG_OPTION_DURATION, "H:MM", "for how long (default: 2:00)", "inject_for"},
    {"start-every", CG_OPTION_DURATION, "H:MM", "the time between start times (default: 0:05)", "start_every"},
    {"start-within", CG_OPTION_DURATION, "H:MM", "which lie in this much of the run (default: 24:00)", "start_within"},
    {"duration", CG_OPTION_DURATION, "D", "of the run (default: the file's, or else 48:00)", "duration"},
    {"quality-step", CG_OPTION_DURATION, "H:MM", "the time between readings (default: the file's)", "quality_step"},
    {"hazard", CG_OPTION_NUMBER, "C", "water above this is contaminated, in mg/L (default: 0.3)", "hazard"},
    {"decay", CG_OPTION_NUMBER, "PER_DAY", "the contaminant's first-order rate (default: 0)", "decay"},
    {0},
};

static const cg_option study_options[] = {
    {"demand-multiplier", CG_OPTION_NUMBER, "X", "multiply every demand", "demand_multiplier"},
    {"scenario", CG_OPTION_TEXT, "FILE", "changes to make to the hydraulics first, as one JSON scenario", NULL},
    {"corrected", CG_OPTION_FLAG, NULL, "give the right answer where EPANET has a fault", "corrected"},
    {"quality-type", CG_OPTION_CHOICE, "chemical", "which the contaminant always is", NULL},
    {"output", CG_OPTION_REPEATED, "FILE", "write each node's row, as .csv, .json, .gpkg, .geojson or .html", NULL},
    CG_CRS_OPTION,
    {0},
};

const cg_command cg_sensors_command = {
    .name = "sensors",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "choose where sensors best detect contamination",
    .description = "Simulates an injection at every node and start time, and chooses the sensors that detect them\n"
                   "soonest, before the least water is consumed, or most often. Or scores a given set.\n",
    .groups = (const cg_option_group[]){{"Sensors", sensor_options},
                                        {"Events", event_options},
                                        {"Options", study_options},
                                        {"", cg_shard_options},
                                        {"", cg_job_options},
                                        {"Connection", cg_connection_options},
                                        {0}},
    .examples = "cgctl sensors town.inp --count 5 --output sensors.html\n"
                "cgctl sensors town.inp --evaluate J7,J21 --threshold 0.01\n",
    .run = run,
};
