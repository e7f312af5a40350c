// NumPy's .npy files, to and from the protocol's arrays.
#pragma once
#include "client/formats/input/input.h"
#include "proto/array.h"
#include "proto/numpy.h"
#include "proto/writer.h"

#include <stdio.h>

void cg_npy_write(FILE *stream, const cg_array *array); // a binary array; write errors are left on the stream

// These write an array as a param. They fail with CG_ERR_INPUT and a message that names the file.
cg_status cg_npy_send(const cg_input *input, cg_writer *params, const char *key, cg_error *err);
cg_status cg_npy_send_array(const cg_numpy_array *array, const char *path, cg_writer *params, const char *key,
                            cg_error *err);

cg_status cg_npy_blame(const char *path, cg_error *err); // puts the path before a message from proto/numpy.h
