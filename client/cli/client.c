#include "client/cli/client.h"

#include "base/clock.h"
#include "client/cli/connection/connection.h"
#include "client/cli/connection/dial.h"
#include "client/cli/connection/reply.h"
#include "client/cli/output/failure.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/summary.h"
#include "client/formats/input/input.h"
#include "proto/rpc.h"

#include <ctype.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { RESTART_WAIT_US = 5000000, RESTART_POLL_US = 100000, CACHE_WAIT_US = 60000000 };

const cg_option cg_connection_options[] = {
    {"socket", CG_OPTION_TEXT, "ADDRESS", "the daemon's socket path or HOST:PORT (default: $CGD_SOCKET)", NULL},
    {"token-file", CG_OPTION_TEXT, "FILE", "the token for HOST:PORT (default: $CGD_TOKEN_FILE)", NULL},
    {0},
};

const cg_option cg_job_options[] = {
    {"backend", CG_OPTION_CHOICE, "auto|cpu|gpu", "where to solve (default: auto, the faster one)", "backend"},
    {"json", CG_OPTION_FLAG, NULL, "print the whole result as JSON, and nothing else", NULL},
    {"timings", CG_OPTION_FLAG, NULL, "add the time of each stage and each iteration", NULL},
    {0},
};

static cg_writer *begin_message(cg_writer *writer, int id, const char *method)
{
    cg_writer_free(writer);
    writer->binary = true;
    cg_write_object(writer, NULL);
    cg_write_string(writer, "jsonrpc", "2.0");
    cg_write_int(writer, "id", id);
    cg_write_string(writer, "method", method);
    cg_write_object(writer, "params");
    return writer;
}

cg_writer *cg_client_begin_request(cg_client *client, const char *method)
{
    return begin_message(&client->request, ++client->request_id, method);
}

static void write_option(cg_writer *params, const cg_given_option *given)
{
    const char *key = given->option->param;
    switch (given->option->kind) {
    case CG_OPTION_FLAG:
        cg_write_bool(params, key, true);
        break;
    case CG_OPTION_TEXT:
    case CG_OPTION_REPEATED:
    case CG_OPTION_CHOICE:
        cg_write_string(params, key, given->text);
        break;
    case CG_OPTION_NUMBER:
        cg_write_double(params, key, given->number);
        break;
    case CG_OPTION_COUNT:
    case CG_OPTION_DURATION:
        cg_write_int(params, key, (int64_t)given->number);
        break;
    }
}

cg_writer *cg_client_begin_job(cg_client *client, const char *method)
{
    cg_writer *params = cg_client_begin_request(client, method);
    client->has_work = true;
    for (size_t i = 0; i < client->arguments.given_count; i++) {
        const char *param = client->arguments.given[i].option->param;
        if (param && !(client->series.backend && strcmp(param, "backend") == 0))
            write_option(params, &client->arguments.given[i]);
    }
    if (client->series.backend)
        cg_write_string(params, "backend", client->series.backend);
    if (isatty(STDERR_FILENO))
        cg_write_bool(params, "progress", true);
    return params;
}

// Holds Ctrl-C back and returns a descriptor that tells of it, or -1 if the caller of cgctl chose to ignore it.
static int hold_interrupt(sigset_t *interrupt)
{
    sigemptyset(interrupt);
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return -1;
    sigaddset(interrupt, SIGINT);
    const int descriptor = signalfd(-1, interrupt, SFD_CLOEXEC);
    if (descriptor >= 0)
        sigprocmask(SIG_BLOCK, interrupt, NULL);
    return descriptor;
}

static void send_cancel(cg_client *client, bool keeps_best)
{
    cg_writer message = {0};
    cg_write_int(begin_message(&message, -client->request_id, "cancel"), "id", client->request_id);
    if (keeps_best)
        cg_write_bool(&message, "keep_best", true);
    cg_write_finish(&message);
    cg_daemon_connection_send(client->connection, &message);
    cg_writer_free(&message);
}

static cg_status receive(cg_client *client, int interruption, cg_message *message)
{
    const cg_status status = cg_daemon_connection_receive(client->connection, interruption, message, &client->err);
    struct signalfd_siginfo taken;
    if (status != CG_ERR_CANCELLED || !client->keeps_best || client->was_interrupted ||
        read(interruption, &taken, sizeof taken) < 0)
        return status;
    client->was_interrupted = true;
    send_cancel(client, true);
    return cg_daemon_connection_receive(client->connection, interruption, message, &client->err);
}

static void show_progress(const cg_client *client, const cJSON *json, cg_progress_bar *progress)
{
    const cg_series *series = &client->series;
    const double best = cg_member_number(json, "best"), evaluations = cg_member_number(json, "evaluations");
    if (!isnan(best))
        snprintf(progress->note, sizeof progress->note, fabs(best) < 1e6 ? "  best so far %.6g" : "  best so far %.0f",
                 best);
    else if (evaluations > 0)
        snprintf(progress->note, sizeof progress->note, "  nothing feasible yet");
    cg_progress_bar_update(progress, series->done + cg_member_number(json, "done"),
                           series->total > 0 ? series->total : cg_member_number(json, "total"), cg_clock_us());
}

static cg_status read_until_reply(cg_client *client, int interruption, cg_progress_bar *progress,
                                  const cg_chunk_reader *chunks, cg_reply *reply)
{
    for (;; cg_reply_release(reply)) {
        CG_TRY(receive(client, interruption, &reply->message));
        CG_TRY(cg_reply_parse(reply, &client->err));
        if (cg_member_number(reply->root, "id") < 0) // the answer to a cancel
            continue;
        const char *method = cg_member_string(reply->root, "method");
        if (!reply->json)
            return cg_fail_remote(client, cJSON_GetObjectItemCaseSensitive(reply->root, "error"));
        if (!*method)
            return chunks ? cg_replay_end(&client->replay, &client->err) : CG_OK;
        if (strcmp(method, "progress") == 0) {
            show_progress(client, reply->json, progress);
        } else if (strcmp(method, "chunk") == 0 && chunks) {
            if (progress->visible && cg_option_given(&client->arguments, "json") && isatty(STDOUT_FILENO))
                cg_progress_bar_hide(progress);
            bool is_new = true;
            CG_TRY(cg_replay_take(&client->replay, &reply->message, &is_new, &client->err));
            if (is_new)
                CG_TRY(chunks->read(chunks->context, reply, &client->err));
        }
    }
}

static cg_status exchange(cg_client *client, const cg_writer *request, const cg_chunk_reader *chunks, cg_reply *reply)
{
    if (cg_writer_status(request) != CG_OK)
        return cg_fail(&client->err, CG_ERR_MEMORY, "no memory for the request");
    cg_daemon_connection_ask(client->connection, request, chunks == NULL);

    sigset_t interrupt;
    const int interruption = hold_interrupt(&interrupt);
    cg_progress_bar progress = {.terminal = isatty(STDERR_FILENO) ? stderr : NULL,
                                .started_us = client->series.total > 0 ? client->series.started_us : cg_clock_us()};
    const cg_status status = read_until_reply(client, interruption, &progress, chunks, reply);
    cg_progress_bar_hide(&progress);
    if (interruption >= 0)
        close(interruption);
    // After Ctrl-C the signal stays held, until the command has removed its unfinished files and main lets it through.
    if (status == CG_ERR_CANCELLED && !reply->root)
        send_cancel(client, false);
    else
        sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
    if (status != CG_OK)
        cg_reply_release(reply);
    return status;
}

static cg_status authenticate(cg_client *client, const char *token_path)
{
    cg_input token;
    CG_TRY(cg_input_read(&token, token_path, &client->err));
    while (token.size_bytes > 0 && isspace((unsigned char)token.bytes[token.size_bytes - 1]))
        token.size_bytes--;
    cg_writer request = {0};
    cg_write_text(begin_message(&request, 0, "auth"), "token", token.bytes, token.size_bytes);
    cg_write_finish(&request);
    cg_reply reply = {0};
    const cg_status status = exchange(client, &request, NULL, &reply);
    cg_reply_release(&reply);
    cg_writer_free(&request);
    cg_input_release(&token);
    return status;
}

static const char *option_or_variable(const cg_client *client, const char *option, const char *variable)
{
    const char *value = cg_option_text(&client->arguments, option);
    if (!value)
        value = getenv(variable);
    return value && *value ? value : NULL;
}

static cg_status connect_client(cg_client *client)
{
    const char *address = option_or_variable(client, "socket", "CGD_SOCKET");
    const char *token_path = option_or_variable(client, "token-file", "CGD_TOKEN_FILE");
    const bool over_tcp = address && cg_is_tcp_address(address);
    if (over_tcp && !token_path) {
        client->blamed_path = NULL;
        return cg_fail(&client->err, CG_ERR_INPUT, "%s needs a token: give --token-file or set CGD_TOKEN_FILE",
                       address);
    }
    CG_TRY(cg_daemon_connection_create(address, &client->connection, &client->err));
    return over_tcp ? authenticate(client, token_path) : CG_OK;
}

static cg_status call_once(cg_client *client, const cg_chunk_reader *chunks, cg_reply *reply)
{
    if (!client->connection)
        CG_TRY(connect_client(client));
    char *handle = cg_kept_model_find(&client->model, &client->request);
    if (handle)
        memcpy(handle, client->model.current, CG_HANDLE_LENGTH);
    client->replay.seen = (cg_stream_mark){0};
    return exchange(client, &client->request, chunks, reply);
}

static bool has_daemon_left(const cg_client *client, cg_status status)
{
    return status != CG_OK && client->connection &&
           (client->connection->is_lost || strcmp(client->err.message, CG_SHUTDOWN_REASON) == 0);
}

// Waits until the new daemon is warm, so that `auto` chooses as it did before.
static cg_status greet(cg_client *client)
{
    cg_daemon_connection_destroy(client->connection);
    client->connection = NULL;
    CG_TRY(connect_client(client));
    cg_writer request = {0};
    cg_write_finish(begin_message(&request, 0, "info"));
    cg_reply reply = {0};
    const cg_status status = exchange(client, &request, NULL, &reply);
    cg_reply_release(&reply);
    cg_writer_free(&request);
    return status;
}

// If no daemon comes, the error stays the one with which the old one left.
static cg_status reconnect(cg_client *client)
{
    const cg_error parting = client->err;
    for (const double until_us = cg_clock_us() + RESTART_WAIT_US; cg_clock_us() < until_us; usleep(RESTART_POLL_US)) {
        const cg_status status = greet(client);
        if (status == CG_OK || (status == CG_ERR_CANCELLED && !has_daemon_left(client, status)))
            return status;
    }
    client->err = parting;
    return parting.status;
}

static cg_status reload(cg_client *client)
{
    cg_kept_model *model = &client->model;
    cg_reply reply = {0};
    CG_TRY(exchange(client, &model->load, NULL, &reply));
    char *handle = cg_kept_model_find(model, &client->request); // while the request still has one that is known
    snprintf(model->current, sizeof model->current, "%s", cg_member_string(reply.json, "handle"));
    memcpy(handle, model->current, CG_HANDLE_LENGTH);
    cg_reply_release(&reply);
    return CG_OK;
}

static bool has_lost_model(const cg_client *client, cg_status status)
{
    return status == CG_ERR_INPUT && strstr(client->err.field, "handle") &&
           cg_kept_model_find(&client->model, &client->request);
}

// A model that has been loaded once fits the cache, so only other clients' running jobs can be in its way.
static bool is_crowded_out(const cg_client *client, cg_status status)
{
    return status == CG_ERR_LIMIT && *client->model.first && strstr(client->err.message, "(cache_bytes)");
}

static cg_status call_with_model(cg_client *client, const cg_writer *unfinished, const cg_chunk_reader *chunks,
                                 cg_reply *reply)
{
    cg_status status = call_once(client, chunks, reply);
    if (has_lost_model(client, status)) {
        CG_TRY(reload(client));
        status = call_once(client, chunks, reply);
    }
    if (has_lost_model(client, status)) { // others load faster than a handle can be used
        cg_kept_model_embed(&client->model, unfinished, &client->request);
        status = call_once(client, chunks, reply);
    }
    return status;
}

static cg_status call_and_recover(cg_client *client, const cg_chunk_reader *chunks, cg_reply *reply)
{
    const cg_writer unfinished = client->request;
    cg_write_finish(&client->request);
    size_t next_chance = 0; // another lost connection is forgiven once this many chunks have been delivered
    for (int waited_us = 0;;) {
        const cg_status status = call_with_model(client, &unfinished, chunks, reply);
        // A private daemon may have been leaving, idle or replaced, just as we reached it.
        if (has_daemon_left(client, status) && (client->has_work || client->connection->is_private) &&
            client->replay.delivered.count >= next_chance) {
            next_chance = client->replay.delivered.count + 1;
            CG_TRY(reconnect(client));
        } else if (is_crowded_out(client, status) && waited_us < CACHE_WAIT_US) {
            usleep(RESTART_POLL_US);
            waited_us += RESTART_POLL_US;
        } else {
            return status;
        }
    }
}

static cg_status call(cg_client *client, const cg_chunk_reader *chunks, cg_reply *reply)
{
    *reply = (cg_reply){0};
    client->replay = (cg_replay){0};
    const cg_status status = call_and_recover(client, chunks, reply);
    if (strcmp(cg_member_string(reply->json, "status"), "not_converged") == 0)
        client->not_converged = true;
    return status;
}

cg_status cg_client_call(cg_client *client, const cg_chunk_reader *chunks, cg_reply *reply)
{
    const cg_status status = call(client, chunks, reply);
    cg_writer_free(&client->request);
    return status;
}

cg_status cg_client_load(cg_client *client, cg_reply *reply)
{
    cg_kept_model *model = &client->model;
    cg_write_bool(&client->request, "temporary", true);
    client->has_work = true;
    const cg_status status = call(client, NULL, reply);
    cg_writer_free(&model->load);
    *model = (cg_kept_model){.load = client->request};
    client->request = (cg_writer){0};
    snprintf(model->first, sizeof model->first, "%s", cg_member_string(reply->json, "handle"));
    memcpy(model->current, model->first, sizeof model->current);
    return status;
}

void cg_client_release(cg_client *client)
{
    cg_arguments_release(&client->arguments);
    cg_daemon_connection_destroy(client->connection);
    cg_writer_free(&client->request);
    cg_writer_free(&client->model.load);
    cJSON_Delete(client->more_errors);
    *client = (cg_client){0};
}
