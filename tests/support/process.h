// Running programs. A child never outlives its test.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

// How long the harness waits for a program or a reply: far above any real run, so that only a hang reaches it.
enum { TEST_PATIENCE_MS = 120000 };

typedef struct test_process {
    pid_t pid; // 0 once it has been waited for
    const char *out_path, *err_path;
} test_process;

typedef struct test_output {
    int exit_code; // 128 plus the signal when it was killed
    const char *out, *err;
} test_output;

// Starts argv (ending in NULL), with standard input from input_path, or empty when that is NULL.
test_process *test_spawn(const char *const *argv, const char *input_path);
bool test_is_running(const test_process *process);
test_output test_wait(test_process *process);

// test_run("gzip", path) runs a program to its end.
#define test_run(...) test_wait(test_spawn((const char *const[]){__VA_ARGS__, NULL}, NULL))
