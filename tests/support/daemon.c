#include "tests/support/daemon.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/cleanup.h"
#include "tests/support/wire.h"

enum { MAX_ARGUMENTS = 64 };

// Appends to a list that ends in NULL and has room for MAX_ARGUMENTS.
static void append_arguments(const char **argv, const char *const *more)
{
    size_t count = 0;
    while (argv[count])
        count++;
    while (*more && count < MAX_ARGUMENTS - 1)
        argv[count++] = *more++;
    cr_assert_null(*more, "too many arguments");
}

void test_daemon_await(const test_daemon *daemon)
{
    int descriptor;
    for (int waited_ms = 0; (descriptor = test_try_connect(daemon->socket_path)) < 0; waited_ms += 5) {
        if (!test_is_running(daemon->process) || waited_ms > TEST_PATIENCE_MS)
            cr_assert_fail("cgd did not start: %.900s", test_read(daemon->process->err_path, NULL));
        usleep(5000);
    }
    close(descriptor);
}

test_daemon *test_daemon_start_with(const char *const *flags)
{
    static int started;
    test_daemon *daemon = test_defer(free, calloc(1, sizeof *daemon));
    daemon->socket_path = test_path(test_format("cgd-%d.sock", ++started));
    const char *argv[MAX_ARGUMENTS] = {test_program("cgd"), "--socket", daemon->socket_path};
    append_arguments(argv, flags);
    daemon->process = test_spawn(argv, NULL);
    test_daemon_await(daemon);
    return daemon;
}

const char *test_daemon_stop(test_daemon *daemon)
{
    cr_assert(daemon->process->pid > 0, "cgd was already stopped");
    kill(daemon->process->pid, SIGTERM);
    const test_output output = test_wait(daemon->process);
    cr_expect_eq(output.exit_code, 0, "cgd exited with %d:\n%.4000s", output.exit_code, output.err);
    return output.err;
}

test_process *test_cgctl_spawn(const test_daemon *daemon, const char *const *arguments, const char *input_path)
{
    const char *socket_path = daemon ? daemon->socket_path : test_path("absent.sock");
    const char *argv[MAX_ARGUMENTS] = {"env", test_format("CGD_SOCKET=%s", socket_path), test_program("cgctl")};
    append_arguments(argv, arguments);
    return test_spawn(argv, input_path);
}
