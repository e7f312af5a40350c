// The network at one solved time, as the engine hands it to reports and to water quality. Arrays are in the
// model's order and are valid until the run's next step.
#pragma once
#include "shaders/water/edit_list.h"
#include <stdbool.h>

#define CG_INSTANT_VALUE(X, number, code, name) const double *name;

typedef struct cg_instant {
    int time_s;
    bool is_report_time;
    bool is_last;    // the run ends here: at its duration, or because it is unbalanced and must stop
    bool converged;  // flows and statuses settled
    bool unbalanced; // the trials ran out with the relative flow change still above ACCURACY
    int departures;  // CG_DEPARTED_* bits, for the step that led here and for this solution

    // EPANET's faults that have acted so far (water/report/quirks.h). The rest is filled only if there are any.
    int quirks;
    const double *quirk_time_s; // by bit: when it first acted
    const int *element_quirks;  // [link_count + tank_count] the bits of each link, then of each tank

    int trial_count;
    const double *trial_error; // [trial_count] relative flow change
    const double *trial_us;    // [trial_count] each measured, on the GPU by its own clock

    int cut_off_count;          // junctions cut off from every source, in parts that have demand
    const double *head_ft;      // [node_count] NaN where cut off
    const double *demand_cfs;   // [node_count] delivered + emitter + leakage; for a tank, its net inflow
    const double *required_cfs; // [junction_count] what its consumers ask for
    const double *emitter_cfs;  // [junction_count], or NULL when there are no emitters
    const double *leakage_cfs;  // [junction_count], or NULL when nothing leaks
    const double *volume_ft3;   // [tank_count]

    const double *flow_cfs; // [link_count] 0 when closed or cut off
    const int *state;       // [link_count] CG_OPEN and its kin

    // [link_count] each: length_ft, diameter_ft and the other plain values at this time; all NULL where they are the
    // model's.
    CG_LINK_VALUES(CG_INSTANT_VALUE, _)

    // Only these links can change state or setting, or start with another setting than the model's.
    int switch_count;
    const struct cg_switch *switches; // [switch_count] the same links at every instant, in the model's order

    const double *pump_kw;         // [pump_count] 0 when off
    const double *pump_efficiency; // [pump_count] as a fraction
    const double *pump_price;      // [pump_count] per kWh, with its pattern applied
} cg_instant;

typedef struct cg_switch {
    int link;
    double setting;         // as in cg_link
    int cause, cause_index; // what set it since the instant before: CG_BY_HYDRAULICS and its kin
    int flips;              // changes of state during this instant's trials
    double opening;         // the setting that a PCV's loss follows, which may lag: see CG_QUIRK_PCV_CONTROL
} cg_switch;
