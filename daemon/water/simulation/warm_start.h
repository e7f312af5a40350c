// Starting the scenarios of a steady batch from a solution of the network, which saves over half of their trials.
#pragma once
#include "water/simulation/cpu/engine.h"
#include "water/simulation/run.h"
#include "water/simulation/workload.h"

// Solves the base case, and if it is a sound start, writes the job's second preset and sets starts_warm.
cg_status cg_warm_up(const cg_network *network, const cg_batch_options *options, cg_task *task, cg_workload *job,
                     cg_error *err);

// The lane behind a run, at its latest instant.
const cg_view *cg_run_lane(const cg_run *run);

// Takes the lane of a finished steady run on the CPU on to a warm start's test of convergence, and leaves the run's
// instant as it was.
cg_status cg_run_refine(cg_run *run, bool *has_settled, cg_error *err);
