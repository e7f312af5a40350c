// The cheapest sizes of pipe from a catalogue that keep the limits on pressure and velocity, in every loading case and
// with each required fire flow.
//
// Many chains of simulated annealing run side by side. In each round the engine solves every chain's design with one
// pipe at a time a size up or down, which gives each move's effect on each limit (trials.h, fires.h). The chain then
// takes many steps on the sum of those effects (anneal.h), and the engine checks where it has got to. A chain that has
// cooled hands its design to a pool of the best (search/elite.h), and starts again from two of them.
#pragma once
#include "water/study/search/limits.h"
#include "water/study/search/search.h"

enum { CG_MAX_SIZES = 200, CG_FRONT_DESIGNS = 40 };

typedef struct cg_pipe_size {
    double diameter_ft; // 0 is no pipe
    double cost_per_ft;
    double roughness; // as in cg_link, or NaN to keep the pipe's
} cg_pipe_size;

typedef struct cg_design_options {
    cg_study_request request; // its duration is that of every loading case, and its time that of the fires
    const cg_model *model;    // with the request's scenario
    int size_count, pipe_count;
    const cg_pipe_size *sizes; // [size_count] by rising diameter
    const int *pipes;          // [pipe_count] links, each once
    bool keeps_existing;       // a pipe may stay as it is, at no cost

    cg_pressure_limits limits;
    double max_velocity_ft_per_s; // in the pipes that are sized, without a fire; infinite for none
    const cg_scenarios *cases;    // or NULL: loadings besides the request's own, each of which has its edits too

    const double *fire_cfs; // or NULL: [junction_count], NaN for none
    double fire_pressure_ft;
    bool wants_front;
} cg_design_options;

// One thing that may be done with a pipe.
typedef struct cg_pipe_choice {
    double diameter_ft, roughness; // a diameter of 0 is closed
    double cost;
    int size; // in the catalogue, or CG_NONE for the pipe as it is
} cg_pipe_choice;

typedef struct cg_front_design {
    double cost, resilience;
    const double *diameter_ft; // [pipe_count]
} cg_front_design;

// Everything lasts as long as the search's study.
typedef struct cg_design {
    const cg_pipe_choice *choices; // [pipe_count]
    cg_scenarios scenario;         // the request's, with the design
    double cost;
    cg_breaches breaches;
    cg_breach tightest; // the least pressure over its limit, without a fire; its element is CG_NONE if there is none
    int fire_count, fires_failing_before, fires_failing, fires_out_of_reach, fire_time_s;
    int front_count;
    const cg_front_design *front; // [front_count] by rising cost
} cg_design;

// Starts search->study, and searches. The answer is one that single runs have confirmed, or else the nearest.
cg_status cg_design_run(cg_search *search, const cg_design_options *options, cg_design *out, cg_error *err);
