// A scenario's tally, as the engine leaves it, in the caller's terms.
#pragma once
#include "water/simulation/workload.h"

cg_outcome cg_outcome_of(const cg_network *network, const cg_workload *job, const double *tally);
