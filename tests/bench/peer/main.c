// epanet_peer, which workloads.py runs. Times are printed in microseconds.
//
//   epanet_peer fireflow|criticality INP AT_S ROWS
//   epanet_peer CHANGE INP DURATION_S ROWS COLUMNS READS_FLOWS BUDGET_US THREADS < CELLS
//
// The cells are doubles. With 0 threads it writes answers in place of a time.
#include "tests/bench/harness.h"
#include "tests/bench/peer/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int whole(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static peer_change change_named(const char *name)
{
    static const char *const names[] = {[PEER_FIRE_FLOW] = "fire",
                                        [PEER_CLOSURE] = "closure",
                                        [PEER_DIAMETERS] = "diameters",
                                        [PEER_DEMANDS] = "demands",
                                        [PEER_SPEEDS] = "speeds"};
    for (size_t change = 0; change < sizeof names / sizeof *names; change++)
        if (strcmp(name, names[change]) == 0)
            return (peer_change)change;
    bench_die("no change is called %s", name);
}

static void run_scenarios(const epanet *toolkit, char **argv)
{
    peer_work work = {toolkit,        argv[2],        change_named(argv[1]), whole(argv[3]),
                      whole(argv[6]), whole(argv[4]), whole(argv[5]),        NULL};
    const int budget_us = whole(argv[7]), threads = whole(argv[8]);
    const size_t count = (size_t)work.row_count * (size_t)work.column_count;
    double *cells = malloc(count * sizeof *cells);
    if (!cells || fread(cells, sizeof *cells, count, stdin) != count)
        bench_die("cannot read %zu cells", count);
    work.cells = cells;
    if (threads == 0)
        peer_write_answers(&work, budget_us);
    else
        printf("%g\n", peer_time_scenarios_us(&work, threads, budget_us));
    free(cells);
}

int main(int argc, char **argv)
{
    epanet toolkit;
    if (!epanet_load_quietly(&toolkit))
        bench_die("EPANET_LIBRARY does not name EPANET's library");
    if (argc == 5 && strcmp(argv[1], "fireflow") == 0)
        printf("%g\n", peer_time_fire_flow_us(&toolkit, argv[2], whole(argv[3]), whole(argv[4])));
    else if (argc == 5 && strcmp(argv[1], "criticality") == 0)
        printf("%g\n", peer_time_criticality_us(&toolkit, argv[2], whole(argv[3]), whole(argv[4])));
    else if (argc == 9)
        run_scenarios(&toolkit, argv);
    else
        bench_die("wrong arguments: see tests/bench/peer/main.c");
    return EXIT_SUCCESS;
}
