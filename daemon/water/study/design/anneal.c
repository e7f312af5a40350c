#include "water/study/design/anneal.h"

#include <string.h>

typedef struct walk {
    cg_chain *chain;
    cg_random random;
    float temperature;
    float stiffness; // multiplies every weight
    float worth;
    int changed_count; // of the pipes that differ from `now`
    double value;      // the cost less the worth of resilience, over that of `now`
} walk;

static float lack(float slack)
{
    return slack < 0 ? -slack : 0;
}

static double value_of(const cg_chain *chain, const cg_solved_design *design)
{
    return design->cost - (chain->resilience_worth > 0 ? chain->resilience_worth * design->resilience : 0);
}

static double energy_of(const cg_design_problem *problem, const cg_chain *chain, const cg_solved_design *design)
{
    double energy = value_of(chain, design);
    for (int r = 0; r < problem->row_count; r++)
        if (design->slacks[r] < 0 && !problem->is_waived[r])
            energy -= (double)chain->rows[r].weight * design->slacks[r];
    return energy;
}

double cg_design_shortfall(const cg_design_problem *problem, const cg_solved_design *design)
{
    double shortfall = 0;
    for (int r = 0; r < problem->row_count; r++)
        if (design->slacks[r] < 0 && !problem->is_waived[r])
            shortfall -= design->slacks[r];
    return shortfall;
}

void cg_anneal_prepare(const cg_design_problem *problem, cg_chain *chain)
{
    double total = 0;
    int *is_live = memset(chain->live_rows, 0, (size_t)problem->row_count * sizeof *is_live);
    for (const cg_move *move = chain->moves; move < chain->moves + chain->move_count; move++) {
        total += fabsf(move->cost);
        for (int e = 0; e < move->effect_count; e++)
            is_live[move->effects[e].row] = true;
    }
    chain->move_cost = total > 0 ? total / chain->move_count : 1;
    chain->live_count = 0;
    for (int r = 0; r < problem->row_count; r++) {
        if (chain->rows[r].weight == 0)
            chain->rows[r].weight = (float)(0.1 * chain->move_cost);
        if (is_live[r])
            chain->live_rows[chain->live_count++] = r;
    }
}

static void step(walk *w, const cg_move *move)
{
    cg_chain *chain = w->chain;
    const int rank = chain->tried.ranks[move->pipe], home = chain->now.ranks[move->pipe];
    if ((rank != move->from && rank != move->to) || move->is_barred)
        return;
    const int next = rank == move->from ? move->to : move->from;
    const int changed_count = w->changed_count + (next != home) - (rank != home);
    if (changed_count > chain->reach)
        return;
    const float sign = rank == move->from ? 1 : -1, value = sign * (move->cost - w->worth * move->resilience);
    cg_row_state *rows = chain->rows;
    float penalty = 0;
    for (const cg_effect *e = move->effects; e < move->effects + move->effect_count; e++) {
        const cg_row_state row = rows[e->row];
        const float after = row.slack + sign * e->change;
        penalty += row.weight * (fabsf(after) - after - fabsf(row.slack) + row.slack); // twice the change in lack
    }
    const float rise = value + 0.5F * w->stiffness * penalty;
    if (rise > 0 && (rise > 16 * w->temperature || cg_random_fraction(&w->random) >= expf(-rise / w->temperature)))
        return;
    for (const cg_effect *e = move->effects; e < move->effects + move->effect_count; e++)
        rows[e->row].slack += sign * e->change;
    chain->tried.ranks[move->pipe] = (cg_rank)next;
    w->changed_count = changed_count;
    w->value += value;
}

// Returns whether every limit is then kept.
static bool sweep(walk *w, float growth, float fading)
{
    cg_chain *chain = w->chain;
    for (int i = 0; i < chain->move_count; i++)
        step(w, &chain->moves[cg_random_below(&w->random, chain->move_count)]);
    const float least = (float)(1e-3 * chain->move_cost), most = (float)(1e5 * chain->move_cost);
    bool keeps_limits = true;
    for (int i = 0; i < chain->live_count; i++) {
        cg_row_state *row = &chain->rows[chain->live_rows[i]];
        keeps_limits = keeps_limits && row->slack >= 0;
        if (row->slack < 0 ? row->weight < most : row->weight > least)
            row->weight *= row->slack < 0 ? growth : fading;
    }
    return keeps_limits;
}

// Stiffens the limits until they are kept, and then takes what savings are left.
static void quench(walk *w)
{
    const int most_sweeps = 24, last_sweeps = 3;
    for (int i = 0; i < most_sweeps && !sweep(w, 1, 1); i++)
        w->stiffness *= 1.6F;
    w->stiffness = 1e6F;
    w->temperature *= 1e-3F;
    for (int i = 0; i < last_sweeps; i++)
        sweep(w, 1, 1);
}

void cg_anneal_walk(const cg_design_problem *problem, cg_chain *chain, int sweeps, bool must_keep_limits)
{
    walk w = {chain, chain->random, (float)(chain->heat * chain->move_cost), 1,
              .worth = (float)chain->resilience_worth};
    memcpy(chain->tried.ranks, chain->now.ranks, (size_t)problem->pipe_count);
    for (int r = 0; r < problem->row_count; r++)
        chain->rows[r].slack = chain->now.slacks[r];
    const float growth = 1.1F, fading = 0.97F; // so that a limit which binds is broken about a quarter of the time
    for (int i = 0; i < sweeps; i++)
        sweep(&w, growth, fading);
    if (must_keep_limits)
        quench(&w);
    chain->random = w.random;
    chain->tried.cost = cg_design_cost(problem, chain->tried.ranks);
    chain->predicted = value_of(chain, &chain->now) + w.value + w.changed_count * 0.5 * chain->heat * chain->move_cost;
    for (int i = 0; i < chain->live_count; i++)
        chain->predicted += chain->rows[chain->live_rows[i]].weight * lack(chain->rows[chain->live_rows[i]].slack);
    chain->reach = w.changed_count > 1 ? w.changed_count : chain->reach;
}

void cg_anneal_take_tried(cg_chain *chain)
{
    const cg_solved_design left = chain->now;
    chain->now = chain->tried;
    chain->tried = left;
}

void cg_anneal_judge(const cg_design_problem *problem, cg_chain *chain)
{
    const double energy = energy_of(problem, chain, &chain->tried);
    const int least_reach = 3;
    if (energy <= chain->predicted || energy <= energy_of(problem, chain, &chain->now)) {
        cg_anneal_take_tried(chain);
        chain->reach = chain->reach < problem->pipe_count ? 2 * chain->reach : chain->reach;
    } else {
        chain->reach = chain->reach / 2 > least_reach ? chain->reach / 2 : least_reach;
    }
}
