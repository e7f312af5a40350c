#include "water/study/design/population.h"

#include "water/study/design/anneal.h"

#include <string.h>

enum { MOST_MOVES = 8192, EARLY_ROUNDS = 10, WAIVING_ROUND = 40 };
enum { WALKS = 4, SWEEPS = 20 }; // in a round, and in a walk
static const size_t most_chain_bytes = (size_t)256 << 20;
static const double front_from = 0.5, waiving_by = 0.25; // shares of the budget

// How a life goes. A heat is a temperature as a share of what a usual move costs.
typedef struct life {
    double least_heat, most_heat; // at its start
    int rounds;
} life;

static const life fresh_life = {0.3, 1, 30}, bred_life = {0.05, 0.5, 12}, life_on_front = {0.02, 0.2, 6};
static const double last_heat = 0.01;

static void copy_design(const cg_population *p, cg_rank *to, const cg_rank *from)
{
    memcpy(to, from, (size_t)p->problem.pipe_count);
}

// Enough that a round fills the backend.
static int count_chain_room(const cg_population *p, int move_room)
{
    const cg_design_problem *problem = &p->problem;
    const double most = 1024, trials = problem->search->study->gpu ? 28000 : 14000;
    const double fitting = (double)most_chain_bytes / (double)cg_chain_size_bytes(problem, move_room);
    return (int)fmax(fmin(ceil(trials / p->chain_trials / problem->time_count), fmin(most, fitting)), 1);
}

// A few chains give a good answer soon, whatever the speed of the machine. More join them as the search goes on.
static void add_chains(cg_population *p)
{
    const cg_search *search = p->problem.search;
    const double rounds_each = 80, at_first = search->study->gpu ? p->chain_room / 2.0 : 1;
    const double affordable = search->most_evaluations / (2 * rounds_each * p->chain_trials);
    const double wanted = fmax(fmin(at_first, affordable), search->evaluations / (rounds_each * p->chain_trials) + 1);
    p->chain_count = (int)fmax(fmin(wanted, p->chain_room), p->chain_count);
}

static cg_status allocate(cg_population *p, cg_error *err)
{
    const cg_design_problem *problem = &p->problem;
    const size_t pipes = (size_t)problem->pipe_count;
    const int move_room = 2 * problem->pipe_count < MOST_MOVES ? 2 * problem->pipe_count : MOST_MOVES;
    cg_search_choose_backend(problem->search, &(cg_scenarios){.count = 2 * MOST_MOVES});
    p->chain_trials = (double)move_room * problem->case_count + 20.0 * problem->fire_count;
    p->chain_room = count_chain_room(p, move_room);
    p->chains = cg_design_alloc(problem, (size_t)p->chain_room, sizeof *p->chains, err);
    p->was_kept = cg_design_alloc(problem, (size_t)problem->row_count, sizeof *p->was_kept, err);
    p->nearest = cg_design_alloc(problem, 1, pipes, err);
    p->nearest_slacks = cg_design_alloc(problem, (size_t)problem->row_count, sizeof *p->nearest_slacks, err);
    p->records = cg_design_alloc(problem, CG_RECORDS, pipes, err);
    if (!p->chains || !p->was_kept || !p->nearest || !p->nearest_slacks || !p->records)
        return err->status;
    for (int i = 0; i < p->chain_room; i++) {
        CG_TRY(cg_chain_init(problem, move_room, &p->chains[i], err));
        p->chains[i].random = cg_random_stream(problem->search->seed, i);
    }
    CG_TRY(cg_trial_bench_init(problem, p->chain_room * move_room, &p->bench, err));
    CG_TRY(cg_breeder_init(problem, &p->breeder, err));
    CG_TRY(cg_elite_init(problem->search, (int)fmin(fmax(p->chain_room, 12), 128), pipes, &p->elite, err));
    if (problem->options->wants_front)
        CG_TRY(cg_front_init(problem, &p->front, err));
    return cg_fires_init(problem, p->chains, &p->fires, err);
}

static void note_design(cg_population *p, cg_chain *chain, const cg_solved_design *design)
{
    const cg_design_problem *problem = &p->problem;
    const double shortfall = cg_design_shortfall(problem, design);
    for (int r = 0; p->record_count == 0 && r < problem->row_count; r++)
        p->was_kept[r] |= design->slacks[r] >= 0;
    if (shortfall < p->least_shortfall) {
        p->least_shortfall = shortfall;
        copy_design(p, p->nearest, design->ranks);
        memcpy(p->nearest_slacks, design->slacks, (size_t)problem->row_count * sizeof *p->nearest_slacks);
    }
    if (shortfall > 0)
        return;
    if (p->bench.wants_resilience)
        cg_front_offer(problem, &p->front, design);
    if (design->cost < chain->best_value) {
        chain->best_value = design->cost;
        copy_design(p, chain->best, design->ranks);
    }
    if (design->cost < p->record_cost) {
        p->record_cost = design->cost;
        copy_design(p, cg_record_of(p, p->record_count++), design->ranks);
        cg_search_offer(problem->search, design->cost, true);
    }
}

// Solves each chain's `tried`. *is_whole is false if the search ended first.
static cg_status try_designs(cg_population *p, int count, bool must_finish, bool *is_whole, cg_error *err)
{
    cg_search *search = p->problem.search;
    CG_TRY(cg_try_designs(&p->bench, p->chains, count, must_finish, err));
    for (int i = 0; i < count && p->problem.fire_count > 0 && (must_finish || cg_search_goes_on(search)); i++)
        CG_TRY(cg_fires_try_design(&p->fires, &p->chains[i].tried, err));
    *is_whole = must_finish || cg_search_goes_on(search);
    for (int i = 0; i < count && *is_whole; i++)
        note_design(p, &p->chains[i], &p->chains[i].tried);
    return CG_OK;
}

// Solves the widest design and another, whatever the budget, and has every chain start again.
static cg_status try_ends(cg_population *p, const cg_rank *other, cg_error *err)
{
    const cg_rank *ends[] = {other, p->problem.widest};
    for (int i = 0; i < 2; i++) {
        bool is_whole = true;
        copy_design(p, p->chains->tried.ranks, ends[i]);
        p->chains->tried.cost = cg_design_cost(&p->problem, ends[i]);
        CG_TRY(try_designs(p, 1, true, &is_whole, err));
    }
    p->chains->best_value = INFINITY;
    for (int i = 0; i < p->chain_count; i++)
        p->chains[i].lifetime = 0;
    return CG_OK;
}

cg_status cg_population_start(cg_search *search, const cg_design_options *options, cg_population *out, cg_error *err)
{
    *out = (cg_population){.least_shortfall = INFINITY, .record_cost = INFINITY};
    CG_TRY(cg_design_problem_start(search, options, &out->problem, err));
    CG_TRY(allocate(out, err));
    return try_ends(out, out->problem.existing, err);
}

// Starts from a design on the front, with a worth of resilience like the front's slope there.
static void begin_on_front(cg_population *p, cg_chain *chain)
{
    const int at = cg_random_below(&chain->random, p->front.count);
    const cg_solved_design *designs = p->front.designs;
    const cg_solved_design *low = &designs[at > 0 ? at - 1 : at],
                           *high = &designs[at + 1 < p->front.count ? at + 1 : at];
    const double slope = high > low ? (high->cost - low->cost) / (high->resilience - low->resilience) : low->cost + 1;
    copy_design(p, chain->tried.ranks, designs[at].ranks);
    chain->resilience_worth = slope * cg_random_between(&chain->random, 0.3, 3);
}

// As the budget is spent, fewer lives start afresh, and the others have better parents.
static void begin_life(cg_population *p, cg_chain *chain)
{
    const cg_design_problem *problem = &p->problem;
    cg_random *random = &chain->random;
    const double spent = cg_search_spent(problem->search) / (problem->options->wants_front ? front_from : 1);
    if (chain->best_value < INFINITY && chain->resilience_worth == 0)
        cg_elite_offer(&p->elite, chain->best, chain->best_value);
    const life *kind = &bred_life;
    if (p->front.count > 0) {
        kind = &life_on_front;
        begin_on_front(p, chain);
    } else if (p->elite.count == 0 || cg_random_chance(random, 0.2 * (1 - 2 * spent))) {
        kind = &fresh_life;
        copy_design(p, chain->tried.ranks, problem->options->keeps_existing ? problem->existing : problem->widest);
        memset(chain->rows, 0, (size_t)problem->row_count * sizeof *chain->rows);
    } else {
        cg_breed_design(&p->breeder, &p->elite, random, 1 + (int)(4 * spent), chain->tried.ranks);
    }
    chain->tried.cost = cg_design_cost(problem, chain->tried.ranks);
    chain->best_value = INFINITY;
    chain->reach = problem->pipe_count;
    chain->age = 0;
    chain->is_descending = kind == &fresh_life && !problem->options->keeps_existing;
    chain->lifetime = kind->rounds + (chain->is_descending ? problem->options->size_count : 0);
    chain->first_heat = cg_random_between(random, kind->least_heat, kind->most_heat);
}

// A life is cut short to end with the budget.
static void set_heat(const cg_population *p, cg_chain *chain)
{
    const double rounds_left = (1 - cg_search_spent(p->problem.search)) / (1.2 * p->round_share + 1e-12);
    if (chain->lifetime > chain->age + rounds_left)
        chain->lifetime = chain->age + (int)fmax(rounds_left, 1);
    const double progress = chain->lifetime > 1 ? (double)chain->age / (chain->lifetime - 1) : 1;
    chain->heat = chain->first_heat * pow(last_heat / chain->first_heat, progress);
}

static void list_moves(void *context, int i)
{
    cg_population *p = context;
    cg_chain_list_moves(&p->problem, &p->chains[i]);
}

static void walk(void *context, int i)
{
    const cg_population *p = context;
    cg_chain *chain = &p->chains[i];
    if (p->walk == 0)
        cg_anneal_prepare(&p->problem, chain);
    else
        cg_anneal_judge(&p->problem, chain);
    const bool is_late = 4 * (chain->age + 1) > 3 * chain->lifetime;
    cg_anneal_walk(&p->problem, chain, SWEEPS, is_late && p->walk > 0);
}

// The last check of a round is also the first of a new life.
static cg_status end_round(cg_population *p, bool *is_whole, cg_error *err)
{
    int newborn_count = 0;
    for (cg_chain *chain = p->chains; chain < p->chains + p->chain_count; chain++) {
        if (chain->lifetime > 0)
            cg_anneal_judge(&p->problem, chain);
        if (++chain->age < chain->lifetime)
            continue;
        begin_life(p, chain);
        const cg_chain born = *chain;
        *chain = p->chains[newborn_count];
        p->chains[newborn_count++] = born;
    }
    CG_TRY(try_designs(p, newborn_count, false, is_whole, err));
    for (int i = 0; i < newborn_count; i++)
        cg_anneal_take_tried(&p->chains[i]);
    return CG_OK;
}

static cg_status run_round(cg_population *p, bool *is_whole, cg_error *err)
{
    cg_search *search = p->problem.search;
    cg_pool *pool = p->problem.options->request.pool;
    for (int i = 0; i < p->chain_count; i++)
        set_heat(p, &p->chains[i]);
    cg_pool_run(pool, p->chain_count, list_moves, p);
    CG_TRY(cg_try_moves(&p->bench, p->chains, p->chain_count, err));
    for (int i = 0; i < p->chain_count && p->problem.fire_count > 0 && cg_search_goes_on(search); i++)
        CG_TRY(cg_fires_try_moves(&p->fires, &p->chains[i], err));
    *is_whole = cg_search_goes_on(search);
    for (p->walk = 0; p->walk < WALKS && *is_whole; p->walk++) {
        cg_pool_run(pool, p->chain_count, walk, p);
        CG_TRY(try_designs(p, p->chain_count, false, is_whole, err));
    }
    return CG_OK;
}

// Pipes that may be kept are never narrowed. Any others would be, without end, if their limits were dropped; so those
// limits are eased, to a little less than the nearest design reaches.
static void give_up(const cg_population *p, int row)
{
    const float margin_ft = 3;
    const cg_design_problem *problem = &p->problem;
    const float slack = p->nearest_slacks[row];
    if (problem->options->keeps_existing || row >= cg_fire_row(problem, 0) || slack <= CG_NO_SUPPLY)
        problem->is_waived[row] = true;
    else
        problem->eased_by[row] += margin_ft - slack;
}

// If nothing has kept all the limits by now, the search gives up those that no design has kept.
static cg_status waive_unkept(cg_population *p, cg_error *err)
{
    const cg_design_problem *problem = &p->problem;
    bool waives = false;
    for (int r = 0; r < problem->row_count; r++) {
        if (p->was_kept[r] || problem->is_waived[r])
            continue;
        give_up(p, r);
        waives = true;
    }
    if (!waives)
        return CG_OK;
    p->least_shortfall = INFINITY;
    return try_ends(p, problem->existing, err);
}

static cg_status turn_to_front(cg_population *p, cg_error *err)
{
    p->bench.wants_resilience = true;
    return try_ends(p, cg_record_of(p, p->record_count - 1), err);
}

cg_status cg_population_search(cg_population *p, cg_error *err)
{
    cg_search *search = p->problem.search;
    const bool wants_front = p->problem.options->wants_front;
    const double least_cost = cg_design_cost(&p->problem, p->problem.existing);
    for (bool is_whole = true; is_whole && (wants_front || p->record_cost > least_cost); p->round++) {
        const double spent = cg_search_spent(search);
        if (p->record_count == 0 && (p->round >= WAIVING_ROUND || (spent >= waiving_by && p->round > 0)))
            CG_TRY(waive_unkept(p, err));
        if (wants_front && !p->bench.wants_resilience && p->record_count > 0 &&
            (spent >= front_from || p->record_cost == least_cost))
            CG_TRY(turn_to_front(p, err));
        add_chains(p);
        CG_TRY(end_round(p, &is_whole, err));
        if (is_whole)
            CG_TRY(run_round(p, &is_whole, err));
        search->is_early = !is_whole && p->round < EARLY_ROUNDS;
        p->round_share = cg_search_spent(search) - spent;
    }
    return CG_OK;
}
