#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/cleanup.h"
#include "tests/support/files.h"

static void kill_process(void *object)
{
    test_process *process = object;
    if (process->pid > 0 && kill(process->pid, SIGKILL) == 0)
        waitpid(process->pid, NULL, 0);
    free(process);
}

static void redirect(int descriptor, const char *path, int flags)
{
    if (dup2(open(path, flags | O_CLOEXEC, 0600), descriptor) < 0)
        _exit(126);
}

test_process *test_spawn(const char *const *argv, const char *input_path)
{
    static int spawned;
    const char *out_path = test_write(test_format("process-%d.out", ++spawned), "");
    const char *err_path = test_write(test_format("process-%d.err", spawned), "");
    test_process *process = test_defer(kill_process, calloc(1, sizeof *process));
    *process = (test_process){fork(), out_path, err_path};
    if (process->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        redirect(STDIN_FILENO, input_path ? input_path : "/dev/null", O_RDONLY);
        redirect(STDOUT_FILENO, out_path, O_WRONLY);
        redirect(STDERR_FILENO, err_path, O_WRONLY);
        execvp(argv[0], (char *const *)argv);
        perror(argv[0]);
        _exit(127);
    }
    cr_assert(process->pid > 0, "cannot start %s", argv[0]);
    return process;
}

bool test_is_running(const test_process *process)
{
    siginfo_t ended = {0};
    return process->pid > 0 && waitid(P_PID, (id_t)process->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid == 0;
}

test_output test_wait(test_process *process)
{
    cr_assert(process->pid > 0, "the program was already waited for");
    for (int waited_ms = 0; test_is_running(process); waited_ms += 2) {
        if (waited_ms > TEST_PATIENCE_MS)
            cr_assert_fail("the program did not end: %.900s", test_read(process->err_path, NULL));
        usleep(2000);
    }
    int status = 0;
    waitpid(process->pid, &status, 0);
    process->pid = 0;
    return (test_output){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                         test_read(process->out_path, NULL), test_read(process->err_path, NULL)};
}
