// A single run: a simulation (simulation.h) of one scenario, seen instant by instant. Many runs may share a network;
// a run is used by one thread at a time.
#pragma once
#include "base/pool.h"
#include "water/model/network.h"
#include "water/scenario/scenario.h"
#include "water/simulation/instant.h"
#include "water/simulation/saved_state.h"

typedef struct cg_run cg_run;

typedef struct cg_run_options {
    cg_gpu *gpu; // NULL runs on the calling thread
    int duration_s;
    int report_start_s;            // not beyond the end
    const cg_scenarios *scenarios; // borrowed, or NULL
    int scenario;                  // which of them to run
    const double
        *start_state; // a checked one (water/simulation/saved_state.h), from whose time the duration counts; or NULL
    const cg_saved_water *start_waters; // the water quality of that state, and of any after it; or NULL
    bool wants_end_state;
    bool iterates;   // finds each trial's heads by conjugate gradients
    cg_pool *pool;   // for those, and the host's part of a run on the GPU; may be NULL
    double accuracy; // replaces the file's ACCURACY if that is looser; 0 keeps it
} cg_run_options;

static inline int cg_run_start_s(const cg_run_options *options)
{
    return options->start_state ? cg_state_time_s(options->start_state) : 0;
}

static inline int cg_run_end_s(const cg_run_options *options)
{
    return cg_run_start_s(options) + options->duration_s;
}

// The file's own times, on the CPU. Pass a negative duration for the file's.
cg_run_options cg_run_defaults(const cg_network *network, int duration_s);

// The network and the task are borrowed. Set-up, transfer and solve times are added to the task's timing.
cg_status cg_run_create(const cg_network *network, const cg_run_options *options, cg_task *task, cg_run **out,
                        cg_error *err);
void cg_run_destroy(cg_run *run); // accepts NULL

// Solves the next instant, starting with the first. Not to be called again once an instant is_last. Failing to
// converge is a result; errors are CG_ERR_CANCELLED, CG_ERR_LIMIT and CG_ERR_DEVICE.
cg_status cg_run_step(cg_run *run, const cg_instant **out, cg_error *err);

size_t cg_run_cg_iterations(const cg_run *run); // in all its trials so far

// Fills `state`, of cg_state_length, once a run that wants it has reached its duration.
void cg_run_end_state(const cg_run *run, double *state);
