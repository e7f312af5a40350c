// The arrays in NumPy's .npy files, and in the zip archives of them that it calls .npz. Every failure but for memory is
// CG_ERR_INPUT.
#pragma once
#include "base/task.h"
#include "proto/dtype.h"

#include <stdbool.h>

typedef struct cg_numpy_array {
    const unsigned char *data; // in the file, or in `unpacked`
    unsigned char *unpacked;   // owned, or NULL
    char kind;                 // NumPy's letter: f, i, u or b; or S or U for a text
    size_t item_bytes, count;
    bool is_big_endian, is_by_columns;
    int rank;
    size_t shape[CG_MAX_RANK];
} cg_numpy_array;

bool cg_is_npy(const void *file, size_t size);
bool cg_is_npz(const void *file, size_t size);

// These borrow the file, and the caller releases *out even on failure. `name` is without ".npy"; NULL asks for the only
// member. *out has NULL data if there is no such member.
cg_status cg_npy_read(const void *file, size_t size, cg_numpy_array *out, cg_error *err);
cg_status cg_npz_read(const void *file, size_t size, const char *name, cg_task *task, cg_numpy_array *out,
                      cg_error *err);
void cg_numpy_release(cg_numpy_array *array);

// An element, counted in C's order whichever way the file has them. A text gives NaN.
double cg_numpy_at(const cg_numpy_array *array, size_t index);
bool cg_numpy_says(const cg_numpy_array *array, const char *text); // whether it is that text
