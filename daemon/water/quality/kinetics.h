// Reaction laws, and one explicit Euler step of them over a queue. EPANET takes such steps in place of the exact
// solution, so we do too.
#pragma once
#include "water/quality/queue.h"

// The bulk rate for a coefficient k is k c^order; with a limit, k max(0, sgn(k) (limit - c)) c^(order - 1); and for a
// negative order, Michaelis-Menten's k max(0, c / (limit + sgn(k) c)). Order 0 ignores the limit.
// The wall rate is sgn(wall_per_s) min(|wall_per_s| c, wall_cap_per_s).
typedef struct cg_kinetics {
    double order, limit, bulk_per_s;
    double wall_per_s, wall_cap_per_s;
} cg_kinetics;

// Sums over a queue's segments, each weighted by its volume.
typedef struct cg_reaction {
    double volume_ft3;
    double gain, change; // of quality, and its size
    double bulk, wall;   // the sizes of the two terms, before the quality is held at 0
} cg_reaction;

cg_reaction cg_kinetics_step(const cg_kinetics *law, cg_queue *queue, double step_s);
