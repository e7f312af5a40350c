// The workloads of the batch benchmarks, and the same work done by cgd and by EPANET.
#pragma once
#include "tests/bench/epanet.h"
#include "tests/bench/harness.h"
#include "water/model/model.h"

#include <limits.h>

enum { LOAD_PRESSURES = 20 };

typedef struct scenario_load {
    const char *name;
    char path[PATH_MAX];
    cg_model *model;
    bool closes; // a pipe; otherwise a fire flow is drawn at a junction
    int duration_s;
    double fire_flow; // in the file's units
    int count;
    int *elements; // [count] seeded picks, counted from 0
    int sensors[LOAD_PRESSURES];
} scenario_load;

// False if the public data is not there.
bool load_open(scenario_load *load, const char *name, bool closes, int duration_s, int count);
void load_close(scenario_load *load);

// The pressures at the sensors at the end of the run, and the verdicts, of the first `count` scenarios.
typedef struct load_answers {
    int count;
    double (*pressures)[LOAD_PRESSURES];
    int *verdicts, *departures;
} load_answers;

// Request sent to results received, for the first `count` scenarios of a network that is already loaded: the best of
// `repeats`, or of as many as take `least_us`. With `everything`, every pressure and flow is streamed back. `answers`
// may be NULL.
typedef struct load_job {
    const char *backend;
    int count, repeats;
    double least_us;
    bool everything;
    load_answers *answers;
    double trial_count, solve_us; // filled in
    bool ran_on_gpu;
} load_job;
double load_cgd_us(const scenario_load *load, bench_daemon *daemon, load_job *job);

// EPANET's time for one scenario, with every thread working through its own for about `budget_us`. Each opens the
// network once and starts from the solution before.
double load_epanet_us(const scenario_load *load, const epanet *toolkit, int threads, double budget_us);

// Prints how many answers differ from EPANET's for the edited file, over as many as fit the budget.
void load_check(const scenario_load *load, const epanet *toolkit, const load_answers *answers, double budget_us);
