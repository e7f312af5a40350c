#include "linalg/sliced.h"

#include "shaders/linalg/layout.h"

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

cg_sliced cg_sliced_measure(const cg_matrix *matrix)
{
    cg_sliced sliced = {.table_count = 3};
    for (int row = 0; row < matrix->n; row++) {
        if (row % CG_SLICE_ROWS == 0) {
            sliced.entry_count += (size_t)slice_width(matrix, row) * CG_SLICE_ROWS;
            sliced.table_count++;
        }
        if (is_long(row_length(matrix, row))) {
            sliced.entry_count += (size_t)row_length(matrix, row);
            sliced.table_count += 2;
            sliced.long_rows++;
        }
    }
    return sliced;
}

// Copies `length` entries of a row to every `stride`-th place from `at`, and pads them to `width`.
static void place_row(cg_sliced *sliced, const cg_matrix *matrix, int row, int length, int width, int at, int stride)
{
    for (int k = 0; k < width; k++, at += stride) {
        bool real = k < length;
        sliced->values[at] = real ? matrix->values[matrix->row_start[row] + k] : 0;
        sliced->columns[at] = real ? matrix->columns[matrix->row_start[row] + k] : row % matrix->n;
    }
}

cg_status cg_sliced_fill(cg_sliced *sliced, const cg_matrix *matrix, cg_task *task, cg_error *err)
{
    size_t index_count = sliced->entry_count + sliced->table_count;
    CG_TRY(cg_task_reserve(task, sliced->entry_count * sizeof(double) + index_count * sizeof(int32_t), err));
    sliced->values = malloc(sliced->entry_count * sizeof *sliced->values);
    sliced->columns = malloc(sliced->entry_count * sizeof *sliced->columns);
    sliced->table = malloc(sliced->table_count * sizeof *sliced->table);
    if (!sliced->values || !sliced->columns || !sliced->table)
        return cg_fail(err, CG_ERR_MEMORY, "no memory to lay the matrix out for the GPU");

    int32_t *table = sliced->table;
    int at = 0;
    for (int first_row = 0; first_row < matrix->n; first_row += CG_SLICE_ROWS) {
        *table++ = at;
        int width = slice_width(matrix, first_row);
        for (int lane = 0; lane < CG_SLICE_ROWS; lane++) {
            int length = row_length(matrix, first_row + lane);
            place_row(sliced, matrix, first_row + lane, is_long(length) ? 0 : length, width, at + lane, CG_SLICE_ROWS);
        }
        at += width * CG_SLICE_ROWS;
        if (first_row % (1024 * CG_SLICE_ROWS) == 0)
            CG_TRY(cg_task_poll(task, 0, 1, err));
    }
    *table++ = at;
    *table++ = (int32_t)sliced->long_rows;
    for (int row = 0; row < matrix->n; row++) {
        int length = row_length(matrix, row);
        if (!is_long(length))
            continue;
        *table++ = at;
        *table++ = row;
        place_row(sliced, matrix, row, length, length, at, 1);
        at += length;
    }
    *table = at;
    return CG_OK;
}

void cg_sliced_free(cg_sliced *sliced)
{
    free(sliced->values);
    free(sliced->columns);
    free(sliced->table);
}
