// Matrices and vectors from text files, as docs/matrices.md describes them. Input errors have their line.
#pragma once
#include "linalg/sparse/matrix.h"
#include "proto/text.h"

// Reads Matrix Market, and checks the matrix as cg_matrix_check does. Leaves *out NULL on failure.
cg_status cg_read_matrix(const cg_text *text, cg_task *task, cg_matrix **out, cg_error *err);

// Reads exactly n finite values: Matrix Market with one column or row, or a plain column or row of numbers.
cg_status cg_read_vector(const cg_text *text, size_t n, double *values, cg_task *task, cg_error *err);
