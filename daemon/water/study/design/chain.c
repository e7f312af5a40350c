#include "water/study/design/chain.h"

#include <string.h>

enum { MOST_EFFECTS = 256 };
static const float least_share = 0.03F;

static int effect_room(const cg_design_problem *problem)
{
    return problem->row_count < MOST_EFFECTS ? problem->row_count + 1 : MOST_EFFECTS;
}

size_t cg_chain_size_bytes(const cg_design_problem *problem, int move_room)
{
    const size_t row_bytes = 2 * sizeof(float) + sizeof(int) + sizeof(bool) + sizeof(cg_row_state);
    return (size_t)move_room * (sizeof(cg_move) + (size_t)effect_room(problem) * sizeof(cg_effect)) +
           (size_t)problem->row_count * row_bytes + 3 * (size_t)problem->pipe_count;
}

cg_status cg_chain_init(const cg_design_problem *problem, int move_room, cg_chain *chain, cg_error *err)
{
    const size_t pipes = (size_t)problem->pipe_count, rows = (size_t)problem->row_count;
    *chain = (cg_chain){.move_room = move_room, .effect_room = effect_room(problem), .best_value = INFINITY};
    cg_rank *ranks = cg_design_alloc(problem, 3, pipes, err);
    float *slacks = cg_design_alloc(problem, 2 * rows, sizeof *slacks, err);
    cg_effect *effects = cg_design_alloc(problem, (size_t)move_room * (size_t)chain->effect_room, sizeof *effects, err);
    chain->moves = cg_design_alloc(problem, (size_t)move_room, sizeof *chain->moves, err);
    chain->live_rows = cg_design_alloc(problem, rows, sizeof *chain->live_rows, err);
    chain->is_shadowed = cg_design_alloc(problem, rows, sizeof *chain->is_shadowed, err);
    chain->rows = cg_design_alloc(problem, rows, sizeof *chain->rows, err);
    if (!ranks || !slacks || !effects || !chain->moves || !chain->live_rows || !chain->is_shadowed || !chain->rows)
        return err->status;
    chain->now = (cg_solved_design){.ranks = ranks, .slacks = slacks};
    chain->tried = (cg_solved_design){.ranks = ranks + pipes, .slacks = slacks + rows};
    chain->best = ranks + 2 * pipes;
    for (int i = 0; i < move_room; i++)
        chain->moves[i].effects = effects + (size_t)i * (size_t)chain->effect_room;
    return CG_OK;
}

static void add_move(const cg_design_problem *problem, cg_chain *chain, int pipe, int to, int *seen)
{
    const int from = chain->now.ranks[pipe];
    const int slot = ++*seen <= chain->move_room ? chain->move_count++ : cg_random_below(&chain->random, *seen);
    if (slot >= chain->move_room) // there are too many, and those that are kept are a fair sample
        return;
    cg_move *move = &chain->moves[slot];
    const double cost = cg_choice_of(problem, pipe, to)->cost - cg_choice_of(problem, pipe, from)->cost;
    *move = (cg_move){
        pipe, (cg_rank)from, (cg_rank)to, .cost = (float)cost, .least_share = least_share, .effects = move->effects};
}

// Junction a is safe while its neighbour b is, if b has less head and needs as much.
static void shadow(const cg_design_problem *problem, cg_chain *chain, int first_row, int a, int b)
{
    const cg_model *model = problem->model;
    const int high = problem->low_gauge[a], low = problem->low_gauge[b];
    if (high == CG_NONE || low == CG_NONE || problem->is_waived[first_row + low])
        return;
    const double needed_a = problem->gauges[high].limit + model->nodes[a].elevation_ft;
    const double needed_b = problem->gauges[low].limit + model->nodes[b].elevation_ft;
    const float *slacks = chain->now.slacks + first_row;
    if (needed_b >= needed_a && needed_b + slacks[low] < needed_a + slacks[high])
        chain->is_shadowed[first_row + high] = true;
}

// A move or two will not triple a velocity, nor raise a pressure by much.
static bool is_remote(const cg_gauge *gauge, float slack)
{
    const double remote_ft = 20, remote_share = 0.7;
    if (gauge->kind == CG_LIMIT_VELOCITY)
        return slack > -gauge->scale * gauge->limit * remote_share;
    return gauge->kind == CG_LIMIT_MAX_PRESSURE && slack > remote_ft;
}

static void find_shadows(const cg_design_problem *problem, cg_chain *chain)
{
    const cg_model *model = problem->model;
    memcpy(chain->is_shadowed, problem->is_waived, (size_t)problem->row_count);
    for (int c = 0; c < problem->case_count; c++) {
        for (int g = 0, row = c * problem->gauge_count; g < problem->gauge_count; g++, row++)
            chain->is_shadowed[row] |= is_remote(&problem->gauges[g], chain->now.slacks[row]);
        for (const cg_link *link = model->links; link < model->links + model->link_count; link++) {
            if (link->type != CG_PIPE || link->state <= CG_CLOSED || link->from >= model->junction_count ||
                link->to >= model->junction_count)
                continue;
            shadow(problem, chain, c * problem->gauge_count, link->from, link->to);
            shadow(problem, chain, c * problem->gauge_count, link->to, link->from);
        }
    }
}

// Mostly a size up and a size down. Leaving a pipe alone, or out, costs much less than any size, so a move to or from
// that may pass over some. So may any move down, if there is no time to take the sizes one by one.
void cg_chain_list_moves(const cg_design_problem *problem, cg_chain *chain)
{
    const double leap = 0.1, leap_at_free = 0.5;
    const bool hurries =
        chain->is_descending && chain->lifetime < 2 * problem->options->size_count && 2 * chain->age < chain->lifetime;
    cg_random *random = &chain->random;
    int seen = chain->move_count = 0;
    for (int k = 0; k < problem->pipe_count; k++) {
        const int rank = chain->now.ranks[k], above = cg_choice_count(problem, k) - 1 - rank;
        const bool has_free = cg_choice_of(problem, k, 0)->cost == 0;
        if (rank > 0) {
            const bool drops_out = has_free && cg_random_chance(random, leap_at_free);
            const int steps = rank > 1 && cg_random_chance(random, leap) ? 2 : 1;
            const int stride = hurries ? 1 + cg_random_below(random, (rank + 1) / 2) : steps;
            add_move(problem, chain, k, drops_out ? 0 : rank - stride, &seen);
        }
        if (above > 0) {
            const bool comes_in = has_free && rank == 0 && cg_random_chance(random, leap_at_free);
            const int steps = above > 1 && cg_random_chance(random, leap) ? 2 : 1;
            add_move(problem, chain, k, rank + (comes_in ? 1 + cg_random_below(random, above) : steps), &seen);
        }
    }
    find_shadows(problem, chain);
}

int cg_move_edits(const cg_design_problem *problem, const cg_move *move, cg_edit *edits)
{
    const cg_pipe_choice *from = cg_choice_of(problem, move->pipe, move->from),
                         *to = cg_choice_of(problem, move->pipe, move->to);
    const int link = problem->options->pipes[move->pipe];
    const bool was_open = from->diameter_ft > 0, is_open = to->diameter_ft > 0;
    int count = 0;
    if (is_open)
        edits[count++] = cg_edit_of(CG_EDIT_DIAMETER, link, CG_SET, to->diameter_ft);
    if (is_open && (to->roughness != from->roughness || !was_open))
        edits[count++] = cg_edit_of(CG_EDIT_ROUGHNESS, link, CG_SET, to->roughness);
    if (is_open != was_open)
        edits[count++] = cg_edit_of(CG_EDIT_STATUS, link, CG_SET, is_open);
    return count;
}

void cg_move_make_room(const cg_chain *chain, cg_move *move)
{
    while (4 * move->effect_count > 3 * chain->effect_room) {
        const int count = move->effect_count;
        move->least_share *= 1.5F;
        move->effect_count = 0;
        for (int i = 0; i < count; i++)
            if (cg_effect_matters(chain, move, move->effects[i]))
                move->effects[move->effect_count++] = move->effects[i];
    }
}
