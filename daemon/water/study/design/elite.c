#include "water/study/design/elite.h"

#include <string.h>

cg_status cg_elite_init(const cg_design_problem *problem, int room, cg_elite *elite, cg_error *err)
{
    const cg_model *model = problem->model;
    const size_t nodes = (size_t)model->node_count;
    *elite = (cg_elite){.problem = problem, .room = room};
    elite->designs = cg_design_alloc(problem, (size_t)room, (size_t)problem->pipe_count, err);
    elite->costs = cg_design_alloc(problem, (size_t)room, sizeof *elite->costs, err);
    int *first = elite->first_neighbour = cg_design_alloc(problem, nodes + 2, sizeof *first, err);
    elite->neighbours = cg_design_alloc(problem, 2 * (size_t)model->link_count, sizeof(int), err);
    elite->queue = cg_design_alloc(problem, nodes, sizeof(int), err);
    elite->is_inside = cg_design_alloc(problem, nodes, sizeof(bool), err);
    if (!elite->designs || !elite->costs || !first || !elite->neighbours || !elite->queue || !elite->is_inside)
        return err->status;
    for (int e = 0; e < 2 * model->link_count; e++)
        first[model->link_ends[e] + 2]++;
    for (size_t i = 2; i < nodes + 2; i++)
        first[i] += first[i - 1];
    for (int e = 0; e < 2 * model->link_count; e++)
        elite->neighbours[first[model->link_ends[e] + 1]++] = model->link_ends[e ^ 1];
    return CG_OK;
}

static cg_rank *member(const cg_elite *elite, int i)
{
    return elite->designs + (size_t)i * (size_t)elite->problem->pipe_count;
}

static int distance(const cg_elite *elite, const cg_rank *a, const cg_rank *b)
{
    int count = 0;
    for (int k = 0; k < elite->problem->pipe_count; k++)
        count += a[k] != b[k];
    return count;
}

void cg_elite_offer(cg_elite *elite, const cg_rank *design, double cost)
{
    const int pipe_count = elite->problem->pipe_count;
    int nearest = 0, least = pipe_count + 1, dearest = 0;
    for (int i = 0; i < elite->count; i++) {
        const int apart = distance(elite, member(elite, i), design);
        nearest = apart < least ? i : nearest;
        least = apart < least ? apart : least;
        dearest = elite->costs[i] > elite->costs[dearest] ? i : dearest;
    }
    const bool is_close = least <= 0.1 * pipe_count * (1 - cg_search_spent(elite->problem->search));
    const int slot = is_close ? nearest : elite->count < elite->room ? elite->count : dearest;
    if (slot < elite->count && elite->costs[slot] <= cost)
        return;
    elite->count += slot == elite->count;
    elite->costs[slot] = cost;
    memcpy(member(elite, slot), design, (size_t)pipe_count);
}

static const cg_rank *choose(const cg_elite *elite, cg_random *random, int draws)
{
    int chosen = cg_random_below(random, elite->count);
    for (int i = 1; i < draws; i++) {
        const int other = cg_random_below(random, elite->count);
        chosen = elite->costs[other] < elite->costs[chosen] ? other : chosen;
    }
    return member(elite, chosen);
}

// The nodes that are fewest links from one.
static void mark_district(cg_elite *elite, int centre, int node_count)
{
    memset(elite->is_inside, 0, (size_t)elite->problem->model->node_count);
    elite->queue[0] = centre;
    elite->is_inside[centre] = true;
    for (int next = 0, count = 1; next < count && count < node_count; next++) {
        const int node = elite->queue[next];
        for (int n = elite->first_neighbour[node]; n < elite->first_neighbour[node + 1]; n++) {
            if (!elite->is_inside[elite->neighbours[n]])
                elite->queue[count++] = elite->neighbours[n];
            elite->is_inside[elite->neighbours[n]] = true;
        }
    }
}

void cg_elite_breed(cg_elite *elite, cg_random *random, int draws, cg_rank *child)
{
    const cg_design_problem *problem = elite->problem;
    const cg_model *model = problem->model;
    const cg_rank *first = choose(elite, random, draws), *second = choose(elite, random, (draws + 1) / 2);
    const cg_link *centre = &model->links[problem->options->pipes[cg_random_below(random, problem->pipe_count)]];
    const bool is_shaken = first == second || cg_random_chance(random, 0.3);
    const double share = is_shaken ? 0.15 : 0.6;
    mark_district(elite, centre->from, 2 + (int)(share * model->node_count * cg_random_fraction(random)));
    const int shift = cg_random_chance(random, 0.5) ? 2 : -2;
    for (int k = 0; k < problem->pipe_count; k++) {
        const cg_link *link = &model->links[problem->options->pipes[k]];
        const int shifted = (int)fmin(fmax(first[k] + shift, first[k] > 0), problem->widest[k]);
        const bool is_inside = elite->is_inside[link->from] && elite->is_inside[link->to];
        child[k] = !is_inside ? first[k] : is_shaken ? (cg_rank)shifted : second[k];
    }
}
