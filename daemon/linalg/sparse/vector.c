#include "linalg/sparse/vector.h"

#include <math.h>

// The loader picks a clone before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST
#endif

static const size_t LANES = 4;
typedef double lanes __attribute__((vector_size(32), aligned(8), may_alias));
#define AT(array, index) (*(lanes *)((array) + (index)))

WIDEST double cg_vector_dot(const double *a, const double *b, size_t count)
{
    // Four sums, because an addition takes four cycles.
    lanes s0 = {0}, s1 = {0}, s2 = {0}, s3 = {0};
    size_t i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        s0 += AT(a, i) * AT(b, i);
        s1 += AT(a, i + LANES) * AT(b, i + LANES);
        s2 += AT(a, i + 2 * LANES) * AT(b, i + 2 * LANES);
        s3 += AT(a, i + 3 * LANES) * AT(b, i + 3 * LANES);
    }
    s0 = (s0 + s1) + (s2 + s3);
    double sum = (s0[0] + s0[1]) + (s0[2] + s0[3]);
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

WIDEST void cg_vector_add_scaled(double *y, double alpha, const double *x, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        AT(y, i) += alpha * AT(x, i);
    for (; i < count; i++)
        y[i] += alpha * x[i];
}

WIDEST void cg_vector_scale_add(double *y, double beta, const double *x, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        AT(y, i) = beta * AT(y, i) + AT(x, i);
    for (; i < count; i++)
        y[i] = beta * y[i] + x[i];
}

WIDEST void cg_vector_multiply(double *y, const double *a, const double *b, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        AT(y, i) = AT(a, i) * AT(b, i);
    for (; i < count; i++)
        y[i] = a[i] * b[i];
}

double cg_vector_norm(const double *a, size_t count)
{
    double squares = cg_vector_dot(a, a, count);
    if (isnan(squares) || (squares > 1e-250 && isfinite(squares)))
        return sqrt(squares);
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabs(a[i]) > largest ? fabs(a[i]) : largest;
    if (largest == 0 || isinf(largest))
        return largest;
    squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (a[i] / largest) * (a[i] / largest);
    return largest * sqrt(squares);
}
