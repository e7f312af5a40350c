// The fire flows of a design, judged as the fire-flow study would judge its file: the design is simulated up to the
// time of the fires, and then each is drawn in turn, with every demand met in full.
//
// A network has about as many fires as moves, so each fire is tried only with the moves that the head losses on the
// way to it single out.
#pragma once
#include "water/study/design/chain.h"

typedef struct cg_fires {
    const cg_design_problem *problem;
    int time_s;
    unsigned char *watch; // [junction_count] the customers who must keep their pressure
    bool *is_suction;     // [junction_count] a fire at a pump's suction never fails; its rows are waived
    int failing_before;   // with the pipes as they are, or at their cheapest
    int out_of_reach;     // which fail then and at their widest too; their rows are waived

    cg_edit *shared, *listed;
    int *listed_first;
    struct cg_fire_trial *trials;
    int trial_count;
    cg_pick *heads;
    double *calm_loss_ft; // [pipe_count] without a fire
    float *loss_ratios;   // [move_room] by which each move multiplies its pipe's loss
} cg_fires;

// Solves every fire in the two designs at either end, whatever the search's budget.
cg_status cg_fires_init(const cg_design_problem *problem, cg_chain *scratch, cg_fires *fires, cg_error *err);

// As cg_try_designs and cg_try_moves, for the rows of fires.
cg_status cg_fires_try_design(cg_fires *fires, cg_solved_design *design, cg_error *err);
cg_status cg_fires_try_moves(cg_fires *fires, cg_chain *chain, cg_error *err);

// By a single run for each fire: the least pressure at its hydrant or a customer. NaN if one of them has no water.
cg_status cg_fires_confirm(cg_fires *fires, const cg_rank *design, double *pressure_ft, cg_error *err);
