// The global search: differential evolution from a Latin hypercube, with each child drawn towards one of the best
// (Zhang and Sanderson, 2009).
#include "water/study/calibrate/fit.h"

#include <stdlib.h>
#include <string.h>

static const double crossover = 0.9, elite_share = 0.15;

typedef struct member {
    double score;
    int index;
} member;

typedef struct population {
    cg_fit *fit;
    int size;
    member ranks[CG_MAX_POINTS];
} population;

// A GPU takes hardly longer over hundreds than over one.
static int choose_size(const cg_fit *fit)
{
    const bool is_wide = fit->study->gpu && !cg_gpu_device(fit->study->gpu)->software;
    const int size = (is_wide ? 512 : 24) + 8 * fit->n;
    const double affordable = fmax(fit->search->most_evaluations / 12, 4);
    return (int)fmin(fmin(size, CG_MAX_POINTS), affordable);
}

static void scatter(cg_fit *fit, int size)
{
    for (int i = 0; i < fit->n; i++) {
        const cg_parameter *p = &fit->parameters[i];
        for (int k = 0; k < size; k++) {
            const int other = cg_random_below(&fit->random, k + 1);
            cg_point_at(fit, fit->offspring, k)[i] = cg_point_at(fit, fit->offspring, other)[i];
            cg_point_at(fit, fit->offspring, other)[i] =
                p->low + (p->high - p->low) * (k + cg_random_fraction(&fit->random)) / size;
        }
    }
}

// A value that would pass a bound goes half of the way to it.
static void breed(const population *people, int k)
{
    cg_fit *fit = people->fit;
    cg_random *random = &fit->random;
    const int elite = people->ranks[cg_random_below(random, (int)ceil(elite_share * people->size))].index;
    const double *parent = cg_point_at(fit, fit->points, k), *leader = cg_point_at(fit, fit->points, elite);
    const double *a = cg_point_at(fit, fit->points, cg_random_below(random, people->size));
    const double *b = cg_point_at(fit, fit->points, cg_random_below(random, people->size));
    const double pull = 0.5 + 0.5 * cg_random_fraction(random), spread = 0.2 + 0.5 * cg_random_fraction(random);
    const int forced = cg_random_below(random, fit->n);
    double *child = cg_point_at(fit, fit->offspring, k);
    for (int i = 0; i < fit->n; i++) {
        const cg_parameter *p = &fit->parameters[i];
        const double value = parent[i] + pull * (leader[i] - parent[i]) + spread * (a[i] - b[i]);
        const double bounded = fmin(fmax(value, p->low), p->high);
        child[i] = i != forced && !cg_random_chance(random, crossover) ? parent[i]
                   : value == bounded                                  ? value
                                                                       : (parent[i] + bounded) / 2;
    }
}

static void keep_if_better(void *context, int k, const double *modelled)
{
    cg_fit *fit = context;
    const double *child = cg_point_at(fit, fit->offspring, k);
    const double score = cg_fit_score(fit, child, modelled);
    if (score > fit->scores[k])
        return;
    fit->scores[k] = score;
    memcpy(cg_point_at(fit, fit->points, k), child, (size_t)fit->n * sizeof *child);
}

static int compare_members(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->score == b->score ? a->index - b->index : a->score < b->score ? -1 : 1;
}

static cg_status select_survivors(population *people, cg_error *err)
{
    cg_fit *fit = people->fit;
    CG_TRY(cg_fit_run(fit, fit->offspring, people->size, keep_if_better, fit, err));
    for (int k = 0; k < people->size; k++)
        people->ranks[k] = (member){fit->scores[k], k};
    qsort(people->ranks, (size_t)people->size, sizeof *people->ranks, compare_members);
    return CG_OK;
}

cg_status cg_fit_explore(cg_fit *fit, int generations, double share, bool includes_point, double *point, cg_error *err)
{
    population people = {.fit = fit, .size = choose_size(fit)};
    const size_t point_bytes = (size_t)fit->n * sizeof *point;
    if (!cg_fit_can_afford(fit, people.size))
        return CG_OK;
    scatter(fit, people.size);
    if (includes_point)
        memcpy(fit->offspring, point, point_bytes);
    for (int k = 0; k < people.size; k++)
        fit->scores[k] = INFINITY;
    CG_TRY(select_survivors(&people, err));
    for (int g = 0; g < generations && cg_search_spent(fit->search) < share && cg_fit_can_afford(fit, people.size);
         g++) {
        for (int k = 0; k < people.size; k++)
            breed(&people, k);
        CG_TRY(select_survivors(&people, err));
    }
    memcpy(point, cg_point_at(fit, fit->points, people.ranks->index), point_bytes);
    return CG_OK;
}
