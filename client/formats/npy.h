// NumPy's .npy files: little-endian, in C order, of the protocol's types.
#pragma once
#include "client/formats/input/input.h"
#include "proto/array.h"
#include "proto/writer.h"

#include <stdio.h>

void cg_npy_write(FILE *stream, const cg_array *array); // a binary array; write errors are left on the stream

// *out borrows from the input. Fails with CG_ERR_INPUT and a message that names the file.
cg_status cg_npy_open(const cg_input *input, cg_array *out, cg_error *err);
cg_status cg_npy_send(const cg_input *input, cg_writer *params, const char *key,
                      cg_error *err); // its array, as a param
