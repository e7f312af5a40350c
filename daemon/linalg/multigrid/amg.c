#include "linalg/multigrid/amg.h"

#include "base/clock.h"
#include "linalg/multigrid/coarsen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_INVERSE = 128 };
static const double MOST_COMPLEXITY = 12, SLOWEST_COARSENING = 0.9;
// Jacobi over the sum of a row's magnitudes converges for any factor below 2. On a Laplacian this one damps by 0.8.
static const double SWEEP_FACTOR = 1.6;
static const double LEAST_PIVOT = 1e-13; // of its diagonal entry; a smaller one is the rounding of a zero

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

// Sweeps the pivot k out of a symmetric matrix. After every pivot, the matrix is minus its inverse.
static void sweep_pivot(double *m, size_t n, size_t k)
{
    double pivot = m[k * n + k], *row = m + k * n;
    for (size_t i = 0; i < n; i++) {
        double factor = row[i] / pivot;
        for (size_t j = 0; i != k && j <= i; j++)
            if (j != k)
                m[j * n + i] = m[i * n + j] -= factor * row[j];
    }
    for (size_t i = 0; i < n; i++)
        m[i * n + k] = row[i] /= pivot;
    row[k] = -1 / pivot;
}

// An unknown whose pivot is lost to rounding keeps only its Jacobi weight, so the result is always definite.
static cg_status invert(cg_amg_level *level, cg_task *task, cg_error *err)
{
    const cg_matrix *a = level->matrices[CG_AMG_A];
    size_t n = (size_t)a->n;
    cg_matrix *inverse = NULL;
    CG_TRY(cg_matrix_create_dense(n, task, &inverse, err));
    level->matrices[CG_AMG_INVERSE] = inverse;
    double *m = inverse->values;
    for (size_t row = 0; row < n; row++)
        for (int32_t at = a->row_start[row]; at < a->row_start[row + 1]; at++)
            m[row * n + (size_t)a->columns[at]] = m[(size_t)a->columns[at] * n + row] = a->values[at];
    for (size_t k = 0; k < n; k++) {
        if (m[k * n + k] * level->weights[k] > LEAST_PIVOT) {
            sweep_pivot(m, n, k);
            continue;
        }
        for (size_t i = 0; i < n; i++)
            m[i * n + k] = m[k * n + i] = 0;
        m[k * n + k] = -level->weights[k];
    }
    for (size_t at = 0; at < n * n; at++)
        m[at] = -m[at];
    return CG_OK;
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

// Adds the next level, whose matrix is P'AP, unless there would be no point in it.
static cg_status descend(cg_amg *amg, const cg_coarsening *level, cg_task *task, cg_error *err)
{
    cg_matrix *up = NULL, *down = NULL, *half = NULL, *coarse = NULL;
    int count = 0;
    cg_status status = cg_coarsen_interpolate(level, task, &up, &count, err);
    if (status != CG_OK || count == 0 || count > SLOWEST_COARSENING * level->a->n) {
        cg_matrix_destroy(up);
        return status;
    }
    status = cg_rows_transpose(up, count, level->pool, task, &down, err);
    if (status == CG_OK)
        status = cg_rows_multiply(level->a, up, count, level->pool, task, &half, err);
    if (status == CG_OK)
        status = cg_rows_multiply(down, half, count, level->pool, task, &coarse, err);
    cg_matrix_destroy(half);
    cg_amg_level *fine = &amg->levels[amg->level_count++ - 1];
    fine[0].matrices[CG_AMG_UP] = up;
    fine[0].matrices[CG_AMG_DOWN] = down;
    fine[1].matrices[CG_AMG_A] = coarse;
    return status;
}

static cg_status build_levels(cg_amg *amg, const cg_amg_splits *kept, double *pull, cg_pool *pool, cg_task *task,
                              cg_error *err)
{
    for (int depth = 0; depth < amg->level_count; depth++) {
        cg_amg_level *level = &amg->levels[depth];
        const cg_matrix *a = level->matrices[CG_AMG_A];
        amg->complexity += (double)a->entry_count / (double)amg->levels[0].matrices[CG_AMG_A]->entry_count;
        CG_TRY(cg_task_reserve(task, (size_t)a->n * (sizeof(double) + 1), err));
        level->weights = malloc((size_t)a->n * sizeof *level->weights);
        if (!level->weights)
            return cg_fail(err, CG_ERR_MEMORY, "no memory for a level of %d unknowns", a->n);
        weighing job = {a, level->weights, NULL};
        job.pull = pull;
        cg_rows_share(pool, a->n, a->entry_count, weigh_rows, &job);
        if (a->n <= LARGEST_INVERSE)
            return invert(level, task, err);
        if (depth + 1 < CG_AMG_LEVELS && amg->complexity < MOST_COMPLEXITY) {
            cg_coarsening coarsening = {.a = a, .pull = pull, .pool = pool};
            CG_TRY(split(amg, &coarsening, kept, task, err));
            CG_TRY(descend(amg, &coarsening, task, err));
        }
    }
    return CG_OK;
}

static void plan_cycle(cg_amg *amg)
{
    enum { B = CG_AMG_B, Z = CG_AMG_Z, X = CG_AMG_X, NEXT = CG_AMG_VECTORS };
    int last = amg->level_count - 1, v = 0;
    cg_amg_step *step = amg->steps;
    *step++ = (cg_amg_step){CG_ROWS_SCALE, 0, CG_AMG_A, 0, Z, B, X};
    for (int l = 0; l < last; l++, v += NEXT) {
        *step++ = (cg_amg_step){CG_ROWS_RESIDUAL, l, CG_AMG_A, l, v + X, v + B, v + Z};
        *step++ = (cg_amg_step){CG_ROWS_RESTRICT, l, CG_AMG_DOWN, l + 1, v + Z, v + NEXT + B, v + NEXT + X};
    }
    if (amg->levels[last].matrices[CG_AMG_INVERSE])
        *step++ = (cg_amg_step){CG_ROWS_PRODUCT, last, CG_AMG_INVERSE, last, v + B, v + X, v + Z};
    else
        *step++ = (cg_amg_step){CG_ROWS_SMOOTH, last, CG_AMG_A, last, v + X, v + B, v + Z};
    for (int l = last - 1; l >= 0; l--) {
        v -= NEXT;
        *step++ = (cg_amg_step){CG_ROWS_ADD, l, CG_AMG_UP, l, v + NEXT + Z, v + B, v + X};
        *step++ = (cg_amg_step){CG_ROWS_SMOOTH, l, CG_AMG_A, l, v + X, v + B, v + Z};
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
        size_bytes += (size_t)amg->levels[depth].matrices[CG_AMG_A]->n * (sizeof(double) + 1);
        for (int matrix = 0; matrix < CG_AMG_MATRICES; matrix++)
            size_bytes += is_owned(amg, depth, matrix) ? cg_matrix_bytes(amg->levels[depth].matrices[matrix]) : 0;
    }
    return size_bytes;
}

cg_status cg_amg_create(const cg_matrix *matrix, const cg_amg_splits *kept, cg_pool *pool, cg_task *task, cg_amg **out,
                        cg_error *err)
{
    *out = NULL;
    double start_us = cg_clock_us();
    CG_TRY(cg_task_reserve(task, (size_t)matrix->n * sizeof(double), err));
    cg_amg *amg = calloc(1, sizeof *amg);
    double *pull = malloc((size_t)matrix->n * sizeof *pull);
    if (!amg || !pull) {
        free(amg);
        free(pull);
        return cg_fail(err, CG_ERR_MEMORY, "no memory for multigrid");
    }
    amg->level_count = 1;
    amg->levels[0].matrices[CG_AMG_A] = matrix;
    cg_status status = build_levels(amg, kept, pull, pool, task, err);
    free(pull);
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
                                     amg->levels[step->weights_level].weights, vectors[step->x], vectors[step->b],
                                     vectors[step->y]},
                      pool);
}
