// One chain of the annealing: its design, the moves that it may make from there, and what each does to the limits.
#pragma once
#include "water/study/design/problem.h"

typedef struct cg_effect {
    int row;
    float change; // of its slack
} cg_effect;

typedef struct cg_move {
    int pipe;
    cg_rank from, to;
    bool is_barred;         // the flows do not converge, or customers are cut off
    float cost, resilience; // their changes
    float least_share;      // of a row's slack, below which an effect is not kept
    int effect_count;
    cg_effect *effects; // [the chain's effect_room]
} cg_move;

// A design that the engine has solved.
typedef struct cg_solved_design {
    cg_rank *ranks; // [pipe_count]
    float *slacks;  // [row_count]
    double cost, resilience;
} cg_solved_design;

typedef struct cg_row_state {
    float slack, weight; // the second is the cost of a unit of slack that is lacking
} cg_row_state;

typedef struct cg_chain {
    cg_random random;
    cg_solved_design now, tried; // the engine solves `tried`, and the moves around `now`
    cg_rank *best;               // [pipe_count] of this life, among those that keep the limits
    double best_value;           // its cost; infinite if there is none

    int move_count, move_room, effect_room;
    cg_move *moves;
    int *live_rows; // [live_count] those that some move has an effect on, or that are broken
    int live_count;
    bool *is_shadowed; // [row_count] it is far from breaking, or a row further downstream will break first

    cg_row_state *rows; // [row_count] as the effects predict them
    double move_cost;   // that of a usual move, by which temperatures are measured
    double predicted;   // the energy of `tried`, and an error that is allowed for each change
    int reach;          // how many pipes may change before the engine checks

    int age, lifetime;  // in rounds
    bool is_descending; // this life began with the widest design
    double first_heat, heat;
    double resilience_worth; // the cost that a unit of resilience makes up for
} cg_chain;

cg_status cg_chain_init(const cg_design_problem *problem, int move_room, cg_chain *chain, cg_error *err);
size_t cg_chain_size_bytes(const cg_design_problem *problem, int move_room);

// Chooses the moves around `now`, with no effects yet.
void cg_chain_list_moves(const cg_design_problem *problem, cg_chain *chain);

// The edits that make a move, on top of those of the design that it starts from. Returns their count.
int cg_move_edits(const cg_design_problem *problem, const cg_move *move, cg_edit *edits);

void cg_move_make_room(const cg_chain *chain, cg_move *move); // drops its least effects

static inline bool cg_effect_matters(const cg_chain *chain, const cg_move *move, cg_effect effect)
{
    const float least_slack = 0.05F;
    return fabsf(effect.change) > move->least_share * (fabsf(chain->now.slacks[effect.row]) + least_slack);
}

// Notes that with this move, a row's slack is `slack`.
static inline void cg_move_note(const cg_chain *chain, cg_move *move, int row, float slack)
{
    const cg_effect effect = {row, slack - chain->now.slacks[row]};
    if (!cg_effect_matters(chain, move, effect))
        return;
    move->effects[move->effect_count++] = effect;
    if (move->effect_count == chain->effect_room)
        cg_move_make_room(chain, move);
}
