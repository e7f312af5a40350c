#include "base/rows.h"

enum { PART_BYTES = 32 << 10 };

typedef struct pass {
    cg_row_work work;
    void *context;
    int first, end, part_rows;
} pass;

static void run_part(void *context, int part)
{
    const pass *p = context;
    const int first = p->first + part * p->part_rows;
    p->work(p->context, first, p->end - first < p->part_rows ? p->end : first + p->part_rows);
}

void cg_pool_run_rows(cg_pool *pool, int first, int end, size_t row_bytes, cg_row_work work, void *context)
{
    const int part_rows = (int)(PART_BYTES / (row_bytes + 1)) + 1;
    if (first < end)
        cg_pool_run(pool, (end - first - 1) / part_rows + 1, run_part, &(pass){work, context, first, end, part_rows});
}
