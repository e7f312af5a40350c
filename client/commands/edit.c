// `cgctl edit`.
#include "client/cli/output/failure.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/command.h"
#include "client/formats/input/input.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "proto/array.h"

typedef struct edit {
    cg_client *client;
    cg_input input;
    cg_output output;
    cJSON *scenario;
    cg_reply reply;
} edit;

static cg_status request(edit *e)
{
    cg_writer *params = cg_client_begin_job(e->client, "network.edit");
    cg_write_file(params, "inp", e->input.bytes, e->input.size_bytes);
    cg_scenario_write(params, e->scenario);
    e->client->blamed_path = e->input.path;
    const cg_status status = cg_client_call(e->client, NULL, &e->reply);
    if (status != CG_OK)
        cg_scenario_option_blame(e->client);
    else
        e->client->blamed_path = NULL;
    return status;
}

static cg_status write_edited(edit *e)
{
    const cg_arguments *arguments = &e->client->arguments;
    cg_error *err = &e->client->err;
    CG_TRY(cg_output_add_given_or_standard(&e->output, arguments, err));
    CG_FOR_EACH_OUTPUT (file, &e->output)
        if (cg_path_has_extension(file->path, ".gz"))
            return cg_fail_field(err, cg_path_field, "--output is plain text, so it cannot end in .gz: '%s'",
                                 file->path);
    CG_TRY(cg_input_read(&e->input, arguments->operands[0], err));
    CG_TRY(cg_scenario_option_read(e->client, &e->scenario));
    CG_TRY(request(e));
    cg_tell_warnings(e->reply.json);
    cg_array file;
    CG_TRY(cg_array_open(cJSON_GetObjectItemCaseSensitive(e->reply.json, "inp"), e->reply.payload, "inp", &file, err));
    return cg_output_commit_text(&e->output, file.data, file.count, err);
}

static cg_status run(cg_client *client)
{
    edit e = {.client = client};
    const cg_status status = write_edited(&e);
    cg_reply_release(&e.reply);
    cJSON_Delete(e.scenario);
    cg_input_release(&e.input);
    cg_output_discard(&e.output);
    return status;
}

static const cg_option edit_options[] = {
    {"scenario", CG_OPTION_TEXT, "FILE", "the changes to write, as a JSON scenario", NULL},
    {"output", CG_OPTION_REPEATED, "FILE", "write the new .inp here (default: standard output)", NULL},
    {0},
};

static const cg_option_group groups[] = {{"Options", edit_options}, {"Connection", cg_connection_options}, {0}};

const cg_command cg_edit_command = {
    .name = "edit",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "write a scenario into a copy of a network's file",
    .description = "Changes only the lines that the scenario affects: comments, order, spacing, encoding and unknown\n"
                   "sections stay. Timed changes become controls or patterns, and what a file cannot say is refused.\n",
    .groups = groups,
    .examples = "cgctl edit town.inp --scenario new-main.json --output town-2030.inp\n"
                "echo '{\"demand_multiplier\": 1.2}' | cgctl edit town.inp --scenario - | diff town.inp -\n",
    .run = run,
};
