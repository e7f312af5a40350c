// What one advance of a simulation does, and what it hands back.
#pragma once
#include "base/pool.h"
#include "water/model/network.h"
#include "water/quality/saved_water.h"
#include "water/quality/summary.h"
#include "water/scenario/scenario.h"
#include "water/simulation/derivatives.h"
#include "water/simulation/running_statistics.h"

// A value to return: CG_FIELD_HEAD or one of its kin, of a node or a link, times `scale`.
typedef struct cg_pick {
    int field, index;
    double scale;
} cg_pick;

// An array of [scenario, row, width], which a GPU fills by itself. Its rows are those of picks or of derivatives: they
// begin at `first_value` among a scenario's values (cg_batch_rows), and lie `row_stride` apart.
typedef struct cg_outlet {
    cg_array_place place;
    int first_value, width, row_count, row_stride;
} cg_outlet;

// The misfit is the sum of weight * (computed - value)^2, in internal units.
typedef struct cg_observation {
    int time_s, field, index;
    double value, weight;
} cg_observation;

// How the GPU's threads are dealt out. It changes the speed alone.
typedef struct cg_group_shape {
    int width; // scenarios in a workgroup: a power of two up to CG_MAX_WIDTH, or to the threads that it has
    int groups;
} cg_group_shape;

// The solution that warm starts begin from, kept for later batches with the same guess, start state and accuracy. Zero
// it at first, and free `carried` at last.
typedef struct cg_warm_base {
    bool is_known;
    double *carried; // NULL if batches must start cold
    int outflow_kinds;
    int flow_at, code_at, setting_at, outflow_at; // in `carried`, which begins with the heads
} cg_warm_base;

typedef struct cg_batch_options {
    cg_gpu *gpu;          // NULL runs on the pool
    cg_pool *pool;        // NULL runs on the calling thread
    cg_group_shape shape; // zeros choose one

    // The run begins at 0, or at the time of its start states, which all share one. Report times are report_start_s
    // and every report step after it.
    int duration_s, report_start_s;
    const double *start_states; // checked ones: [start_state_count * cg_state_length]
    int start_state_count;      // 0, 1 for all, or one for each scenario
    bool wants_end_states;
    bool goes_on_unbalanced; // past an instant that fails, as far as a single run would
    int most_instants;       // or 0; a scenario that needs more has_stopped there, whatever its verdict
    double accuracy;         // replaces the file's ACCURACY if that is looser; 0 keeps it

    // A run of duration 0 starts from a solution of the network, and goes on until no head loss is in doubt. `guess`
    // is one scenario with what all of them have in common, to bring that solution closer; or NULL.
    const cg_scenarios *guess;
    cg_warm_base *warm_base; // or NULL
    bool starts_cold;        // take EPANET's own trials instead

    int pick_count, time_count;
    const cg_pick *picks;              // [pick_count]
    const int *times_s;                // [time_count] ascending, within the run: when the picks are taken
    cg_running_statistics *statistics; // or NULL; gathers statistics of the picks, and lets the sink be NULL
    int outlet_count;                  // only on a GPU; the sink's rows then need not hold those picks
    const cg_outlet *outlets;          // [outlet_count]

    const unsigned char *watch;      // [junction_count] CG_WATCH_*; NULL watches those with demand at the time
    const double *pressure_limit_ft; // [junction_count], or NULL for min_pressure_ft everywhere
    double min_pressure_ft;
    bool wants_margin; // in place of the least pressure; every instant then counts as a report time
    bool wants_energy, wants_velocity;
    int observation_count;
    const cg_observation *observations; // [observation_count] by ascending time, within the run
    cg_derivative_options derivatives;

    const cg_quality_criteria *quality; // or NULL; simulates water quality, and sums it up by these
    const cg_saved_water *start_waters; // [start_state_count] needed for it if there are start states; or NULL
} cg_batch_options;

// What became of one scenario. If it has stopped, all after `was_overridden` is NaN or CG_NONE.
typedef struct cg_outcome {
    int verdict;                    // CG_VERDICT_*
    int trial_count, instant_count; // over the run
    int time_s;                     // of its last instant: the one that failed, if any did
    int departures;                 // CG_DEPARTED_* bits
    int quirks;                     // a bit for each of EPANET's faults that acted (water/report/quirks.h)
    bool has_stopped;               // at an instant that did not converge
    bool was_overridden;            // a control, rule or pattern changed a link that the scenario had set
    double min_pressure_ft;         // over report times and the watched junctions that are supplied; NaN if none
    double margin_ft;               // if wanted: likewise, the least by which a junction is above its own limit
    int min_pressure_node, min_pressure_time_s; // of the one or the other
    int failing_count;                          // watched junctions below their limit, or cut off, at some report time
    int cut_off_count;                          // the most junctions cut off at once
    double focus_pressure_ft;                   // the least at CG_FOCUS_NODE; NaN if there is none or it was cut off
    double max_velocity_ft_per_s;               // in pipes, at report times, if wanted
    int max_velocity_link;
    double unmet_cfs, unmet_ft3;    // demand not met: its mean over the run, and its volume
    double energy_kwh, energy_cost; // if wanted; the cost includes the demand charge. Duration 0 counts as an hour.
    double misfit;                  // NaN if an observed junction was cut off
    int validity, switch_link, switch_time_s; // of derivatives, if wanted: CG_SMOOTH or its kin, and CG_NOTE_LINK
    cg_quality_summary quality;               // if water quality is simulated
} cg_outcome;

// Neighbouring scenarios, valid during one call of the sink.
typedef struct cg_batch_rows {
    int first, count;
    const cg_outcome *outcomes; // [count]
    // Scenario first + i has pick p of time t at values[i * stride + t * pick_count + p]. NaN where there is none.
    const double *values;
    size_t stride;
    const double *end_states;         // [count * cg_state_length] if wanted; NaN for one that did not converge
    const cg_saved_water *end_waters; // [count] beside those, if water quality is simulated; otherwise NULL
} cg_batch_rows;

// Called on the job's thread with every scenario once, in order. It may block; a failure ends the batch.
typedef cg_status (*cg_batch_sink)(void *context, const cg_batch_rows *rows, cg_error *err);

enum { CG_BATCH_TIMED_SLICES = 1024 };

typedef struct cg_batch_log {
    int slice_count;
    double slice_us[CG_BATCH_TIMED_SLICES]; // of the first slices; on the GPU by its own clock
} cg_batch_log;
