// A real cgd on a socket of its own, and cgctl pointed at it.
#pragma once
#include "tests/support/files.h"
#include "tests/support/process.h"

typedef struct test_daemon {
    const char *socket_path;
    test_process *process;
    int listener; // of a fake one
} test_daemon;

// test_daemon_start(NULL), or with flags: test_daemon_start("--no-gpu"). Returns once it accepts connections.
#define test_daemon_start(...) test_daemon_start_with((const char *const[]){__VA_ARGS__, NULL})
test_daemon *test_daemon_start_with(const char *const *flags);
void test_daemon_await(const test_daemon *daemon); // for one that the test has spawned itself

// Sends SIGTERM and fails the test unless the daemon exits with 0, which is how a leak or a crash in it shows.
// Returns its log. A daemon that is not stopped is killed when the test ends.
const char *test_daemon_stop(test_daemon *daemon);

// test_cgctl(daemon, "submit", path, "--json") runs cgctl to its end. With a NULL daemon CGD_SOCKET names a socket
// that does not exist.
#define test_cgctl(daemon, ...) test_wait(test_cgctl_spawn(daemon, (const char *const[]){__VA_ARGS__, NULL}, NULL))
test_process *test_cgctl_spawn(const test_daemon *daemon, const char *const *arguments, const char *input_path);
