// A device that fails, a device at rest, and a daemon that restarts under its client.
#include "proto/rpc.h"
#include "tests/end_to_end/long_job.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const cJSON *solve_on_gpu(test_client *client, const char *handle)
{
    const cJSON *result = test_call(client, "matrix.solve",
                                    "{\"matrix\":{\"handle\":\"%s\"},\"b\":\"A*ones\",\"backend\":\"gpu\",\"summary\":"
                                    "true,\"preconditioner\":\"jacobi\"}",
                                    handle);
    cr_expect_str_eq(test_string(result, "backend"), "gpu");
    cr_expect_lt(test_number(result, "max_error"), 1e-12);
    return result;
}

static const char *load_small(test_client *client)
{
    return test_string(test_call(client, "matrix.load", "{\"matrix\":{\"dense\":[[4,1],[1,3]]}}"), "handle");
}

Test(faults, a_job_in_flight_is_run_again_on_a_new_context_and_handles_survive)
{
    test_daemon *daemon = test_daemon_start("--inject-fault=lost@6", "--inject-fault=memory@14");
    test_client *client = test_connect(daemon);
    const char *handle = load_small(client);
    int retries = 0;
    while (test_number(test_call(client, "info", "{}"), "counters.gpu_slices") < 20)
        retries += test_find(solve_on_gpu(client, handle), "warnings.0") != NULL;
    cr_expect_eq(retries, 2);
    cr_expect_eq(test_number(test_call(client, "info", "{}"), "counters.gpu_rebuilds"), 2);
    test_expect_contains(test_daemon_stop(daemon), "has been rebuilt");
}

Test(faults, a_job_that_fails_twice_gets_one_error_and_the_next_is_served)
{
    test_daemon *daemon = test_daemon_start("--inject-fault=lost@1", "--inject-fault=lost@2");
    test_client *client = test_connect(daemon);
    const char *handle = load_small(client);
    const cJSON *error = test_call_error(client, "matrix.solve",
                                         "{\"matrix\":{\"handle\":\"%s\"},\"b\":[1,2],\"backend\":\"gpu\"}", handle);
    cr_expect_eq(test_number(error, "code"), CG_RPC_DEVICE);
    solve_on_gpu(client, handle);
    test_daemon_stop(daemon);
    cr_expect_null(test_receive(client));
}

Test(faults, a_resident_network_is_uploaded_again)
{
    test_daemon *daemon = test_daemon_start("--inject-fault=lost@3");
    const char *path = test_source("tests/data/tank.inp");
    const cJSON *gpu = test_parse(test_cgctl(daemon, "submit", path, "--backend=gpu", "--json").out);
    const cJSON *cpu = test_parse(test_cgctl(daemon, "submit", path, "--backend=cpu", "--json").out);
    cr_expect_str_eq(test_string(gpu, "warnings.0.code"), "retried");
    cr_expect_float_eq(test_number(gpu, "nodes.head.3.0"), test_number(cpu, "nodes.head.3.0"), 1e-6);
    test_daemon_stop(daemon);
}

Test(faults, an_idle_device_gives_back_its_memory_and_cached_models_return_to_it)
{
    enum { N = 1600 }; // 20 MB, which is above what an idle daemon keeps
    double *dense = test_defer(free, calloc((size_t)N * N, sizeof *dense));
    for (size_t i = 0; i < N; i++)
        for (size_t j = 0; j < N; j++)
            dense[i * N + j] = i == j ? N : 1;
    test_daemon *daemon = test_daemon_start("--limit=device_idle_seconds=1");
    test_client *client = test_connect(daemon);
    const char *params = test_format(
        "{\"matrix\":{\"dense\":{\"dtype\":\"f64\",\"offset\":0,\"count\":%d,\"shape\":[%d,%d]}}}", N * N, N, N);
    const char *handle =
        test_string(test_exchange(client, "matrix.load", params, dense, sizeof *dense * N * N), "result.handle");
    solve_on_gpu(client, handle);
    cr_expect_gt(test_number(test_call(client, "info", "{}"), "counters.gpu_bytes"), 16 << 20);
    await_status(client, "counters.gpu_bytes", 0, 16 << 20);
    cr_expect_null(test_find(solve_on_gpu(client, handle), "warnings.0"));
    test_daemon_stop(daemon);
}

// cgctl writes to a pipe that nobody reads yet, so it stops in the middle of its stream.
static test_process *start_held_batch(const test_daemon *daemon)
{
    const char *table = test_path("table.csv"), *gate = test_path("gate");
    test_run("sh", "-c", "(echo demand_multiplier; seq 0.5 0.0001 1.5) >\"$0\"", table);
    cr_assert_eq(mkfifo(gate, 0600), 0);
    const char *script =
        "set -o pipefail; \"$0\" batch \"$1\" \"$2\" --socket \"$3\" --duration 0 --json | "
        "(IFS= read -r line; echo \"$line\"; echo >\"$4\"; read -r <\"$4\"; cat) | cut -d, -f1 | uniq | wc -l";
    test_process *batch =
        test_spawn((const char *const[]){"bash", "-c", script, test_program("cgctl"),
                                         test_source("docs/examples/town.inp"), table, daemon->socket_path, gate, NULL},
                   NULL);
    test_run("cat", gate);
    return batch;
}

Test(faults, a_batch_goes_on_after_a_restart_with_each_row_once)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--limit=unread_bytes=1K");
    test_process *batch = start_held_batch(daemon);
    cr_assert_eq(test_number(test_call(test_connect(daemon), "status", "{}"), "running"), 1);
    kill(daemon->process->pid, SIGKILL);
    test_wait(daemon->process);
    daemon->process =
        test_spawn((const char *const[]){test_program("cgd"), "--no-gpu", "--socket", daemon->socket_path, NULL}, NULL);
    test_run("sh", "-c", "echo >\"$0\"", test_path("gate"));
    const test_output output = test_wait(batch);
    cr_expect_eq(output.exit_code, 0, "%s", output.err);
    cr_expect_str_eq(output.out, "10001\n");
    await_status(test_connect(daemon), "counters.handles", 0, 0);
    test_daemon_stop(daemon);
}

Test(faults, a_temporary_handle_goes_with_its_connection)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    test_client *client = test_connect(daemon), *watcher = test_connect(daemon);
    load_small(client);
    test_call(client, "matrix.load", "{\"matrix\":{\"dense\":[[2]]},\"temporary\":true}");
    await_status(watcher, "counters.handles", 2, 2);
    test_disconnect(client);
    await_status(watcher, "counters.handles", 1, 1);
    const char *table = test_write("bad.csv", "node,add_demand\nNowhere,1\n");
    cr_expect_eq(test_cgctl(daemon, "batch", test_source("docs/examples/town.inp"), table).exit_code, 2);
    await_status(watcher, "counters.handles", 1, 1);
    test_daemon_stop(daemon);
}
