#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/commands/searches/limits.h"
#include "client/commands/studies/required_flows.h"
#include "client/commands/studies/study.h"
#include "client/formats/input/scenarios/scenario_reader.h"
#include "client/formats/input/tables/id_list.h"
#include "client/map/crs.h"

#include <stdint.h>

typedef struct design {
    cg_known_network network;
    cg_scenario_reader cases;
    cg_part part;
} design;

static const cg_wanted_column size_columns[] = {
    {"diameter", "diameter size pipesize pipediameter nominaldiameter dn", .measure = CG_MEASURE_DIAMETER},
    {"cost", "cost unitcost price unitprice rate costper costm costft", .measure = CG_MEASURE_HEAD,
     .is_per_measure = true},
    {"roughness", "roughness cfactor c", .measure = CG_MEASURE_ROUGHNESS, .is_optional = true},
    {0},
};

static const cg_id_list pipe_list = {"pipes", "pipes", "link linkid pipe pipeid pipes id name", .has_links = true};

static cg_status send_cases(design *d, cg_client *client, const char *path, cg_writer *params)
{
    client->blamed_path = path;
    d->cases.network = d->network.description;
    CG_TRY(cg_scenario_reader_open(&d->cases, path, &client->err));
    CG_TRY(cg_scenario_reader_read(&d->cases, SIZE_MAX, &d->part, &client->err));
    cg_scenario_reader_write(&d->cases, &d->part, params);
    return CG_OK;
}

static cg_status write_params(void *context, cg_client *client, cg_writer *params)
{
    design *d = context;
    const char *pipes = cg_option_text(&client->arguments, "pipes"),
               *cases = cg_option_text(&client->arguments, "cases");
    if (cg_option_given(&client->arguments, "front"))
        cg_write_bool(params, "front", true);
    CG_TRY(cg_send_table_option(client, "sizes", size_columns, &d->network, params));
    CG_TRY(cg_send_limits(client, &d->network, params));
    if (pipes)
        CG_TRY(cg_id_list_send(client, pipes, &pipe_list, &d->network, params));
    CG_TRY(cg_send_required_flows(client, &d->network, params));
    return cases ? send_cases(d, client, cases, params) : CG_OK;
}

static cg_status submit(cg_client *client, design *d)
{
    const cg_arguments *arguments = &client->arguments;
    if (!cg_option_given(arguments, "sizes"))
        return cg_fail(&client->err, CG_ERR_INPUT, "--sizes is missing: give a CSV of diameter,cost");
    const cg_study_job job = {.method = "network.design",
                              .title = "Pipe design",
                              .context = d,
                              .network = &d->network,
                              .write_params = write_params,
                              .more_outputs = "front",
                              .more_subject = CG_SUBJECT_front,
                              .file_param = "sizes pipes limits required",
                              .is_search = true,
                              .subject = CG_SUBJECT_search};
    const cg_status status = cg_study_submit(client, &job);
    if (status == CG_ERR_INPUT && cg_part_count(&d->part) > 0 &&
        cg_scenario_reader_locate(&d->cases, &d->part, &client->err))
        client->blamed_path = cg_option_text(arguments, "cases");
    return status;
}

static cg_status run(cg_client *client)
{
    design d = {0};
    const cg_status status = submit(client, &d);
    cg_part_free(&d.part);
    cg_scenario_reader_close(&d.cases);
    cg_known_network_release(&d.network);
    return status;
}

static const cg_option options[] = {
    {"sizes", CG_OPTION_TEXT, "FILE",
     "the catalogue: a CSV of diameter, cost of a unit of length, and optionally roughness", NULL},
    {"pipes", CG_OPTION_TEXT, "FILE",
     "the pipes to size, from a list of IDs or a CSV with the column link (default: all)", NULL},
    {"keep-existing", CG_OPTION_FLAG, NULL, "a pipe may stay as it is, at no cost", "keep_existing"},
    {"output", CG_OPTION_REPEATED, "FILE", "the new .inp; the works as .csv, .json, .gpkg, .geojson or .html", NULL},
    CG_CRS_OPTION,
    {"front", CG_OPTION_REPEATED, "FILE", "also find the front of cost against resilience: .csv, or an .html chart",
     NULL},
    {0},
};

static const cg_option more_limits[] = {
    {"max-velocity", CG_OPTION_NUMBER, "V", "in the pipes to size, in ft/s or m/s", "max_velocity"},
    {"cases", CG_OPTION_TEXT, "FILE", "further loadings in which the limits hold, as scenarios for `batch`", NULL},
    {"duration", CG_OPTION_DURATION, "D", "over which they hold (default: the file's; 0 is one instant)", "duration"},
    {"required", CG_OPTION_TEXT, "FLOW|FILE", "a fire flow for every junction, or a CSV of node,required", NULL},
    {"fire-pressure", CG_OPTION_NUMBER, "P", "to keep during a fire (default: as --min-pressure)", "fire_pressure"},
    {"at", CG_OPTION_TEXT, "peak|H:MM", "the time of the fires (default: peak)", NULL},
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

const cg_command cg_design_command = {
    .name = "design",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "find the cheapest sizes of pipe that keep the limits",
    .description =
        "Chooses a size from a catalogue for each pipe, as cheaply as the limits on pressure and velocity\n"
        "allow. If it finds nothing that keeps them all, it writes the nearest design, says what fails, and\n"
        "exits 1. Values are in the file's units.\n",
    .groups = groups,
    .examples = "cgctl design new.inp --sizes sizes.csv --min-pressure 30 --output sized.inp\n"
                "cgctl design town.inp --sizes sizes.csv --keep-existing --required 30 --output works.html\n",
    .run = run,
};
