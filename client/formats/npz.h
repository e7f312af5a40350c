// Writes NumPy's .npz files: a zip archive of .npy files.
#pragma once
#include "client/formats/npy.h"

typedef struct cg_named_array {
    const char *name;
    cg_array array;
} cg_named_array;

cg_status cg_npz_write(FILE *stream, const cg_named_array *arrays, size_t count, cg_error *err);
