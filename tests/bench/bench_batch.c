// Batches against EPANET, as time per scenario at the client. Arguments, if any, name the networks to run.
#include "tests/bench/scenario_load.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double sample_us = 500000; // for each measurement on the CPU
static const double gpu_us = 1500000;   // a GPU that has been idle may run several times more slowly at first

static const struct {
    const char *network;
    int duration_s, count;
    double one_core_target, all_cores_target;
} rows[] = {
    {"ky4", 0, 100000, 400, 25},    {"net6", 0, 50000, 400, 25},      {"bwsn2", 0, 50000, 400, 25},
    {"net3", 86400, 65536, 250, 0}, {"c-town", 86400, 16384, 250, 0}, {"l-town", 86400, 8192, 250, 0},
    {"net6", 86400, 4096, 250, 0},
};

typedef struct bench {
    epanet toolkit;
    bench_daemon all, one; // daemons with every core, and with one
    int cores;
    bool has_gpu;
} bench;

// As many scenarios as take about the sample's time at five times EPANET's rate, and keep the lanes busy.
static double cpu_us(const scenario_load *load, bench_daemon *daemon, int cores, double epanet_us,
                     load_answers *answers)
{
    int count = (int)fmin(fmax(5 * sample_us / epanet_us, 32 * cores), load->count);
    load_job job = {.backend = "cpu", .count = count, .repeats = 1, .answers = answers};
    return load_cgd_us(load, daemon, &job) / count;
}

static void run_on_gpu(bench *b, const scenario_load *load, size_t row, const double epanet_us[2],
                       load_answers *answers)
{
    load_job job = {.backend = "gpu", .count = load->count, .repeats = 2, .least_us = gpu_us, .answers = answers};
    double ours_us = load_cgd_us(load, &b->all, &job) / job.count;
    bench_print_ratio("  gpu", ours_us, "one EPANET core", epanet_us[0], rows[row].one_core_target);
    bench_print_ratio("  gpu", ours_us, "EPANET on all cores", epanet_us[1],
                      b->cores == 16 ? rows[row].all_cores_target : 0);
    printf("  %d scenarios, %.1f trials each, %.3g us of the device's time a trial\n", job.count,
           job.trial_count / job.count, job.solve_us / job.trial_count);
    if (load->duration_s > 0 || load->closes)
        return;
    job = (load_job){.backend = "gpu", .count = load->count / 10, .repeats = 1, .everything = true};
    bench_print_ratio("  gpu, every pressure and flow", load_cgd_us(load, &b->all, &job) / job.count, "one EPANET core",
                      epanet_us[0], 0);
}

static void run_row(bench *b, size_t row, bool closes)
{
    scenario_load load;
    if (!load_open(&load, rows[row].network, closes, rows[row].duration_s, rows[row].count))
        return;
    load_answers answers = {0, calloc((size_t)load.count, sizeof *answers.pressures),
                            calloc((size_t)load.count, sizeof(int)), calloc((size_t)load.count, sizeof(int))};
    if (!answers.pressures || !answers.verdicts || !answers.departures)
        bench_die("no memory");
    printf("%s, %s, %s\n", load.name, load.duration_s ? "24 hours" : "steady",
           closes ? "a pipe closed" : "a fire flow");
    const double epanet_us[2] = {load_epanet_us(&load, &b->toolkit, 1, sample_us),
                                 load_epanet_us(&load, &b->toolkit, b->cores, sample_us)};
    bench_print_ratio("  cpu, one core", cpu_us(&load, &b->one, 1, epanet_us[0], NULL), "EPANET", epanet_us[0], 5);
    bench_print_ratio("  cpu, all cores", cpu_us(&load, &b->all, b->cores, epanet_us[1], &answers), "EPANET",
                      epanet_us[1], 5);
    if (b->has_gpu)
        run_on_gpu(b, &load, row, epanet_us, &answers);
    load_check(&load, &b->toolkit, &answers, 2 * sample_us);
    free(answers.pressures);
    free(answers.verdicts);
    free(answers.departures);
    load_close(&load);
}

int main(int argc, char **argv)
{
    bench b;
    if (!epanet_load(&b.toolkit))
        return 0;
    b.cores = bench_core_count();
    bench_daemon_start(&b.one, (const char *[]){"--threads", "1", "--no-gpu", NULL});
    bench_daemon_start(&b.all, NULL);
    b.has_gpu = bench_print_hardware(&b.all);
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        bool is_wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            is_wanted |= strcmp(argv[i], rows[row].network) == 0;
        for (int closes = 0; closes < 2 && is_wanted; closes++)
            run_row(&b, row, closes);
    }
    bench_daemon_stop(&b.all);
    bench_daemon_stop(&b.one);
    return 0;
}
