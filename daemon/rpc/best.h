// For a method that searches, and so has an answer worth giving before it has ended.
#pragma once
#include "rpc/call.h"

typedef struct cg_best_so_far {
    double value; // NaN until there is one
    bool is_feasible;
    double evaluations;
} cg_best_so_far;

// Adds this to the call's progress notifications. From the first time on, a `cancel` with `keep_best` no longer fails
// the call: this returns false instead, and the method should give its answer soon.
bool cg_call_show_best(cg_call *call, cg_best_so_far best);

double cg_call_seconds_left(cg_call *call); // until the limit run_seconds
