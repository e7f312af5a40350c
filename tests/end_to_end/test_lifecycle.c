// Starting and stopping the daemon.
#include "tests/support/support.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

Test(lifecycle, the_socket_is_the_owners_and_goes_at_shutdown)
{
    umask(0);
    test_daemon *daemon = test_daemon_start("--no-gpu");
    struct stat status;
    cr_assert_eq(stat(daemon->socket_path, &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0600);
    test_client *client = test_connect(daemon);
    test_call(client, "info", "{}");
    test_daemon_stop(daemon);
    cr_expect_null(test_receive(client));
    cr_expect_neq(access(daemon->socket_path, F_OK), 0);
}

Test(lifecycle, a_live_socket_is_left_alone_and_a_stale_one_replaced)
{
    test_daemon *daemon = test_daemon_start("--no-gpu");
    const char *const second[] = {test_program("cgd"), "--no-gpu",          "--idle-exit=0.05",
                                  "--socket",          daemon->socket_path, NULL};
    test_output output = test_wait(test_spawn(second, NULL));
    cr_expect_eq(output.exit_code, 1);
    test_expect_contains(output.err, "already listening");
    test_call(test_connect(daemon), "info", "{}");

    kill(daemon->process->pid, SIGKILL);
    test_wait(daemon->process);
    cr_assert_eq(access(daemon->socket_path, F_OK), 0);
    output = test_wait(test_spawn(second, NULL));
    cr_expect_eq(output.exit_code, 0, "%s", output.err);
}

Test(lifecycle, a_file_at_the_sockets_path_is_never_removed)
{
    const char *path = test_write("precious", "data");
    test_expect_contains(test_run(test_program("cgd"), "--no-gpu", "--socket", path).err, "not a socket");
    const char *content = test_read(path, NULL);
    cr_expect_str_eq(content, "data");
}

Test(lifecycle, idle_time_counts_only_without_clients)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--idle-exit", "1");
    test_client *client = test_connect(daemon);
    usleep(1200000);
    test_call(client, "info", "{}");
    test_disconnect(client);
    cr_expect_eq(test_wait(daemon->process).exit_code, 0);
}

Test(lifecycle, without_a_usable_device_it_serves_and_says_why)
{
    test_daemon *daemon = test_daemon_start("--device", "no such card");
    const cJSON *info = test_call(test_connect(daemon), "info", "{}");
    cr_expect(cJSON_IsTrue(test_item(info, "ready")) && cJSON_IsFalse(test_item(info, "device.available")));
    const char *log = test_daemon_stop(daemon);
    test_expect_contains(log, test_string(info, "device.reason"));
}

Test(lifecycle, bad_flags_are_named)
{
    const char *const cases[][3] = {{"--sockt", "x", "--sockt"},
                                    {"--threads", "1.5", "--threads"},
                                    {"--limit", "memory=1", "memory"},
                                    {"--limit", "nesting=-1", "nesting"},
                                    {"--listen", "127.0.0.1:1", "--token-file"},
                                    {"--token-file", test_write("empty", "\n"), "token file"},
                                    {"--socket", test_path(test_format("%0120d", 0)), "107"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_output output = test_run(test_program("cgd"), cases[i][0], cases[i][1]);
        cr_expect_eq(output.exit_code, 2);
        test_expect_contains(output.err, cases[i][2]);
    }
    test_expect_contains(test_run(test_program("cgd"), "--help").out, "stall_seconds");
}
