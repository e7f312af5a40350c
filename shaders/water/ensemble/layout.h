// What C and GLSL agree on for an ensemble: events that share their hydraulics, and so one plan of how water moves.
//
// The plan is a list of operations. Each makes one quality as a weighted sum of earlier ones, which it finds in slots.
// Events go through it in blocks, with one lane for each event.
#ifndef CG_ENSEMBLE_LAYOUT_H
#define CG_ENSEMBLE_LAYOUT_H

#define CG_BLOCK_EVENTS 32
#define CG_ENSEMBLE_GROUP_SIZE 256
#define CG_ENSEMBLE_TEAM_SIZE 8 // invocations that share a block; with several lanes each, more loads are in flight

// What an operation does besides its sum.
#define CG_ROLE_MIX 0             // nothing
#define CG_ROLE_ONE 1             // gives 1, for terms that are constant
#define CG_ROLE_PICK 2            // stores a result, in place of filling a slot
#define CG_ROLE_EXTREMES 3        // makes no sum, but keeps the highest and the lowest of its terms among the results
#define CG_ROLE_INITIAL 4         // takes an event's own initial quality
#define CG_ROLE_TANK_OUTLET 5     // is dosed
#define CG_ROLE_TANK 6            // is observed
#define CG_ROLE_JUNCTION 7        // is dosed, then observed
#define CG_ROLE_RESERVOIR 8       // likewise; as in EPANET, a dose replaces its quality and outlasts the source
#define CG_ROLE_SOUND_RESERVOIR 9 // likewise, corrected
#define CG_ROLE_COUNT 16

#define CG_EXTREME_ROWS 3 // the quality, its node from 1, and its time

#define CG_DOSE_INITIAL 0
#define CG_DOSE_CONCENTRATION 1
#define CG_DOSE_MASS 2
#define CG_DOSE_SETPOINT 3
#define CG_DOSE_FLOW_PACED 4

struct cg_operation {
    int first_term; // the next operation's ends them
    int slot;       // or -1 if nothing reads it; of a pick or extremes, the place among the results
    int node;       // or -1
    int when;       // step * CG_ROLE_COUNT + role
};

// A quality step. Step 0 is the second before the run, in which the initial qualities are set.
struct cg_quality_step {
    int start_s, end_s;
    int first_flow; // where the nodes' flows for this step begin
    int period;     // of the patterns
    int reading;    // the number of the next reading, from 1
    int is_read;    // the step ends with that reading
};

struct cg_node_flow {
    double demand_cfs;  // of a junction; negative where water enters
    double outflow_cfs; // into links, and to consumers
};

// One event's source at a node over [from_s, until_s), or its initial quality there over [-1, 0).
struct cg_dose {
    int node, lane, kind;
    int from_s, until_s;
    int first_factor, factor_count; // of its pattern, or 0 factors
    int unused;                     // so that C and std430 agree on the size
    double strength;                // as in [SOURCES]
};

#define CG_ENSEMBLE_BIND_OPERATIONS 0
#define CG_ENSEMBLE_BIND_TERM_SLOTS 1
#define CG_ENSEMBLE_BIND_WEIGHTS 2
#define CG_ENSEMBLE_BIND_STEPS 3
#define CG_ENSEMBLE_BIND_FLOWS 4
#define CG_ENSEMBLE_BIND_FACTORS 5
#define CG_ENSEMBLE_BIND_WATCH 6
#define CG_ENSEMBLE_BIND_FIRST_DOSES 7
#define CG_ENSEMBLE_BIND_DOSES 8
#define CG_ENSEMBLE_BIND_FILLED 9
#define CG_ENSEMBLE_BIND_QUALITIES 10
#define CG_ENSEMBLE_BIND_COUNTS 11
#define CG_ENSEMBLE_BIND_RESULTS 12
#define CG_ENSEMBLE_BINDINGS 13

// What is kept of each block. Counts and results are rows of CG_BLOCK_EVENTS, and start at 0.
struct cg_ensemble_watch {
    double threshold;      // a reading above it is a detection
    double hazard;         // water above it counts as contaminated
    double low, high;      // the limits
    double quanta_per_ft3; // volumes are counted in whole quanta, so that their sum is the same in any order
    int window_start_s;
    int node_count;    // the first counts are each node's first reading with a detection
    int first_outside; // those up to here are each reading's contaminated water
    int count_rows;    // and any after, its water outside the limits, less what would be if all water were clean
    int result_rows;
    int unused;
};

#endif
