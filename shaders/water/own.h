// The counters of one lane: a place in which scenarios are solved one after another. All zeros is an idle lane.
// Follows a prelude, which defines CG_STRUCT. C and std430 lay this out alike.
#ifndef CG_WATER_OWN_H
#define CG_WATER_OWN_H

CG_STRUCT(cg_own)
{
    double error; // the latest trial's relative flow change
    int phase, flags, scenario, ring_row;
    int start_s, time_s, step_end_s;
    int edits_from_s, next_edit_s; // edits before the first have been made
    int instant, mark, period;
    int trial, due_trial, restarts; // of this instant; a restart counts `trial` from 0 again
    int stalls;                     // of this instant: trials whose flows converged, but whose statuses then changed
    int preset;                     // the one last loaded: 0 none, 1 cold, 2 warm
    int total_trials, cut_count;
    int departures; // of the latest step and instant
    int quirks;     // of the whole run
};

#endif
