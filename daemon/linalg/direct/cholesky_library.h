// What cholesky.c needs of the library that does the work. A build has one of two: CHOLMOD, or, where nothing under the
// GPL may be shipped, SuiteSparse's LDL, which is several times slower on large meshes. Each also has cg_direct_solve.
#pragma once
#include "linalg/direct/cholesky.h"

// `matrix` always has index arrays, which were made for the occasion if it `is_dense`.
cg_status cg_cholesky_order(const cg_matrix *matrix, bool is_dense, cg_direct *out, cg_error *err);
// Sets out->factor, also if it fails. *bad_row is set to the row of a pivot that is not positive, if there is one.
cg_status cg_cholesky_factor(const cg_matrix *matrix, const cg_direct *ordering, cg_direct *out, int *bad_row,
                             cg_error *err);

void *cg_cholesky_copy(const void *original); // NULL without memory
void cg_cholesky_free(void *block);
