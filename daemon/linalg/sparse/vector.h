// Vectorised loops over arrays of doubles. Each adds in one fixed order, whatever instructions the machine has.
#pragma once
#include <stddef.h>
#include <stdint.h>

double cg_vector_dot(const double *a, const double *b, size_t count);
void cg_vector_add_scaled(double *y, double alpha, const double *x, size_t count);  // y += alpha x
void cg_vector_scale_add(double *y, double beta, const double *x, size_t count);    // y = beta y + x
void cg_vector_multiply(double *y, const double *a, const double *b, size_t count); // y = a b, element by element

// The entries [at, end) of a sparse matrix times x, in two sums so that an addition need not wait for the last.
static inline double cg_sparse_dot(const double *values, const int32_t *columns, ptrdiff_t at, ptrdiff_t end,
                                   const double *x)
{
    double even = 0, odd = 0;
    for (; at + 4 <= end; at += 4) {
        even += values[at] * x[columns[at]] + values[at + 2] * x[columns[at + 2]];
        odd += values[at + 1] * x[columns[at + 1]] + values[at + 3] * x[columns[at + 3]];
    }
    for (; at < end; at++)
        even += values[at] * x[columns[at]];
    return even + odd;
}

// The 2-norm, for any finite elements, however large or small. It is NaN or infinite if an element is.
double cg_vector_norm(const double *a, size_t count);
