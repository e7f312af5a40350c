// `cgctl submit` for a network.
#include "client/cli/output/heading.h"
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/commands/submit/submit.h"
#include "client/formats/input/scenarios/scenario_file.h"
#include "client/formats/run/formats.h"
#include "client/map/map.h"

const cg_option cg_network_options[] = {
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate for this long; 0 solves time 0 alone", "duration"},
    {"scenario", CG_OPTION_TEXT, "FILE", "apply the changes in this JSON scenario first", NULL},
    CG_CORRECTED_OPTION,
    {"no-quality", CG_OPTION_FLAG, NULL, "skip water quality", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B|all", "report these nodes, and no links unless --links names some", NULL},
    {"links", CG_OPTION_TEXT, "A,B|all", "report these links, and no nodes unless --nodes names some", NULL},
    {"fields", CG_OPTION_TEXT, "A,B|all", "such as head, pressure, demand, quality, flow, status, velocity", NULL},
    {"times", CG_OPTION_TEXT, "H:MM,...|end|none", "report only these report times, or the end of the run", NULL},
    {"trials", CG_OPTION_FLAG, NULL, "put every trial of every step in the JSON", NULL},
    {0},
};

typedef struct format {
    const char *extension;
    cg_results_writer *write;
    bool has_steps, has_events;
    bool is_complete; // holds every value, and the network itself
    bool is_map;
    bool is_reduced; // to the file's STATISTIC, after which no other format can have the series
} format;

static const format formats[] = {
    {".json", cg_results_write_json, .has_steps = true, .has_events = true},
    {".csv", cg_results_write_csv, .has_steps = false},
    {".rpt", cg_results_write_rpt, .has_events = true, .is_reduced = true},
    {".out", cg_results_write_out, .is_complete = true, .is_reduced = true},
    {".html", cg_results_write_html, .has_steps = true, .is_map = true},
    {".geojson", cg_results_write_geojson, .is_map = true},
};

typedef struct submission {
    cg_client *client;
    const cg_input *input;
    bool json;
    format needs; // of all the outputs together
    cg_output output;
    cJSON *scenario;
    cg_results results;
} submission;

static const format *format_of(const char *path)
{
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (cg_path_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

static cg_status open_outputs(submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_error *err = &s->client->err;
    bool has_json = s->json;
    CG_TRY(cg_output_add_given(&s->output, arguments, err));
    CG_FOR_EACH_OUTPUT (file, &s->output) {
        const format *f = format_of(file->path);
        if (!f)
            return cg_fail(err, CG_ERR_INPUT,
                           "--output for a network must end in .json, .csv, .html, .geojson, .rpt or .out: '%s'",
                           file->path);
        has_json |= f->write == cg_results_write_json;
        s->needs.has_steps |= f->has_steps;
        s->needs.has_events |= f->has_events;
        s->needs.is_complete |= f->is_complete;
        s->needs.is_reduced |= f->is_reduced;
        s->needs.is_map |= f->is_map;
    }
    if (s->needs.is_complete && cg_selection_given(arguments))
        return cg_fail(err, CG_ERR_INPUT,
                       "a .out file holds everything: leave out --nodes, --links, --fields and --times");
    if (cg_option_given(arguments, "trials") && !has_json)
        return cg_fail(err, CG_ERR_INPUT, "--trials needs --json or a .json output");
    return CG_OK;
}

// A file holds the fields that it would hold alone, whatever another asked the daemon for.
static cg_status write_outputs(submission *s, bool is_reduced)
{
    cg_results usual = cg_results_with_usual_fields(&s->results);
    CG_FOR_EACH_OUTPUT (file, &s->output) {
        const format *f = format_of(file->path);
        if (!f || f->is_reduced != is_reduced)
            continue;
        const bool takes_all = f->is_complete || f->is_map || s->results.has_chosen_fields;
        CG_TRY(f->write(takes_all ? &s->results : &usual, s->input->path, file->stream, &s->client->err));
    }
    return CG_OK;
}

// Asks for no more than will be printed or written.
static cg_status write_report(const submission *s, cg_writer *params)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_write_object(params, "report");
    cg_write_bool(params, "steps", s->json || s->needs.has_steps);
    cg_write_bool(params, "events", s->json || s->needs.has_events);
    cg_write_bool(params, "trials", cg_option_given(arguments, "trials"));
    CG_TRY(cg_selection_write(arguments, params, &s->client->err));
    if (s->needs.is_complete || (s->needs.is_map && !cg_option_given(arguments, "fields"))) {
        cg_write_name_list(params, "fields", "all");
    } else if (!s->json && !s->output.stream && !cg_selection_given(arguments)) {
        cg_write_name_list(params, "fields", "none");
        cg_write_name_list(params, "times", "none");
    }
    cg_write_end(params);
    return CG_OK;
}

static cg_status request(submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_writer *params = cg_client_begin_job(s->client, "network.solve");
    cg_write_file(params, "inp", s->input->bytes, s->input->size_bytes);
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", true);
    cg_write_bool(params, "quality", !cg_option_given(arguments, "no-quality"));
    if (s->needs.is_map || s->needs.is_complete)
        cg_write_name_list(params, "include", s->needs.is_map ? CG_MAP_INCLUDE : "topology,values");
    cg_scenario_write(params, s->scenario);
    CG_TRY(write_report(s, params));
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
    if (s->json)
        CG_TRY(cg_results_write_json(&s->results, s->input->path, stdout, err));
    CG_TRY(write_outputs(s, false));
    if (s->needs.is_reduced)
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
