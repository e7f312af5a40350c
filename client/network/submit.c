// `cgctl submit` for a network.
#include "client/submit.h"
#include "client/map/map.h"
#include "client/network/formats.h"
#include "client/network/scenario_file.h"
#include "client/network/selection.h"
#include "client/output.h"
#include "client/summary.h"

const cg_option cg_network_options[] = {
    {"duration", CG_OPTION_DURATION, "SECONDS|H:MM", "simulate for this long; 0 solves time 0 alone", "duration"},
    {"scenario", CG_OPTION_TEXT, "FILE", "apply the changes in this JSON scenario first", NULL},
    {"no-quality", CG_OPTION_FLAG, NULL, "skip water quality", NULL},
    {"nodes", CG_OPTION_TEXT, "A,B|all", "report these nodes, and no links unless --links names some", NULL},
    {"links", CG_OPTION_TEXT, "A,B|all", "report these links, and no nodes unless --nodes names some", NULL},
    {"fields", CG_OPTION_TEXT, "A,B|all", "such as head, pressure, demand, quality, flow, status, velocity", NULL},
    {"times", CG_OPTION_TEXT, "H:MM,...|none", "report only these of the file's report times", NULL},
    {"trials", CG_OPTION_FLAG, NULL, "put every trial of every step in the JSON", NULL},
    {0},
};

typedef struct format {
    const char *extension;
    cg_results_writer *write;
    bool has_steps, has_events;
    bool is_complete; // holds every value, and the network itself
    bool is_map;
} format;

static const format formats[] = {
    {".json", cg_results_write_json, .has_steps = true, .has_events = true},
    {".csv", cg_results_write_csv, .has_steps = false},
    {".rpt", cg_results_write_rpt, .has_events = true},
    {".out", cg_results_write_out, .is_complete = true},
    {".html", cg_results_write_html, .has_steps = true, .is_map = true},
    {".geojson", cg_results_write_geojson, .is_map = true},
};

typedef struct submission {
    cg_client *client;
    const cg_input *input;
    bool json;
    format format; // zeroed without --output
    cg_output output;
    cJSON *scenario;
    cg_results results;
} submission;

static cg_status open_output(submission *s)
{
    cg_error *err = &s->client->err;
    const char *path = cg_option_text(&s->client->arguments, "output");
    if (!path)
        return CG_OK;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (cg_path_has_extension(path, formats[i].extension))
            s->format = formats[i];
    if (!s->format.write)
        return cg_fail(err, CG_ERR_INPUT,
                       "--output for a network must end in .json, .csv, .html, .geojson, .rpt or .out: '%s'", path);
    if (s->format.is_complete && cg_selection_given(&s->client->arguments))
        return cg_fail(err, CG_ERR_INPUT,
                       "a .out file holds everything: leave out --nodes, --links, --fields and --times");
    return cg_output_open(&s->output, path, err);
}

// Asks for no more than will be printed or written.
static cg_status write_report(const submission *s, cg_writer *params)
{
    const cg_arguments *arguments = &s->client->arguments;
    cg_write_object(params, "report");
    cg_write_bool(params, "steps", s->json || s->format.has_steps);
    cg_write_bool(params, "events", s->json || s->format.has_events);
    cg_write_bool(params, "trials", cg_option_given(arguments, "trials"));
    CG_TRY(cg_selection_write(arguments, params, &s->client->err));
    if (s->format.is_complete || (s->format.is_map && !cg_option_given(arguments, "fields"))) {
        cg_write_name_list(params, "fields", "all");
    } else if (!s->json && !s->format.write && !cg_selection_given(arguments)) {
        cg_write_name_list(params, "fields", "none");
        cg_write_name_list(params, "times", "none");
    }
    cg_write_end(params);
    return CG_OK;
}

static cg_status request(submission *s)
{
    const cg_arguments *arguments = &s->client->arguments;
    if (cg_option_given(arguments, "trials") && !s->json && s->format.write != cg_results_write_json)
        return cg_fail(&s->client->err, CG_ERR_INPUT, "--trials needs --json or a .json output");
    cg_writer *params = cg_job_begin(s->client, "network.solve");
    cg_write_file(params, "inp", s->input->bytes, s->input->size_bytes);
    cg_write_bool(params, "binary", true);
    cg_write_bool(params, "stream", true);
    cg_write_bool(params, "quality", !cg_option_given(arguments, "no-quality"));
    if (s->format.is_complete)
        cg_write_name_list(params, "include", "topology,values");
    if (s->format.is_map)
        cg_write_name_list(params, "include", CG_MAP_INCLUDE);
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
    cg_network_summarise(result, print_row, NULL);
    if (cJSON_GetObjectItemCaseSensitive(result, "cg_iterations"))
        cg_print_row("Method", "conjugate gradients, %s iterations in all",
                     cg_count_text(cg_member_number(result, "cg_iterations")).text);
    if (s->format.write)
        cg_print_row("Output", "%s", cg_option_text(&s->client->arguments, "output"));
    cg_print_warnings(result);
    if (cg_option_given(&s->client->arguments, "timings"))
        cg_print_timings(&s->results.reply, "Trial");
    return s->format.write ? CG_OK : cg_results_write_tables(&s->results, stdout, &s->client->err);
}

static cg_status submit(submission *s)
{
    cg_error *err = &s->client->err;
    s->client->blamed_path = NULL; // until the options have been checked
    CG_TRY(open_output(s));
    CG_TRY(cg_scenario_option_read(s->client, &s->scenario));
    CG_TRY(request(s));
    // Ahead of the output, which may reduce the rows to a statistic.
    if (s->json)
        CG_TRY(cg_results_write_json(&s->results, s->input->path, stdout, err));
    if (s->format.write) {
        CG_TRY(s->format.write(&s->results, s->input->path, s->output.stream, err));
        CG_TRY(cg_output_commit(&s->output, err));
    }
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
