// Clients that stop reading or sending: left alone while nobody needs what they hold, and dropped when somebody does.
#include "proto/rpc.h"
#include "rpc/service.h"
#include "tests/end_to_end/long_job.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

TestSuite(stalls, .timeout = 120);

#define start(...) test_daemon_start("--no-gpu", "--threads=2", "--grace=0", __VA_ARGS__)

static const char *town(void)
{
    return test_quote(test_read(test_source("docs/examples/town.inp"), NULL));
}

static test_client *stream(const test_daemon *daemon, int days)
{
    test_client *client = test_connect(daemon);
    test_send(client, test_format("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"network.solve\",\"params\":{\"inp\":%s,"
                                  "\"duration\":%d,\"stream\":true,\"quality\":false}}\n",
                                  town(), days * 86400));
    return client;
}

static test_client *stream_without_end(const test_daemon *daemon)
{
    return stream(daemon, 10000);
}

static double count_dropped(test_client *watcher)
{
    return test_number(test_call(watcher, "status", "{}"), "counters.stalled_clients");
}

// A small solve that claims this much of the budget with its payload.
static const cJSON *solve_with_payload(test_client *client, size_t size_bytes)
{
    return test_exchange(client, "matrix.solve", SMALL_SOLVE, test_defer(free, calloc(size_bytes, 1)), size_bytes);
}

Test(stalls, many_deaf_streams_leave_room_for_others_and_are_dropped_in_the_end)
{
    enum { CLIENTS = 8 };
    test_daemon *daemon = start("--limit=memory_bytes=64M", "--limit=stall_seconds=3");
    test_client *watcher = test_connect(daemon);
    for (int i = 0; i < CLIENTS; i++)
        stream_without_end(daemon);
    await_status(watcher, "counters.memory_bytes", 12 << 20, 64 << 20);
    cr_expect_str_eq(test_string(test_call(watcher, "network.solve", "{\"inp\":%s}", town()), "status"), "solved");

    await_status(watcher, "counters.stalled_clients", CLIENTS, CLIENTS);
    await_status(watcher, "counters.memory_bytes", 0, 1000);
    test_expect_contains(test_string(test_call(watcher, "metrics", "{}"), "text"), "cgd_stalled_clients_total 8\n");
    test_expect_contains(test_daemon_stop(daemon), "stopped=reading");
}

Test(stalls, a_reader_may_pause_while_nobody_needs_what_it_holds)
{
    test_daemon *daemon = start("--limit=unread_bytes=64K", "--limit=stall_seconds=1");
    test_client *paused = stream(daemon, 200), *watcher = test_connect(daemon);
    usleep((CG_STALL_GRACE_MS + 1500) * 1000);
    cr_expect_eq(test_number(test_call(watcher, "status", "{}"), "running"), 1);
    test_call(watcher, "network.solve", "{\"inp\":%s}", town());
    cr_expect_str_eq(test_string(long_job_reply(paused), "result.status"), "solved");
    cr_expect_eq(count_dropped(watcher), 0);
    test_daemon_stop(daemon);
}

Test(stalls, a_slow_reader_is_kept_while_a_deaf_one_is_dropped)
{
    test_daemon *daemon = start("--limit=memory_bytes=32M", "--limit=stall_seconds=2");
    test_client *slow = stream_without_end(daemon), *watcher = test_connect(daemon);
    stream_without_end(daemon);
    static char sip[16 << 10];
    for (int sips_since = 0; sips_since<25; sips_since += count_dropped(watcher)> 0) {
        cr_assert_gt(recv(slow->descriptor, sip, sizeof sip, 0), 0);
        usleep(100000);
    }
    cr_expect_eq(count_dropped(watcher), 1);
    cr_expect_eq(test_number(test_call(watcher, "status", "{}"), "running"), 1);
    test_daemon_stop(daemon);
}

Test(stalls, a_job_that_needs_the_memory_of_unread_output_waits_for_it)
{
    test_daemon *daemon = start("--limit=memory_bytes=32M");
    test_client *client = test_connect(daemon);
    stream_without_end(daemon);
    await_status(client, "counters.memory_bytes", 8 << 20, 32 << 20);

    enum { VALUES = 250000 }; // 28 MB once parsed
    char *zeros = test_defer(free, calloc(VALUES, 2));
    for (size_t i = 0; i < 2 * VALUES - 1; i++)
        zeros[i] = i % 2 ? ',' : '0';
    const cJSON *error = test_call_error(client, "info", "{\"wait\":[%s]}", zeros);
    cr_expect_str_eq(test_string(error, "data.field"), "wait", "it was not parsed: %s", test_print(error));
    cr_expect_eq(count_dropped(client), 1);
    test_daemon_stop(daemon);
}

Test(stalls, a_half_sent_request_makes_way_for_a_whole_one)
{
    enum { HELD_BYTES = 24 << 20 };
    test_daemon *daemon = start("--limit=memory_bytes=32M");
    test_client *mute = test_connect(daemon), *client = test_connect(daemon);
    test_send(mute, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"info\",\"bytes\":30000000}\n");
    test_send_bytes(mute, test_defer(free, calloc(HELD_BYTES, 1)), HELD_BYTES);
    await_status(client, "counters.memory_bytes", HELD_BYTES, 32 << 20);
    usleep(200000); // for the daemon's next look at its clients

    cr_expect_eq(test_number(solve_with_payload(client, 16 << 20), "result.x.0"), 1);
    const cJSON *error = test_item(test_receive(mute), "error");
    cr_expect_eq(test_number(error, "code"), CG_RPC_LIMIT);
    test_expect_contains(test_string(error, "message"), "left unfinished");
    test_expect_contains(test_daemon_stop(daemon), "stopped=sending");
}

static void expect_one_of_two_to_give_up_its_thread(const char *limit)
{
    test_daemon *daemon = start("--limit=unread_bytes=64K", limit);
    test_client *client = test_connect(daemon);
    stream_without_end(daemon);
    stream_without_end(daemon);
    await_status(client, "running", 2, 2);
    cr_expect_eq(test_number(test_call(client, "matrix.solve", SMALL_SOLVE), "x.0"), 1);
    cr_expect_eq(count_dropped(client), 1);
    test_expect_contains(test_daemon_stop(daemon), "needs the thread");
}

Test(stalls, a_blocked_job_gives_up_one_of_the_daemons_threads)
{
    expect_one_of_two_to_give_up_its_thread("--limit=running_jobs=2");
}

Test(stalls, a_blocked_job_gives_up_one_of_its_users_threads)
{
    expect_one_of_two_to_give_up_its_thread("--limit=user_jobs=2");
}

Test(stalls, a_blocked_job_gives_up_its_place_in_the_cache)
{
    test_daemon *daemon = start("--limit=unread_bytes=64K");
    test_client *client = test_connect(daemon);
    test_call(client, "network.load", "{\"inp\":%s}", town());
    double town_bytes = test_number(test_call(client, "info", "{}"), "counters.cache_bytes");
    test_daemon_stop(daemon);

    daemon = start("--limit=unread_bytes=64K", test_format("--limit=cache_bytes=%.0f", 1.5 * town_bytes));
    client = test_connect(daemon);
    stream_without_end(daemon);
    await_status(client, "counters.models", 1, 1);
    test_call(client, "network.load", "{\"inp\":\";another\\n%s}", town() + 1);
    cr_expect_eq(count_dropped(client), 1);
    test_daemon_stop(daemon);
}
