// Each test installs cgctl in a folder of its own, beside a `cgd` script that notes each start and runs the real one.
#include "client/cli/connection/connection.h"
#include "tests/support/support.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_STARTS = 16 };

// The process ids of the daemons started so far.
static int read_starts(pid_t *daemons)
{
    int count = 0;
    for (char *text = test_read(test_path("starts"), NULL); count < MAX_STARTS && *text; text++)
        daemons[count++] = (pid_t)strtol(text, &text, 10);
    return count;
}

// The daemons outlive the cgctl that started them, so they are not our children to wait for.
static bool ends_within(pid_t daemon, int wait_ms)
{
    const int process = (int)syscall(SYS_pidfd_open, daemon, 0);
    if (process < 0)
        return errno == ESRCH || errno == EINVAL; // the latter while it is being reaped
    const bool has_ended = poll(&(struct pollfd){.fd = process, .events = POLLIN}, 1, wait_ms) == 1;
    close(process);
    return has_ended;
}

static void stop_daemons(void)
{
    pid_t daemons[MAX_STARTS];
    for (int i = read_starts(daemons) - 1; i >= 0; i--)
        if (!ends_within(daemons[i], 0) && kill(daemons[i], SIGTERM) == 0)
            ends_within(daemons[i], TEST_PATIENCE_MS);
}

static void isolate(void)
{
    test_write("starts", "");
    unsetenv("CGD_SOCKET");
    setenv("XDG_RUNTIME_DIR", test_path("."), true);
}

TestSuite(private_daemon, .init = isolate, .fini = stop_daemons);

static void write_cgd(const char *folder, const char *command)
{
    const char *name = test_format("%s/cgd", folder);
    unlink(test_path(name));
    chmod(test_write(name, test_format("#!/bin/sh\necho $$ >>%s\n%s\n", test_path("starts"), command)), 0700);
}

static const char *real_cgd(void)
{
    return test_format("exec '%s' \"$@\" --no-gpu", test_program("cgd"));
}

// Returns the path of the copy of cgctl.
static const char *install(const char *folder, const char *cgd_command)
{
    if (access(CG_SYSTEM_SOCKET, F_OK) == 0)
        cr_skip_test("cgctl would use this machine's service");
    mkdir(test_path(folder), 0700);
    write_cgd(folder, cgd_command);
    cr_assert_eq(test_run("cp", test_program("cgctl"), test_path(folder)).exit_code, 0);
    return test_path(test_format("%s/cgctl", folder));
}

static void expect_success(test_output output)
{
    cr_expect_eq(output.exit_code, 0, "%s", output.err);
}

Test(private_daemon, clients_that_race_share_one)
{
    const char *cgctl = install("bin", real_cgd());
    test_process *clients[6];
    for (int i = 0; i < 6; i++)
        clients[i] = test_spawn((const char *const[]){cgctl, "info", NULL}, NULL);
    for (int i = 0; i < 6; i++)
        expect_success(test_wait(clients[i]));
    pid_t daemons[MAX_STARTS];
    cr_expect_eq(read_starts(daemons), 1);
}

Test(private_daemon, it_holds_no_pipe_of_the_caller)
{
    const char *cgctl = install("bin", real_cgd());
    test_expect_contains(test_run("sh", "-c", test_format("%s info 2>&1 7>&1 | cat", cgctl)).out, "counters");
}

Test(private_daemon, a_rebuilt_binary_replaces_its_own_daemon_and_no_other)
{
    const char *cgctl = install("one", real_cgd());
    expect_success(test_run(cgctl, "info"));
    expect_success(test_run(install("two", real_cgd()), "info"));
    write_cgd("one", test_format("%s # rebuilt", real_cgd()));
    expect_success(test_run(cgctl, "info"));

    pid_t daemons[MAX_STARTS];
    cr_assert_eq(read_starts(daemons), 3);
    cr_expect(ends_within(daemons[0], TEST_PATIENCE_MS), "the old daemon stayed");
    cr_expect_not(ends_within(daemons[1], 0) || ends_within(daemons[2], 0));
}

Test(private_daemon, a_killed_one_is_started_again)
{
    const char *cgctl = install("bin", real_cgd());
    expect_success(test_run(cgctl, "info"));
    pid_t daemons[MAX_STARTS];
    cr_assert_eq(read_starts(daemons), 1);
    kill(daemons[0], SIGKILL);
    cr_assert(ends_within(daemons[0], TEST_PATIENCE_MS));
    expect_success(test_run(cgctl, "info"));
}

Test(private_daemon, a_failed_start_is_explained)
{
    const test_output output = test_run(install("bin", "echo 'no room' >&2; exit 1"), "info");
    cr_expect_eq(output.exit_code, 3);
    test_expect_contains(output.err, "did not start");
    test_expect_contains(output.err, "no room");
}

Test(private_daemon, a_folder_that_others_can_enter_is_passed_over)
{
    const char *open_folder = test_path(test_format("cgd-%u", geteuid()));
    cr_assert(mkdir(open_folder, 0700) == 0 && chmod(open_folder, 0777) == 0);
    const char *cgctl = install("bin", real_cgd());
    setenv("TMPDIR", test_path("bin"), true);
    test_expect_contains(test_run(cgctl, "info").out, test_path("bin/cgd-"));
    cr_expect_eq(rmdir(open_folder), 0);
}
