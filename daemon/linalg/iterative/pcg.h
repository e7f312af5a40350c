// What the two backends of the preconditioned conjugate gradient method share. Each solves A x = r from x = 0:
//
//     z = M r,   beta = r'z / (the previous r'z),   p = z + beta p,
//     q = A p,   alpha = r'z / p'q,   x += alpha p,   r -= alpha q
//
// A caller with a first guess passes its residual, and adds the answer to it.
#pragma once
#include "base/task.h"
#include "shaders/linalg/pcg_layout.h"

#include <stdbool.h>

typedef struct cg_pcg_goal {
    double residual;  // stop once the 2-norm of r is at most this
    double unit;      // the history records that norm divided by this
    int max_count;    // stop once the history has this many iterations
    bool impatient;   // stop from half way, if the residual's fall shows that those will not do
    int likely_count; // of iterations, which the GPU queues before its first look; 0 if unknown
} cg_pcg_goal;

// Starts zeroed, and may run on through several solves.
typedef struct cg_pcg_history {
    int count, capacity;
    double *residual, *microseconds; // [capacity]
    int verdict;                     // of the last solve; CG_PCG_RUNNING if it ran out of iterations
} cg_pcg_history;

// Makes room for `more` iterations.
cg_status cg_pcg_history_reserve(cg_pcg_history *history, int more, cg_task *task, cg_error *err);
void cg_pcg_history_add(cg_pcg_history *history, const cg_pcg_goal *goal, double rr, double microseconds);
// Appends another history, whose residuals count `factor` times as much.
cg_status cg_pcg_history_extend(cg_pcg_history *history, const cg_pcg_history *more, double factor, cg_task *task,
                                cg_error *err);
void cg_pcg_history_free(cg_pcg_history *history);

// The iterations still needed if the residual goes on falling as it did over the last `span`, which is below the count.
double cg_pcg_remaining(const cg_pcg_history *history, const cg_pcg_goal *goal, int span);
bool cg_pcg_gives_up(const cg_pcg_history *history, const cg_pcg_goal *goal);
bool cg_pcg_is_over(const cg_pcg_history *history, const cg_pcg_goal *goal); // it has a verdict, or gives up

// Reports progress as the digits gained out of those wanted, and asks whether to go on.
cg_status cg_pcg_poll(const cg_pcg_history *history, const cg_pcg_goal *goal, cg_task *task, cg_error *err);
