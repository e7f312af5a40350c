#include "linalg/sparse/sliced.h"

#include "base/pages.h"
#include "shaders/linalg/pcg_layout.h"

#include <stdlib.h>

static int row_length(const cg_matrix *matrix, int row)
{
    return row < matrix->n ? matrix->row_start[row + 1] - matrix->row_start[row] : 0;
}

static bool is_long(int length)
{
    return length > CG_PCG_GROUP_SIZE;
}

static int slice_width(const cg_matrix *matrix, int first_row)
{
    int width = 1;
    for (int row = first_row; row < first_row + CG_SLICE_ROWS; row++) {
        int length = row_length(matrix, row);
        if (!is_long(length) && length > width)
            width = length;
    }
    return width;
}

size_t cg_sliced_entries(const cg_matrix *matrix, int first_row)
{
    size_t count = (size_t)slice_width(matrix, first_row) * CG_SLICE_ROWS;
    for (int row = first_row; row < first_row + CG_SLICE_ROWS; row++)
        count += is_long(row_length(matrix, row)) ? (size_t)row_length(matrix, row) : 0;
    return count;
}

// Copies `length` entries of a row to every `stride`-th place from `at`, and pads them to `width`.
static void place_row(cg_sliced *sliced, const cg_matrix *matrix, int row, int length, int width, int at, int stride)
{
    for (int k = 0; k < width; k++, at += stride) {
        bool real = k < length;
        sliced->values[at] = real ? matrix->values[matrix->row_start[row] + k] : 0;
        sliced->columns[at] = real ? matrix->columns[matrix->row_start[row] + k] : (row < matrix->n ? row : 0);
    }
}

typedef struct filler {
    cg_sliced *sliced;
    const cg_matrix *matrix;
    int first_row, end_row, slices;
} filler;

static void fill_slices(void *context, int share, int first, int end)
{
    (void)share;
    const filler *job = context;
    for (int slice = first; slice < end; slice++) {
        int at = job->sliced->table[slice], width = (job->sliced->table[slice + 1] - at) / CG_SLICE_ROWS;
        for (int lane = 0; lane < CG_SLICE_ROWS; lane++) {
            int row = job->first_row + slice * CG_SLICE_ROWS + lane, length = row_length(job->matrix, row);
            place_row(job->sliced, job->matrix, row, is_long(length) ? 0 : length, width, at + lane, CG_SLICE_ROWS);
        }
    }
}

static void fill_long_rows(const filler *job)
{
    cg_sliced *sliced = job->sliced;
    int32_t *list = sliced->table + job->slices + 1, at = list[-1], placed = 0;
    *list++ = (int32_t)sliced->long_rows;
    for (int row = job->first_row; (size_t)placed < sliced->long_rows; row++) {
        int length = row_length(job->matrix, row);
        if (!is_long(length))
            continue;
        sliced->columns[sliced->table[(row - job->first_row) / CG_SLICE_ROWS] + row % CG_SLICE_ROWS] = placed++;
        *list++ = at;
        *list++ = row;
        place_row(sliced, job->matrix, row, length, length, at, 1);
        at += length;
    }
    *list = at;
}

// Sets the counts, and where each slice starts.
static cg_status measure(const filler *job, cg_error *err)
{
    cg_sliced *sliced = job->sliced;
    size_t long_entries = 0;
    for (int row = job->first_row; row < job->end_row; row++) {
        if (is_long(row_length(job->matrix, row))) {
            sliced->long_rows++;
            long_entries += (size_t)row_length(job->matrix, row);
        }
    }
    sliced->table_count = (size_t)job->slices + 2 * sliced->long_rows + 3;
    sliced->table = calloc(sliced->table_count, sizeof *sliced->table);
    if (!sliced->table)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to lay the matrix out for the GPU");
    for (int slice = 0; slice < job->slices; slice++)
        sliced->table[slice + 1] =
            sliced->table[slice] + slice_width(job->matrix, job->first_row + slice * CG_SLICE_ROWS) * CG_SLICE_ROWS;
    sliced->entry_count = (size_t)sliced->table[job->slices] + long_entries;
    return CG_OK;
}

cg_status cg_sliced_fill(cg_sliced *sliced, const cg_matrix *matrix, int first_row, int end_row, cg_pool *pool,
                         cg_task *task, cg_error *err)
{
    filler job = {sliced, matrix, first_row, end_row, (end_row - first_row + CG_SLICE_ROWS - 1) / CG_SLICE_ROWS};
    CG_TRY(measure(&job, err));
    CG_TRY(cg_task_reserve(task, sliced->entry_count * (sizeof(double) + sizeof(int32_t)), err));
    sliced->values = malloc((sliced->entry_count + 1) * sizeof *sliced->values);
    sliced->columns = malloc((sliced->entry_count + 1) * sizeof *sliced->columns);
    if (!sliced->values || !sliced->columns)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to lay the matrix out for the GPU");
    cg_prefer_huge_pages(sliced->values, sliced->entry_count * sizeof *sliced->values);
    cg_prefer_huge_pages(sliced->columns, sliced->entry_count * sizeof *sliced->columns);
    CG_TRY(cg_rows_share_polled(pool, job.slices, sliced->entry_count, fill_slices, &job, task, err));
    fill_long_rows(&job);
    return CG_OK;
}

void cg_sliced_free(cg_sliced *sliced)
{
    free(sliced->values);
    free(sliced->columns);
    free(sliced->table);
}
