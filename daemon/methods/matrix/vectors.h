// The right-hand sides and first guesses in a request's params, and the solutions in its result.
#pragma once
#include "rpc/call.h"

typedef struct cg_vectors {
    const double *values; // [n][width], all finite
    size_t n, width;
    bool by_rows; // sent as [width][n]
} cg_vectors;

// A required field: one vector, as an array or {"file": text}, or several, as the columns or else the rows of an array.
cg_status cg_vectors_param(cg_call *call, const char *name, size_t n, cg_vectors *out, cg_error *err);

// Refuses, ahead of the work, a result with this many numbers if it would be too large to send whole.
cg_status cg_vectors_expect(cg_call *call, size_t count, cg_error *err);

// Room for the x of these right-hand sides, as [n][width]. Where it is to be sent whole, as it lies, this is its place
// in the result, which lasts until the next array is written; then *is_written is set.
double *cg_vectors_place(cg_call *call, const cg_vectors *like, bool is_sent, bool *is_written, cg_error *err);

// Writes or streams the field "x": by its rows, or in the form in which `like` was sent.
cg_status cg_vectors_write_rows(cg_call *call, const double *x, cg_shape shape, cg_error *err);
cg_status cg_vectors_write(cg_call *call, const double *x, const cg_vectors *like, cg_error *err);
