// A sparse matrix in sliced ELL form, which lets neighbouring GPU threads read neighbouring memory.
//
// A slice is CG_SLICE_ROWS rows, padded with zeros to the longest of them and stored column by column. A long row
// would hold up its thread and pad its slice, so it is left out, with a zero as its first value, and stored whole
// after the slices for a workgroup to share.
#pragma once
#include "linalg/matrix.h"

typedef struct cg_sliced {
    size_t entry_count, table_count, long_rows;
    double *values;   // [entry_count]
    int32_t *columns; // [entry_count]
    // Where each slice starts, and where the last ends; the number of long rows; where each of them starts and which
    // row it is; and where the last ends.
    int32_t *table; // [table_count]
} cg_sliced;

cg_sliced cg_sliced_measure(const cg_matrix *matrix); // the counts alone

// Fills the arrays of a measured form whose entry_count fits an int32_t. The caller frees it even on failure.
cg_status cg_sliced_fill(cg_sliced *sliced, const cg_matrix *matrix, cg_task *task, cg_error *err);
void cg_sliced_free(cg_sliced *sliced);
