// The daemon under a supervisor, and as its users and its administrator see it.
#include "proto/rpc.h"
#include "tests/end_to_end/long_job.h"

#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int open_notify_socket(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", test_path("notify"));
    int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, 1);
    return descriptor;
}

// Empty if nothing comes in that time.
static const char *next_notice(int descriptor, int wait_ms)
{
    char text[1024] = "";
    if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, wait_ms) > 0)
        recv(descriptor, text, sizeof text - 1, 0);
    return test_format("%s", text);
}

static void await_notice(int descriptor, const char *wanted)
{
    const char *text = NULL;
    while (!strstr(text = next_notice(descriptor, TEST_PATIENCE_MS), wanted))
        cr_assert_str_not_empty(text, "no %s", wanted);
}

Test(service, an_activated_daemon_reports_ready_when_warm_logs_each_job_and_leaves_the_socket)
{
    int notices = open_notify_socket();
    test_daemon daemon = {.socket_path = test_path("activated.sock")};
    daemon.process = test_spawn((const char *const[]){"systemd-socket-activate", "-l", daemon.socket_path, "-E",
                                                      "NOTIFY_SOCKET", "-E", "ASAN_OPTIONS", "-E", "LSAN_OPTIONS", "-E",
                                                      "TSAN_OPTIONS", test_program("cgd"), NULL},
                                NULL);
    while (!strstr(test_read(daemon.process->err_path, NULL), "Listening") && test_is_running(daemon.process))
        usleep(5000);
    test_client *client = test_connect(&daemon);
    await_notice(notices, "READY=1\nSTATUS=ready");
    cr_expect(cJSON_IsTrue(test_item(test_call(client, "info", "{\"wait\":false}"), "ready")));
    test_call(client, "matrix.solve", SMALL_SOLVE);
    test_call_error(client, "matrix.solve", "{}");
    const char *log = test_daemon_stop(&daemon);
    await_notice(notices, "STOPPING=1");
    test_expect_contains(log, "method=matrix.solve outcome=ok backend=cpu");
    test_expect_contains(log, "method=matrix.solve outcome=bad_input");
    cr_expect_eq(access(daemon.socket_path, F_OK), 0);
}

Test(service, the_watchdog_starves_while_the_gpu_hangs)
{
    int notices = open_notify_socket();
    setenv("WATCHDOG_USEC", "200000", 1);
    test_daemon *daemon = test_daemon_start("--inject-fault=hang@1", "--limit=device_stall_seconds=1");
    await_notice(notices, "READY=1");
    await_notice(notices, "WATCHDOG=1");
    test_client *client = test_connect(daemon);
    test_send(client,
              "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"matrix.solve\",\"params\":{\"matrix\":{\"dense\":[[2]]},"
              "\"b\":[1],\"backend\":\"gpu\"}}\n");
    for (int fed = 0; *next_notice(notices, 1000); fed++)
        cr_assert_lt(fed, 200, "the watchdog is still fed");
    await_notice(notices, "WATCHDOG=1");
    close(notices);
    test_expect_contains(test_daemon_stop(daemon), "device_stall_seconds");
}

Test(service, sigterm_tells_queued_jobs_and_lets_a_running_one_finish)
{
    test_daemon *daemon = test_daemon_start("--inject-fault=hang@1", "--limit=running_jobs=1", "--grace=100");
    test_client *client = test_connect(daemon), *other = test_connect(daemon);
    test_call(client, "info", "{}");
    test_send(client,
              "{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"matrix.solve\",\"params\":{\"matrix\":{\"dense\":[[2]]},"
              "\"b\":[1],\"backend\":\"gpu\"}}\n");
    await_status(other, "counters.gpu_slices", 1, 9);
    long_job_send(other, "queued");
    await_status(other, "queued", 1, 1);
    kill(daemon->process->pid, SIGTERM);
    cr_expect_str_eq(test_string(long_job_reply(other), "error.message"), CG_SHUTDOWN_REASON);
    cr_expect_str_eq(test_string(test_call_error(client, "info", "{}"), "message"), CG_SHUTDOWN_REASON);
    cr_expect_eq(test_number(long_job_reply(client), "result.x.0"), 0.5);
    cr_expect_eq(test_wait(daemon->process).exit_code, 0);
}

Test(service, status_names_a_job_and_only_its_user_or_the_administrator_cancels_it)
{
    const int port = test_free_port();
    test_daemon *daemon = test_daemon_start("--no-gpu", "--log-jobs", "--listen", test_format("127.0.0.1:%d", port),
                                            "--token-file", test_write("token", "sesame"));
    test_client *owner = test_connect_tcp(port), *other = test_connect_tcp(port);
    test_call(owner, "auth", "{\"token\":\"sesame\"}");
    test_call(other, "auth", "{\"token\":\"sesame\"}");
    long_job_start(owner, "long");
    const char *shown = test_cgctl(daemon, "status").out;
    test_expect_contains(shown, "1 running, 0 queued");
    test_expect_contains(shown, "tcp:127.0.0.1    network.solve        running");
    const char *job = test_print(test_item(test_call(other, "status", "{}"), "jobs.0.job"));
    test_expect_contains(test_string(test_call_error(other, "cancel", "{\"job\":%s}", job), "message"),
                         "another user's");
    cr_expect_eq(test_cgctl(daemon, "cancel", job).exit_code, 0);
    test_expect_contains(test_string(long_job_reply(owner), "error.message"), "administrator");
    cr_expect_eq(test_cgctl(daemon, "cancel", job).exit_code, 2);
    const char *log = test_daemon_stop(daemon);
    test_expect_contains(log, "user=tcp:127.0.0.1 method=network.solve outcome=cancelled");
    cr_expect_null(strstr(log, "sesame"));
}

static test_client *connect_as(const test_daemon *daemon, uid_t user)
{
    cr_assert_eq(seteuid(user), 0);
    test_client *client = test_connect(daemon);
    cr_assert_eq(seteuid(0), 0);
    return client;
}

Test(service, a_group_shares_the_socket_and_its_users_are_kept_apart)
{
    test_daemon *daemon = test_daemon_start("--no-gpu", "--grace=0", "--limit=running_jobs=2", "--limit=user_jobs=1",
                                            "--group", getgrgid(getegid())->gr_name);
    test_call(test_connect(daemon), "info", "{}");
    struct stat status;
    cr_assert_eq(stat(daemon->socket_path, &status), 0);
    cr_expect_eq(status.st_mode & 0777, 0660);
    if (geteuid() == 0) {
        chmod(test_path(""), 0711);
        test_client *ann = connect_as(daemon, 61001), *bob = connect_as(daemon, 61002);
        long_job_start(ann, "first");
        long_job_send(ann, "second");
        const cJSON *job = test_item(await_status(bob, "queued", 1, 1), "jobs.0");
        cr_expect_str_eq(test_string(job, "user"), "61001");
        test_call(bob, "matrix.solve", SMALL_SOLVE);
        test_call_error(bob, "cancel", "{\"job\":%.0f}", test_number(job, "job"));
        test_call(connect_as(daemon, 61001), "cancel", "{\"job\":%.0f}", test_number(job, "job"));
        cr_expect_str_eq(test_string(long_job_reply(ann), "id"), "first");
    }
    test_daemon_stop(daemon);
}

Test(service, metrics_come_by_cgctl_and_by_http)
{
    const char *address = test_format("127.0.0.1:%d", test_free_port());
    test_daemon *daemon = test_daemon_start("--no-gpu", "--metrics", address);
    test_client *client = test_connect(daemon);
    test_call(client, "matrix.solve", SMALL_SOLVE);
    await_status(client, "running", 0, 0);
    const char *line = "\ncgd_requests_total{method=\"matrix.solve\",outcome=\"ok\"} 1\n";
    test_expect_contains(test_cgctl(daemon, "metrics").out, line);
    test_connect_tcp((int)strtol(strchr(address, ':') + 1, NULL, 10)); // says nothing, and is still open at the end
    const char *page =
        test_run("sh", "-c", "printf 'GET /metrics HTTP/1.1\\r\\n\\r\\n' | socat -t 60 - TCP:$0", address).out;
    test_expect_contains(page, "HTTP/1.0 200 OK\r\n");
    test_expect_contains(page, line);
    test_daemon_stop(daemon);
}

Test(service, doctor_names_the_flag_that_keeps_the_gpu_out)
{
    const char *const cases[][2] = {{"--no-gpu", "without that flag"}, {"--device=GPU-0123abcd", "--device"}};
    for (size_t i = 0; i < 2; i++) {
        test_daemon *daemon = test_daemon_start(cases[i][0]);
        const char *report = test_cgctl(daemon, "doctor").out;
        test_expect_contains(report, "No GPU is in use");
        test_expect_contains(report, cases[i][1]);
        test_daemon_stop(daemon);
    }
}
