// The daemon under `ulimit -v` and `ulimit -d`.
#include "proto/rpc.h"
#include "tests/end_to_end/long_job.h"

#include <stdlib.h>

static void skip_if_instrumented(void)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("sanitizers map terabytes");
#endif
}

TestSuite(ulimit, .init = skip_if_instrumented, .timeout = 120);

enum { LIMIT_KIB = 160 << 10 };
static const char *const kinds[] = {"-v", "-d"};

static test_daemon *start_under(const char *kind, int limit_kib, const char *flag)
{
    test_daemon *daemon = test_defer(free, calloc(1, sizeof *daemon));
    daemon->socket_path = test_path("cgd.sock");
    const char *script = test_format("ulimit %s %d && exec \"$@\"", kind, limit_kib);
    daemon->process = test_spawn((const char *const[]){"sh", "-c", script, "sh", test_program("cgd"), "--threads=2",
                                                       "--socket", daemon->socket_path, flag, NULL},
                                 NULL);
    test_daemon_await(daemon);
    return daemon;
}

Test(ulimit, the_default_budget_follows_the_limit_and_no_driver_is_started_without_room)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        test_daemon *daemon = start_under(kinds[i], LIMIT_KIB, NULL);
        const cJSON *info = test_call(test_connect(daemon), "info", "{}");
        cr_expect_leq(test_number(info, "limits.memory_bytes"), LIMIT_KIB * 1024.0 / 2);
        cr_expect_gt(test_number(info, "limits.memory_bytes"), LIMIT_KIB * 1024.0 / 4);
        cr_expect_leq(test_number(info, "limits.cache_bytes"), LIMIT_KIB * 1024.0 / 4);
        cr_expect_eq(test_number(info, "limits.running_jobs"), 4);
        test_expect_contains(test_string(info, "device.reason"), "ulimit");
        cr_expect_eq(test_cgctl(daemon, "submit", test_source("docs/examples/town.inp")).exit_code, 0);
        test_daemon_stop(daemon);
    }
}

Test(ulimit, running_out_while_parsing_is_not_blamed_on_the_message)
{
    enum { VALUES = 3 << 20 }; // 240 MiB once parsed
    char *zeros = test_defer(free, calloc(VALUES, 2));
    for (size_t i = 0; i < 2 * VALUES - 1; i++)
        zeros[i] = i % 2 ? ',' : '0';
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        test_daemon *daemon = start_under(kinds[i], LIMIT_KIB, "--limit=memory_bytes=1G");
        test_client *client = test_connect(daemon);
        cr_expect_eq(test_number(test_call_error(client, "matrix.solve", "{\"b\":[%s]}", zeros), "code"),
                     CG_RPC_MEMORY);
        cr_expect_eq(test_number(test_call_error(client, "matrix.solve", "{\"b\":[0,]}"), "code"), CG_RPC_PARSE);
        cr_expect_eq(test_number(test_call(client, "matrix.solve", SMALL_SOLVE), "x.0"), 1);
        test_daemon_stop(daemon);
    }
}

// Dense enough for CHOLMOD to choose BLAS, whose buffer does not fit under the limit.
static const cJSON *solve_directly(const test_daemon *daemon)
{
    enum { N = 300 };
    static double dense[N][N];
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            dense[i][j] = i == j ? N : 1;
    const char *params =
        test_format("{\"matrix\":{\"dense\":{\"dtype\":\"f64\",\"offset\":0,\"count\":%d,\"shape\":[%d,%d]}},"
                    "\"b\":\"A*ones\",\"method\":\"direct\"}",
                    N * N, N, N);
    return test_exchange(test_connect(daemon), "matrix.solve", params, dense, sizeof dense);
}

Test(ulimit, the_direct_method_works_with_little_room_and_names_the_cause_with_none)
{
    test_daemon *daemon = start_under("-v", LIMIT_KIB, NULL);
    cr_expect_float_eq(test_number(solve_directly(daemon), "result.x.0"), 1, 1e-12);
    test_daemon_stop(daemon);
    daemon = start_under("-v", LIMIT_KIB / 2, NULL);
    cr_expect_eq(test_number(solve_directly(daemon), "error.code"), CG_RPC_MEMORY);
    test_daemon_stop(daemon);
}
