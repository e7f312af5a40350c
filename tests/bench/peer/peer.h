// The work of the batch benchmarks, done by EPANET at its best: opened once, with each solve starting from the last.
#pragma once
#include "tests/bench/epanet.h"

typedef enum peer_change {
    PEER_FIRE_FLOW, // a row is a junction, counted from 0, and its added demand
    PEER_CLOSURE,   // a pipe
    PEER_DIAMETERS, // a diameter for each link, or NaN
    PEER_DEMANDS,   // a factor for each junction
    PEER_SPEEDS,    // for each hour, the speeds that the first pumps are given as it begins
} peer_change;

typedef struct peer_work {
    const epanet *toolkit;
    const char *path;
    peer_change change;
    int duration_s;
    bool reads_flows;
    int row_count, column_count;
    const double *cells; // [row_count][column_count]
} peer_work;

// The time for one scenario, with every thread going round the rows for about `budget_us`: the better of two
// passes over the same rows.
double peer_time_scenarios_us(const peer_work *work, int threads, double budget_us);

// Solves the first rows as their edited files would be, as many as fit the budget. For each it writes doubles to the
// standard output: whether it converged, then the last pressure of every node and the last flow of every link.
void peer_write_answers(const peer_work *work, double budget_us);

// The time for a study at `at_s` with `row_count` rows, scaled from a seeded sample. The file must be in GPM and psi.
double peer_time_fire_flow_us(const epanet *toolkit, const char *path, long at_s, int row_count);
double peer_time_criticality_us(const epanet *toolkit, const char *path, long at_s, int row_count);
