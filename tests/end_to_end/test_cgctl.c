// cgctl's own behaviour. Where a test needs an exact reply, it plays the daemon itself.
#include "tests/support/support.h"

#include <signal.h>
#include <unistd.h>

static const char matrix[] = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 2 2\n";

#define spawn_cgctl(daemon, ...) test_cgctl_spawn(daemon, (const char *const[]){__VA_ARGS__, NULL}, NULL)

// Answers the one request of `cgctl` with `text`, and hangs up.
static test_output answer(const test_daemon *fake, test_process *cgctl, const char *text)
{
    test_client *peer = test_accept(fake);
    cr_assert_not_null(test_receive(peer));
    test_send(peer, text);
    test_disconnect(peer);
    return test_wait(cgctl);
}

static void expect_failure(test_output output, int exit_code, const char *message)
{
    cr_expect_eq(output.exit_code, exit_code, "exit code %d: %s", output.exit_code, output.err);
    cr_expect_str_empty(output.out);
    test_expect_contains(output.err, message);
}

Test(cgctl, help_needs_no_daemon)
{
    const test_output overview = test_cgctl(NULL, "--help"), submit = test_cgctl(NULL, "submit", "--help");
    cr_expect(overview.exit_code == 0 && submit.exit_code == 0);
    test_expect_contains(overview.out, "  info ");
    test_expect_contains(submit.out, "--backend auto|cpu|gpu");
    test_expect_contains(submit.out, "Examples:\n  cgctl submit");
    cr_expect_str_eq(test_cgctl(NULL, "help", "submit").out, submit.out);
}

Test(cgctl, bad_usage_exits_with_2_before_any_connection)
{
    const char *path = test_write("a.mtx", matrix);
    expect_failure(test_cgctl(NULL, "solve"), 2, "unknown command 'solve'");
    expect_failure(test_cgctl(NULL, "submit"), 2, "submit needs FILE");
    expect_failure(test_cgctl(NULL, "submit", path, "extra"), 2, "unexpected argument 'extra'");
    expect_failure(test_cgctl(NULL, "submit", path, "--duration", "0"), 2, "--duration does not apply to a matrix");
    expect_failure(test_cgctl(NULL, "submit", test_path("absent.inp")), 2, "absent.inp: No such file");
    expect_failure(test_cgctl(NULL, "submit", test_write("notes", "hello")), 2, "notes: this is neither");
    expect_failure(test_cgctl(NULL, "submit", path, "--output", path), 2, "would overwrite the input");
}

Test(cgctl, a_missing_or_vanishing_daemon_exits_with_3)
{
    expect_failure(test_cgctl(NULL, "info"), 3, "cannot reach a daemon at");
    const test_daemon *fake = test_fake_daemon();
    expect_failure(answer(fake, spawn_cgctl(fake, "info"), "{\"jsonrpc\":"), 3, "went away");
    expect_failure(answer(fake, spawn_cgctl(fake, "info"), "HTTP/1.1 400 Bad Request\n"), 3, "not from cgd");
}

Test(cgctl, json_is_the_result_exactly_as_sent)
{
    const test_daemon *fake = test_fake_daemon();
    const char *result = "{\"x\":[0.30000000000000004,1e-320],\"s\":\"}\\\"\"}";
    const test_output output =
        answer(fake, spawn_cgctl(NULL, "--socket", fake->socket_path, "info", "--json"),
               test_format("{\"method\":\"progress\",\"params\":{\"id\":1,\"done\":1,\"total\":2}}\n"
                           "{\"note\":{\"result\":[\",\"]},\"result\":%s,\"id\":1}\n",
                           result));
    cr_expect_eq(output.exit_code, 0);
    cr_expect_str_eq(output.out, test_format("%s\n", result));
    cr_expect_str_empty(output.err);
}

Test(cgctl, every_input_error_gets_its_file_and_line)
{
    const test_daemon *fake = test_fake_daemon();
    const char *path = test_write("a.mtx", matrix);
    const test_output output =
        answer(fake, spawn_cgctl(fake, "submit", path),
               "{\"id\":1,\"error\":{\"code\":-32602,\"message\":\"first\",\"data\":{\"line\":3,\"errors\":"
               "[{\"line\":3,\"message\":\"first\"},{\"line\":0,\"message\":\"bad \\u001b[2J name\"}]}}}\n");
    cr_expect_eq(output.exit_code, 2);
    cr_expect_str_eq(output.err, test_format("%s:3: first\n%s: bad ?[2J name\n", path, path));
}

Test(cgctl, ctrl_c_cancels_the_job_and_leaves_no_output)
{
    const test_daemon *fake = test_fake_daemon();
    signal(SIGINT, SIG_DFL); // a test run in the background inherits it ignored
    test_process *cgctl = spawn_cgctl(fake, "submit", test_write("a.mtx", matrix), "--output", test_path("x.json"));
    test_client *peer = test_accept(fake);
    const double id = test_number(test_receive(peer), "id");
    // More than a socket holds, so that cgctl is waiting for its reply by the time this has gone.
    test_send(peer, test_format("{\"method\":\"progress\",\"params\":{}%*s}\n", 1 << 22, ""));
    kill(cgctl->pid, SIGINT);

    const cJSON *cancel = test_receive(peer);
    cr_expect_str_eq(test_string(cancel, "method"), "cancel");
    cr_expect_eq(test_number(cancel, "params.id"), id);
    cr_expect_eq(test_wait(cgctl).exit_code, 128 + SIGINT);
    cr_expect_neq(access(test_path("x.json"), F_OK), 0);
}

Test(cgctl, tcp_works_with_the_right_token_only)
{
    const char *address = test_format("127.0.0.1:%d", test_free_port());
    const char *token = test_write("token", "a token of a decent length\n");
    test_daemon *daemon = test_daemon_start("--no-gpu", "--listen", address, "--token-file", token);
    unsetenv("CGD_TOKEN_FILE");

    const test_output info = test_cgctl(NULL, "info", "--socket", address, "--token-file", token);
    cr_expect_eq(info.exit_code, 0, "%s", info.err);
    test_expect_contains(info.out, address);
    test_expect_contains(info.out, "shaders_compiled");
    expect_failure(test_cgctl(NULL, "info", "--socket", address), 2, "needs a token");
    expect_failure(test_cgctl(NULL, "info", "--socket", address, "--token-file", test_write("other", "wrong")), 3,
                   "token");
    test_daemon_stop(daemon);
}

Test(cgctl, the_demo_town_solves_from_standard_input)
{
    test_daemon *daemon = test_daemon_start(NULL);
    const char *const arguments[] = {"submit", "-", "--timings", NULL};
    const test_output output = test_wait(test_cgctl_spawn(daemon, arguments, test_source("docs/examples/town.inp")));
    cr_expect_eq(output.exit_code, 0, "%s", output.err);
    test_expect_contains(output.out, "stdin: solved");
    test_expect_contains(output.out, "Hill2"); // the highest customer
    test_expect_contains(output.out, "Trial");
    cr_expect_null(strstr(output.out, "Warning"), "%s", output.out);
    test_daemon_stop(daemon);
}
