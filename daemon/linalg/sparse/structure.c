#include "linalg/sparse/structure.h"

#include "linalg/sparse/rows.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCKS = 64, BALANCED = -2, GROUNDED = -1 };

// Sums over rows, of sums of entries off the diagonal in units of the diagonal one.
typedef struct tally {
    double positive, negative, dominance;
    double least_excess, least_size, most_size;
    int balanced; // rows that add up to 0
} tally;

static const tally NO_ROWS = {.least_excess = INFINITY, .least_size = INFINITY};

typedef struct survey {
    const cg_matrix *matrix;
    int32_t *parts;
    tally blocks[BLOCKS];
} survey;

static void survey_row(const survey *job, int row, tally *sums)
{
    const cg_matrix *matrix = job->matrix;
    size_t first = cg_matrix_row_start(matrix, row), end = cg_matrix_row_start(matrix, row + 1);
    double sum = 0, size = 0, scale = matrix->inverse_diagonal[row];
    for (size_t at = first; at < end; at++) {
        sum += matrix->values[at];
        size += fabs(matrix->values[at]);
    }
    bool balanced = fabs(sum) <= sqrt((double)(end - first)) * DBL_EPSILON * size;
    job->parts[row] = balanced ? BALANCED : GROUNDED;
    sums->least_excess = sum * scale < sums->least_excess ? sum * scale : sums->least_excess;
    sums->least_size = size < sums->least_size ? size : sums->least_size;
    sums->most_size = size > sums->most_size ? size : sums->most_size;
    scale = fabs(scale);
    sums->balanced += balanced;
    sums->positive += (size + sum) / 2 * scale - 1;
    sums->negative += (size - sum) / 2 * scale;
    if (size * scale - 1 > sums->dominance)
        sums->dominance = size * scale - 1;
}

static void survey_blocks(void *context, int share, int first, int end)
{
    (void)share;
    survey *job = context;
    int64_t n = job->matrix->n;
    for (int block = first; block < end; block++) {
        tally sums = NO_ROWS;
        for (int64_t row = n * block / BLOCKS; row < n * (block + 1) / BLOCKS; row++)
            survey_row(job, (int)row, &sums);
        job->blocks[block] = sums;
    }
}

// Gives a label to every balanced row that is connected to those in the queue, and returns the queue's length.
static int spread(const cg_matrix *matrix, int32_t *parts, int32_t *queue, int length, int32_t label)
{
    for (int k = 0; k < length; k++) {
        size_t first = cg_matrix_row_start(matrix, queue[k]), end = cg_matrix_row_start(matrix, queue[k] + 1);
        for (size_t at = first; at < end; at++) {
            int32_t other = matrix->columns ? matrix->columns[at] : (int32_t)(at - first);
            if (parts[other] == BALANCED && (matrix->columns || matrix->values[at] != 0)) {
                parts[other] = label;
                queue[length++] = other;
            }
        }
    }
    return length;
}

static bool is_grounded(const cg_matrix *matrix, const int32_t *parts, int row)
{
    bool grounded = parts[row] != BALANCED;
    for (size_t at = cg_matrix_row_start(matrix, row); !grounded && at < cg_matrix_row_start(matrix, row + 1); at++)
        grounded = parts[cg_matrix_column(matrix, row, at)] == GROUNDED && matrix->values[at] != 0;
    return grounded;
}

static void find_floating(const cg_matrix *matrix, int32_t *queue, cg_structure *structure)
{
    int32_t *parts = structure->parts;
    // On a mesh, a sweep in order grounds nearly every row by its first entry, and leaves little to search.
    for (int row = 0; row < matrix->n; row++)
        parts[row] = is_grounded(matrix, parts, row) ? GROUNDED : BALANCED;
    for (int row = 0; row < matrix->n; row++) {
        if (parts[row] == BALANCED && is_grounded(matrix, parts, row)) {
            parts[queue[0] = row] = GROUNDED;
            spread(matrix, parts, queue, 1, GROUNDED);
        }
    }
    for (int row = 0; row < matrix->n; row++) {
        if (parts[row] != BALANCED)
            continue;
        parts[queue[0] = row] = structure->floating_count;
        int size = spread(matrix, parts, queue, 1, structure->floating_count);
        if (structure->floating_count++ == 0) {
            structure->floating_row = row;
            structure->floating_size = size;
        }
    }
}

cg_status cg_structure_find(const cg_matrix *matrix, cg_pool *pool, cg_task *task, cg_structure *out, cg_error *err)
{
    size_t n = (size_t)matrix->n;
    CG_TRY(cg_task_reserve(task, 2 * n * sizeof(int32_t), err));
    survey job = {.matrix = matrix, .parts = malloc(2 * n * sizeof(int32_t))};
    if (!job.parts)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to examine the matrix");
    cg_rows_share(pool, BLOCKS, matrix->entry_count, survey_blocks, &job);
    tally all = NO_ROWS;
    for (const tally *block = job.blocks; block < job.blocks + BLOCKS; block++)
        all = (tally){all.positive + block->positive,          all.negative + block->negative,
                      fmax(all.dominance, block->dominance),   fmin(all.least_excess, block->least_excess),
                      fmin(all.least_size, block->least_size), fmax(all.most_size, block->most_size),
                      all.balanced + block->balanced};
    *out = (cg_structure){.dominance = all.dominance,
                          .least_excess = all.least_excess,
                          .spread = all.most_size / all.least_size,
                          .parts = job.parts};
    out->like_laplacian = matrix->columns && all.positive <= 0.15 * all.negative && all.negative <= 1.2 * (double)n;
    cg_status status = matrix->columns ? cg_graph_extent_find(matrix, job.parts + n, &out->extent, err) : CG_OK;
    if (status == CG_OK && all.balanced > 0 && matrix->kind != CG_MATRIX_GENERAL)
        find_floating(matrix, job.parts + n, out);
    if (out->floating_count == 0)
        cg_structure_free(out);
    return status;
}

void cg_structure_free(cg_structure *structure)
{
    free(structure->parts);
    structure->parts = NULL;
}

typedef struct part_sum {
    double b;
    int size, row;
} part_sum;

// No x can remove the part of b that lies along the null space. Returns the part with the most of it, if that matters.
static const part_sum *find_excess(const cg_structure *structure, size_t n, const double *b, size_t stride,
                                   double tolerance, part_sum *sums)
{
    double largest = DBL_MIN, squares = 0, excess = 0;
    for (size_t row = 0; row < n; row++)
        largest = fmax(largest, fabs(b[row * stride]));
    for (int part = 0; part < structure->floating_count; part++)
        sums[part] = (part_sum){0};
    for (size_t row = n; row-- > 0;) {
        double value = b[row * stride] / largest;
        squares += value * value;
        part_sum *sum = structure->parts[row] >= 0 ? &sums[structure->parts[row]] : NULL;
        if (sum)
            *sum = (part_sum){sum->b + value, sum->size + 1, (int)row};
    }
    part_sum *worst = sums;
    for (part_sum *sum = sums; sum < sums + structure->floating_count; sum++) {
        excess += sum->b * sum->b / sum->size;
        worst = fabs(sum->b) > fabs(worst->b) ? sum : worst;
    }
    worst->b *= largest;
    return sqrt(excess) > fmax(tolerance, 1e-14) * sqrt(squares) ? worst : NULL;
}

cg_status cg_structure_check_b(const cg_structure *structure, int n, const double *b, int width, double tolerance,
                               cg_task *task, cg_error *err)
{
    if (structure->floating_count == 0)
        return CG_OK;
    CG_TRY(cg_task_reserve(task, (size_t)structure->floating_count * sizeof(part_sum), err));
    part_sum *sums = calloc((size_t)structure->floating_count, sizeof *sums);
    if (!sums)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to examine b");
    const part_sum *part = NULL;
    for (int k = 0; k < width && !part; k++)
        part = find_excess(structure, (size_t)n, b + k, (size_t)width, tolerance, sums);
    cg_status status = CG_OK;
    if (part)
        status = cg_fail_field(err, "matrix",
                               "the matrix is singular, so not positive definite, and the system has no solution: "
                               "the %d rows connected to row %d, counting from 0, each add up to 0, but b adds up to "
                               "%.3g on them. Ground one of them by adding to its diagonal entry",
                               part->size, part->row, part->b);
    free(sums);
    return status;
}
