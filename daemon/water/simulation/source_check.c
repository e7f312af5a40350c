#include "water/simulation/source_check.h"

#include "base/rows.h"

#include <stdatomic.h>

typedef struct search {
    const cg_cell_source *source;
    atomic_int found;
} search;

static void search_rows(void *context, int first, int end)
{
    search *s = context;
    while (first < end && cg_cell_source_is_within(s->source, first))
        first++;
    for (int known = s->found; first < end && first < known;)
        if (atomic_compare_exchange_weak(&s->found, &known, first))
            break;
}

cg_status cg_cell_source_check(const cg_cell_source *source, int row_count, cg_pool *pool, int *row, cg_error *err)
{
    if (source->place.device)
        return cg_cell_source_check_on_gpu(source, row_count, row, err);
    search s = {source, row_count};
    cg_pool_run_rows(pool, 0, row_count, (size_t)source->width * sizeof(double), search_rows, &s);
    *row = s.found;
    return CG_OK;
}
