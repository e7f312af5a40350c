#include "water/study/design/breeding.h"

#include <string.h>

cg_status cg_breeder_init(const cg_design_problem *problem, cg_breeder *breeder, cg_error *err)
{
    const cg_model *model = problem->model;
    const size_t nodes = (size_t)model->node_count;
    int *first = cg_design_alloc(problem, nodes + 2, sizeof *first, err);
    *breeder = (cg_breeder){problem, .first_neighbour = first};
    breeder->neighbours = cg_design_alloc(problem, 2 * (size_t)model->link_count, sizeof(int), err);
    breeder->queue = cg_design_alloc(problem, nodes, sizeof(int), err);
    breeder->is_inside = cg_design_alloc(problem, nodes, sizeof(bool), err);
    if (!first || !breeder->neighbours || !breeder->queue || !breeder->is_inside)
        return err->status;
    for (int e = 0; e < 2 * model->link_count; e++)
        first[model->link_ends[e] + 2]++;
    for (size_t i = 2; i < nodes + 2; i++)
        first[i] += first[i - 1];
    for (int e = 0; e < 2 * model->link_count; e++)
        breeder->neighbours[first[model->link_ends[e] + 1]++] = model->link_ends[e ^ 1];
    return CG_OK;
}

// The nodes that are fewest links from one.
static void mark_district(cg_breeder *b, int centre, int node_count)
{
    memset(b->is_inside, 0, (size_t)b->problem->model->node_count);
    b->queue[0] = centre;
    b->is_inside[centre] = true;
    for (int next = 0, count = 1; next < count && count < node_count; next++) {
        const int node = b->queue[next];
        for (int n = b->first_neighbour[node]; n < b->first_neighbour[node + 1]; n++) {
            if (!b->is_inside[b->neighbours[n]])
                b->queue[count++] = b->neighbours[n];
            b->is_inside[b->neighbours[n]] = true;
        }
    }
}

void cg_breed_design(cg_breeder *breeder, const cg_elite *elite, cg_random *random, int draws, cg_rank *child)
{
    const cg_design_problem *problem = breeder->problem;
    const cg_model *model = problem->model;
    const cg_rank *first = cg_elite_choose(elite, random, draws);
    const cg_rank *second = cg_elite_choose(elite, random, (draws + 1) / 2);
    const cg_link *centre = &model->links[problem->options->pipes[cg_random_below(random, problem->pipe_count)]];
    const bool is_shaken = first == second || cg_random_chance(random, 0.3);
    const double share = is_shaken ? 0.15 : 0.6; // of the network, at most
    mark_district(breeder, centre->from, 2 + (int)(share * model->node_count * cg_random_fraction(random)));
    const int shift = cg_random_chance(random, 0.5) ? 2 : -2;
    for (int k = 0; k < problem->pipe_count; k++) {
        const cg_link *link = &model->links[problem->options->pipes[k]];
        const int shifted = (int)fmin(fmax(first[k] + shift, first[k] > 0), problem->widest[k]);
        const bool is_inside = breeder->is_inside[link->from] && breeder->is_inside[link->to];
        child[k] = !is_inside ? first[k] : is_shaken ? (cg_rank)shifted : second[k];
    }
}
