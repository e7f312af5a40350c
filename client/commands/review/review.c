#include "client/commands/review/review.h"

#include "client/cli/json.h"
#include "client/cli/output/summary.h"
#include "client/cli/selection.h"
#include "client/commands/studies/study.h"
#include "client/formats/review/review.h"
#include "client/map/map.h"

typedef struct submission {
    cg_client *client;
    const cg_review_job *job;
    cg_output output;
    cg_input network;
    cg_reply reply;
} submission;

static cg_status request(submission *s)
{
    cg_client *client = s->client;
    const char *at = cg_option_text(&client->arguments, "at");
    CG_TRY(cg_input_read(&s->network, client->arguments.operands[0], &client->err));
    if (s->job->network)
        CG_TRY(cg_known_network_load(s->job->network, client, &s->network, NULL));
    cg_writer *params = cg_client_begin_job(client, s->job->method);
    cg_write_file(params, "inp", s->network.bytes, s->network.size_bytes);
    cg_write_bool(params, "binary", true);
    if (cg_format_needs(&client->arguments, CG_SUBJECT_review) & CG_NEEDS_MAP)
        cg_write_name_list(params, "include", CG_MAP_INCLUDE);
    if (at)
        CG_TRY(cg_study_write_time(at, params, &client->err));
    if (s->job->write_params)
        CG_TRY(s->job->write_params(s->job->context, client, params));
    client->blamed_path = s->network.path;
    const cg_status status = cg_client_call(client, NULL, &s->reply);
    if (status == CG_OK)
        client->blamed_path = NULL;
    else if (status == CG_ERR_INPUT && s->job->blame)
        s->job->blame(s->job->context, client);
    return status;
}

static void print_summary(const submission *s)
{
    const cJSON *result = s->reply.json, *line = NULL;
    printf("%s of ", s->job->title);
    cg_print_harmless_line(stdout, s->network.path);
    cg_print_scenario(result);
    cg_print_warnings(result);
    cJSON_ArrayForEach (line, cg_json_at(result, "summary"))
        cg_print_row(cg_member_string(line, "label"), "%s", cg_member_string(line, "text"));
    cg_print_outputs(&s->client->arguments);
    s->job->print_more(s->network.path, result);
    if (cg_option_given(&s->client->arguments, "timings"))
        cg_print_timings(&s->reply, "Trial");
}

static cg_status submit(submission *s, cg_error *err)
{
    const cg_arguments *arguments = &s->client->arguments;
    CG_TRY(cg_format_add_outputs(&s->output, arguments, CG_SUBJECT_review, NULL, err));
    CG_TRY(request(s));
    if (s->job->read_result)
        CG_TRY(s->job->read_result(s->job->context, s->client, s->reply.json));
    const cg_review review = {&s->reply, s->job->title, s->network.path, s->job->sections, cg_crs_epsg(arguments)};
    CG_FOR_EACH_OUTPUT (file, &s->output)
        CG_TRY(file->format->write.review(&review, file->stream, err));
    CG_TRY(cg_output_commit(&s->output, err));
    if (cg_option_given(arguments, "json"))
        return cg_review_write_json(&review, stdout, err);
    print_summary(s);
    return CG_OK;
}

cg_status cg_review_submit(cg_client *client, const cg_review_job *job)
{
    submission s = {.client = client, .job = job};
    const cg_status status = submit(&s, &client->err);
    cg_reply_release(&s.reply);
    cg_input_release(&s.network);
    cg_output_discard(&s.output);
    return status;
}
