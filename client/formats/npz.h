// NumPy's .npz files: a zip archive of .npy files.
#pragma once
#include "client/formats/npy.h"

typedef struct cg_named_array {
    const char *name;
    cg_array array;
} cg_named_array;

cg_status cg_npz_write(FILE *stream, const cg_named_array *arrays, size_t count, cg_error *err);

bool cg_input_is_npz(const cg_input *input);

// Unpacks one array's file, for cg_npy_open; the caller releases it. out->bytes is NULL if there is no such array.
cg_status cg_npz_unpack(const cg_input *archive, const char *name, cg_input *out, cg_error *err);
