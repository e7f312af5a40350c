// Jobs in flight: progress, cancellation, limits, handles, and clients that leave.
#include "proto/rpc.h"
#include "tests/support/support.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define SMALL_MATRIX "{\"dense\":[[2,0],[0,4]]}"
#define SMALL_JOB "{\"matrix\":" SMALL_MATRIX ",\"b\":[2,2]}"

// Conjugate gradients need N / 2 iterations on a chain of N unknowns, which takes minutes.
enum { N = 400000, ENTRIES = 3 * N - 2 };

static const char *load_chain(test_client *client)
{
    struct {
        double data[ENTRIES];
        int32_t indices[ENTRIES], indptr[N + 1];
    } *chain = test_defer(free, calloc(1, sizeof *chain));
    for (int row = 0, at = 0; row < N; chain->indptr[++row] = at) {
        for (int column = row - (row > 0); column <= row + 1 && column < N; column++) {
            chain->indices[at] = column;
            chain->data[at++] = column == row ? 2 : -1;
        }
    }
    const char *params = test_format("{\"matrix\":{\"n\":%d,\"data\":{\"dtype\":\"f64\",\"offset\":0,\"count\":%d},"
                                     "\"indices\":{\"dtype\":\"i32\",\"offset\":%d,\"count\":%d},"
                                     "\"indptr\":{\"dtype\":\"i32\",\"offset\":%d,\"count\":%d}}}",
                                     N, ENTRIES, 8 * ENTRIES, ENTRIES, 12 * ENTRIES, N + 1);
    return test_string(test_exchange(client, "matrix.load", params, chain, sizeof *chain), "result.handle");
}

static void send_chain_job(test_client *client, const char *handle, const char *id, const char *more)
{
    test_send(client, test_format("{\"jsonrpc\":\"2.0\",\"id\":\"%s\",\"method\":\"matrix.solve\",\"params\":{"
                                  "\"matrix\":{\"handle\":\"%s\"},\"method\":\"cg\",\"preconditioner\":\"none\"%s,"
                                  "\"b\":{\"dtype\":\"u8\",\"offset\":0,\"count\":%d}},\"bytes\":%d}\n%*s",
                                  id, handle, more, N, N, N, ""));
}

// Returns once the job is running.
static const char *start_long_job(test_client *client)
{
    const char *handle = load_chain(client);
    send_chain_job(client, handle, "long", ",\"progress\":true");
    const cJSON *progress = test_receive(client);
    cr_assert_str_eq(test_string(progress, "method"), "progress");
    cr_assert_str_eq(test_string(progress, "params.id"), "long");
    return handle;
}

static const cJSON *next_reply(test_client *client)
{
    const cJSON *message;
    while ((message = test_receive(client)) && test_find(message, "method"))
        continue;
    cr_assert_not_null(message);
    return message;
}

static void cancel(test_client *client, const char *id)
{
    test_send(client, test_format("{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":\"%s\"}}\n", id));
    const cJSON *reply = next_reply(client);
    cr_expect_str_eq(test_string(reply, "id"), id);
    cr_expect_eq(test_number(reply, "error.code"), CG_RPC_CANCELLED);
}

static void expect_memory_returns(const test_daemon *daemon)
{
    test_client *watcher = test_connect(daemon);
    for (int tries = 0; test_number(test_call(watcher, "info", "{}"), "counters.memory_bytes") > 1000; tries++) {
        cr_assert_lt(tries, 500, "the job still holds memory");
        usleep(20000);
    }
}

Test(jobs, a_small_job_overtakes_a_long_one_which_only_its_owner_can_cancel)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1");
    test_client *client = test_connect(daemon);
    start_long_job(client);
    const cJSON *small = test_call(client, "matrix.solve", SMALL_JOB);
    cr_expect_float_eq(test_number(small, "x.1"), 0.5, 1e-12);
    cr_expect(cJSON_IsFalse(test_item(test_call(test_connect(daemon), "cancel", "{\"id\":\"long\"}"), "cancelled")));
    cancel(client, "long");
    cr_expect(cJSON_IsFalse(test_item(test_call(client, "cancel", "{\"id\":\"long\"}"), "cancelled")));
    test_daemon_stop(daemon);
}

Test(jobs, a_queued_job_is_cancelled_without_waiting_for_its_turn)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1", "--limit", "connection_jobs=1");
    test_client *client = test_connect(daemon);
    send_chain_job(client, start_long_job(client), "queued", "");
    cancel(client, "queued");
    cancel(client, "long");
    test_daemon_stop(daemon);
}

Test(jobs, a_client_that_vanishes_has_its_job_stopped)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1");
    test_client *client = test_connect(daemon);
    send_chain_job(client, load_chain(client), "silent", ""); // no write to it will fail
    shutdown(client->descriptor, SHUT_WR);
    usleep(100000);
    cr_expect_gt(test_number(test_call(test_connect(daemon), "info", "{}"), "counters.memory_bytes"), N);
    test_disconnect(client);
    expect_memory_returns(daemon);
    test_daemon_stop(daemon);
}

Test(jobs, a_tcp_client_that_vanishes_has_its_job_stopped)
{
    const int port = test_free_port();
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1", "--listen", test_format("127.0.0.1:%d", port),
                                            "--token-file", test_write("token", "t"));
    test_client *client = test_connect_tcp(port);
    test_call(client, "auth", "{\"token\":\"t\"}");
    send_chain_job(client, load_chain(client), "silent", "");
    test_call(client, "info", "{}");
    test_disconnect(client);
    expect_memory_returns(daemon);
    test_daemon_stop(daemon);
}

Test(jobs, shutdown_answers_a_job_that_outlasts_the_grace_period)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1", "--grace", "0.2");
    test_client *client = test_connect(daemon);
    start_long_job(client);
    test_daemon_stop(daemon);
    const cJSON *reply = next_reply(client);
    test_expect_contains(test_string(reply, "error.message"), "shutting down");
    cr_expect_null(test_receive(client));
}

Test(jobs, a_job_ends_at_the_limit_on_run_time)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1", "--limit", "run_seconds=2");
    test_client *client = test_connect(daemon);
    start_long_job(client);
    const cJSON *reply = next_reply(client);
    test_expect_contains(test_string(reply, "error.message"), "run_seconds");
    test_daemon_stop(daemon);
}

Test(jobs, a_reply_larger_than_the_socket_arrives_whole_and_does_not_hold_up_shutdown)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--threads", "1", "--grace", "0");
    test_client *client = test_connect(daemon);
    const char *handle = load_chain(client);
    send_chain_job(client, handle, "read", ",\"binary\":true,\"max_iterations\":1");
    const cJSON *reply = next_reply(client);
    double *x = test_defer(free, malloc(N * sizeof *x));
    memcpy(x, (const char *)client->payload + (size_t)test_number(reply, "result.x.offset"), N * sizeof *x);
    cr_expect(memcmp(x, x + 1, (N - 1) * sizeof *x) == 0, "one step from 0 gives a multiple of b");

    for (int i = 0; i < 4; i++)
        send_chain_job(client, handle, "unread", ",\"binary\":true,\"max_iterations\":1");
    char first;
    cr_assert_eq(recv(client->descriptor, &first, 1, MSG_PEEK), 1);
    test_daemon_stop(daemon);
}

Test(jobs, a_handle_outlives_its_connection_and_serves_requests_sent_before_its_release)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *loader = test_connect(daemon);
    const char *handle = test_string(test_call(loader, "matrix.load", "{\"matrix\":" SMALL_MATRIX "}"), "handle");
    test_disconnect(loader);

    test_client *client = test_connect(daemon);
    const char *job = test_format("{\"matrix\":{\"handle\":\"%s\"},\"b\":[2,2]}", handle);
    test_send(client, test_format("{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"matrix.solve\",\"params\":%s}\n"
                                  "{\"jsonrpc\":\"2.0\",\"method\":\"release\",\"params\":{\"handle\":\"%s\"}}\n",
                                  job, handle));
    const cJSON *reply = next_reply(client);
    cr_expect_float_eq(test_number(reply, "result.x.0"), 1, 1e-12);
    const char *field = test_string(test_call_error(client, "matrix.solve", "%s", job), "data.field");
    cr_expect_str_eq(field, "matrix.handle");
    cr_expect_eq(test_number(test_call(client, "info", "{}"), "counters.handles"), 0);
    test_daemon_stop(daemon);
}
