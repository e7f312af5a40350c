// Time against the size of a steady batch, for EPANET, both backends and `auto`. bench_batch_sizes.py plots the table.
#include "tests/bench/scenario_load.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 65536 };
static const double longest_us = 300000; // a backend that takes longer is not tried on larger batches

static void sweep(const scenario_load *load, bench_daemon *daemon, const epanet *toolkit, bool has_gpu, FILE *table)
{
    double one_core_us = load_epanet_us(load, toolkit, 1, longest_us), worst = 1;
    double all_cores_us = load_epanet_us(load, toolkit, bench_core_count(), longest_us);
    const char *const backends[] = {"cpu", "gpu", "auto"};
    double us[3] = {0, has_gpu ? 0 : NAN, 0};
    printf("%s: scenarios, then ms on cpu, gpu and auto\n", load->name);
    for (int count = 1; count <= LARGEST; count *= count < 1024 ? 2 : 4) {
        load_job job = {.count = count, .repeats = count < 1024 ? 7 : 2};
        for (int i = 0; i < 3; i++) {
            job.backend = backends[i];
            us[i] = us[i] < longest_us ? load_cgd_us(load, daemon, &job) : NAN;
        }
        worst = fmax(worst, us[2] / fmin(us[0], us[1]));
        printf("%7d %9.3f %9.3f %9.3f %s\n", count, us[0] / 1e3, us[1] / 1e3, us[2] / 1e3,
               job.ran_on_gpu ? "gpu" : "cpu");
        fprintf(table, "%s,%d,%g,%g,%g,%g,%g\n", load->name, count, count * one_core_us,
                fmax(one_core_us, count * all_cores_us), us[0], us[1], us[2]);
    }
    printf("auto takes at most %.2f times the better backend's time (target 1.25)\n", worst);
}

int main(void)
{
    epanet toolkit;
    if (!epanet_load(&toolkit))
        return 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/batch-sizes.csv", getenv("CGD_BENCH_OUT") ? getenv("CGD_BENCH_OUT") : ".");
    FILE *table = fopen(path, "w");
    if (!table)
        bench_die("cannot write %s", path);
    fprintf(table, "network,scenarios,epanet_one_core_us,epanet_all_cores_us,cpu_us,gpu_us,auto_us\n");
    bench_daemon daemon;
    bench_daemon_start(&daemon, NULL);
    bool has_gpu = bench_print_hardware(&daemon);
    const char *const networks[] = {"ky4", "net6", "bwsn2"};
    for (size_t i = 0; i < sizeof networks / sizeof *networks; i++) {
        scenario_load load;
        if (!load_open(&load, networks[i], false, 0, LARGEST))
            continue;
        sweep(&load, &daemon, &toolkit, has_gpu, table);
        load_close(&load);
    }
    bench_daemon_stop(&daemon);
    return fclose(table) != 0;
}
