// Each limit, on a daemon whose memory and processor time the kernel caps: one that is not enforced in time shows.
#include "proto/rpc.h"
#include "rpc/limits.h"
#include "tests/end_to_end/long_job.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(limits, .timeout = 120);

static test_daemon *capped(test_daemon *daemon)
{
    const struct rlimit time = {30, 30};
    cr_assert_eq(prlimit(daemon->process->pid, RLIMIT_CPU, &time, NULL), 0);
#ifndef __SANITIZE_ADDRESS__ // sanitizers map terabytes
    const struct rlimit memory = {1 << 30, 1 << 30};
    if (!getenv("CGD_TEST_PROGRAMS"))
        cr_assert_eq(prlimit(daemon->process->pid, RLIMIT_DATA, &memory, NULL), 0);
#endif
    return daemon;
}

static test_daemon *start(const char *limit)
{
    return capped(
        test_daemon_start("--no-gpu", "--threads=2", "--grace=0", "--limit=memory_bytes=256M", "--limit", limit));
}

static void expect_limit(const cJSON *error, const char *name)
{
    cr_expect_eq(test_number(error, "code"), CG_RPC_LIMIT, "%s", test_print(error));
    test_expect_contains(test_string(error, "message"), name);
}

static void expect_serves_and_stop(test_daemon *daemon)
{
    cr_expect_eq(test_number(test_call(test_connect(daemon), "matrix.solve", SMALL_SOLVE), "x.0"), 1);
    test_daemon_stop(daemon);
}

static const char *request(const char *method, const char *params)
{
    return test_format("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":%s}\n", method, params);
}

static const char *town(void)
{
    return test_quote(test_read(test_source("docs/examples/town.inp"), NULL));
}

Test(limits, a_request_past_a_size_is_refused_by_the_limits_name)
{
    const char *huge_matrix = test_quote("%%MatrixMarket matrix array real general\n40000 40000\n1\n");
    const char *const cases[][3] = {
        {"message_bytes", "1K", test_format("{\"id\":1,%2000s", "")},
        {"payload_bytes", "1M", "{\"id\":1,\"bytes\":1e15}\n"},
        {"memory_bytes", "8M", "{\"id\":1,\"bytes\":9000000}\n"},
        {"nesting", "4", request("info", "[[[[[1]]]]]")},
        {"elements", "20", request("info", "[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]")},
        {"reply_bytes", "4K", request("network.solve", test_format("{\"inp\":%s}", town()))},
        {"cache_bytes", "4K", request("network.load", test_format("{\"inp\":%s}", town()))},
        {"stall_seconds", "1", "{\"id\":1,\"method\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_daemon *daemon = start(test_format("%s=%s", cases[i][0], cases[i][1]));
        test_client *client = test_connect(daemon);
        test_send(client, cases[i][2]);
        expect_limit(test_item(test_receive(client), "error"), cases[i][0]);
        test_call(test_connect(daemon), "info", "{}");
        test_daemon_stop(daemon);
    }
    test_daemon *daemon = start("run_seconds=20");
    test_client *client = test_connect(daemon);
    const char *const tiny[][2] = {
        {"matrix.load", test_format("{\"matrix\":{\"mtx\":%s}}", huge_matrix)},
        {"matrix.load", "{\"matrix\":{\"n\":2000000000,\"indptr\":[0],\"indices\":[],\"data\":[]}}"},
        {"network.solve", test_format("{\"inp\":%s,\"duration\":900000000}", town())},
        {"network.montecarlo", test_format("{\"inp\":%s,\"samples\":1e12}", town())},
    };
    for (size_t i = 0; i < sizeof tiny / sizeof *tiny; i++) {
        const cJSON *error = test_call_error(client, tiny[i][0], "%s", tiny[i][1]);
        double code = test_number(error, "code");
        cr_expect(code == CG_RPC_LIMIT || code == CG_RPC_INPUT, "%s", test_print(error));
        cr_expect_null(strstr(test_string(error, "message"), "run_seconds"), "%s was begun", tiny[i][0]);
    }
    expect_serves_and_stop(daemon);
}

Test(limits, gunzip_bytes_stops_a_file_that_would_expand_past_the_memory)
{
    const char *path = test_path("zeros.gz"); // 32 members of 64 MiB
    test_run("sh", "-c", "head -c 64M /dev/zero | gzip >\"$0.1\"; for i in $(seq 32); do cat \"$0.1\"; done >\"$0\"",
             path);
    size_t size = 0;
    const char *bomb = test_read(path, &size);
    test_daemon *daemon = start("gunzip_bytes=16M");
    const char *params = test_format("{\"inp\":{\"dtype\":\"u8\",\"offset\":0,\"count\":%zu}}", size);
    expect_limit(test_item(test_exchange(test_connect(daemon), "network.load", params, bomb, size), "error"),
                 "gunzip_bytes");
    expect_serves_and_stop(daemon);
}

Test(limits, connections_past_the_limit_are_told)
{
    test_daemon *daemon = start("connections=2");
    usleep(100000); // for the connection that saw it start to be gone
    test_client *first = test_connect(daemon);
    await_status(first, "connections", 1, 1);
    test_call(test_connect(daemon), "info", "{}");
    expect_limit(test_item(test_receive(test_connect(daemon)), "error"), "connections");
    test_daemon_stop(daemon);
}

Test(limits, queued_jobs_refuses_when_the_queue_stands_still_and_lets_a_cancel_through)
{
    test_daemon *daemon = start("queued_jobs=2");
    test_client *client = test_connect(daemon);
    long_job_send(client, "a");
    long_job_send(client, "b");
    expect_limit(test_call_error(client, "matrix.solve", SMALL_SOLVE), "queued_jobs");
    test_send(client, "{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":\"a\"}}\n");
    cr_expect_str_eq(test_string(long_job_reply(client), "id"), "a");
    expect_serves_and_stop(daemon);
}

Test(limits, jobs_past_a_number_at_once_wait_and_can_be_cancelled_there)
{
    const char *const names[] = {"running_jobs", "connection_jobs", "user_jobs"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        test_daemon *daemon = start(test_format("%s=1", names[i]));
        test_client *client = test_connect(daemon);
        long_job_start(client, "a");
        long_job_send(client, "b");
        usleep(50000);
        const cJSON *status = await_status(client, "queued", 1, 1);
        cr_expect_eq(test_number(status, "running"), 1);
        test_send(client, "{\"jsonrpc\":\"2.0\",\"method\":\"cancel\",\"params\":{\"id\":\"b\"}}\n");
        cr_expect_str_eq(test_string(long_job_reply(client), "id"), "b");
        test_disconnect(client);
        expect_serves_and_stop(daemon);
    }
}

Test(limits, run_seconds_ends_a_job_that_reports_little)
{
    test_daemon *daemon = start("run_seconds=1");
    test_client *client = test_connect(daemon);
    long_job_send(client, "a");
    expect_limit(test_item(long_job_reply(client), "error"), "run_seconds");
    expect_serves_and_stop(daemon);
}

Test(limits, unread_bytes_holds_back_a_stream_that_nobody_reads)
{
    test_daemon *daemon = start("unread_bytes=64K");
    test_client *deaf = test_connect(daemon), *watcher = test_connect(daemon);
    test_send(deaf,
              request("network.solve", test_format("{\"inp\":%s,\"duration\":90000000,\"stream\":true}", town())));
    await_status(watcher, "running", 1, 1);
    double done = -1, before = 0;
    do {
        before = done;
        usleep(300000);
        done = test_number(test_call(watcher, "status", "{}"), "jobs.0.done");
    } while (done == 0 || done != before);
    cr_expect_lt(test_number(test_call(watcher, "info", "{}"), "counters.memory_bytes"), 32 << 20);
    test_disconnect(deaf);
    await_status(watcher, "counters.memory_bytes", 0, 1000);
    expect_serves_and_stop(daemon);
}

Test(limits, handles_drops_the_one_used_longest_ago)
{
    test_daemon *daemon = start("handles=2");
    test_client *client = test_connect(daemon);
    const char *handles[3];
    for (int i = 0; i < 3; i++)
        handles[i] = test_string(test_call(client, "matrix.load", "{\"matrix\":{\"dense\":[[2]]}}"), "handle");
    test_call_error(client, "release", "{\"handle\":\"%s\"}", handles[0]);
    test_call(client, "release", "{\"handle\":\"%s\"}", handles[1]);
    expect_serves_and_stop(daemon);
}

Test(limits, device_bytes_refuses_a_job_and_leaves_the_device_working)
{
    test_daemon *daemon = capped(test_daemon_start("--threads=2", "--limit=device_bytes=16K"));
    test_client *client = test_connect(daemon);
    const cJSON *error = test_call_error(client, "network.solve", "{\"inp\":%s,\"backend\":\"gpu\"}", town());
    test_expect_contains(test_string(error, "message"), "device_bytes");
    const cJSON *info = test_call(client, "info", "{}");
    cr_expect_leq(test_number(info, "counters.gpu_bytes"), 16384);
    cr_expect(cJSON_IsTrue(test_item(info, "device.available")));
    expect_serves_and_stop(daemon);
}

Test(limits, the_manual_states_every_limit)
{
    const char *manual = test_read(test_source("docs/protocol.md"), NULL);
    for (const cg_limit *limit = cg_limit_table; limit->name; limit++)
        test_expect_contains(manual, test_format("| `%s` |", limit->name));
}
