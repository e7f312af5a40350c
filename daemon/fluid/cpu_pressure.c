// A level is worked row by row, each half sweep a row behind the last, so that what lies between them stays in the
// cache. A half sweep covers both colours, since whole rows suit vector lanes better than every other cell; only one
// colour's values are then used.
#include "fluid/cpu_pressure.h"

enum { BLOCK_CELLS = 2048, CELLS_PER_THREAD = 16384 };
enum { HALF_SWEEPS = 4, ROW_PADDING = 16, SHORT_RING = 4, LONG_RING = 8 };

// Where the rings of rows lie in a thread's scratch. There is a short one for the values before each half sweep.
enum {
    ZERO_ROW,
    RESULT_ROW,
    SOURCE_ROWS,
    INVERSE_ROWS = SOURCE_ROWS + LONG_RING,
    VALUE_ROWS = INVERSE_ROWS + LONG_RING,
    SCRATCH_ROWS = VALUE_ROWS + HALF_SWEEPS * SHORT_RING
};

typedef enum pass_kind { COARSEN, DESCEND, ASCEND } pass_kind;

typedef struct pass {
    const cg_fluid_cycle *cycle;
    pass_kind kind;
    int level, shares;
    double *answer; // of the finest level
} pass;

// Rows [low, high) of a level, both even.
typedef struct band {
    cg_fluid_level own, coarser;
    int low, high;
    float *scratch;
    int pitch; // of its rows, each of which follows padding that stays zero
} band;

size_t cg_fluid_cycle_scratch(const cg_fluid_grid *grid)
{
    return (size_t)(SCRATCH_ROWS * (grid->levels[0].stride + ROW_PADDING) + ROW_PADDING);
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

CG_LAW float *ring_row(const band *b, int first, int length, int j)
{
    return b->scratch + ROW_PADDING + (first + (j & (length - 1))) * b->pitch;
}

CG_LAW float *values(const band *b, int stage, int j)
{
    return j < 0 || j >= b->own.ny ? ring_row(b, ZERO_ROW, 1, 0)
                                   : ring_row(b, VALUE_ROWS + stage * SHORT_RING, SHORT_RING, j);
}

// Sets row j's source, its inverse diagonal and its first values. On the way down, those are the first half sweep's.
CG_LAW void enter_row(cg_fields f, bool fine, const band *b, int j, bool rising)
{
    float *source = ring_row(b, SOURCE_ROWS, LONG_RING, j), *inverse = ring_row(b, INVERSE_ROWS, LONG_RING, j);
    float *x = values(b, 0, j);
    const int first = cg_level_cell(b->own, 0, j), parent = cg_level_cell(b->coarser, 0, j / 2);
#pragma omp simd
    for (int i = 0; i < b->own.stride; i++) {
        source[i] = cg_source(f, fine, first + i);
        inverse[i] = cg_inverse(cg_diagonal(f, fine, first + i));
        x[i] = source[i] * inverse[i];
    }
    if (!rising)
        return;
    const float *red = &VECTOR(f, CG_VECTOR_REDS + j % 2, parent), *correction = &VECTOR(f, CG_VECTOR_ANSWER, parent);
#pragma omp simd
    for (int i = 0; i < b->coarser.nx; i++) {
        const float value = red[i] + correction[i];
        x[2 * i] = inverse[2 * i] > 0 ? value : 0;
        x[2 * i + 1] = inverse[2 * i + 1] > 0 ? value : 0;
    }
}

// Sets `to` to the values that satisfy row j's equations given those of a stage, or else to the stage's residuals.
// The grid itself needs no weights, since its values are zero outside the liquid.
CG_LAW void relax_row(cg_fields f, bool fine, const band *b, int stage, int j, bool residuals, float *to)
{
    const float *source = ring_row(b, SOURCE_ROWS, LONG_RING, j), *inverse = ring_row(b, INVERSE_ROWS, LONG_RING, j);
    const float *south = values(b, stage, j - 1), *x = values(b, stage, j), *north = values(b, stage, j + 1);
    const float *older = values(b, stage - (residuals ? 1 : 0), j); // which has the red values
    const int first = cg_level_cell(b->own, 0, j), up = b->own.stride;
#pragma omp simd
    for (int i = 0; i < up; i++) {
        const int c = first + i;
        float sum = source[i];
        if (fine)
            sum += x[i - 1] + x[i + 1] + south[i] + north[i];
        else
            sum += WEIGHT(f, CG_WEIGHT_WEST, c) * x[i - 1] + WEIGHT(f, CG_WEIGHT_WEST, c + 1) * x[i + 1] +
                   WEIGHT(f, CG_WEIGHT_SOUTH, c) * south[i] + WEIGHT(f, CG_WEIGHT_SOUTH, c + up) * north[i];
        if (residuals)
            to[i] = (sum - cg_diagonal(f, fine, c) * older[i]) * (inverse[i] > 0 ? 1.0f : 0.0f);
        else
            to[i] = sum * inverse[i];
    }
}

// Only the red cells have a residual. The row adds its own to the next level's source, and keeps their values.
CG_LAW void restrict_row(cg_fields f, bool fine, const band *b, int j)
{
    const int odd = j % 2, parent = cg_level_cell(b->coarser, 0, j / 2);
    float *residual = ring_row(b, RESULT_ROW, 1, 0);
    relax_row(f, fine, b, HALF_SWEEPS - 1, j, true, residual);
    const float *x = values(b, HALF_SWEEPS - 2, j), kept = (float)odd;
    float *source = &VECTOR(f, CG_VECTOR_SOURCE, parent), *red = &VECTOR(f, CG_VECTOR_REDS + odd, parent);
#pragma omp simd
    for (int i = 0; i < b->coarser.nx; i++) {
        source[i] = kept * source[i] + residual[2 * i + odd];
        red[i] = x[2 * i + odd];
    }
}

CG_LAW void answer_row(cg_fields f, bool fine, const band *b, int j, double *answer)
{
    float *red = ring_row(b, RESULT_ROW, 1, 0);
    relax_row(f, fine, b, HALF_SWEEPS - 1, j, false, red);
    const float *black = values(b, HALF_SWEEPS - 1, j);
    const int first = cg_level_cell(b->own, 0, j);
#pragma omp simd
    for (int i = 0; i < b->own.stride; i++) {
        const float is_black = (float)((i + j) & 1), value = is_black * black[i] + (1 - is_black) * red[i];
        if (fine)
            answer[first + i] = value;
        else
            VECTOR(f, CG_VECTOR_ANSWER, first + i) = value;
    }
}

// Each stage covers a row less on either side than the one before, and the last covers the band.
CG_LAW void smooth(cg_fields f, bool fine, const band *b, bool rising, double *answer)
{
    for (int lead = b->low - HALF_SWEEPS; lead < b->high + HALF_SWEEPS; lead++)
        for (int stage = 0; stage <= HALF_SWEEPS; stage++) {
            const int j = lead - stage;
            if (j < 0 || j >= b->own.ny || j < b->low - HALF_SWEEPS + stage)
                continue;
            if (stage == 0)
                enter_row(f, fine, b, j, rising);
            else if (stage < HALF_SWEEPS)
                relax_row(f, fine, b, stage - 1, j, false, values(b, stage, j));
            else if (rising)
                answer_row(f, fine, b, j, answer);
            else
                restrict_row(f, fine, b, j);
        }
}

CG_LAW void coarsen(cg_fields f, bool fine, const band *b)
{
    for (int j = b->low; j < b->high; j += 2) {
        const int from = cg_level_cell(b->own, 0, j), to = cg_level_cell(b->coarser, 0, j / 2);
#pragma omp simd
        for (int i = 0; i < b->coarser.nx; i++)
            cg_coarsen(f, fine, from + 2 * i, b->own.stride, to + i);
    }
}

CG_LAW void work_band(cg_fields f, bool fine, const pass *p, const band *b)
{
    if (p->kind == COARSEN)
        coarsen(f, fine, b);
    else
        smooth(f, fine, b, p->kind == ASCEND, p->answer);
}

CG_VECTORISED static void work_share(void *context, int share)
{
    const pass p = *(const pass *)context;
    const cg_fluid_arrays f = *p.cycle->arrays;
    const cg_fluid_grid *grid = &p.cycle->arrays->grid;
    const cg_fluid_level coarser = grid->levels[p.level + 1];
    const band b = {.own = grid->levels[p.level],
                    .coarser = coarser,
                    .low = 2 * (coarser.ny * share / p.shares),
                    .high = 2 * (coarser.ny * (share + 1) / p.shares),
                    .scratch = p.cycle->scratch + (size_t)share * cg_fluid_cycle_scratch(grid),
                    .pitch = grid->levels[0].stride + ROW_PADDING};
    if (p.level == 0)
        work_band(&f, true, &p, &b);
    else
        work_band(&f, false, &p, &b);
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
    for (int level = 0; level <= last; level++)
        run_pass(cycle, pool, DESCEND, level, NULL);
    for (int level = last; level >= 0; level--)
        run_pass(cycle, pool, ASCEND, level, z);
}

cg_preconditioner cg_fluid_preconditioner(cg_fluid_cycle *cycle)
{
    return (cg_preconditioner){.apply = apply_cycle, .context = cycle};
}
