// Rows of a sparse matrix in sliced ELL form, which lets neighbouring GPU threads read neighbouring memory.
//
// A slice is CG_SLICE_ROWS rows, padded with zeros to the longest of them and stored column by column. A long row
// would hold up its thread and pad its slice, so it is stored whole after the slices, for a workgroup to share. In its
// slice it has a zero as its first value, and its place among the long rows as its first column.
#pragma once
#include "linalg/sparse/rows.h"

typedef struct cg_sliced {
    size_t entry_count, table_count, long_rows;
    double *values;   // [entry_count]
    int32_t *columns; // [entry_count]
    // Where each slice starts, and where the last ends; the number of long rows; where each of them starts and which
    // row of the matrix it is; and where the last ends.
    int32_t *table; // [table_count]
} cg_sliced;

size_t cg_sliced_entries(const cg_matrix *matrix, int first_row); // of one slice, with its long rows

// Fills a zeroed form with the rows [first_row, end_row), which are whole slices. The caller frees it even on failure.
cg_status cg_sliced_fill(cg_sliced *sliced, const cg_matrix *matrix, int first_row, int end_row, cg_pool *pool,
                         cg_task *task, cg_error *err);
void cg_sliced_free(cg_sliced *sliced);
