// Simulated annealing on the sum of the moves' effects, with no hydraulics. The energy is the cost, plus each row's
// weight times the slack that it lacks. A weight grows while its row is broken and fades while it is not, so it comes
// to be about what that slack is worth. Chains may be worked on side by side.
#pragma once
#include "water/study/design/chain.h"

void cg_anneal_prepare(const cg_design_problem *problem, cg_chain *chain); // once the moves have their effects

// Walks from `now` and leaves the design that it reaches in `tried`. With `must_keep_limits`, it ends where the effects
// say that all are kept, if it can.
void cg_anneal_walk(const cg_design_problem *problem, cg_chain *chain, int sweeps, bool must_keep_limits);

// Once the engine has solved `tried`: moves there, unless the effects proved too far out.
void cg_anneal_judge(const cg_design_problem *problem, cg_chain *chain);
void cg_anneal_take_tried(cg_chain *chain);

// The slack that it lacks in all, but for the rows that are waived.
double cg_design_shortfall(const cg_design_problem *problem, const cg_solved_design *design);
