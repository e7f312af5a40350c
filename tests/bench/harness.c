#include "tests/bench/harness.h"

#include "base/clock.h"
#include "client/cli/connection/dial.h"
#include "client/cli/output/summary.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32, START_POLL_US = 500 };

void bench_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

_Noreturn static void become_daemon(const char *socket_path, const char *const *flags)
{
    const char *argv[MAX_ARGUMENTS] = {"cgd", "--socket", socket_path};
    for (int count = 3; flags && *flags && count < MAX_ARGUMENTS - 1; count++)
        argv[count] = *flags++;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execvp(argv[0], (char *const *)argv);
    _exit(EXIT_FAILURE);
}

void bench_daemon_start(bench_daemon *daemon, const char *const *flags)
{
    *daemon = (bench_daemon){.folder = "/tmp/cgd-bench-XXXXXX"};
    if (!mkdtemp(daemon->folder))
        bench_die("cannot make a temporary folder");
    snprintf(daemon->socket_path, sizeof daemon->socket_path, "%s/cgd.sock", daemon->folder);
    setenv("CGD_SOCKET", daemon->socket_path, true);
    daemon->pid = fork();
    if (daemon->pid == 0)
        become_daemon(daemon->socket_path, flags);

    int descriptor;
    while ((descriptor = cg_dial_unix(daemon->socket_path)) < 0) {
        if (daemon->pid < 0 || waitpid(daemon->pid, NULL, WNOHANG) != 0)
            bench_die("cgd did not start: is it on PATH, and does it run by hand?");
        usleep(START_POLL_US);
    }
    close(descriptor);
}

void bench_daemon_stop(bench_daemon *daemon)
{
    cg_client_release(&daemon->client);
    kill(daemon->pid, SIGTERM);
    waitpid(daemon->pid, NULL, 0);
    rmdir(daemon->folder);
}

cg_reply bench_call(bench_daemon *daemon, const cg_chunk_reader *chunks)
{
    if (!daemon->client.connection)
        setenv("CGD_SOCKET", daemon->socket_path, true); // another daemon may have started since
    cg_reply reply;
    if (cg_client_call(&daemon->client, chunks, &reply) != CG_OK)
        bench_die("%s", daemon->client.err.message);
    return reply;
}

int bench_core_count(void)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
}

static FILE *open_process_file(pid_t pid, const char *name, const char *mode)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return fopen(path, mode);
}

double bench_peak_mb(pid_t pid)
{
    static const char key[] = "VmHWM:";
    FILE *status = open_process_file(pid, "status", "r");
    if (!status)
        bench_die("cannot read the daemon's status");
    char line[256];
    double peak_kb = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            peak_kb = strtod(line + strlen(key), NULL);
    fclose(status);
    return peak_kb / 1024;
}

bool bench_reset_peak(pid_t pid)
{
    FILE *references = open_process_file(pid, "clear_refs", "w");
    if (!references)
        return false;
    fputs("5", references);
    return fclose(references) == 0;
}

bool bench_print_hardware(bench_daemon *daemon)
{
    cg_client_begin_request(&daemon->client, "info");
    cg_reply info = bench_call(daemon, NULL);
    const cJSON *device = cJSON_GetObjectItemCaseSensitive(info.json, "device");
    const char *name = cg_member_string(device, "name");
    const bool real = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(device, "available")) &&
                      cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(device, "software"));
    printf("Device: %s%s; %d CPU cores\n", *name ? name : "none", real ? "" : " (no real GPU)", bench_core_count());
    cg_reply_release(&info);
    return real;
}

double bench_command_us(const char *const *argv)
{
    return bench_command_exiting_us(argv, 0);
}

double bench_command_exiting_us(const char *const *argv, int highest_exit_code)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const double start_us = cg_clock_us();
    pid_t child;
    int status;
    if (posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) != 0 ||
        waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) > highest_exit_code)
        bench_die("%s failed", argv[0]);
    const double elapsed_us = cg_clock_us() - start_us;
    posix_spawn_file_actions_destroy(&actions);
    return elapsed_us;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

void bench_print_ratio(const char *label, double ours_us, const char *peer, double peer_us)
{
    printf("%-40s %s; %s %s; %.2f times\n", label, cg_elapsed_text(ours_us).text, peer, cg_elapsed_text(peer_us).text,
           peer_us / ours_us);
    fflush(stdout);
}

bool bench_find_data(const char *relative_path, char *path)
{
    const char *folder = getenv("CGD_TEST_DATA");
    if (folder && snprintf(path, PATH_MAX, "%s/%s", folder, relative_path) < PATH_MAX && access(path, R_OK) == 0)
        return true;
    printf("Skipped: CGD_TEST_DATA does not hold %s\n", relative_path);
    return false;
}
