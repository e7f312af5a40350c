// Turns what a caller asks for into the engine's inputs.
#pragma once
#include "water/model/plan.h"
#include "water/model/scalar.h"
#include "water/simulation/advance.h"

// A round makes a whole trial, unless the trial is split (shaders/water/round/split.h).
typedef struct cg_trial_split {
    bool is_split;
    int share_count;
} cg_trial_split;

typedef struct cg_workload_request {
    const cg_scenarios *scenarios; // or NULL
    int first, count;              // of those, the ones to run; the engine numbers them from 0
    int duration_s, report_start_s;
    const double *start_states; // as in cg_batch_options
    int start_state_count;
    bool wants_end_states;
    cg_trial_split trials;
    double accuracy;
    const cg_batch_options *batch; // NULL for a single run
    const int *has_started;        // [count] of kept scenarios; otherwise NULL
    bool writes_kept, is_on_gpu;
} cg_workload_request;

// For all of the scenarios, which may be NULL, with the options' times, start states and accuracy.
cg_workload_request cg_workload_request_of(const cg_scenarios *scenarios, const cg_batch_options *options);

// The ring has one row and the start is cold, until the caller says otherwise. The caller releases job->blocks, also
// on failure.
cg_status cg_workload_build(const cg_network *network, const cg_workload_request *request, cg_task *task,
                            cg_workload *job, cg_error *err);

// Writes the job->cell_count cells of the engine's scenario i.
void cg_workload_fill_cells(const cg_network *network, const cg_workload_request *request, const cg_workload *job,
                            int i, double *cells);

// Steps of cg_workload_build: the counts and features that the edits call for, and then their tables.
void cg_count_edits(const cg_net *net, const cg_workload_request *request, cg_workload *job);
bool cg_fill_edits(const cg_network *network, const cg_workload_request *request, cg_workload *job); // false: no memory
void cg_fill_preset(const cg_network *network, cg_workload *job);

// Between a client's form of a state (water/simulation/saved_state.h) and the engine's carried block, which for a read
// must hold the preset's.
void cg_read_state(const cg_network *network, const cg_workload *job, const double *state, double *carried);
void cg_write_state(const cg_network *network, const cg_workload *job, int time_s, const double *carried,
                    double *state);

// Whether the file itself gives links orders as time goes by.
static inline bool cg_has_orders(const cg_net *net)
{
    return net->control_count > 0 || net->rule_count > 0 || net->has_speed_patterns;
}

// What a rule's ACTIVE gives a valve that has had no other setting.
static inline double cg_first_setting(const cg_link *link)
{
    return link->setting == CG_NO_SETTING ? link->written_setting : link->setting;
}

// A link's state as the world sees it.
static inline int cg_shown_state(double code, int link_type)
{
    return cg_reported_state(((int)code & (CG_DEAD - 1)) >> 1, link_type);
}
