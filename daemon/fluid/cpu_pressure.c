// A level is worked in bands of rows, whose intermediate values stay in the cache. Each sweep covers both colours,
// since whole rows suit vector lanes better than every other cell; only one colour's values are then used.
#include "fluid/cpu_pressure.h"

enum { BAND_ROWS = 32, HALO_ROWS = 2, SCRATCH_ROWS = BAND_ROWS + 2 * HALO_ROWS + 1 };
enum { BLOCK_CELLS = 2048, CELLS_PER_THREAD = 16384 };

typedef enum pass_kind { COARSEN, DESCEND, ASCEND } pass_kind;

typedef struct pass {
    const cg_fluid_cycle *cycle;
    pass_kind kind;
    int level, shares;
    double *answer; // of the finest level
} pass;

// Rows [low, high) of a level. Cell c's red and black values are at c - base.
typedef struct band {
    cg_fluid_level own, coarser;
    int low, high, base;
    float *red, *black;
} band;

size_t cg_fluid_cycle_scratch(const cg_fluid_grid *grid)
{
    return (size_t)(2 * SCRATCH_ROWS * grid->levels[0].stride);
}

CG_VECTORISED static void multiply(const void *context, size_t first, size_t end, const double *x, double *y)
{
    const cg_fluid_arrays *f = context;
    const int *flags = f->flags, up = f->grid.levels[0].stride;
    // The product is zero in the rest of the margin, and is never written there.
    const int from = (int)first > f->grid.first ? (int)first : f->grid.first;
    const int to = (int)end < f->grid.end ? (int)end : f->grid.end;
#pragma omp simd
    for (int c = from; c < to; c++) {
        double around = x[c - 1] + x[c + 1] + x[c - up] + x[c + up];
        y[c] = (flags[c] >> CG_OPEN_SIDES_SHIFT) * x[c] - (flags[c] & CG_CELL_LIQUID) * around;
    }
}

cg_operator cg_fluid_operator(const cg_fluid_arrays *arrays)
{
    size_t n = (size_t)arrays->grid.size;
    return (cg_operator){.n = n, .cost = n, .block_rows = BLOCK_CELLS, .multiply = multiply, .context = arrays};
}

CG_LAW float gather(cg_fields f, bool fine, const band *b, const float *values, int c)
{
    const int at = c - b->base, up = b->own.stride;
    return cg_gather(f, fine, c, up, values[at - 1], values[at + 1], values[at - up], values[at + up]);
}

// Sets the band's black values, and those of a row on either side.
CG_LAW void sweep(cg_fields f, bool fine, const band *b, bool rising)
{
    const int up = b->own.stride, first = cg_level_cell(b->own, 0, b->low), end = cg_level_cell(b->own, 0, b->high);
#pragma omp simd
    for (int c = first - HALO_ROWS * up; c < end + HALO_ROWS * up; c++)
        b->red[c - b->base] = cg_relax(f, fine, c, 0);
    for (int j = b->low - HALO_ROWS; rising && j < b->high + HALO_ROWS; j++) {
        float *row = b->red + (cg_level_cell(b->own, 0, j) - b->base);
        const float *correction = &VECTOR(f, CG_VECTOR_ANSWER, cg_level_cell(b->coarser, 0, j >> 1));
#pragma omp simd
        for (int i = 0; i < b->coarser.nx; i++) {
            row[2 * i] += correction[i];
            row[2 * i + 1] += correction[i];
        }
    }
#pragma omp simd
    for (int c = first - up; c < end + up; c++)
        b->black[c - b->base] = cg_relax(f, fine, c, gather(f, fine, b, b->red, c));
}

// After a sweep from zero, the black cells have no residual and a red cell's is what it gathers.
CG_LAW void descend(cg_fields f, bool fine, const band *b)
{
    sweep(f, fine, b, false);
    const int first = cg_level_cell(b->own, 0, b->low), end = cg_level_cell(b->own, 0, b->high);
#pragma omp simd
    for (int c = first; c < end; c++)
        b->red[c - b->base] = gather(f, fine, b, b->black, c);
    for (int j = b->low; j < b->high; j += 2) {
        const float *low = b->red + (cg_level_cell(b->own, 0, j) - b->base), *high = low + b->own.stride;
        float *source = &VECTOR(f, CG_VECTOR_SOURCE, cg_level_cell(b->coarser, 0, j / 2));
#pragma omp simd
        for (int i = 0; i < b->coarser.nx; i++)
            source[i] = low[2 * i] + high[2 * i + 1];
    }
}

CG_LAW void ascend(cg_fields f, bool fine, const band *b, double *answer)
{
    sweep(f, fine, b, true);
    for (int j = b->low; j < b->high; j++) {
        const int first = cg_level_cell(b->own, 0, j);
#pragma omp simd
        for (int c = first; c < first + b->own.stride; c++) {
            float black = b->black[c - b->base], red = cg_relax(f, fine, c, gather(f, fine, b, b->black, c));
            float is_black = (float)((c + j) & 1), value = is_black * black + (1 - is_black) * red;
            if (fine)
                answer[c] = value;
            else
                VECTOR(f, CG_VECTOR_ANSWER, c) = value;
        }
    }
}

CG_LAW void coarsen(cg_fields f, bool fine, const band *b, int level)
{
    const float share = cg_surface_share(level);
    for (int j = b->low; j < b->high; j += 2) {
        const int from = cg_level_cell(b->own, 0, j), to = cg_level_cell(b->coarser, 0, j / 2);
#pragma omp simd
        for (int i = 0; i < b->coarser.nx; i++)
            cg_coarsen(f, fine, from + 2 * i, b->own.stride, to + i, share);
    }
}

CG_LAW void work_band(cg_fields f, bool fine, const pass *p, const band *b)
{
    if (p->kind == COARSEN)
        coarsen(f, fine, b, p->level);
    else if (p->kind == DESCEND)
        descend(f, fine, b);
    else
        ascend(f, fine, b, p->answer);
}

CG_VECTORISED static void work_share(void *context, int share)
{
    const pass p = *(const pass *)context;
    const cg_fluid_arrays f = *p.cycle->arrays;
    const cg_fluid_level *levels = &p.cycle->arrays->grid.levels[p.level];
    const size_t scratch = cg_fluid_cycle_scratch(&p.cycle->arrays->grid);
    band b = {.own = levels[0], .coarser = levels[1], .red = p.cycle->scratch + (size_t)share * scratch};
    b.black = b.red + scratch / 2;
    const int end = 2 * (b.coarser.ny * (share + 1) / p.shares);
    for (b.low = 2 * (b.coarser.ny * share / p.shares); b.low < end; b.low = b.high) {
        b.high = b.low + BAND_ROWS < end ? b.low + BAND_ROWS : end;
        b.base = cg_level_cell(b.own, 0, b.low - HALO_ROWS);
        if (p.level == 0)
            work_band(&f, true, &p, &b);
        else
            work_band(&f, false, &p, &b);
    }
}

static void run_pass(const cg_fluid_cycle *cycle, cg_pool *pool, pass_kind kind, int level, double *answer)
{
    const cg_fluid_level *own = &cycle->arrays->grid.levels[level];
    const int useful = own->nx * own->ny / CELLS_PER_THREAD / 2 * 2;
    pass p = {cycle, kind, level, useful < 1 ? 1 : useful < cycle->threads ? useful : cycle->threads, NULL};
    p.answer = answer;
    cg_pool_run(pool, p.shares, work_share, &p);
}

void cg_fluid_cycle_build(const cg_fluid_cycle *cycle, cg_pool *pool)
{
    for (int level = 0; level + 1 < cycle->arrays->grid.level_count; level++)
        run_pass(cycle, pool, COARSEN, level, NULL);
}

static void apply_cycle(void *context, cg_pool *pool, const double *r, double *z)
{
    const cg_fluid_cycle *cycle = context;
    const int last = cycle->arrays->grid.level_count - 1;
    cycle->arrays->residual = r;
    for (int level = 0; level < last; level++)
        run_pass(cycle, pool, DESCEND, level, NULL);
    for (int level = last; level >= 0; level--)
        run_pass(cycle, pool, ASCEND, level, z);
}

cg_preconditioner cg_fluid_preconditioner(cg_fluid_cycle *cycle)
{
    return (cg_preconditioner){.apply = apply_cycle, .context = cycle};
}
