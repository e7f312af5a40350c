// Vectorised loops over arrays of doubles. Each adds in one fixed order, whatever instructions the machine has.
#pragma once
#include <stddef.h>

double cg_vector_dot(const double *a, const double *b, size_t count);
void cg_vector_add_scaled(double *y, double alpha, const double *x, size_t count);  // y += alpha x
void cg_vector_scale_add(double *y, double beta, const double *x, size_t count);    // y = beta y + x
void cg_vector_multiply(double *y, const double *a, const double *b, size_t count); // y = a b, element by element

// The 2-norm, for any finite elements, however large or small. It is NaN or infinite if an element is.
double cg_vector_norm(const double *a, size_t count);
