#include "linalg/multigrid/amg.h"

#include "base/clock.h"
#include "linalg/multigrid/aggregate.h"
#include "linalg/multigrid/coarsen.h"
#include "linalg/multigrid/coarsest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_INVERSE = 128, LARGEST_AGGREGATED_INVERSE = 300 };
static const double MOST_COMPLEXITY = 12, SLOWEST_COARSENING = 0.9;
// Jacobi over the sum of a row's magnitudes converges for any factor below 2. On a Laplacian this one damps by 0.8.
static const double SWEEP_FACTOR = 1.6;
// Two sweeps that vanish at these shares of the largest eigenvalue are Chebyshev's polynomial from 0.1 to 1.1 of it.
static const double CHEBYSHEV_ROOTS[CG_AMG_SWEEPS] = {0.954, 0.246};

typedef struct weighing {
    const cg_matrix *a;
    double *weights, *pull;
} weighing;

static void weigh_rows(void *context, int share, int first, int end)
{
    (void)share;
    const weighing *job = context;
    const cg_matrix *a = job->a;
    for (int row = first; row < end; row++) {
        double sum = 0, pull = 0;
        for (int32_t at = a->row_start[row]; at < a->row_start[row + 1]; at++) {
            sum += fabs(a->values[at]);
            if (-a->values[at] > pull && a->columns[at] != row)
                pull = -a->values[at];
        }
        job->weights[row] = sum > 0 ? SWEEP_FACTOR / sum : 0;
        job->pull[row] = pull;
    }
}

static cg_status split(cg_amg *amg, cg_coarsening *level, const cg_amg_splits *kept, cg_task *task, cg_error *err)
{
    int depth = amg->level_count - 1, n = level->a->n;
    amg->splits.sizes[depth] = n;
    level->points = amg->splits.points[depth] = malloc((size_t)n);
    if (!level->points)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to coarsen %d unknowns", n);
    if (kept && amg->kept_levels == depth && kept->points[depth] && kept->sizes[depth] == n) {
        memcpy(level->points, kept->points[depth], (size_t)n);
        if (cg_coarsen_holds(level)) {
            amg->kept_levels++;
            return CG_OK;
        }
    }
    return cg_coarsen_split(level, task, err);
}

// Adds the next level, whose matrix is P'AP, unless there would be no point in it. Takes the interpolation.
static cg_status descend(cg_amg *amg, cg_matrix *up, int count, cg_pool *pool, cg_task *task, cg_error *err)
{
    cg_amg_level *fine = &amg->levels[amg->level_count - 1];
    const cg_matrix *a = fine->matrices[CG_AMG_A];
    if (count == 0 || count > SLOWEST_COARSENING * a->n) {
        cg_matrix_destroy(up);
        return CG_OK;
    }
    cg_matrix *down = NULL, *half = NULL, *coarse = NULL;
    cg_status status = cg_rows_transpose(up, count, pool, task, &down, err);
    if (status == CG_OK)
        status = cg_rows_multiply(a, up, count, pool, task, &half, err);
    if (status == CG_OK)
        status = cg_rows_multiply(down, half, count, pool, task, &coarse, err);
    cg_matrix_destroy(half);
    amg->level_count++;
    fine[0].matrices[CG_AMG_UP] = up;
    fine[0].matrices[CG_AMG_DOWN] = down;
    fine[1].matrices[CG_AMG_A] = coarse;
    return status;
}

typedef struct builder {
    cg_amg *amg;
    const cg_amg_splits *kept;
    const cg_near_null *modes; // of the last level so far; NULL for classical multigrid
    cg_near_null own_modes;
    double *scratch; // [n]
    cg_pool *pool;
    cg_task *task;
    cg_matrix *up; // the interpolation from the next level
    int count;     // of that level's unknowns
} builder;

static cg_status coarsen_classically(builder *job, cg_amg_level *level, bool is_last, cg_error *err)
{
    const cg_matrix *a = level->matrices[CG_AMG_A];
    cg_rows_share(job->pool, a->n, a->entry_count, weigh_rows, &(weighing){a, level->weights, job->scratch});
    if (is_last)
        return CG_OK;
    cg_coarsening coarsening = {.a = a, .pull = job->scratch, .pool = job->pool};
    CG_TRY(split(job->amg, &coarsening, job->kept, job->task, err));
    return cg_coarsen_interpolate(&coarsening, job->task, &job->up, &job->count, err);
}

static cg_status coarsen_by_aggregates(builder *job, cg_amg_level *level, bool is_last, cg_error *err)
{
    const cg_matrix *a = level->matrices[CG_AMG_A];
    CG_TRY(cg_aggregate_weigh(a, job->pool, job->task, job->scratch, err));
    for (size_t sweep = 0, n = (size_t)a->n; sweep < CG_AMG_SWEEPS; sweep++)
        for (size_t row = 0; row < n; row++)
            level->weights[sweep * n + row] = job->scratch[row] / CHEBYSHEV_ROOTS[sweep];
    if (is_last)
        return CG_OK;
    cg_near_null coarse = {0};
    cg_status status =
        cg_aggregate_interpolate(a, job->modes, job->scratch, job->pool, job->task, &job->up, &coarse, err);
    cg_near_null_free(&job->own_modes);
    job->own_modes = coarse;
    job->modes = &job->own_modes;
    job->count = coarse.n;
    return status;
}

static cg_status build_level(builder *job, int depth, cg_error *err)
{
    cg_amg *amg = job->amg;
    cg_amg_level *level = &amg->levels[depth];
    const cg_matrix *a = level->matrices[CG_AMG_A], *finest = amg->levels[0].matrices[CG_AMG_A];
    amg->complexity += (double)a->entry_count / (double)finest->entry_count;
    size_t weight_count = (size_t)a->n * (size_t)amg->sweeps;
    CG_TRY(cg_task_reserve(job->task, weight_count * (sizeof(double) + 1), err));
    level->weights = malloc(weight_count * sizeof *level->weights);
    if (!level->weights)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a level of %d unknowns", a->n);
    bool is_small = a->n <= (job->modes ? LARGEST_AGGREGATED_INVERSE : LARGEST_INVERSE);
    bool is_last = is_small || depth + 1 == CG_AMG_LEVELS || amg->complexity >= MOST_COMPLEXITY;
    CG_TRY((job->modes ? coarsen_by_aggregates : coarsen_classically)(job, level, is_last, err));
    if (is_small)
        return cg_coarsest_invert(a, level->weights, finest->kind != CG_MATRIX_GENERAL, job->task,
                                  (cg_matrix **)&level->matrices[CG_AMG_INVERSE], err);
    cg_matrix *up = job->up;
    job->up = NULL;
    return is_last ? CG_OK : descend(amg, up, job->count, job->pool, job->task, err);
}

// On the way down, the first sweep comes with b and leaves x. A second leaves z, so the two then change places.
static void plan_cycle(cg_amg *amg)
{
    enum { B = CG_AMG_B, Z = CG_AMG_Z, X = CG_AMG_X, NEXT = CG_AMG_VECTORS };
    bool twice = amg->sweeps == 2;
    int last = amg->level_count - 1, v = 0, smoothed = twice ? Z : X, spare = twice ? X : Z;
    cg_amg_step *step = amg->steps;
    *step++ = (cg_amg_step){CG_ROWS_SCALE, 0, CG_AMG_A, 0, 0, Z, B, X};
    for (int l = 0; l < last; l++, v += NEXT) {
        if (twice)
            *step++ = (cg_amg_step){CG_ROWS_SMOOTH, l, CG_AMG_A, l, 1, v + X, v + B, v + Z};
        *step++ = (cg_amg_step){CG_ROWS_RESIDUAL, l, CG_AMG_A, l, 0, v + smoothed, v + B, v + spare};
        *step++ = (cg_amg_step){CG_ROWS_RESTRICT, l, CG_AMG_DOWN, l + 1, 0, v + spare, v + NEXT + B, v + NEXT + X};
    }
    if (amg->levels[last].matrices[CG_AMG_INVERSE])
        *step++ = (cg_amg_step){CG_ROWS_PRODUCT, last, CG_AMG_INVERSE, last, 0, v + B, v + X, v + Z};
    else
        *step++ = (cg_amg_step){CG_ROWS_SMOOTH, last, CG_AMG_A, last, 0, v + X, v + B, v + Z};
    for (int l = last - 1; l >= 0; l--) {
        v -= NEXT;
        *step++ = (cg_amg_step){CG_ROWS_ADD, l, CG_AMG_UP, l, 0, v + NEXT + Z, v + B, v + smoothed};
        if (twice)
            *step++ = (cg_amg_step){CG_ROWS_SMOOTH, l, CG_AMG_A, l, 1, v + Z, v + B, v + X};
        *step++ = (cg_amg_step){CG_ROWS_SMOOTH, l, CG_AMG_A, l, 0, v + X, v + B, v + Z};
    }
    amg->step_count = (int)(step - amg->steps);
}

static bool is_owned(const cg_amg *amg, int depth, int matrix)
{
    return amg->levels[depth].matrices[matrix] && (depth > 0 || matrix != CG_AMG_A);
}

static size_t count_bytes(const cg_amg *amg)
{
    size_t size_bytes = sizeof *amg;
    for (int depth = 0; depth < amg->level_count; depth++) {
        size_bytes += (size_t)amg->levels[depth].matrices[CG_AMG_A]->n * ((size_t)amg->sweeps * sizeof(double) + 1);
        for (int matrix = 0; matrix < CG_AMG_MATRICES; matrix++)
            size_bytes += is_owned(amg, depth, matrix) ? cg_matrix_bytes(amg->levels[depth].matrices[matrix]) : 0;
    }
    return size_bytes;
}

cg_status cg_amg_create(const cg_matrix *matrix, const cg_near_null *modes, const cg_amg_splits *kept, cg_pool *pool,
                        cg_task *task, cg_amg **out, cg_error *err)
{
    *out = NULL;
    double start_us = cg_clock_us();
    CG_TRY(cg_task_reserve(task, (size_t)matrix->n * sizeof(double), err));
    cg_amg *amg = calloc(1, sizeof *amg);
    double *scratch = malloc((size_t)matrix->n * sizeof *scratch);
    if (!amg || !scratch) {
        free(amg);
        free(scratch);
        return cg_fail(err, CG_ERR_MEMORY, "no memory for multigrid");
    }
    amg->level_count = 1;
    amg->levels[0].matrices[CG_AMG_A] = matrix;
    builder job = {amg, kept, modes && modes->count > 0 ? modes : NULL, .scratch = scratch, .pool = pool, .task = task};
    amg->sweeps = job.modes ? 2 : 1;
    cg_status status = CG_OK;
    for (int depth = 0; depth < amg->level_count && status == CG_OK; depth++)
        status = build_level(&job, depth, err);
    cg_matrix_destroy(job.up);
    cg_near_null_free(&job.own_modes);
    free(scratch);
    if (status != CG_OK) {
        cg_amg_destroy(amg);
        return status;
    }
    plan_cycle(amg);
    amg->size_bytes = count_bytes(amg);
    task->timing.setup_us += cg_clock_us() - start_us;
    *out = amg;
    return CG_OK;
}

void cg_amg_destroy(cg_amg *amg)
{
    if (!amg)
        return;
    for (int depth = 0; depth < amg->level_count; depth++) {
        for (int matrix = 0; matrix < CG_AMG_MATRICES; matrix++)
            if (is_owned(amg, depth, matrix))
                cg_matrix_destroy((cg_matrix *)amg->levels[depth].matrices[matrix]);
        free(amg->levels[depth].weights);
    }
    cg_amg_splits_free(&amg->splits);
    free(amg);
}

void cg_amg_splits_copy(cg_amg_splits *to, const cg_amg_splits *from)
{
    for (int depth = 0; depth < CG_AMG_LEVELS && from->points[depth]; depth++) {
        to->sizes[depth] = from->sizes[depth];
        to->points[depth] = malloc((size_t)from->sizes[depth]);
        if (to->points[depth])
            memcpy(to->points[depth], from->points[depth], (size_t)from->sizes[depth]);
    }
}

void cg_amg_splits_free(cg_amg_splits *splits)
{
    for (int depth = 0; depth < CG_AMG_LEVELS; depth++)
        free(splits->points[depth]);
    *splits = (cg_amg_splits){0};
}

size_t cg_amg_workspace(const cg_amg *amg)
{
    size_t count = 0;
    for (int depth = 0; depth < amg->level_count; depth++)
        count += (size_t)amg->levels[depth].matrices[CG_AMG_A]->n * (depth > 0 ? CG_AMG_VECTORS : 1);
    return count;
}

void cg_amg_apply(void *cycle, cg_pool *pool, const double *r, double *z)
{
    const cg_amg_cycle *use = cycle;
    const cg_amg *amg = use->amg;
    double *vectors[CG_AMG_LEVELS * CG_AMG_VECTORS] = {[CG_AMG_B] = (double *)r}, *next = use->workspace;
    vectors[CG_AMG_Z] = z;
    for (int v = CG_AMG_X; v < amg->level_count * CG_AMG_VECTORS; v++) {
        vectors[v] = next;
        next += (size_t)amg->levels[v / CG_AMG_VECTORS].matrices[CG_AMG_A]->n * (size_t)use->width;
    }
    for (const cg_amg_step *step = amg->steps; step < amg->steps + amg->step_count; step++)
        cg_rows_apply(&(cg_rows_job){step->operation, use->width, amg->levels[step->level].matrices[step->matrix],
                                     cg_amg_weights(amg, step->weights_level, step->sweep), vectors[step->x],
                                     vectors[step->b], vectors[step->y]},
                      pool);
}
