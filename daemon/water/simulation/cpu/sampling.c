#include "water/simulation/sampling.h"

#include "water/model/scalar.h"

#include <string.h>

enum { ROWS_PER_SHARE = 16, ITEMS_PER_SHARE = 16 };

typedef struct span {
    const cg_simulation *sim;
    int first, end;
} span;

typedef struct strand {
    const cg_simulation *sim;
    const cg_running_statistics *statistics;
    double *slots;
} strand;

static int cg_high_bits(double x)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return (int)(bits >> 32);
}

typedef const strand *cg_strand;
#define SLOT(which) (d->slots[which])
#define RESULT(i) (d->sim->results[i])
#define PICKS (d->statistics->pick_count)
#define TIMES (d->sim->time_count)
#define LIMIT (d->statistics->limit)
#define CENTRE(pick) (d->statistics->centres[pick])
#define COUNT_IN(bin) (d->statistics->bins[bin]++)
#include "shaders/water/sampling/statistics_steps.h"

void cg_draws_fill(const cg_draws *draws, int scenario, int column_count, double *cells)
{
    for (int column = 0; column < column_count;) {
        cg_block bits = cg_philox((cg_word)draws->seed, (cg_word)(draws->first_sample + scenario),
                                  (cg_word)(column / CG_DRAWS_PER_BLOCK));
        for (int place = 0; place < CG_DRAWS_PER_BLOCK && column < column_count; place++, column++)
            cells[column] = draws->levels[(size_t)draws->laws[column] * CG_DRAW_LEVELS + cg_drawn_level(bits, place)];
    }
}

static void draw_share(void *context, int share)
{
    const span *rows = context;
    const cg_workload *job = &rows->sim->job;
    int first = rows->first + share * ROWS_PER_SHARE;
    for (int i = first; i < rows->end && i - first < ROWS_PER_SHARE; i++)
        cg_draws_fill(rows->sim->draws, i, job->cell_count,
                      rows->sim->cells + (size_t)(i % job->ring_size) * (size_t)job->cell_count);
}

void cg_draw_on_cpu(const cg_simulation *sim, int first, int end)
{
    if (first < end)
        cg_pool_run(sim->options.pool, (end - first - 1) / ROWS_PER_SHARE + 1, draw_share, &(span){sim, first, end});
}

static void add_share(void *context, int share)
{
    const span *rows = context;
    const cg_running_statistics *statistics = rows->sim->statistics;
    const cg_workload *job = &rows->sim->job;
    int first_item = share * ITEMS_PER_SHARE, item_count = statistics->pick_count + 1;
    for (int i = rows->first; i < rows->end; i++) {
        size_t at = (size_t)(i % statistics->strand_count) * (size_t)item_count + (size_t)first_item;
        strand d = {rows->sim, statistics, statistics->sums + at * CG_STATISTICS_SLOTS};
        int row_at = i % job->ring_size * job->result_size;
        for (int item = first_item; item < item_count && item - first_item < ITEMS_PER_SHARE; item++) {
            cg_statistics_row(&d, item, row_at);
            d.slots += CG_STATISTICS_SLOTS;
        }
    }
}

void cg_statistics_on_cpu(const cg_simulation *sim, int first, int end)
{
    if (first < end)
        cg_pool_run(sim->options.pool, sim->statistics->pick_count / ITEMS_PER_SHARE + 1, add_share,
                    &(span){sim, first, end});
}
