// Reaction laws, and one explicit Euler step of them over queues. EPANET takes such steps in place of the exact
// solution, so we do too.
#pragma once
#include "water/quality/segments.h"

// The bulk rate for a coefficient k is k c^order; with a limit, k max(0, sgn(k) (limit - c)) c^(order - 1); and for a
// negative order, Michaelis-Menten's k max(0, c / (limit + sgn(k) c)). Order 0 ignores the limit.
// The wall rate is sgn(wall_per_s) min(|wall_per_s| c, wall_cap_per_s).
typedef struct cg_kinetics {
    double order, limit, bulk_per_s;
    double wall_per_s, wall_cap_per_s;
} cg_kinetics;

// A pipe or tank whose water reacts.
typedef struct cg_reactor {
    cg_segments *water;
    cg_kinetics law;
    double change, volume_ft3; // of the latest step: the sum of |change in quality| times volume, and of volume
} cg_reactor;

// Changes in quality times volume, summed.
typedef struct cg_reaction {
    double gain;
    double bulk, wall; // the sizes of the two terms, before the quality is held at 0
} cg_reaction;

// Steps are faster when no quality can be negative to begin with.
cg_reaction cg_kinetics_step(cg_reactor *reactors, int count, double step_s, bool can_be_negative);
