// Networks from text, and single runs and batches of them, for the engine's tests.
#pragma once
#include "water/model/generate.h"
#include "water/simulation/batch.h"
#include "water/simulation/run.h"

cg_network *water_network(const char *inp);
cg_network *water_town(int junction_count, int headloss, int duration_h); // with every feature of the generator

// Heads (ft) of every node, then flows (cfs) of every link, at the end of a run.
typedef struct water_answer {
    double *values;
    int trial_count, departures, quirks, cut_off_count;
    bool converged;
} water_answer;
water_answer water_run(const cg_network *network, cg_run_options options);

// The same values for each scenario of a batch.
typedef struct water_batch {
    int width;
    double *values, *end_states;
    cg_outcome *outcomes;
    size_t state_length;
} water_batch;
water_batch water_run_batch(const cg_network *network, const cg_scenarios *scenarios, cg_batch_options options);
void water_batch_free(water_batch *batch);
