// One extended-period run on one core: a whole `cgctl submit` of a file that the daemon has not seen, against EPANET
// reading and simulating the same file inside this process. Then what each adds to its peak memory.
#include "base/clock.h"
#include "client/formats/input/input.h"
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 5, ENOUGH_US = 8000000 }; // no round of a workload starts after that long

static const char *const networks[] = {"l-town", "net6", "bwsn2"};

typedef struct workload {
    const char *name;
    const char *extra_lines;
    bool with_quality;
} workload;

// A file's own quality mode may be none, or have nothing to carry, so water age is timed too: it works every pipe.
static const workload workloads[] = {
    {"hydraulics", "", false},
    {"its own quality", "", true},
    {"water age", "[OPTIONS]\nQUALITY AGE\n", true},
};

// A copy that differs from every other by a comment, so that the daemon's cache cannot help.
static void write_unseen_copy(const char *source_path, const workload *work, const char *copy_path)
{
    cg_input input;
    cg_error err;
    if (cg_input_read(&input, source_path, &err) != CG_OK)
        bench_die("%s", err.message);
    const char *end = strcasestr(input.bytes, "\n[END]");
    FILE *copy = fopen(copy_path, "wb");
    if (!copy)
        bench_die("cannot write %s", copy_path);
    fwrite(input.bytes, 1, end ? (size_t)(end - input.bytes) : input.size_bytes, copy);
    // EPANET stops bwsn2 unbalanced at 27:00, by a margin of rounding. Both are given the hours that both can do.
    if (strstr(source_path, "bwsn2"))
        fputs("\n[TIMES]\nDURATION 26:00", copy);
    fprintf(copy, "\n%s; copied at %.3f\n[END]\n", work->extra_lines, cg_clock_us());
    if (fclose(copy) != 0)
        bench_die("cannot write %s", copy_path);
    cg_input_release(&input);
}

static double submit_us(const char *path, const workload *work)
{
    const char *argv[] = {"cgctl", "submit", path, "--backend", "cpu", work->with_quality ? NULL : "--no-quality",
                          NULL};
    return bench_command_us(argv);
}

static double epanet_us(const epanet *toolkit, const char *path, const workload *work)
{
    const double start_us = cg_clock_us();
    epanet_project *project = epanet_open(toolkit, path);
    epanet_simulate(toolkit, project, work->with_quality);
    const double elapsed_us = cg_clock_us() - start_us;
    epanet_close(toolkit, project);
    return elapsed_us;
}

static void start_warm_daemon(bench_daemon *daemon)
{
    bench_daemon_start(daemon, NULL);
    cg_write_bool(cg_client_begin_request(&daemon->client, "info"), "wait", true);
    cg_reply reply = bench_call(daemon, NULL);
    cg_reply_release(&reply);
}

static bool has_quality(const epanet *toolkit, const char *path)
{
    epanet_project *project = epanet_open(toolkit, path);
    int mode = 0;
    int trace_node = 0;
    toolkit->getqualtype(project, &mode, &trace_node);
    epanet_close(toolkit, project);
    return mode != 0;
}

static void compare_times(const epanet *toolkit, const char *name, const char *source_path, const char *copy_path)
{
    for (const workload *work = workloads; work < workloads + sizeof workloads / sizeof *workloads; work++) {
        write_unseen_copy(source_path, work, copy_path);
        if (work->with_quality && !has_quality(toolkit, copy_path))
            continue;
        double ours_us[ROUNDS];
        double theirs_us[ROUNDS];
        size_t count = 0;
        for (const double start_us = cg_clock_us(); count < ROUNDS && cg_clock_us() - start_us < ENOUGH_US; count++) {
            write_unseen_copy(source_path, work, copy_path);
            theirs_us[count] = epanet_us(toolkit, copy_path, work);
            ours_us[count] = submit_us(copy_path, work);
        }
        char label[64];
        snprintf(label, sizeof label, "%s, %s", name, work->name);
        bench_print_ratio(label, bench_median(ours_us, count), "EPANET", bench_median(theirs_us, count));
    }
}

static double epanet_peak_mb(const epanet *toolkit, const char *path, const workload *work)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        epanet_us(toolkit, path, work);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0)
        bench_die("EPANET failed on %s", path);
    return (double)usage.ru_maxrss / 1024;
}

static void compare_memory(const epanet *toolkit, const char *name, const char *source_path, const char *copy_path)
{
    const workload *work = &workloads[0];
    write_unseen_copy(source_path, work, copy_path);
    const double theirs_mb = epanet_peak_mb(toolkit, copy_path, work);
    bench_daemon daemon;
    start_warm_daemon(&daemon);
    const bool was_reset = bench_reset_peak(daemon.pid);
    const double before_mb = bench_peak_mb(daemon.pid);
    submit_us(copy_path, work);
    const double ours_mb = bench_peak_mb(daemon.pid) - before_mb;
    bench_daemon_stop(&daemon);
    printf("%-8s raises the daemon's peak by %.1f MB%s; EPANET's peak is %.1f MB; %.2f times\n", name, ours_mb,
           was_reset ? "" : " over that of start-up", theirs_mb, ours_mb / theirs_mb);
}

// Programs started from here on share the core.
static void keep_to_one_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        bench_die("cannot keep to one core");
}

typedef void comparison(const epanet *toolkit, const char *name, const char *source_path, const char *copy_path);

static void compare_each(const epanet *toolkit, comparison *compare, const char *copy_path)
{
    for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
        char name[64];
        char source_path[PATH_MAX];
        snprintf(name, sizeof name, "networks/%s.inp", networks[i]);
        if (bench_find_data(name, source_path))
            compare(toolkit, networks[i], source_path, copy_path);
    }
}

int main(void)
{
    epanet toolkit;
    if (!epanet_load(&toolkit))
        return EXIT_SUCCESS;
    char copy_path[] = "/tmp/cgd-bench-XXXXXX.inp";
    int descriptor = mkstemps(copy_path, (int)strlen(".inp"));
    if (descriptor < 0)
        bench_die("cannot make a temporary file");
    close(descriptor);

    // First, while this process is small: EPANET's peak is that of a fork of it.
    compare_each(&toolkit, compare_memory, copy_path);

    keep_to_one_core();
    bench_daemon daemon;
    start_warm_daemon(&daemon);
    bench_print_hardware(&daemon);
    printf("Medians of up to %d runs, taken in turn\n", ROUNDS);
    compare_each(&toolkit, compare_times, copy_path);
    bench_daemon_stop(&daemon);
    unlink(copy_path);
    return EXIT_SUCCESS;
}
