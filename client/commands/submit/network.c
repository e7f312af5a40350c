// `cgctl submit` for a network.
#include "client/cli/json.h"
#include "client/cli/output/heading.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/cli/quality_options.h"
#include "client/cli/selection.h"
#include "client/commands/submit/submit.h"
#include "client/formats/formats.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/run/text.h"
#include "client/map/crs.h"
#include "client/map/map.h"

#include <string.h>

const cg_option cg_network_options[] = {
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate for this long; 0 solves time 0 alone", "duration"},
    {"scenario", CG_OPTION_TEXT, "FILE", "apply the changes in this JSON scenario first", NULL},
    CG_CORRECTED_OPTION,
    CG_QUALITY_TYPE_OPTION,
    {"no-quality", CG_OPTION_FLAG, NULL, "skip water quality", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B|all", "report these nodes, and no links unless --links names some", NULL},
    {"links", CG_OPTION_TEXT, "A,B|all", "report these links, and no nodes unless --nodes names some", NULL},
    {"fields", CG_OPTION_TEXT, "A,B|all", "such as head, pressure, demand, quality, flow, status, velocity", NULL},
    {"times", CG_OPTION_TEXT, "H:MM,...|end|none", "report only these report times, or the end of the run", NULL},
    CG_CRS_OPTION,
    {"trials", CG_OPTION_FLAG, NULL, "put every trial of every step in the JSON", NULL},
    {0},
};

typedef struct submission {
    cg_client *client;
    const cg_input *input;
    bool json;
    unsigned needs; // of all the outputs together
    cg_output output;
    cJSON *scenario;
    cg_results results;
} submission;

static cg_status open_outputs(submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_error *err = &s->client->err;
    bool has_json = s->json;
    CG_TRY(cg_format_add_outputs(&s->output, arguments, CG_SUBJECT_run, NULL, err));
    CG_FOR_EACH_OUTPUT (file, &s->output)
        has_json |= file->format->write.run == cg_results_write_json;
    s->needs = cg_format_needs(arguments, CG_SUBJECT_run);
    if (s->needs & CG_NEEDS_EVERYTHING && cg_selection_given(arguments))
        return cg_fail(err, CG_ERR_INPUT,
                       "a .out file holds everything: leave out --nodes, --links, --fields and --times");
    if (cg_option_given(arguments, "no-quality") &&
        (cg_option_given(arguments, "quality-type") || cg_quality_summary_given(arguments)))
        return cg_fail(err, CG_ERR_INPUT, "--no-quality skips the water quality that another option asks for");
    if (cg_option_given(arguments, "trials") && !has_json)
        return cg_fail(err, CG_ERR_INPUT, "--trials needs --json or a .json output");
    return CG_OK;
}

// A file holds the fields that it would hold alone, whatever another asked the daemon for.
static cg_status write_outputs(submission *s, bool is_reduced)
{
    cg_results usual = cg_results_with_usual_fields(&s->results);
    CG_FOR_EACH_OUTPUT (file, &s->output) {
        const unsigned needs = file->format->needs;
        if (((needs & CG_NEEDS_STATISTIC) != 0) != is_reduced)
            continue;
        const bool takes_all = needs & (CG_NEEDS_EVERYTHING | CG_NEEDS_MAP) || s->results.has_chosen_fields;
        CG_TRY(file->format->write.run(takes_all ? &s->results : &usual, file->stream, &s->client->err));
    }
    return CG_OK;
}

static bool plots_power(const submission *s)
{
    CG_FOR_EACH_OUTPUT (file, &s->output)
        if (file->format->write.run == cg_results_write_html)
            return true;
    return false;
}

// Asks for no more than will be printed or written.
static cg_status write_report(const submission *s, cg_writer *params)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_write_object(params, "report");
    cg_write_bool(params, "steps", s->json || s->needs & CG_NEEDS_STEPS);
    cg_write_bool(params, "events", s->json || s->needs & CG_NEEDS_EVENTS);
    cg_write_bool(params, "trials", cg_option_given(arguments, "trials"));
    cg_quality_summary_write(arguments, params);
    CG_TRY(cg_selection_write(arguments, params, &s->client->err));
    if (s->needs & CG_NEEDS_EVERYTHING || (s->needs & CG_NEEDS_MAP && !cg_option_given(arguments, "fields"))) {
        cg_write_name_list(params, "fields", plots_power(s) ? "all,power" : "all");
    } else if (!s->json && !s->output.stream && !cg_selection_given(arguments)) {
        cg_write_name_list(params, "fields", "none");
        cg_write_name_list(params, "times", "none");
    }
    cg_write_end(params);
    return CG_OK;
}

static bool asks_for_quality(const submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    const char *fields = cg_option_text(arguments, "fields");
    return cg_option_given(arguments, "quality-type") || cg_quality_summary_given(arguments) ||
           (fields && strstr(fields, "quality")) || cg_json_at(s->scenario, "quality_type") ||
           cg_json_at(s->scenario, "trace_node");
}

static cg_status request(submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_writer *params = cg_client_begin_job(s->client, "network.solve");
    cg_write_file(params, "inp", s->input->bytes, s->input->size_bytes);
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", true);
    cg_write_bool(params, "quality", !cg_option_given(arguments, "no-quality"));
    if (s->needs & (CG_NEEDS_MAP | CG_NEEDS_EVERYTHING))
        cg_write_name_list(params, "include", s->needs & CG_NEEDS_MAP ? CG_MAP_INCLUDE : "topology,values");
    cg_scenario_write(params, s->scenario);
    CG_TRY(write_report(s, params));
    s->results.leads_with_quality = asks_for_quality(s);
    s->results.has_chosen_fields = cg_option_given(arguments, "fields");
    s->client->blamed_path = s->input->path;
    cg_status status = cg_results_receive(&s->results, s->client);
    if (status != CG_OK)
        cg_scenario_option_blame(s->client);
    return status;
}

static void print_row(void *context, const char *label, const char *text)
{
    (void)context;
    cg_print_row(label, "%s", text);
}

static cg_status print_summary(submission *s)
{
    const cJSON *result = s->results.reply.json;
    cg_print_verdict(s->input->path, result, cg_network_effort(result).text);
    cg_print_warnings(result);
    cg_network_summarise(result, print_row, NULL);
    if (cJSON_GetObjectItemCaseSensitive(result, "cg_iterations"))
        cg_print_row("Method", "conjugate gradients, %s iterations in all",
                     cg_count_text(cg_member_number(result, "cg_iterations")).text);
    cg_print_outputs(&s->client->arguments);
    if (cg_option_given(&s->client->arguments, "timings"))
        cg_print_timings(&s->results.reply, "Trial");
    return cg_option_given(&s->client->arguments, "output")
               ? CG_OK
               : cg_results_write_tables(&s->results, stdout, &s->client->err);
}

static cg_status submit(submission *s)
{
    cg_error *err = &s->client->err;
    s->client->blamed_path = NULL; // until the options have been checked
    CG_TRY(open_outputs(s));
    CG_TRY(cg_scenario_option_read(s->client, &s->scenario));
    CG_TRY(request(s));
    CG_TRY(cg_heading_add(s->results.reply.json, &s->client->arguments, s->scenario, err));
    s->results.source = s->input->path;
    s->results.scenario = s->scenario;
    s->results.epsg = cg_crs_epsg(&s->client->arguments);
    if (s->json)
        CG_TRY(cg_results_write_json(&s->results, stdout, err));
    CG_TRY(write_outputs(s, false));
    if (s->needs & CG_NEEDS_STATISTIC)
        CG_TRY(cg_results_reduce(&s->results, err));
    CG_TRY(write_outputs(s, true));
    CG_TRY(cg_output_commit(&s->output, err));
    return s->json ? CG_OK : print_summary(s);
}

cg_status cg_submit_network(cg_client *client, const cg_input *input)
{
    submission s = {.client = client, .input = input, .json = cg_option_given(&client->arguments, "json")};
    cg_status status = submit(&s);
    cg_results_release(&s.results);
    cJSON_Delete(s.scenario);
    cg_output_discard(&s.output);
    return status;
}
