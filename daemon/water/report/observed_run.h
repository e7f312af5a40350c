// A run with water quality and every observer attached: all that a single network's result is made from.
// Used by one thread at a time.
#pragma once
#include "water/quality/quality.h"
#include "water/report/balance.h"
#include "water/report/energy.h"
#include "water/report/events.h"
#include "water/report/verdict.h"
#include "water/report/warnings.h"
#include "water/scenario/edited_model.h"
#include "water/simulation/run.h"

#include <stdint.h>

typedef struct cg_observed_run_options {
    cg_run_options run;
    const cg_quality_criteria *quality; // or NULL; with it, a run that has a start state needs its water too
    bool events;
} cg_observed_run_options;

// Its fields are for reading.
typedef struct cg_observed_run {
    const cg_model *model; // as the scenario has it at the start
    cg_edited_model edited;
    cg_observed_run_options options;
    const cg_network *network;
    cg_task *task;
    const cg_instant *instant; // the latest
    cg_run *run;
    cg_quality *quality; // NULL unless asked for
    cg_events *events;   // NULL unless asked for
    cg_warnings *warnings;
    cg_verdict *verdict; // of the report times, or of the last instant when the run reaches none
    cg_energy *energy;
    cg_balance balance;
    bool converged; // at every instant so far
    int time_s, instant_count, report_count;
    int64_t trial_count;
} cg_observed_run;

// The network and the task are borrowed.
cg_status cg_observed_run_create(const cg_network *network, const cg_observed_run_options *options, cg_task *task,
                                 cg_observed_run **out, cg_error *err);
void cg_observed_run_destroy(cg_observed_run *simulation); // accepts NULL

// As cg_run_step, after which the observers have seen the instant.
cg_status cg_observed_run_step(cg_observed_run *simulation, const cg_instant **out, cg_error *err);
