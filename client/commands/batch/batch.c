// `cgctl batch`. A long file goes in several requests, and all of it is surveyed before the first is run: that checks
// the scenarios, and gives every request the same columns.
#include "base/clock.h"
#include "client/cli/json.h"
#include "client/cli/output/failure.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/cli/quality_options.h"
#include "client/cli/selection.h"
#include "client/commands/batch/view.h"
#include "client/commands/command.h"
#include "client/formats/input/input.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/shard/shard.h"

#include <math.h>
#include <string.h>

// Of scenarios in a request: enough to fill a GPU, and little against the daemon's memory once parsed.
static const double part_bytes = 4 << 20;

typedef struct batch {
    cg_client *client;
    const char *network_path;
    cg_batch_view view;
    cg_shard_writer shard;
    size_t whole_count; // of the scenarios in all shards
    cJSON *base;
    cg_reply network, result;
    cg_scenario_reader source;
    cg_part part;
    FILE *spool; // the parts, if there are several
    size_t part_count;
    cJSON *quality_uses; // of all the parts in all shards; NULL if none was surveyed
} batch;

static cg_status load_network(batch *b)
{
    cg_client *client = b->client;
    cg_input input;
    CG_TRY(cg_input_read(&input, client->arguments.operands[0], &client->err));
    client->blamed_path = b->network_path = input.path;
    cg_writer *params = cg_client_begin_request(client, "network.load");
    cg_write_file(params, "inp", input.bytes, input.size_bytes);
    cg_scenario_write(params, b->base); // which may add and remove elements
    cg_input_release(&input);
    if (cg_client_load(client, &b->network) != CG_OK) {
        cg_scenario_option_blame(client);
        return client->err.status;
    }
    if (b->shard.count > 0)
        CG_TRY(cg_shard_add_reply(&b->shard, &b->network, &client->err));
    CG_TRY(cg_batch_results_init(&b->view.results, b->network.json, &client->err));
    return cg_heading_add(b->view.results.base_scenario, &client->arguments, b->base, &client->err);
}

// Without a selection. What a shard holds must not depend on what it prints.
static bool wants_every_value(const batch *b)
{
    const bool json = cg_option_given(&b->client->arguments, "json");
    return b->shard.count == 0 && (json || cg_format_needs(&b->client->arguments, CG_SUBJECT_batch) & CG_NEEDS_VALUES);
}

static cg_status write_report(const batch *b, cg_writer *params)
{
    const cg_arguments *arguments = &b->client->arguments;
    cg_write_object(params, "report");
    CG_TRY(cg_selection_write(arguments, params, &b->client->err));
    if (!cg_selection_given(arguments) && wants_every_value(b)) {
        cg_write_name_list(params, "nodes", "all");
        cg_write_name_list(params, "links", "all");
    }
    if (cg_option_given(arguments, "min-pressure"))
        cg_write_double(params, "threshold", cg_option_number(arguments, "min-pressure", 0));
    if (cg_option_given(arguments, "watch"))
        cg_write_name_list(params, "watch", cg_option_text(arguments, "watch"));
    cg_quality_summary_write(arguments, params);
    cg_write_bool(params, "energy", cg_option_given(arguments, "energy"));
    cg_write_bool(params, "max_velocity", cg_option_given(arguments, "velocity"));
    cg_write_bool(params, "node_pressure", cg_option_given(arguments, "node-pressure"));
    cg_write_string(params, "precision", cg_option_given(arguments, "single") ? "single" : "double");
    cg_write_end(params);
    return CG_OK;
}

static cg_status take_chunk(void *context, const cg_reply *chunk, cg_error *err)
{
    batch *b = context;
    if (b->shard.count > 0)
        CG_TRY(cg_shard_add_reply(&b->shard, chunk, err));
    return cg_batch_view_take(&b->view, &b->part, chunk, err);
}

static cg_status send_part(batch *b, bool only_surveys)
{
    cg_client *client = b->client;
    client->blamed_path = NULL;
    cg_writer *params = cg_client_begin_job(client, "network.batch");
    cg_write_string(params, "handle", cg_member_string(b->network.json, "handle"));
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", true);
    if (only_surveys)
        cg_write_bool(params, "survey", true);
    else if (b->quality_uses)
        cg_write_json(params, "quality_uses", b->quality_uses, (cg_payload){0});
    cg_scenario_write(params, b->base);
    CG_TRY(write_report(b, params));
    cg_scenario_reader_write(&b->source, &b->part, params);
    cg_reply_release(&b->result);
    cg_status status = cg_client_call(client, &(cg_chunk_reader){take_chunk, b}, &b->result);
    if (status != CG_OK && cg_scenario_reader_locate(&b->source, &b->part, &client->err))
        client->blamed_path = b->source.lines.path;
    if (status != CG_OK)
        cg_scenario_option_blame(client);
    return status;
}

static bool lists(const cJSON *words, const char *word)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, words)
        if (strcmp(item->valuestring, word) == 0)
            return true;
    return false;
}

static cg_status survey_part(batch *b)
{
    CG_TRY(send_part(b, true));
    if (!b->quality_uses)
        b->quality_uses = cJSON_CreateArray();
    const cJSON *use = NULL;
    cJSON_ArrayForEach (use, cg_json_at(b->result.json, "quality_uses"))
        if (cJSON_IsString(use) && !lists(b->quality_uses, use->valuestring) &&
            !cJSON_AddItemToArray(b->quality_uses, cJSON_CreateString(use->valuestring)))
            return cg_fail(&b->client->err, CG_ERR_MEMORY, "no memory for the scenarios");
    b->client->blamed_path = b->source.lines.path;
    return CG_OK;
}

// A shard's columns must be those of the whole file.
static cg_status narrow_to_shard(batch *b, size_t size_bytes)
{
    cg_error *err = &b->client->err;
    while (!b->source.has_ended && cg_scenario_reader_may_change_quality(&b->source)) {
        CG_TRY(cg_scenario_reader_read(&b->source, size_bytes, &b->part, err));
        CG_TRY(survey_part(b));
    }
    return cg_scenario_reader_narrow(&b->source, b->shard.index, b->shard.count, &b->whole_count, err);
}

static cg_status size_parts(batch *b, size_t *size_bytes)
{
    cg_reply info;
    cg_write_bool(cg_client_begin_request(b->client, "info"), "wait", false);
    CG_TRY(cg_client_call(b->client, NULL, &info));
    const cJSON *limits = cg_json_at(info.json, "limits");
    // A value takes two bytes or more of text, and up to a hundred times that once it is parsed.
    double most = fmin(cg_member_number(limits, "message_bytes") / 2, cg_member_number(limits, "elements"));
    *size_bytes = (size_t)fmin(part_bytes, fmin(most, cg_member_number(limits, "memory_bytes") / 256));
    cg_reply_release(&info);
    return CG_OK;
}

static cg_status fail_spool(cg_error *err)
{
    return cg_fail_path(err, "keep the scenarios in", "a temporary file");
}

// NULL for the file's.
static const char *base_quality_type(const batch *b)
{
    const char *option = cg_option_text(&b->client->arguments, "quality-type");
    const char *of_base = cJSON_GetStringValue(cg_json_at(b->base, "quality_type"));
    if (option || of_base)
        return option ? option : of_base;
    return cJSON_IsString(cg_json_at(b->base, "trace_node")) ? "trace" : NULL;
}

static cg_status read_scenarios(batch *b)
{
    cg_client *client = b->client;
    size_t size_bytes = 0;
    CG_TRY(size_parts(b, &size_bytes));
    b->source.network = b->network.json;
    b->source.table.quality_type = base_quality_type(b);
    cg_status status = cg_scenario_reader_open(&b->source, client->arguments.operands[1], &client->err);
    client->blamed_path = b->source.lines.path;
    CG_TRY(status);
    if (b->shard.count > 0)
        CG_TRY(narrow_to_shard(b, size_bytes));
    const bool is_surveyed = b->quality_uses != NULL;
    const size_t skipped_count = b->source.count;
    for (; !b->source.has_ended; b->part_count++) {
        CG_TRY(cg_scenario_reader_read(&b->source, size_bytes, &b->part, &client->err));
        if (b->source.has_ended && b->part_count == 0)
            continue;
        if (!is_surveyed)
            CG_TRY(survey_part(b));
        if (!b->spool)
            CG_TRY(cg_spool_open(&b->spool, &client->err));
        if (!cg_part_save(&b->part, b->spool))
            return fail_spool(&client->err);
    }
    b->view.results.total = b->source.count - skipped_count;
    return b->spool && fseek(b->spool, 0, SEEK_SET) != 0 ? fail_spool(&client->err) : CG_OK;
}

static cg_status send_shard_part(batch *b)
{
    cg_writer note = {0};
    cg_shard_begin_note(&note, "part");
    cg_write_int(&note, "total", (int64_t)b->whole_count);
    cg_write_file(&note, "ids", b->part.ids.data, b->part.ids.size);
    CG_TRY(cg_shard_add_note(&b->shard, &note, &b->client->err));
    CG_TRY(send_part(b, false));
    return cg_shard_add_reply(&b->shard, &b->result, &b->client->err);
}

static cg_status run_parts(batch *b)
{
    cg_client *client = b->client;
    client->series = (cg_series){.total = (double)b->view.results.total, .started_us = cg_clock_us()};
    for (size_t i = 0; i < b->part_count; i++) {
        if (b->spool && !cg_part_load(&b->part, b->spool))
            return fail_spool(&client->err);
        CG_TRY(b->shard.count > 0 ? send_shard_part(b) : send_part(b, false));
        CG_TRY(cg_overview_add_result(&b->view.overview, b->result.json, &b->part, &client->err));
        client->series.done += (double)cg_part_count(&b->part);
        // So that a scenario's bits do not depend on where in the file it stands.
        client->series.backend = cg_member_string(b->view.results.heading, "backend");
    }
    return CG_OK;
}

static cg_status run_batch(batch *b)
{
    cg_error *err = &b->client->err;
    const cg_arguments *arguments = &b->client->arguments;
    b->view.omits_values = !cg_selection_given(arguments) && !cg_option_given(arguments, "json");
    CG_TRY(cg_shard_open(&b->shard, b->client, "batch", "Batch", err));
    if (b->shard.count == 0)
        CG_TRY(cg_batch_view_open(&b->view, err));
    CG_TRY(cg_scenario_option_read(b->client, &b->base));
    CG_TRY(load_network(b));
    CG_TRY(read_scenarios(b));
    CG_TRY(run_parts(b));
    if (b->shard.count > 0)
        CG_TRY(cg_shard_commit(&b->shard, err));
    return cg_batch_view_finish(&b->view, b->network_path, b->result.json, err);
}

static cg_status run(cg_client *client)
{
    batch b = {.client = client, .view.client = client};
    cg_status status = run_batch(&b);
    if (b.spool)
        fclose(b.spool);
    cg_batch_view_release(&b.view);
    cg_part_free(&b.part);
    cg_scenario_reader_close(&b.source);
    cg_reply_release(&b.result);
    cg_reply_release(&b.network);
    cJSON_Delete(b.base);
    cJSON_Delete(b.quality_uses);
    cg_output_discard(&b.shard.output);
    return status;
}

static const cg_option run_options[] = {
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate for this long; 0 solves time 0 alone", "duration"},
    {"scenario", CG_OPTION_TEXT, "FILE", "a scenario, as JSON, that all the others build on", NULL},
    CG_CORRECTED_OPTION,
    CG_QUALITY_TYPE_OPTION,
    {"shared-hydraulics", CG_OPTION_FLAG, NULL, "the scenarios differ only in sources and initial quality",
     "shared_hydraulics"},
    {"keep-going", CG_OPTION_FLAG, NULL, "take a scenario past a step that fails, as far as a single run goes",
     "keep_going"},
    {"cold", CG_OPTION_FLAG, NULL, "at duration 0, take the trials of a single run, which is slower", "cold"},
    {"output", CG_OPTION_REPEATED, "FILE", "write the results as .csv, .npy or .jsonl; may be repeated", NULL},
    {"single", CG_OPTION_FLAG, NULL, "round the results to single precision", NULL},
    {0},
};

static const cg_option value_options[] = {
    {"nodes", CG_OPTION_TEXT, "A,B|all", "report these nodes, and no links unless --links names some", NULL},
    {"links", CG_OPTION_TEXT, "A,B|all", "report these links, and no nodes unless --nodes names some", NULL},
    {"fields", CG_OPTION_TEXT, "A,B|none", "such as head, pressure, demand, flow, status, velocity", NULL},
    {"times", CG_OPTION_TEXT, "H:MM,...|end", "report only these report times, or the end of the run", NULL},
    {"quality", CG_OPTION_FLAG, NULL, "simulate water quality too", "quality"},
    {0},
};

static const cg_option summary_options[] = {
    {"min-pressure", CG_OPTION_NUMBER, "P", "count the junctions below this (default: 20 psi, or 14 m)", NULL},
    {"watch", CG_OPTION_TEXT, "A,B|all", "judge pressure at these junctions (default: those with demand)", NULL},
    {"node-pressure", CG_OPTION_FLAG, NULL, "add the lowest pressure at the junction that a scenario changes", NULL},
    {"velocity", CG_OPTION_FLAG, NULL, "add the highest velocity in a pipe", NULL},
    {"energy", CG_OPTION_FLAG, NULL, "add the pumps' energy and its cost", NULL},
    {0},
};

static const cg_option_group groups[] = {
    {"Options", cg_job_options},
    {"", run_options},
    {"", cg_shard_options},
    {"Values to report", value_options},
    {"In each scenario's summary", summary_options},
    {"", cg_quality_summary_options},
    {"Connection", cg_connection_options},
    {0},
};

const cg_command cg_batch_command = {
    .name = "batch",
    .operands = "FILE SCENARIOS",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "solve many scenarios of one water network",
    .description = "Solves the network in FILE once for each scenario. SCENARIOS holds one JSON object per line,\n"
                   "  {\"id\": \"fire\", \"nodes\": {\"J7\": {\"add_demand\": 30}}, \"links\": {\"P3\": {\"status\": "
                   "\"closed\"}}}\n"
                   "or is a CSV table with a row for each, and columns such as\n"
                   "  id,demand_multiplier,node,add_demand,link,status,links.P9.roughness\n"
                   "--json prints one result per line, with every value unless some are selected.\n",
    .groups = groups,
    .examples = "cgctl batch town.inp breaks.csv --duration 0\n"
                "cgctl batch town.inp fires.jsonl --nodes Hospital,School --json\n"
                "cgctl batch town.inp samples.csv --fields pressure --single --output pressures.npy\n",
    .run = run,
};
