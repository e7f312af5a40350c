#include "linalg/sparse/matrix.h"

#include "base/pages.h"

#include <stdlib.h>
#include <string.h>

static cg_status create(size_t n, size_t entry_count, bool sparse, cg_task *task, cg_matrix **out, cg_error *err)
{
    *out = NULL;
    if (n == 0)
        return cg_fail(err, CG_ERR_INPUT, "the matrix has no rows");
    if (n > INT32_MAX / 2 || entry_count > INT32_MAX)
        return cg_fail(err, CG_ERR_LIMIT, "a matrix may have at most %d rows and %d entries", INT32_MAX / 2, INT32_MAX);
    size_t index_bytes = sparse ? sizeof(int32_t) : 0;
    CG_TRY(cg_task_reserve(task, (n + entry_count) * (sizeof(double) + index_bytes), err));

    cg_matrix *matrix = calloc(1, sizeof *matrix);
    if (matrix) {
        matrix->n = (int)n;
        matrix->entry_count = entry_count;
        matrix->values = calloc(entry_count + 1, sizeof *matrix->values);
        matrix->inverse_diagonal = calloc(n, sizeof *matrix->inverse_diagonal);
        if (sparse) {
            matrix->row_start = calloc(n + 1, sizeof *matrix->row_start);
            matrix->columns = calloc(entry_count + 1, sizeof *matrix->columns);
        }
        if (matrix->values && matrix->inverse_diagonal && (!sparse || (matrix->row_start && matrix->columns))) {
            cg_prefer_huge_pages(matrix->values, entry_count * sizeof *matrix->values);
            cg_prefer_huge_pages(matrix->columns, entry_count * sizeof *matrix->columns);
            *out = matrix;
            return CG_OK;
        }
    }
    cg_matrix_destroy(matrix);
    return cg_fail(err, CG_ERR_MEMORY, "no memory for a matrix of %zu entries", entry_count);
}

cg_status cg_matrix_create_dense(size_t n, cg_task *task, cg_matrix **out, cg_error *err)
{
    return create(n, n * n, false, task, out, err);
}

cg_status cg_matrix_create_sparse(size_t n, size_t entry_count, cg_task *task, cg_matrix **out, cg_error *err)
{
    return create(n, entry_count, true, task, out, err);
}

void cg_matrix_destroy(cg_matrix *matrix)
{
    if (!matrix)
        return;
    free(matrix->row_start);
    free(matrix->columns);
    free(matrix->values);
    free(matrix->inverse_diagonal);
    free(matrix->refusal);
    free(matrix);
}

size_t cg_matrix_bytes(const cg_matrix *matrix)
{
    size_t element_bytes = sizeof(double) + (matrix->columns ? sizeof(int32_t) : 0);
    return sizeof *matrix + ((size_t)matrix->n + matrix->entry_count) * element_bytes;
}

typedef struct row_entry {
    int32_t column, order; // the order as given settles ties, so that repeats are added in that order
    double value;
} row_entry;

static int compare_entries(const void *left, const void *right)
{
    const row_entry *a = left, *b = right;
    return a->column != b->column ? a->column - b->column : a->order - b->order;
}

static void sort_row(int32_t *columns, double *values, int length, row_entry *scratch)
{
    int sorted = 1;
    while (sorted < length && columns[sorted - 1] <= columns[sorted])
        sorted++;
    if (sorted >= length)
        return;
    for (int k = 0; k < length; k++)
        scratch[k] = (row_entry){columns[k], k, values[k]};
    qsort(scratch, (size_t)length, sizeof *scratch, compare_entries);
    for (int k = 0; k < length; k++) {
        columns[k] = scratch[k].column;
        values[k] = scratch[k].value;
    }
}

// Moves the sorted entries [first, end) down to `kept`, and returns where the next row goes.
static int32_t compact_row(cg_matrix *matrix, int32_t first, int32_t end, int32_t kept)
{
    for (int32_t at = first; at < end;) {
        int32_t column = matrix->columns[at];
        double value = matrix->values[at++];
        for (; at < end && matrix->columns[at] == column; at++, matrix->summed++)
            value += matrix->values[at];
        if (value != 0) {
            matrix->columns[kept] = column;
            matrix->values[kept++] = value;
        }
    }
    return kept;
}

cg_status cg_matrix_tidy(cg_matrix *matrix, cg_task *task, cg_error *err)
{
    int32_t *start = matrix->row_start;
    int32_t longest = 1;
    for (int row = 0; row < matrix->n; row++)
        if (start[row + 1] - start[row] > longest)
            longest = start[row + 1] - start[row];
    CG_TRY(cg_task_reserve(task, (size_t)longest * sizeof(row_entry), err));
    row_entry *scratch = malloc((size_t)longest * sizeof *scratch);
    if (!scratch)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to sort a row of %d entries", longest);

    cg_status status = CG_OK;
    int32_t kept = 0;
    for (int row = 0; row < matrix->n && status == CG_OK; row++) {
        int32_t first = start[row], end = start[row + 1];
        sort_row(matrix->columns + first, matrix->values + first, end - first, scratch);
        start[row] = kept;
        kept = compact_row(matrix, first, end, kept);
        if (row % 1024 == 1023)
            status = cg_task_poll(task, 0, 1, err);
    }
    start[matrix->n] = kept;
    matrix->entry_count = (size_t)kept;
    free(scratch);
    return status;
}

cg_status cg_matrix_add_indices(cg_matrix *matrix, cg_error *err)
{
    const size_t n = (size_t)matrix->n;
    matrix->row_start = malloc((n + 1 + n * n) * sizeof *matrix->row_start);
    if (!matrix->row_start)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to factorise the matrix");
    matrix->columns = matrix->row_start + n + 1;
    for (size_t row = 0; row <= n; row++)
        matrix->row_start[row] = (int32_t)(row * n);
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            matrix->columns[row * n + column] = (int32_t)column;
    return CG_OK;
}

bool cg_matrix_same_pattern(const cg_matrix *a, const cg_matrix *b)
{
    if (a->n != b->n || a->entry_count != b->entry_count || !a->columns != !b->columns)
        return false;
    return !a->columns || (memcmp(a->row_start, b->row_start, (size_t)a->n * sizeof *a->row_start) == 0 &&
                           memcmp(a->columns, b->columns, a->entry_count * sizeof *a->columns) == 0);
}

double cg_matrix_at(const cg_matrix *matrix, int row, int column)
{
    if (!matrix->columns)
        return matrix->values[(size_t)row * (size_t)matrix->n + (size_t)column];
    int32_t low = matrix->row_start[row], end = matrix->row_start[row + 1];
    for (int32_t high = end; low < high;) {
        int32_t middle = low + (high - low) / 2;
        if (matrix->columns[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && matrix->columns[low] == column ? matrix->values[low] : 0;
}
