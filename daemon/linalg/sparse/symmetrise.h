// Symmetric matrices made from ones that are not, or not quite, as they were sent.
#pragma once
#include "linalg/sparse/matrix.h"

typedef enum cg_triangle { CG_TRIANGLE_BOTH, CG_TRIANGLE_LOWER, CG_TRIANGLE_UPPER } cg_triangle;

// Replaces a tidy matrix that has not been checked by the symmetric one with that triangle. Fails with CG_ERR_INPUT if
// the other holds anything but zeros or its mirror; the message counts from `base`.
cg_status cg_matrix_mirror(cg_matrix **matrix, cg_triangle triangle, int base, cg_task *task, cg_error *err);

// A stand-in S for a matrix A that is not positive definite as it stands, but ordinary. A row with nothing off the
// diagonal fixes its unknown, and S drops that column. On the rest, S is `sign` times the mean of A and its transpose.
typedef struct cg_reduction {
    cg_matrix *matrix; // admitted; NULL if no stand-in would be any better
    double sign;
    bool drops_columns, averages;
} cg_reduction;

cg_status cg_matrix_reduce(const cg_matrix *matrix, cg_task *task, cg_reduction *out, cg_error *err);

bool cg_row_is_fixed(const cg_matrix *matrix, int row); // it has an entry on the diagonal, and no other
