// Matrices and vectors from files, as docs/matrices.md describes them. Input errors have their line.
#pragma once
#include "linalg/sparse/symmetrise.h"
#include "proto/text.h"

// Reads Matrix Market, and admits the matrix as cg_matrix_admit does. Leaves *out NULL on failure.
cg_status cg_read_matrix(const cg_text *text, cg_triangle triangle, cg_task *task, cg_matrix **out, cg_error *err);

// Reads exactly n finite values: Matrix Market with one column or row, or a plain column or row of numbers.
cg_status cg_read_vector(const cg_text *text, size_t n, double *values, cg_task *task, cg_error *err);

// Reads lines that each have as many numbers between spaces, into values as [rows][columns]; NULL only counts them.
cg_status cg_read_table(const cg_text *text, double *values, size_t *rows, size_t *columns, cg_error *err);

// From a .npy or .npz file. The matrix is tidy but not yet admitted, and the caller destroys it even on failure.
cg_status cg_read_numpy_matrix(const void *file, size_t size, cg_task *task, cg_matrix **out, cg_error *err);
cg_status cg_read_numpy_vector(const void *file, size_t size, size_t n, double *values, cg_error *err); // .npy only
