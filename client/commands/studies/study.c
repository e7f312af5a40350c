#include "client/commands/studies/study.h"
#include "client/formats/formats.h"

#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/commands/searches/new_file.h"
#include "client/formats/input/input.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/shard/shard.h"
#include "client/formats/study/results.h"
#include "client/map/crs.h"

#include <string.h>

const cg_option cg_shared_study_options[] = {
    {"at", CG_OPTION_TEXT, "peak|H:MM", "the time, counted from the start of the simulation (default: peak)", NULL},
    {"demand-multiplier", CG_OPTION_NUMBER, "X", "multiply every demand", "demand_multiplier"},
    {"tank-levels", CG_OPTION_CHOICE, "simulated|file",
     "at that time: as the simulation leaves them (default), or initial", "tank_levels"},
    {"scenario", CG_OPTION_TEXT, "FILE", "changes to make to the network first, as one JSON scenario", NULL},
    {"corrected", CG_OPTION_FLAG, NULL, "give the right answer where EPANET has a fault", "corrected"},
    CG_QUALITY_TYPE_OPTION,
    {"output", CG_OPTION_REPEATED, "FILE", "write every row, as .csv, .json, .gpkg, .geojson or an .html map", NULL},
    CG_CRS_OPTION,
    {0},
};

const cg_option cg_shared_search_options[] = {
    {"seconds", CG_OPTION_NUMBER, "S", "how long to search (default: 60); Ctrl-C takes the best so far", "seconds"},
    {"evaluations", CG_OPTION_NUMBER, "N", "try this many scenarios instead, which repeats exactly", "evaluations"},
    {"seed", CG_OPTION_COUNT, "N", "of the random choices (default: 1)", "seed"},
    {"scenario", CG_OPTION_TEXT, "FILE", "changes to make to the network first, as one JSON scenario", NULL},
    {"corrected", CG_OPTION_FLAG, NULL, "give the right answer where EPANET has a fault", "corrected"},
    CG_QUALITY_TYPE_OPTION,
    {0},
};

typedef struct submission {
    cg_client *client;
    const cg_study_job *job;
    cg_output output;
    cg_shard_writer shard;
    cg_input network;
    cJSON *scenario;
    cg_reply reply;
    cg_study_table table;
    cg_new_file new_file;
} submission;

bool cg_study_needs_network(const cg_arguments *arguments)
{
    return cg_format_needs(arguments, CG_SUBJECT_study) & CG_NEEDS_MAP;
}

static cg_format_subject subject_of(const submission *s)
{
    return s->job && s->job->is_search ? s->job->subject : CG_SUBJECT_study;
}

static cg_status open_output(submission *s, cg_error *err)
{
    const cg_arguments *arguments = &s->client->arguments;
    const char *more = s->job ? s->job->more_outputs : NULL;
    for (size_t i = 0; more && cg_option_text_at(arguments, more, i); i++)
        CG_TRY(cg_format_add_output(&s->output, arguments, s->job->more_subject, more,
                                    cg_option_text_at(arguments, more, i), NULL, err));
    return cg_format_add_outputs(&s->output, arguments, subject_of(s), NULL, err);
}

cg_status cg_study_write_time(const char *at, cg_writer *params, cg_error *err)
{
    double time_s = 0;
    if (strcmp(at, "peak") == 0)
        cg_write_string(params, "at", at);
    else if (cg_duration_parse(at, &time_s))
        cg_write_double(params, "at", time_s);
    else
        return cg_fail(err, CG_ERR_INPUT, "--at takes 'peak' or a time such as 18:30, not '%s'", at);
    return CG_OK;
}

static bool is_listed(const char *word, const char *words)
{
    const size_t length = strlen(word);
    for (const char *at = words; length > 0 && at && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

// The daemon names a param; the user gave a file or an option.
static void blame(submission *s)
{
    cg_client *client = s->client;
    cg_error *err = &client->err;
    char param[sizeof err->field];
    snprintf(param, sizeof param, "%.*s", (int)strcspn(err->field, ".["), err->field);
    const bool is_file = strcmp(param, "scenario") == 0 || is_listed(param, s->job->file_param);
    const size_t length = strlen(err->field);
    if (is_file && cg_option_given(&client->arguments, param)) {
        client->blamed_path = cg_option_text(&client->arguments, param);
    } else if (length > 0 && !is_listed(param, "inp scenario") && strncmp(err->message, err->field, length) == 0) {
        cg_error renamed = *err;
        for (char *c = renamed.field; (c = strchr(c, '_'));)
            *c = '-';
        cg_fail(err, renamed.status, "--%s%s", renamed.field, renamed.message + length);
        client->blamed_path = NULL;
    }
}

// The user's scenario is written ahead of the search, which is not to be lost for something that a file cannot say.
static cg_status write_into_file(submission *s, const cJSON *scenario, cg_payload payload)
{
    if (!(cg_format_needs(&s->client->arguments, subject_of(s)) & CG_NEEDS_NEW_FILE))
        return CG_OK;
    s->client->blamed_path = s->network.path;
    const cg_status status = cg_new_file_edit(&s->new_file, s->client, scenario, payload);
    if (status == CG_OK)
        s->client->blamed_path = NULL;
    else if (scenario == s->scenario)
        cg_scenario_option_blame(s->client);
    return status;
}

static cg_status keep_chunk(void *shard, const cg_reply *chunk, cg_error *err)
{
    return cg_shard_add_reply(shard, chunk, err);
}

static cg_status request(submission *s, cg_error *err)
{
    cg_client *client = s->client;
    const char *at = cg_option_text(&client->arguments, "at");
    CG_TRY(cg_scenario_option_read(client, &s->scenario));
    client->blamed_path = NULL;
    CG_TRY(cg_input_read(&s->network, client->arguments.operands[0], err));
    if (s->job->network)
        CG_TRY(cg_known_network_load(s->job->network, client, &s->network, s->scenario));
    if (s->job->edit_scenario)
        CG_TRY(s->job->edit_scenario(s->job->context, client, &s->scenario));
    s->new_file.bytes = (cg_file){s->network.bytes, s->network.size_bytes};
    CG_TRY(write_into_file(s, s->scenario, (cg_payload){0}));
    cg_writer *params = cg_client_begin_job(client, s->job->method);
    cg_write_file(params, "inp", s->network.bytes, s->network.size_bytes);
    cg_write_bool(params, "binary", true);
    if (s->shard.count > 0) {
        cg_write_object(params, "shard");
        cg_write_int(params, "index", s->shard.index);
        cg_write_int(params, "count", s->shard.count);
        cg_write_end(params);
    }
    if (cg_format_needs(&client->arguments, subject_of(s)) & CG_NEEDS_MAP || s->shard.index == 1)
        cg_write_name_list(params, "include", CG_MAP_INCLUDE);
    if (at)
        CG_TRY(cg_study_write_time(at, params, err));
    cg_scenario_write(params, s->scenario);
    if (s->job->write_params)
        CG_TRY(s->job->write_params(s->job->context, client, params));
    client->blamed_path = s->network.path;
    client->keeps_best = s->job->is_search;
    const bool keeps_chunks = s->shard.count > 0 && s->job->shards_are_chunks;
    if (keeps_chunks)
        cg_write_bool(params, "stream", true);
    const cg_chunk_reader *chunks = keeps_chunks ? &(cg_chunk_reader){keep_chunk, &s->shard} : s->job->chunks;
    const cg_status status = cg_client_call(client, chunks, &s->reply);
    client->not_converged |= cJSON_IsFalse(cg_json_at(s->reply.json, "search.feasible"));
    if (status == CG_ERR_INPUT)
        blame(s);
    return status;
}

static void print_summary(const submission *s)
{
    const cJSON *result = s->table.reply->json;
    const double solve_count = cg_member_number(cg_json_at(result, "iterations"), "solves");
    const bool was_interrupted = strcmp(cg_member_string(cg_json_at(result, "search"), "ended_by"), "interrupt") == 0;
    char detail[80];
    snprintf(detail, sizeof detail, "in %s scenario%s%s", cg_count_text(solve_count).text, solve_count == 1 ? "" : "s",
             was_interrupted ? ", until interrupted" : "");
    cg_print_verdict(s->table.source, result, detail);
    cg_print_warnings(result);
    for (size_t i = 0; i < s->table.fact_count; i++)
        cg_print_row(s->table.facts[i].label, "%s", s->table.facts[i].text);
    if (s->shard.count > 0 && s->job->shards_are_chunks)
        cg_print_row("Shard", "%d of %d", s->shard.index, s->shard.count);
    else if (s->shard.count > 0)
        cg_print_row("Shard", "%d of %d, with %zu rows", s->shard.index, s->shard.count, s->table.row_count);
    cg_print_outputs(&s->client->arguments);
    cg_print_sensor_curve(s->table.reply);
    if (s->job && s->job->print_more)
        s->job->print_more(s->table.reply);
    if (s->table.rank)
        cg_study_print_worst(&s->table);
    if (cg_option_given(&s->client->arguments, "timings"))
        cg_print_timings(&s->reply, "Trial");
}

static cg_status present(submission *s, const char *title, const char *source, const cg_reply *result, cg_error *err)
{
    s->table = (cg_study_table){.reply = result, .title = title, .source = source, .new_file = s->new_file.bytes};
    s->table.scenario = s->scenario;
    s->table.epsg = cg_crs_epsg(&s->client->arguments);
    if (s->shard.count == 0 || !s->job->shards_are_chunks)
        CG_TRY(cg_study_table_read(&s->table, result, err));
    CG_FOR_EACH_OUTPUT (file, &s->output)
        CG_TRY(file->format->write.study(&s->table, file->stream, err));
    CG_TRY(cg_output_commit(&s->output, err));
    if (cg_option_given(&s->client->arguments, "json"))
        return cg_study_write_json(&s->table, stdout, err);
    print_summary(s);
    return CG_OK;
}

static cg_status submit(submission *s, cg_error *err)
{
    if (s->job->can_shard)
        CG_TRY(cg_shard_open(&s->shard, s->client, strchr(s->job->method, '.') + 1, s->job->title, err));
    if (s->shard.count == 0)
        CG_TRY(open_output(s, err));
    CG_TRY(request(s, err));
    s->client->blamed_path = NULL;
    CG_TRY(write_into_file(s, cg_json_at(s->reply.json, "answer"), s->reply.payload));
    if (s->job->read_result)
        CG_TRY(s->job->read_result(s->job->context, s->client, &s->reply));
    if (s->shard.count > 0) {
        CG_TRY(cg_shard_add_reply(&s->shard, &s->reply, err));
        CG_TRY(cg_shard_commit(&s->shard, err));
    }
    CG_TRY(cg_heading_add(s->reply.json, &s->client->arguments, s->scenario, err));
    return present(s, s->job->title, s->network.path, &s->reply, err);
}

cg_status cg_study_submit(cg_client *client, const cg_study_job *job)
{
    submission s = {.client = client, .job = job};
    const cg_status status = submit(&s, &client->err);
    cg_study_table_release(&s.table);
    cg_reply_release(&s.reply);
    cg_reply_release(&s.new_file.reply);
    cJSON_Delete(s.scenario);
    cg_input_release(&s.network);
    cg_output_discard(&s.output);
    cg_output_discard(&s.shard.output);
    return status;
}

cg_status cg_study_present(cg_client *client, const char *title, const char *source, const cJSON *scenario,
                           const cg_reply *result)
{
    submission s = {.client = client, .scenario = (cJSON *)scenario}; // only read
    cg_status status = open_output(&s, &client->err);
    if (status == CG_OK)
        status = present(&s, title, source, result, &client->err);
    cg_study_table_release(&s.table);
    cg_output_discard(&s.output);
    return status;
}
