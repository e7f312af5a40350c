// The matrices and vectors in a request's params.
#pragma once
#include "linalg/device_matrix.h"
#include "methods/call.h"

typedef struct cg_loaded_matrix cg_loaded_matrix; // shared between jobs; alive until the method returns

// The field "matrix", in any of its forms. Content that the daemon has seen before is not read again.
cg_status cg_matrix_param(cg_call *call, cg_loaded_matrix **out, cg_error *err);

const cg_matrix *cg_loaded_host(const cg_loaded_matrix *loaded);

// The GPU's copy, which the first job to ask for it makes.
cg_status cg_loaded_device(cg_call *call, cg_loaded_matrix *loaded, cg_gpu *gpu, const cg_device_matrix **out,
                           cg_error *err);

// A required field with n finite values: an array, or {"file": text}.
cg_status cg_vector_param(cg_call *call, const char *name, size_t n, const double **out, cg_error *err);
