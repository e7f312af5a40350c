// `cgctl submit` for a matrix file.
#include "client/cli/output/output.h"
#include "client/cli/output/summary.h"
#include "client/commands/submit/submit.h"
#include "client/formats/formats.h"
#include "client/formats/input/tables/vector_file.h"

#include <string.h>

const cg_option cg_matrix_options[] = {
    {"rhs", CG_OPTION_TEXT, "FILE", "b, as Matrix Market, .npy or a column of numbers (default: A * ones)", NULL},
    {"x0", CG_OPTION_TEXT, "FILE", "the first guess, in the same forms (default: zeros)", NULL},
    {"tolerance", CG_OPTION_NUMBER, "NUMBER", "on |b - A x| / |b| (default: 1e-8)", "tolerance"},
    {"max-iterations", CG_OPTION_COUNT, "N", "default: 10 for each unknown, and at least 1,000", "max_iterations"},
    {"preconditioner", CG_OPTION_TEXT, "auto|none|jacobi|amg", "for an iteration (default: auto)", "preconditioner"},
    {"expected-solves", CG_OPTION_COUNT, "N", "with this matrix in all, for auto (default: 1)", "expected_solves"},
    {"triangle", CG_OPTION_TEXT, "lower|upper", "the file holds only this half of a symmetric matrix", NULL},
    {"near-null-space", CG_OPTION_TEXT, "FILE", "for amg: vectors such as rigid motions, as .npy or text", NULL},
    {"coordinates", CG_OPTION_TEXT, "FILE", "for amg on elasticity: of the nodes, as .npy or text", NULL},
    {0},
};

static cg_status send_file(cg_client *client, cg_writer *params, const char *option, const char *field, bool is_vector)
{
    const char *path = cg_option_text(&client->arguments, option);
    if (!path)
        return CG_OK;
    cg_input input;
    CG_TRY(cg_input_read(&input, path, &client->err));
    cg_write_object(params, field);
    const cg_status status = is_vector ? cg_vector_file_write(params, "file", &input, &client->err) : CG_OK;
    if (!is_vector)
        cg_write_file(params, "file", input.bytes, input.size_bytes);
    cg_write_end(params);
    cg_input_release(&input);
    return status;
}

static cg_status solve(cg_client *client, const cg_input *input, bool wants_x, bool binary, cg_reply *reply)
{
    cg_writer *params = cg_client_begin_job(client, "matrix.solve");
    cg_write_object(params, "matrix");
    cg_write_file(params, "mtx", input->bytes, input->size_bytes);
    if (cg_option_given(&client->arguments, "triangle"))
        cg_write_string(params, "triangle", cg_option_text(&client->arguments, "triangle"));
    CG_TRY(send_file(client, params, "near-null-space", "near_null_space", false));
    CG_TRY(send_file(client, params, "coordinates", "coordinates", false));
    cg_write_end(params);
    if (!cg_option_given(&client->arguments, "rhs"))
        cg_write_string(params, "b", "A*ones");
    CG_TRY(send_file(client, params, "rhs", "b", true));
    CG_TRY(send_file(client, params, "x0", "x0", true));
    cg_write_bool(params, "summary", !wants_x);
    cg_write_bool(params, "binary", binary);
    return cg_client_call(client, NULL, reply);
}

// The file that holds the field at fault, or NULL for an option.
static const char *path_to_blame(const cg_client *client)
{
    const char *field = client->err.field;
    if (strcmp(field, "b.file") == 0)
        return cg_option_text(&client->arguments, "rhs");
    if (strcmp(field, "x0.file") == 0)
        return cg_option_text(&client->arguments, "x0");
    if (strcmp(field, "matrix.near_null_space") == 0)
        return cg_option_text(&client->arguments, "near-null-space");
    if (strcmp(field, "matrix.coordinates") == 0)
        return cg_option_text(&client->arguments, "coordinates");
    return !*field || strncmp(field, "matrix", strlen("matrix")) == 0 ? client->blamed_path : NULL;
}

static void print_summary(const cg_client *client, const char *path, const cg_reply *reply)
{
    const cJSON *result = reply->json;
    const double count = cg_member_number(cJSON_GetObjectItemCaseSensitive(result, "iterations"), "count");
    char detail[64];
    snprintf(detail, sizeof detail, "%s %s iteration%s", client->not_converged ? "after" : "in",
             cg_count_text(count).text, count == 1 ? "" : "s");
    cg_print_verdict(path, result, detail);
    cg_print_warnings(result);
    const cg_short_text n = cg_count_text(cg_member_number(result, "n"));
    cg_print_row("Matrix", "%s x %s, %s, %s entries", n.text, n.text, cg_member_string(result, "storage"),
                 cg_count_text(cg_member_number(result, "entries")).text);
    if (strcmp(cg_member_string(result, "method"), "direct") == 0)
        cg_print_row("Method", "direct, %s factor",
                     strcmp(cg_member_string(result, "factor"), "lu") == 0 ? "LU" : "Cholesky");
    else
        cg_print_row("Method", "%s, preconditioner %s", cg_member_string(result, "method"),
                     cg_member_string(result, "preconditioner"));
    cg_print_row("Reason", "%s", cg_member_string(result, "reason"));
    cg_print_row("Residual", "%.2g of b, for a tolerance of %.2g; backward error %.2g",
                 cg_member_number(result, "residual"), cg_member_number(result, "tolerance"),
                 cg_member_number(result, "backward_error"));
    if (!cg_option_given(&client->arguments, "rhs"))
        cg_print_row("Test", "no --rhs, so b = A * ones; x differs from ones by at most %.2g",
                     cg_member_number(result, "max_error"));
    if (cg_option_given(&client->arguments, "timings"))
        cg_print_timings(reply, "Iteration");
}

static cg_status submit(cg_client *client, const cg_input *input, cg_output *output, cg_reply *reply)
{
    const bool json = cg_option_given(&client->arguments, "json");
    bool piped = false, binary = !json && !cg_option_given(&client->arguments, "timings");
    CG_TRY(cg_format_add_outputs(output, &client->arguments, CG_SUBJECT_matrix, json ? ".json" : ".txt", &client->err));
    CG_FOR_EACH_OUTPUT (file, output) {
        piped = piped || strcmp(file->path, "-") == 0;
        binary = binary && !(file->format->needs & CG_NEEDS_TEXT);
    }
    CG_TRY(solve(client, input, json || output->stream, binary, reply));
    CG_FOR_EACH_OUTPUT (file, output)
        CG_TRY(file->format->write.matrix(reply, file->stream, &client->err));
    CG_TRY(cg_output_commit(output, &client->err));
    if (piped)
        return CG_OK;
    if (json)
        cg_print_json(reply);
    else
        print_summary(client, input->path, reply);
    return CG_OK;
}

cg_status cg_submit_matrix(cg_client *client, const cg_input *input)
{
    cg_output output = {0};
    cg_reply reply = {0};
    const cg_status status = submit(client, input, &output, &reply);
    if (status != CG_OK)
        client->blamed_path = path_to_blame(client);
    cg_reply_release(&reply);
    cg_output_discard(&output);
    return status;
}
