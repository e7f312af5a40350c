// What a run's reported values say about it, without trusting the solver: how far they are from the two laws, and
// the extremes of pressure that customers see.
#pragma once
#include "water/model/model.h"
#include "water/simulation/instant.h"

typedef struct cg_extreme {
    double value; // in the file's units
    int element;  // CG_NONE when there was nothing to measure
    int time_s;
} cg_extreme;

typedef struct cg_findings {
    cg_extreme mass_imbalance;                    // at a junction: flows in, less flows out and demand, as a magnitude
    cg_extreme head_error;                        // in a link: the difference of heads against its law at its flow
    cg_extreme lowest_pressure, highest_pressure; // among the connected junctions that ask for water at that time
} cg_findings;

typedef struct cg_verdict cg_verdict;

// The model is borrowed, and is the scenario's. NULL when out of memory.
cg_verdict *cg_verdict_create(const cg_model *model);
void cg_verdict_destroy(cg_verdict *verdict); // accepts NULL

// A tie goes to the earliest time.
void cg_verdict_observe(cg_verdict *verdict, const cg_instant *instant);

cg_findings cg_verdict_findings(const cg_verdict *verdict);
