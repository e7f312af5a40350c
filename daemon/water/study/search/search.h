// What every search shares: its budget, its best so far, and the study whose resident simulation tries the candidates.
//
//     cg_search_start(&search, &study);
//     while (cg_search_goes_on(&search)) {
//         breed cg_search_room(&search, wanted) candidates
//         cg_search_run(&search, &scenarios, &options, sink, context, err);
//         cg_search_offer(&search, value, is_feasible);
//     }
//     cg_search_confirm(&search, ...);
//
// A search repeats exactly if it has `most_evaluations` alone, draws from cg_random_stream(seed, ...), and tells the
// time by cg_search_spent alone. It is used by the job's thread.
#pragma once
#include "water/simulation/run.h"
#include "water/study/search/random.h"
#include "water/study/study.h"

typedef enum cg_search_end {
    CG_SEARCH_FINISHED, // of its own accord, or not yet
    CG_SEARCH_OUT_OF_TIME,
    CG_SEARCH_OUT_OF_EVALUATIONS,
    CG_SEARCH_INTERRUPTED,
} cg_search_end;

// The value is what the search makes small: a cost or a misfit. Of a candidate that is not feasible, it is any measure
// of how far it is from being so.
typedef struct cg_search_best {
    double value; // NaN before the first
    bool is_feasible;
    double evaluations, seconds; // spent when it was found
} cg_search_best;

enum { CG_SEARCH_HISTORY = 256 };

typedef struct cg_search {
    // For the caller to fill in.
    double most_seconds, most_evaluations; // either may be infinite
    double cutoff_seconds;                 // ends the search like most_seconds, but does not pace it
    int seed;
    void *watcher;
    bool (*watch)(void *watcher, const struct cg_search *search); // or NULL; false interrupts the search

    cg_study *study;
    double started_us, evaluations;
    cg_search_end end;
    bool is_early; // the search says so while it has hardly left its starting point
    cg_search_best best;
    int history_count; // of feasible ones, which are thinned as they pass CG_SEARCH_HISTORY
    cg_search_best history[CG_SEARCH_HISTORY];
} cg_search;

// Starts the clock, so call it ahead of cg_study_start. The study is borrowed.
void cg_search_start(cg_search *search, cg_study *study);

// Settles the study's backend for generations like this one. With a budget of evaluations nothing is measured, so that
// the choice repeats: a hardware GPU is taken if there is one.
void cg_search_choose_backend(cg_search *search, const cg_scenarios *generation);

bool cg_search_goes_on(cg_search *search);               // otherwise `end` says why not
double cg_search_spent(const cg_search *search);         // the share of the budget, from 0 to 1
double cg_search_seconds(const cg_search *search);       // since the start
int cg_search_room(const cg_search *search, int wanted); // as many of these evaluations as the budget has left

// cg_study_run, with each scenario counted as an evaluation.
cg_status cg_search_run(cg_search *search, const cg_scenarios *scenarios, const cg_batch_options *options,
                        cg_batch_sink sink, void *context, cg_error *err);

// The same, but it leaves off when the time is up or the search is interrupted. `end` then says so, the sink has not
// had every row, and no other batch may follow.
cg_status cg_search_run_in_time(cg_search *search, const cg_scenarios *scenarios, const cg_batch_options *options,
                                cg_batch_sink sink, void *context, cg_error *err);

// Returns whether this is now the best: a feasible candidate beats any that is not, and then the lower value wins.
bool cg_search_offer(cg_search *search, double value, bool is_feasible);

// Replaces the best by what a single run has found of the answer.
void cg_search_settle(cg_search *search, double value, bool is_feasible);

// Starts the study again with the answer's shared edits, so that its warnings and its map are the answer's. If the
// answer does not converge at time 0, they stay as they were.
cg_status cg_search_show_answer(cg_search *search, const cg_scenarios *answer, cg_error *err);

// For runs beside the study's, one after another: it can be cancelled, and reserves no memory.
cg_task cg_search_side_task(const cg_search *search);

// A single run on the CPU, with EPANET's own trials, which shows `see` each instant. It counts as no evaluation, and
// may be made after the search has ended.
cg_status cg_search_confirm(const cg_search *search, const cg_run_options *options,
                            void (*see)(void *context, const cg_instant *instant), void *context, cg_error *err);
