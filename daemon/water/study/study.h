// What every study starts from: the network under a base scenario, simulated up to one time and solved there. A study
// then runs batches on top of that. It is used by the job's thread alone.
#pragma once
#include "water/report/verdict.h"
#include "water/report/warnings.h"
#include "water/scenario/edited_model.h"
#include "water/scenario/overrides.h"
#include "water/simulation/batch.h"

enum { CG_AT_PEAK = -1, CG_STUDY_KEPT_TRIALS = 256 };

typedef struct cg_study_request {
    const cg_network *network;
    cg_scenarios scenario;    // its shared edits, series and spare patterns; may be zeroed
    double demand_multiplier; // on top of the file's and the scenario's, from time 0 on
    int at_s;                 // or CG_AT_PEAK; may lie past the file's duration
    int duration_s;           // of each scenario, from that time on
    double accuracy;          // as in cg_batch_options
    bool takes_file_levels;   // at that time, tanks go back to the levels that the file and the scenario give them

    cg_overrides *overrides; // sees the instants that the warnings see; or NULL
    cg_task *task;
    cg_pool *pool;
    cg_gpu *gpu;   // or NULL
    bool must_use; // the GPU; otherwise the first batch decides whether it pays
} cg_study_request;

typedef struct cg_study {
    cg_study_request request;
    const cg_model *model;
    cg_edited_model edited; // with the edits of the base scenario that are due by the study's first time

    // Of the base scenario, from time 0 to the end of the study's duration. With the file's levels, the tanks' history
    // no longer holds, so they begin at the study's time.
    cg_warnings *warnings;
    int warned_departures;  // the bits of those among them
    int departures, quirks; // bits of what was met where `warnings` does not look, as in the study's own scenarios

    cg_findings checks; // of the base scenario at the study's first time
    double outflow_cfs; // likewise

    int time_s;
    cg_scenarios base;         // one scenario, with the edits that `start_state` does not hold already
    const double *start_state; // NULL for a run over a duration from time 0

    // The base scenario at time_s.
    double total_demand_cfs;    // the sum of the positive demands
    const double *pressure_ft;  // [junction_count] NaN where cut off
    const double *required_cfs; // [junction_count] what its consumers ask for
    int cut_off_count;
    int unsettled_count; // instants before time_s that did not converge, and are not in `warnings`
    int trial_count;     // of its solution, at most CG_STUDY_KEPT_TRIALS
    double trial_error[CG_STUDY_KEPT_TRIALS], trial_us[CG_STUDY_KEPT_TRIALS];

    // The next batch reports its progress as this part of the whole, from 0 to 1. The default is all of it.
    double progress_from, progress_to;

    // If there is one, a batch fails with CG_ERR_CANCELLED once it says so.
    bool (*is_overdue)(void *owner);
    void *owner;

    // Over all batches so far.
    cg_gpu *gpu;               // the one that did the work, or NULL
    bool has_chosen;           // its backend
    cg_simulation *simulation; // on that backend, from the first batch on
    int batch_count;
    long long solve_count, total_trial_count;

    struct {
        cg_warm_base solution;
        const cg_edit *edits;
        int edit_count;
        const double *start_state;
    } warm; // and the base that it is of

    struct cg_study_block *blocks;
    size_t batch_bytes; // the most that one batch has reserved
} cg_study;

// Simulates up to the time asked for, on the CPU. Fails with CG_ERR_INPUT if the network has no solution there. End
// with cg_study_release, also after a failure.
cg_status cg_study_start(const cg_study_request *request, cg_study *study, cg_error *err);
void cg_study_release(cg_study *study); // accepts a zeroed one

// Starts again with another request of the same network. What cg_study_alloc gave lasts on, and so do the backend, its
// simulation and the counts of its work. Before any start, that needs only request.task to have been set.
cg_status cg_study_restart(const cg_study_request *request, cg_study *study, cg_error *err);

// Simulates on to a time that is not earlier. Copies of the study's pointers stay valid.
cg_status cg_study_move_on(cg_study *study, int time_s, cg_error *err);

// Goes back to the time and the base scenario of an earlier copy of the study.
void cg_study_return(cg_study *study, const cg_study *earlier);

// Zeroed memory that counts against the task's budget and lasts as long as the study. NULL on failure, with the
// status in err->status.
void *cg_study_alloc(cg_study *study, size_t count, size_t element_bytes, cg_error *err);

// The study's task, for work ahead of the batches: it reports no progress, and keeps its own timing.
cg_task cg_study_setup_task(const cg_study *study);

// Appends to the edits of `base`: what all of the study's scenarios have in common.
cg_status cg_study_share(cg_study *study, const cg_edit *edits, int count, cg_error *err);

// The study's times, start state, guess and backend, with nothing picked. Report times are time_s and every report
// step after it.
cg_batch_options cg_study_options(const cg_study *study);

// Where batches keep the solution of the present base for each other.
cg_warm_base *cg_study_warm_base(cg_study *study);

// Settles the backend by these scenarios, ahead of a first batch that would be too small to judge by.
void cg_study_choose_backend(cg_study *study, const cg_scenarios *scenarios);

// The base scenario alone, on the CPU like the rest of the set-up.
cg_status cg_study_run_base(cg_study *study, const cg_batch_options *options, cg_batch_sink sink, void *context,
                            cg_error *err);

// cg_batch_run on the study's backend, whatever options->gpu says. Make `scenarios` from a copy of study->base, or
// else give the options a warm base of their own.
cg_status cg_study_run(cg_study *study, const cg_scenarios *scenarios, const cg_batch_options *options,
                       cg_batch_sink sink, void *context, cg_error *err);

// The same, keeping just outcomes[scenarios->count].
cg_status cg_study_outcomes(cg_study *study, const cg_scenarios *scenarios, const cg_batch_options *options,
                            cg_outcome *outcomes, cg_error *err);

// The value at time_s of CG_PRESSURE_DRIVEN, CG_MIN_PRESSURE_FT, CG_REQUIRED_PRESSURE_FT or CG_PRESSURE_EXPONENT.
double cg_study_parameter(const cg_study *study, int parameter);

// Shares these edits of parameters, in place of all that `base` has for the same ones.
cg_status cg_study_fix_parameters(cg_study *study, const cg_edit *edits, int count, cg_error *err);

typedef struct cg_study_values {
    cg_outcome outcome;
    const double *values; // each junction's or link's least over the report times; NaN if it ever had none
} cg_study_values;

// Solves `base` as a batch would, but on the CPU, and picks one field. Fails with CG_ERR_INPUT if it does not converge.
cg_status cg_study_solve_base(cg_study *study, int field, cg_study_values *out, cg_error *err);
