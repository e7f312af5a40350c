// A design problem as the search sees it. A design is one byte for each pipe: the position of its choice. Each limit in
// each case is a row, whose slack is how far a design is from breaking it, in feet of head or their like.
#pragma once
#include "water/study/design/design.h"

enum { CG_CHOICE_KINDS = 3 }; // of edit: diameter, roughness and status

typedef unsigned char cg_rank; // of a pipe's choice, from its narrowest

// One limit of every loading case. Its slack is scale * (value - limit).
typedef struct cg_gauge {
    cg_limit_kind kind;
    int element;
    double limit, scale;
} cg_gauge;

static const float CG_NO_SUPPLY = -1e5F; // the least slack, and that of a junction that is cut off

typedef struct cg_design_problem {
    cg_search *search;
    const cg_design_options *options;
    const cg_model *model; // with the request's scenario

    int pipe_count;
    int *first_choice; // [pipe_count + 1]
    cg_pipe_choice *choices;
    cg_rank *widest, *existing; // designs; the second is the cheapest, unless pipes may be kept

    int kind_count, kinds[CG_CHOICE_KINDS]; // of the edits that some choice needs

    int gauge_count, time_count;
    cg_gauge *gauges;  // the last is CG_LIMIT_SUPPLY
    int *times_s;      // [time_count] the report times
    int *low_gauge;    // [junction_count] that of its least pressure, or CG_NONE
    int cut_off_count; // of the junctions, in the design that the study starts with

    int case_count, fire_count; // the first case is the request's own
    int *hydrants;              // [fire_count]

    // The gauges of each case; then for each fire, the pressure at the hydrant and the least among the customers.
    int row_count;
    bool *is_waived; // [row_count] no design seems to keep it, so the search does without
    float *eased_by; // [row_count] or the search adds this to its slack
} cg_design_problem;

// Starts the search's study, with the pipes as they are if they may be kept, and otherwise at their widest.
cg_status cg_design_problem_start(cg_search *search, const cg_design_options *options, cg_design_problem *out,
                                  cg_error *err);

static inline void *cg_design_alloc(const cg_design_problem *problem, size_t count, size_t bytes, cg_error *err)
{
    return cg_study_alloc(problem->search->study, count, bytes, err);
}

static inline int cg_choice_count(const cg_design_problem *problem, int pipe)
{
    return problem->first_choice[pipe + 1] - problem->first_choice[pipe];
}

static inline const cg_pipe_choice *cg_choice_of(const cg_design_problem *problem, int pipe, int rank)
{
    return &problem->choices[problem->first_choice[pipe] + rank];
}

static inline int cg_fire_row(const cg_design_problem *problem, int fire)
{
    return problem->case_count * problem->gauge_count + 2 * fire;
}

static inline bool cg_is_given_up(const cg_design_problem *problem, int row)
{
    return problem->is_waived[row] || problem->eased_by[row] > 0;
}

double cg_design_cost(const cg_design_problem *problem, const cg_rank *design);

// The operand of an edit of this kind (CG_EDIT_DIAMETER, _ROUGHNESS or _STATUS) that makes a choice; NaN if none does.
double cg_choice_operand(const cg_design_problem *problem, int pipe, int rank, int kind);
int cg_choice_edits(const cg_design_problem *problem, int pipe, int rank, cg_edit *edits); // returns their count

// One case of a design as a scenario whose edits are all shared, in `room`, which has cg_design_edit_room. Without a
// design, it is the case alone.
size_t cg_design_edit_room(const cg_design_problem *problem);
cg_scenarios cg_design_scenario(const cg_design_problem *problem, const cg_rank *design, int loading, cg_edit *room);
