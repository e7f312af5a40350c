// Commands whose handles other clients' loads push out of the daemon.
#include "tests/end_to_end/long_job.h"

TestSuite(eviction, .timeout = 120);

static void load_matrix(test_client *client, int value)
{
    test_call(client, "matrix.load", "{\"matrix\":{\"dense\":[[%d]]}}", value);
}

Test(eviction, a_batch_gives_the_same_rows_beside_a_client_that_loads_without_rest)
{
    // So small a message makes a hundred requests of the table.
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit=handles=1", "--limit=message_bytes=1200");
    const char *town = test_source("docs/examples/town.inp"), *table = test_path("table.csv");
    test_run("sh", "-c", "(echo demand_multiplier; seq 0.5 0.0002 1.5) >\"$0\"", table);
    const char *arguments[] = {"batch", town, table, "--duration=0", "--output", test_path("alone.csv"), NULL};
    cr_assert_eq(test_wait(test_cgctl_spawn(daemon, arguments, NULL)).exit_code, 0);

    arguments[5] = test_path("crowded.csv");
    test_client *other = test_connect(daemon);
    test_process *batch = test_cgctl_spawn(daemon, arguments, NULL);
    for (int value = 1; test_is_running(batch); value++)
        load_matrix(other, value);
    const test_output output = test_wait(batch);
    cr_assert_eq(output.exit_code, 0, "%s", output.err);
    cr_expect(strcmp(test_read(test_path("alone.csv"), NULL), test_read(test_path("crowded.csv"), NULL)) == 0);
    test_daemon_stop(daemon);
}

Test(eviction, a_tracker_outlasts_models_that_can_be_loaded_again)
{
    enum { SIDE = 64 };
    static const unsigned char frame[SIDE * SIDE];
    const char *frames = test_format("\"frames\":{\"dtype\":\"u8\",\"offset\":0,\"count\":%d,\"shape\":[%d,%d]}",
                                     SIDE * SIDE, SIDE, SIDE);
    const char *const limits[] = {"--limit=handles=2", "--limit=cache_bytes=1M"};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        test_daemon *daemon = test_daemon_start("--no-gpu", limits[i]);
        test_client *client = test_connect(daemon), *other = test_connect(daemon);
        const char *first = test_format("{%s,\"keep\":true,\"temporary\":true}", frames);
        const char *handle =
            test_string(test_exchange(client, "track.frames", first, frame, sizeof frame), "result.handle");

        enum { LOADS = 40 };
        const char *town = test_quote(test_read(test_source("docs/examples/town.inp"), NULL));
        for (int load = 0; load < LOADS; load++)
            test_call(other, "network.load", "{\"inp\":\";%d\\n%s}", load, town + 1);
        cr_assert_lt(test_number(test_call(other, "info", "{}"), "counters.handles"), LOADS);

        const char *next = test_format("{%s,\"handle\":\"%s\"}", frames, handle);
        cr_expect_eq(test_number(test_exchange(client, "track.frames", next, frame, sizeof frame), "result.frames"), 2);
        test_daemon_stop(daemon);
    }
}
