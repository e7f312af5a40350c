#include "water/study/schedule/chains.h"

#include <string.h>

typedef struct cg_schedule_chain {
    cg_random random;
    cg_gear *now, *best; // the second is of this life
    cg_score score, best_score;
    int age, lifetime; // in generations
    double first_heat, heat;
    double weight; // of the shortfall, as a multiple of the usual cost
} chain;

// A heat is a temperature as a share of the usual cost.
static const double fresh_heat = 0.01, least_bred_heat = 0.001, last_heat = 0.0002;
static const double usual_lifetime = 60; // for three pumps
static const double easing_from = 0.3;   // a share of the budget
static const cg_score unscored = {0, INFINITY};
static const size_t most_generation_bytes = (size_t)128 << 20;

static cg_gear *row_of(const cg_schedule_chains *all, int row)
{
    return all->generation.timetables + (size_t)row * all->generation.rules->length;
}

static bool is_better(cg_score a, cg_score b)
{
    return a.shortfall != b.shortfall ? a.shortfall < b.shortfall : a.value < b.value;
}

// A generation fills the backend, unless its runs are so long that too few generations would fit the budget.
static void choose_size(cg_schedule_chains *all)
{
    const cg_generation *g = &all->generation;
    const cg_schedule_options *options = g->rules->options;
    const double work =
        (double)options->model->link_count * options->request.duration_s / options->model->times.hydraulic_step_s;
    const double row_bytes = (double)g->rules->length + 8.0 * cg_timetable_cell_count(g->rules);
    cg_search_choose_backend(g->search, &(cg_scenarios){.count = 4096});
    double size = g->search->study->gpu ? fmin(16384, fmax(1e8 / work, 256)) : fmin(512, fmax(2e6 / work, 32));
    size = fmax(fmin(size, fmin(g->search->most_evaluations / 400, (double)most_generation_bytes / row_bytes)), 4);
    all->count = (int)fmax(size / fmin(128, fmax(1.5 * sqrt(size), fmin(size, 32))), 1);
    all->brood = (int)size / all->count;
}

static cg_status allocate(cg_schedule_chains *all, cg_error *err)
{
    cg_search *search = all->generation.search;
    const size_t length = all->generation.rules->length;
    choose_size(all);
    all->chains = cg_study_alloc(search->study, (size_t)all->count, sizeof *all->chains, err);
    cg_gear *gears = cg_study_alloc(search->study, 2 * (size_t)all->count + 1, length, err);
    if (!all->chains || !gears)
        return err->status;
    for (int i = 0; i < all->count; i++, gears += 2 * length)
        all->chains[i] = (chain){cg_random_stream(search->seed, i), gears, gears + length, .best_score = unscored};
    all->best = memcpy(gears, all->own, length);
    all->best_score = unscored;
    all->generations_left = INFINITY;
    CG_TRY(cg_elite_init(search, (int)fmin(fmax(all->count, 8), 128), length, &all->elite, err));
    return cg_generation_init(&all->generation, all->count * all->brood, err);
}

// Any timetable that keeps the limits comes before all that do not.
static double standing(const cg_schedule_chains *all, cg_score score)
{
    return score.shortfall > 0 ? score.value + 10 * all->usual_cost * (1 + score.shortfall) : score.value;
}

// As the budget is spent, fewer lives start afresh, and the others have better parents.
static void begin_life(cg_schedule_chains *all, chain *c)
{
    const cg_timetable_rules *rules = all->generation.rules;
    const double spent = cg_search_spent(all->generation.search);
    if (c->lifetime > 0)
        cg_elite_offer(&all->elite, c->best, standing(all, c->best_score));
    if (all->elite.count == 0 || cg_random_chance(&c->random, 0.4 * (1 - 1.5 * spent))) {
        const int place = (int)(c - all->chains);
        if (c->lifetime == 0 && place % 4 == 0)
            memcpy(c->now, all->own, rules->length);
        else
            cg_timetable_draw(rules, &c->random, c->now);
        c->first_heat = fresh_heat;
    } else {
        memcpy(c->now, cg_elite_choose(&all->elite, &c->random, 1 + (int)(4 * spent)), rules->length);
        cg_timetable_cross(rules, &c->random, cg_elite_choose(&all->elite, &c->random, 1), c->now);
        c->first_heat = cg_random_between(&c->random, least_bred_heat, fresh_heat);
    }
    c->lifetime = (int)(usual_lifetime * fmax(sqrt(rules->options->pump_count / 3.0), 1) *
                        cg_random_between(&c->random, 0.7, 1.4));
    c->age = 0;
    c->weight = 2;
    c->score = c->best_score = unscored;
}

static void propose(void *context, int index)
{
    const cg_schedule_chains *all = context;
    const cg_timetable_rules *rules = all->generation.rules;
    chain *c = &all->chains[index];
    if (c->lifetime > c->age + all->generations_left)
        c->lifetime = c->age + (int)fmax(all->generations_left, 1);
    const double progress = (double)c->age / c->lifetime;
    const double slots_in_day = fmin(rules->slot_count, 86400.0 / rules->options->step_s);
    const int reach = 1 + (int)(0.15 * slots_in_day * pow(0.2, progress)); // from hours down to minutes
    c->heat = c->first_heat * pow(last_heat / c->first_heat, progress);
    for (int row = index * all->brood; row < (index + 1) * all->brood; row++) {
        cg_gear *timetable = memcpy(row_of(all, row), c->now, rules->length);
        const int most_tries = c->age == 0 && row == index * all->brood ? 0 : 4;
        for (int i = 0; i < most_tries && memcmp(timetable, c->now, rules->length) == 0; i++)
            cg_timetable_vary(rules, &c->random, reach, timetable);
        cg_timetable_fill_cells(rules, timetable,
                                all->generation.cells + (size_t)row * (size_t)cg_timetable_cell_count(rules));
    }
}

// With Gumbel's noise, the least of these is a draw from Boltzmann's distribution.
static double noisy_energy(const cg_schedule_chains *all, chain *c, cg_score score)
{
    const double noise = log(-log(1 - cg_random_fraction(&c->random)) + 1e-300);
    return score.value + all->usual_cost * (c->weight * score.shortfall + c->heat * noise);
}

static void step(void *context, int index)
{
    const cg_schedule_chains *all = context;
    const size_t length = all->generation.rules->length;
    chain *c = &all->chains[index];
    double least = noisy_energy(all, c, c->score);
    for (int row = index * all->brood; row < (index + 1) * all->brood; row++) {
        const cg_score score = all->generation.scores[row];
        const double energy = noisy_energy(all, c, score);
        if (energy < least) {
            least = energy;
            c->score = score;
            memcpy(c->now, row_of(all, row), length);
        }
        if (is_better(score, c->best_score)) {
            c->best_score = score;
            memcpy(c->best, row_of(all, row), length);
        }
    }
    c->weight = fmin(fmax(c->weight * (c->score.shortfall > 0 ? 1.1 : 0.9), 0.1), 1e4);
    c->age++;
}

static int best_row(const cg_generation *g, int count)
{
    int best = 0;
    for (int row = 1; row < count; row++)
        best = is_better(g->scores[row], g->scores[best]) ? row : best;
    return best;
}

// A single run sees more than a batch does, so a new best is confirmed at once, and its chain learns of any fault.
static cg_status take_record(cg_schedule_chains *all, int count, cg_error *err)
{
    const int most_tries = 4;
    const double least_shortfall = 0.01;
    cg_generation *g = &all->generation;
    for (int i = 0, row = 0; i < most_tries && is_better(g->scores[row = best_row(g, count)], all->best_score); i++) {
        cg_score *score = &g->scores[row];
        const cg_scenarios scenario = cg_generation_scenario(g, row);
        if (score->shortfall == 0) {
            CG_TRY(cg_judge_operation(all->judge, &scenario, false, &all->checked, err));
            const double value = g->has_prices ? all->checked.cost : all->checked.energy_kwh;
            *score = (cg_score){value * (all->checked.is_doubtful ? CG_DOUBT_FACTOR : 1),
                                all->checked.breaches.count > 0 ? least_shortfall : 0};
            if (is_better(*score, all->best_score) && score->shortfall == 0)
                cg_search_offer(g->search, value, true);
        }
        if (is_better(*score, all->best_score)) {
            all->best_score = *score;
            memcpy(all->best, row_of(all, row), g->rules->length);
            return CG_OK;
        }
    }
    return CG_OK;
}

static void ease_limits(cg_schedule_chains *all)
{
    memcpy(all->least_ft, all->eased_ft, (size_t)all->judge->options->model->junction_count * sizeof *all->least_ft);
    all->eased_ft = NULL;
    all->elite.count = 0;
    all->best_score = unscored;
    for (chain *c = all->chains; c < all->chains + all->count; c++)
        c->lifetime = 0;
}

cg_status cg_schedule_chains_run(cg_schedule_chains *all, cg_error *err)
{
    cg_search *search = all->generation.search;
    cg_pool *pool = all->generation.rules->options->request.pool;
    int generation_count = 0;
    CG_TRY(allocate(all, err));
    do {
        const double spent = cg_search_spent(search);
        if (all->eased_ft && all->best_score.shortfall > 0 && spent >= easing_from)
            ease_limits(all);
        for (chain *c = all->chains; c < all->chains + all->count; c++)
            if (c->age >= c->lifetime)
                begin_life(all, c);
        cg_pool_run(pool, all->count, propose, all);
        const int count = cg_search_room(search, all->count * all->brood);
        CG_TRY(cg_generation_score(&all->generation, count, err));
        CG_TRY(take_record(all, count, err));
        cg_pool_run(pool, count / all->brood, step, all);
        search->is_early = ++generation_count < usual_lifetime / 3;
        all->generations_left = (1 - spent) / (cg_search_spent(search) - spent + 1e-12) - 1;
    } while (cg_search_goes_on(search));
    return CG_OK;
}
