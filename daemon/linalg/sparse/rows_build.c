// Sparse matrices made from others. Each entry is summed in an order that the threads do not change.
#include "linalg/sparse/rows.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

cg_status cg_rows_begin(int n, cg_task *task, cg_matrix **out, cg_error *err)
{
    *out = NULL;
    CG_TRY(cg_task_reserve(task, (size_t)n * sizeof(int32_t), err));
    *out = calloc(1, sizeof **out);
    if (*out)
        **out = (cg_matrix){.n = n, .row_start = calloc((size_t)n + 1, sizeof(int32_t))};
    return *out && (*out)->row_start ? CG_OK : cg_fail(err, CG_ERR_MEMORY, "no memory for a matrix of %d rows", n);
}

cg_status cg_rows_allot(cg_matrix *matrix, cg_task *task, cg_error *err)
{
    size_t count = 0;
    for (int row = 1; row <= matrix->n; row++) {
        count += (size_t)matrix->row_start[row];
        if (count > INT32_MAX)
            return cg_fail(err, CG_ERR_LIMIT, "a matrix may have at most %d entries", INT32_MAX);
        matrix->row_start[row] = (int32_t)count;
    }
    CG_TRY(cg_task_reserve(task, count * (sizeof(double) + sizeof(int32_t)), err));
    matrix->entry_count = count;
    matrix->columns = cg_prefer_huge_pages(malloc((count + 1) * sizeof(int32_t)), count * sizeof(int32_t));
    matrix->values = cg_prefer_huge_pages(malloc((count + 1) * sizeof(double)), count * sizeof(double));
    if (!matrix->columns || !matrix->values)
        return cg_fail(err, CG_ERR_MEMORY, "no memory for a matrix of %zu entries", count);
    return CG_OK;
}

typedef struct build {
    const cg_matrix *a, *b;
    cg_matrix *out;
    int32_t *marks; // [column_count] for each share
    size_t column_count, shares;
} build;

// A share of a transpose takes a range of rows, and counts its entries in each column by itself.
static void count_columns(void *context, int share, int first, int end)
{
    const build *job = context;
    int32_t *counts = job->marks + (size_t)share * job->column_count;
    for (int32_t at = job->a->row_start[first], stop = job->a->row_start[end]; at < stop; at++)
        counts[job->a->columns[at]]++;
}

// Turns those counts into each share's place within the column.
static void total_columns(void *context, int share, int first, int end)
{
    (void)share;
    const build *job = context;
    int32_t *lengths = job->out->row_start + 1;
    for (size_t k = 0; k < job->shares; k++) {
        int32_t *counts = job->marks + k * job->column_count;
        for (int column = first; column < end; column++) {
            int32_t count = counts[column];
            if (count > 0) // most pages of the counts are never touched
                counts[column] = lengths[column];
            lengths[column] += count;
        }
    }
}

static void fill_columns(void *context, int share, int first, int end)
{
    const build *job = context;
    const cg_matrix a = *job->a, out = *job->out;
    int32_t *places = job->marks + (size_t)share * job->column_count;
    for (int row = first; row < end; row++) {
        for (int32_t at = a.row_start[row]; at < a.row_start[row + 1]; at++) {
            int32_t to = out.row_start[a.columns[at]] + places[a.columns[at]]++;
            out.columns[to] = row;
            out.values[to] = a.values[at];
        }
    }
}

cg_status cg_rows_transpose(const cg_matrix *a, int column_count, cg_pool *pool, cg_task *task, cg_matrix **out,
                            cg_error *err)
{
    CG_TRY(cg_rows_begin(column_count, task, out, err));
    build job = {.a = a, .out = *out, .column_count = (size_t)column_count};
    job.shares = (size_t)cg_rows_shares(pool, a->entry_count);
    CG_TRY(cg_task_reserve(task, job.shares * job.column_count * sizeof *job.marks, err));
    job.marks = calloc(job.shares * job.column_count + 1, sizeof *job.marks);
    if (!job.marks)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to transpose a matrix");
    cg_rows_share(pool, a->n, a->entry_count, count_columns, &job);
    cg_rows_share(pool, column_count, job.shares * job.column_count, total_columns, &job);
    cg_status status = cg_rows_allot(*out, task, err);
    if (status == CG_OK)
        cg_rows_share(pool, a->n, a->entry_count, fill_columns, &job);
    free(job.marks);
    return status;
}

// Whether two long rows have the same columns, as those of one node or one aggregate do.
static inline bool are_alike(const cg_matrix *a, int row, int other)
{
    const int32_t *start = a->row_start, length = start[row + 1] - start[row], least_length = 12;
    return length >= least_length && length == start[other + 1] - start[other] &&
           memcmp(a->columns + start[row], a->columns + start[other], (size_t)length * sizeof *a->columns) == 0;
}

// Marks a column with a negative number that names the row.
static void count_product(void *context, int share, int first, int end)
{
    const build *job = context;
    const cg_matrix a = *job->a, b = *job->b;
    int32_t *marks = job->marks + (size_t)share * job->column_count;
    for (int row = first; row < end; row++) {
        if (row > first && are_alike(&a, row, row - 1)) {
            job->out->row_start[row + 1] = job->out->row_start[row];
            continue;
        }
        int32_t length = 0;
        for (int32_t at = a.row_start[row], stop = a.row_start[row + 1]; at < stop; at++) {
            if (at > a.row_start[row] && are_alike(&b, a.columns[at], a.columns[at - 1]))
                continue;
            for (int32_t k = b.row_start[a.columns[at]], last = b.row_start[a.columns[at] + 1]; k < last; k++) {
                length += marks[b.columns[k]] != ~row;
                marks[b.columns[k]] = ~row;
            }
        }
        job->out->row_start[row + 1] = length;
    }
}

// Marks a column with the place after its entry, so a mark from an earlier row is at most this row's start.
static void fill_product(void *context, int share, int first, int end)
{
    const build *job = context;
    const cg_matrix a = *job->a, b = *job->b, out = *job->out;
    int32_t *marks = job->marks + (size_t)share * job->column_count;
    for (int row = first; row < end; row++) {
        int32_t start = out.row_start[row], next = start;
        for (int32_t at = a.row_start[row], stop = a.row_start[row + 1]; at < stop; at++) {
            double factor = a.values[at];
            for (int32_t k = b.row_start[a.columns[at]], last = b.row_start[a.columns[at] + 1]; k < last; k++) {
                int32_t column = b.columns[k];
                if (marks[column] > start) {
                    out.values[marks[column] - 1] += factor * b.values[k];
                } else {
                    out.columns[next] = column;
                    out.values[next] = factor * b.values[k];
                    marks[column] = ++next;
                }
            }
        }
    }
}

static cg_status form_product(build *job, size_t cost, cg_pool *pool, cg_task *task, cg_error *err)
{
    CG_TRY(cg_rows_share_polled(pool, job->a->n, cost, count_product, job, task, err));
    CG_TRY(cg_rows_allot(job->out, task, err));
    return cg_rows_share_polled(pool, job->a->n, cost, fill_product, job, task, err);
}

cg_status cg_rows_multiply(const cg_matrix *a, const cg_matrix *b, int column_count, cg_pool *pool, cg_task *task,
                           cg_matrix **out, cg_error *err)
{
    CG_TRY(cg_rows_begin(a->n, task, out, err));
    size_t cost = a->entry_count * (1 + b->entry_count / (size_t)b->n);
    size_t mark_count = (size_t)cg_rows_shares(pool, cost) * (size_t)column_count;
    CG_TRY(cg_task_reserve(task, mark_count * sizeof(int32_t), err));
    build job = {a, b, *out, calloc(mark_count + 1, sizeof(int32_t)), .column_count = (size_t)column_count};
    if (!job.marks)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to multiply two matrices");
    cg_status status = form_product(&job, cost, pool, task, err);
    free(job.marks);
    return status;
}
