// Lazy greedy selection (Minoux, 1978), then swaps (Whitaker, 1983). A set of sensors saves, of each event, the most
// that any of them saves. So a site's gain only falls as others are chosen, and an old gain is a bound on the new.
#include "proto/sensors/table.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SWAP_ROUNDS = 20 };

typedef struct entry {
    const cg_impact_row *row;
    size_t record;
} entry;

// Of one event: what the best two sensors save, and the place of the best among the sensors.
typedef struct cover {
    float best, second;
    int owner;
} cover;

static_assert(sizeof(entry) <= CG_CHOICE_ROW_BYTES && sizeof(cover) <= CG_CHOICE_EVENT_BYTES, "the table counts them");

typedef struct choice {
    const cg_impact_table *table;
    const cg_sensor_problem *problem;
    int *sensors;
    int chosen_count;
    size_t *first_entry; // [site_count + 1]
    entry *entries;      // by site
    cover *covers;       // [record_count * CG_IMPACT_EVENTS]
    double *bounds;      // [site_count] on the gain; -1 for a site that is not to be chosen
    int *bound_made_at;  // [site_count] the number of sensors then
    double *losses;      // [site_count] by place: what would be lost without that sensor
    double *swap_losses; // likewise, with one more sensor in its stead
} choice;

static void index_by_site(choice *c)
{
    const cg_impact_table *table = c->table;
    for (int r = 0; r < table->record_count; r++) {
        const cg_impact_row *row = cg_impact_first_row(table->records[r]);
        for (uint32_t i = 0; i < table->records[r]->row_count; i++, row = cg_impact_next_row(row))
            c->first_entry[row->site + 2]++;
    }
    for (int site = 0; site < c->problem->site_count; site++)
        c->first_entry[site + 2] += c->first_entry[site + 1];
    for (int r = 0; r < table->record_count; r++) {
        const cg_impact_row *row = cg_impact_first_row(table->records[r]);
        for (uint32_t i = 0; i < table->records[r]->row_count; i++, row = cg_impact_next_row(row))
            c->entries[c->first_entry[row->site + 1]++] = (entry){row, (size_t)r};
    }
}

static cover *read_entry(const choice *c, size_t index, float *savings)
{
    const entry *e = &c->entries[index];
    __builtin_prefetch(e[4].row); // a site's rows lie far apart; the list has spare entries for this
    cg_impact_row_savings(c->problem, c->table->records[e->record], e->row, savings);
    return c->covers + e->record * CG_IMPACT_EVENTS;
}

// With `swap_losses`, also takes from each sensor's loss what this site would make up.
static double gain_of(const choice *c, int site, double *swap_losses)
{
    double gain = 0;
    for (size_t i = c->first_entry[site]; i < c->first_entry[site + 1]; i++) {
        float savings[CG_IMPACT_EVENTS];
        const cover *covers = read_entry(c, i, savings);
        CG_FOR_EACH_BIT (event, c->entries[i].row->detected) {
            const double saving = savings[event], best = covers[event].best, second = covers[event].second;
            gain += saving > best ? saving - best : 0;
            if (swap_losses && saving > second)
                swap_losses[covers[event].owner] -= (saving < best ? saving : best) - second;
        }
    }
    return gain;
}

static void add_sensor(choice *c, int site)
{
    for (size_t i = c->first_entry[site]; i < c->first_entry[site + 1]; i++) {
        float savings[CG_IMPACT_EVENTS];
        cover *covers = read_entry(c, i, savings);
        CG_FOR_EACH_BIT (event, c->entries[i].row->detected) {
            cover *own = &covers[event];
            if (savings[event] > own->best)
                *own = (cover){savings[event], own->best, c->chosen_count};
            else if (savings[event] > own->second)
                own->second = savings[event];
        }
    }
    c->sensors[c->chosen_count++] = site;
    c->bounds[site] = -1;
}

// Starts again with the first so many sensors.
static void keep_sensors(choice *c, int count)
{
    memset(c->covers, 0, (size_t)c->table->record_count * CG_IMPACT_EVENTS * sizeof *c->covers);
    for (c->chosen_count = 0; c->chosen_count < count;)
        add_sensor(c, c->sensors[c->chosen_count]);
}

// From the sites whose bound is infinite.
static cg_status add_greedily(choice *c, double *benefit, cg_error *err)
{
    const cg_sensor_problem *problem = c->problem;
    memset(c->bound_made_at, -1, (size_t)problem->site_count * sizeof(int));
    for (*benefit = 0; c->chosen_count < problem->existing_count + problem->count;) {
        CG_TRY(cg_task_poll(c->table->task, 1, 1, err));
        int top = 0;
        double most = -1;
        for (int site = 0; site < problem->site_count && most < INFINITY; site++)
            if (c->bounds[site] > most)
                most = c->bounds[top = site];
        if (c->bound_made_at[top] == c->chosen_count || most == 0) {
            *benefit += most;
            add_sensor(c, top);
        } else {
            c->bounds[top] = gain_of(c, top, NULL);
            c->bound_made_at[top] = c->chosen_count;
        }
    }
    return CG_OK;
}

// Returns the whole benefit.
static double find_losses(choice *c)
{
    double benefit = 0;
    memset(c->losses, 0, (size_t)c->chosen_count * sizeof *c->losses);
    for (size_t event = 0; event < (size_t)c->table->record_count * CG_IMPACT_EVENTS; event++) {
        c->losses[c->covers[event].owner] += (double)c->covers[event].best - c->covers[event].second;
        benefit += c->covers[event].best;
    }
    return benefit;
}

// Goes round the sites, and puts each in the place of a new sensor wherever that helps, until a whole round has not.
static cg_status swap(choice *c, int *swap_count, cg_error *err)
{
    const int site_count = c->problem->site_count, first = c->problem->existing_count;
    const double least_profit = 1e-10 * find_losses(c); // more than the sums' rounding, so that swaps end
    for (int turn = 0, untried = site_count; untried > 0 && turn / site_count < MOST_SWAP_ROUNDS; turn++, untried--) {
        const int site = turn % site_count;
        if (c->bounds[site] < 0)
            continue;
        CG_TRY(cg_task_poll(c->table->task, 1, 1, err));
        memcpy(c->swap_losses, c->losses, (size_t)c->chosen_count * sizeof *c->losses);
        const double gain = gain_of(c, site, c->swap_losses);
        int cheapest = first;
        for (int place = first; place < c->chosen_count; place++)
            cheapest = c->swap_losses[place] < c->swap_losses[cheapest] ? place : cheapest;
        if (!(gain - c->swap_losses[cheapest] > least_profit))
            continue;
        c->bounds[c->sensors[cheapest]] = 0;
        c->sensors[cheapest] = site;
        keep_sensors(c, c->chosen_count);
        find_losses(c);
        ++*swap_count;
        untried = site_count;
    }
    return CG_OK;
}

static cg_status choose(choice *c, cg_placement *placement, double *greedy_benefit, cg_error *err)
{
    const cg_sensor_problem *problem = c->problem;
    index_by_site(c);
    for (int site = 0; site < problem->site_count; site++)
        c->bounds[site] = INFINITY;
    keep_sensors(c, problem->existing_count);
    CG_TRY(add_greedily(c, greedy_benefit, err));
    CG_TRY(swap(c, &placement->swap_count, err));
    // The same sensors again, in the order of their use.
    for (int site = 0; site < problem->site_count; site++)
        c->bounds[site] = c->bounds[site] < 0 ? INFINITY : -1;
    keep_sensors(c, problem->existing_count);
    double benefit = 0;
    return add_greedily(c, &benefit, err);
}

cg_status cg_sensors_choose(const cg_impact_table *table, cg_placement *placement, double *greedy_benefit,
                            cg_error *err)
{
    const size_t sites = (size_t)table->problem->site_count;
    size_t row_count = 4;
    for (int r = 0; r < table->record_count; r++)
        row_count += table->records[r]->row_count;
    choice c = {.table = table,
                .problem = table->problem,
                .sensors = placement->sensors,
                .first_entry = calloc(sites + 2, sizeof(size_t)),
                .entries = calloc(row_count, sizeof(entry)),
                .covers = calloc((size_t)table->record_count * CG_IMPACT_EVENTS + 1, sizeof(cover)),
                .bounds = calloc(sites, sizeof(double)),
                .bound_made_at = calloc(sites, sizeof(int)),
                .losses = calloc(sites, sizeof(double)),
                .swap_losses = calloc(sites, sizeof(double))};
    const cg_status status =
        c.first_entry && c.entries && c.covers && c.bounds && c.bound_made_at && c.losses && c.swap_losses
            ? choose(&c, placement, greedy_benefit, err)
            : cg_fail(err, CG_ERR_MEMORY, "no memory to choose the sensors");
    free(c.first_entry);
    free(c.entries);
    free(c.covers);
    free(c.bounds);
    free(c.bound_made_at);
    free(c.losses);
    free(c.swap_losses);
    return status;
}
