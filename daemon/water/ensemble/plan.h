// How water moves in one hydraulic run, written down once for any number of events that differ only in their sources
// and initial qualities.
//
// It is EPANET's segment method without blending within TOLERANCE. Every event then has the same segments, so the
// method is run once on names in place of numbers, and leaves a list of weighted sums. That holds while the water
// ages, or reacts in proportion to its quality.
#pragma once
#include "shaders/water/ensemble/layout.h"
#include "water/model/field_kinds.h"
#include "water/simulation/run.h"

typedef struct cg_operation cg_operation;
typedef struct cg_quality_step cg_quality_step;
typedef struct cg_node_flow cg_node_flow;
typedef struct cg_dose cg_dose;
typedef struct cg_ensemble_watch cg_ensemble_watch;

// A result to keep at each of some times: a field of water quality, at a node or in a link.
typedef struct cg_quality_pick {
    cg_field field;
    int element;
} cg_quality_pick;

typedef struct cg_ensemble_options {
    const cg_model *model; // with the quality mode, coefficients and initial qualities to use; its sources are not read
    cg_run_options run;    // from time 0
    // With this, quality steps end at its multiples, where they are read, as when EPANET is stepped. With 0, they are
    // cut from the start of each hydraulic step as in a single run, and each is read.
    int reading_step_s;
    const cg_quality_pick *picks; // [pick_count]; result number time * pick_count + pick
    const int *times_s;           // [time_count] ascending report times
    int pick_count, time_count;
    int window_s; // with this, as in cg_quality_criteria, the plan also makes what summary.h needs
} cg_ensemble_options;

// Immutable once made, and may be shared by threads.
typedef struct cg_ensemble_plan {
    const cg_model *model; // borrowed
    int operation_count, term_count, level_count, slot_count, step_count, flow_count;
    cg_operation *operations; // [operation_count + 1] by level
    int *level_first;         // [level_count + 1] a level reads only what earlier ones wrote, and has a node once
    int *term_slots;          // [term_count]
    double *weights;          // [term_count]
    cg_quality_step *steps;   // [step_count]
    cg_node_flow *flows;      // [flow_count] every node's, for each hydraulic step
    int reading_count;
    int first_extreme, first_mass, result_count; // after the picks: extremes, then the mass drawn by each reading
    int window_start_s;
    int end_s;             // short of the duration if the hydraulics stop; later results are 0
    double most_drawn_ft3; // by all consumers, between two readings
} cg_ensemble_plan;

// Solves the hydraulics and follows them. Fails with CG_ERR_INPUT if the reactions are not of first order or the
// scenario resizes a pipe or refills a tank on the way, and with CG_ERR_LIMIT if the plan grows too long. The caller
// releases the plan, also after a failure.
cg_status cg_ensemble_plan_make(const cg_network *network, const cg_ensemble_options *options, cg_task *task,
                                cg_ensemble_plan *plan, cg_error *err);
void cg_ensemble_plan_release(cg_ensemble_plan *plan); // accepts a zeroed one
