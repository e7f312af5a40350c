// The scenarios that a simulation keeps from one advance to the next. Each has a row (CG_KEPT_COUNTERS in layout.h),
// which a lane takes up and writes back, so that there may be more scenarios than lanes.
#pragma once
#include "water/simulation/simulation.h"
#include "water/simulation/workload.h"

typedef struct cg_kept_scenarios {
    int count;
    int *has_started, *time_s; // [count]
    double *peak_kw;           // [count] so far
    int most_rounds;           // that the latest advance took on a GPU; the next will take about as many
    bool is_spoilt;            // an advance failed when some had moved on and others had not

    cg_scenarios base; // with edits and series of its own
    double *start_state;
    cg_saved_water start_water;
    int start_s;
    size_t base_bytes;

    // A job has only the arrays that its edits need, so every job gets an edit, never due, of each kind made so far.
    cg_edit *kinds_made;
    int kind_count;

    cg_scenarios scenarios; // of the present advance: the base, those edits and the changes
    cg_edit *edits;         // behind it

    cg_offsets at; // the layout of a row, once row_size is not 0
    int row_size;
    size_t room_bytes;        // by which the rows may grow
    double *rows;             // on the CPU
    cg_buffer *device_rows;   // on the GPU
    uint64_t device_rebuilds; // of its context, when those were made
} cg_kept_scenarios;

// The caller releases it with cg_kept_scenarios_free, also on failure.
cg_status cg_kept_scenarios_init(cg_kept_scenarios *kept, const cg_model *model, const cg_simulation_options *options,
                                 cg_task *task, cg_error *err);
void cg_kept_scenarios_free(cg_kept_scenarios *kept, cg_gpu *gpu);
size_t cg_kept_scenarios_size_bytes(const cg_kept_scenarios *kept);
bool cg_kept_scenarios_have_started(const cg_kept_scenarios *kept); // any of them

cg_status cg_kept_scenarios_check_changes(const cg_kept_scenarios *kept, const cg_scenarios *changes, cg_error *err);

// Turns a request whose scenarios are changes, or NULL, into one for the kept scenarios.
cg_status cg_kept_scenarios_complete_request(cg_kept_scenarios *kept, cg_workload_request *request, bool commits,
                                             cg_task *task, cg_error *err);

// Makes the rows, or lays them out anew if the simulation's job has more arrays than the last.
cg_status cg_kept_scenarios_fit_rows(cg_simulation *sim, cg_error *err);

// Makes the energy in an outcome that of the advance alone.
void cg_kept_scenarios_charge(cg_simulation *sim, int scenario, const double *tally, cg_outcome *outcome);

void cg_kept_scenarios_move_on(cg_kept_scenarios *kept, int duration_s, bool has_succeeded);
void cg_kept_scenarios_reset(cg_kept_scenarios *kept, const bool *chosen);
