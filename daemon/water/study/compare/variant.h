// One run of a network under a scenario, reduced to what is set beside another: a plan, or a shutdown.
#pragma once
#include "water/report/energy.h"
#include "water/study/study.h"

// The times at which series are kept: start_s, and every step_s after it.
typedef struct cg_sampling {
    int start_s, step_s, count;
} cg_sampling;

// As many of a model's report times as a plot needs, and as memory allows.
cg_sampling cg_sampling_for(const cg_model *model, int start_s, int duration_s);

typedef enum cg_total_series { CG_LOWEST_PRESSURE_FT, CG_DELIVERED_CFS, CG_PUMP_KW, CG_TOTAL_SERIES } cg_total_series;

typedef struct cg_variant {
    // Set by the caller.
    const char *name;
    const cg_network *network;
    cg_scenarios scenario;
    const double *start_state; // or NULL
    cg_overrides *overrides;   // sees every instant; or NULL
    double limit_ft;           // customers below it are low

    cg_edited_model edited; // at the start
    cg_warnings *warnings;
    bool converged;
    int end_s; // before the duration is out, if the run had to stop

    // [node_count] each. A tank's pressure is its level. The times are CG_NONE for never.
    double *min_pressure_ft;  // NaN if it is ever cut off
    int *low_at_s, *dry_at_s; // when a customer is first below the limit; first without water, or a tank first empty
    int *cut_off_at_s;        // when a junction is first cut off from every source
    double *unmet_ft3;
    double *mean_flow_cfs; // [link_count] over time

    double lowest_ft;                        // of any customer; NaN without any, or if one is cut off
    int lowest_node, low_count, dry_count;   // the node may be the first customer to be cut off
    double total_unmet_ft3, total_unmet_cfs; // the second at the start
    cg_energy_totals energy;

    // [sampling.count][...] NaN after a stop.
    float *pressures_ft, *flows_cfs, *totals;
} cg_variant;

// Runs on the CPU, for the sampling's start and this duration. The arrays are the study's; the caller releases the
// rest, also after a failure.
cg_status cg_variant_run(cg_study *study, cg_sampling sampling, int duration_s, cg_variant *variant, cg_error *err);
void cg_variant_release(cg_variant *variant); // accepts a zeroed one
