// The designs that no other beats in both cost and resilience.
//
// Resilience is Todini's index (2000): the power that customers get above their least pressure, as a share of all that
// could reach them so, were none lost on the way. Over a duration it is the least at any report time.
#pragma once
#include "water/study/design/chain.h"

int cg_resilience_picks(const cg_model *model, cg_pick *picks);                              // returns their count
double cg_resilience(const cg_design_problem *problem, const double *values, size_t stride); // those at each time

// Zeroed but by cg_front_init.
typedef struct cg_front {
    int count;
    cg_solved_design *designs; // [count] by rising cost, without slacks
} cg_front;

cg_status cg_front_init(const cg_design_problem *problem, cg_front *front, cg_error *err);

// Keeps at most CG_FRONT_DESIGNS: the ends, and those that add most to the area under the front.
void cg_front_offer(const cg_design_problem *problem, cg_front *front, const cg_solved_design *design);
