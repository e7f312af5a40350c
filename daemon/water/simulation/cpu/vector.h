// cg_wide, a vector of the widest kind that the including file is compiled for, and the operations that the engine
// applies to it and to doubles alike.
#pragma once
#include "water/model/scalar.h"

#include <stdint.h>

#if defined(__AVX512F__)
#define CG_WIDTH 8
#define CG_NATIVE(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
#define CG_WIDTH 4
#define CG_NATIVE(operation) _mm256_##operation##_pd
#elif defined(__SSE2__)
#define CG_WIDTH 2
#define CG_NATIVE(operation) _mm_##operation##_pd
#else
#define CG_WIDTH 2
#endif

typedef double cg_wide __attribute__((vector_size(CG_WIDTH * sizeof(double))));
typedef int64_t cg_mask __attribute__((vector_size(sizeof(cg_wide))));
typedef uint64_t cg_bits __attribute__((vector_size(sizeof(cg_wide))));

// Adding this pushes a double's fraction out, and leaves the whole number in its low bits.
#define CG_ROUNDER 0x1.8p52

CG_FN cg_wide cg_select_wide(cg_mask mask, cg_wide a, cg_wide b)
{
    return (cg_wide)((mask & (cg_mask)a) | (~mask & (cg_mask)b));
}

#ifdef CG_NATIVE
#include <immintrin.h>

CG_FN cg_wide cg_min_wide(cg_wide a, cg_wide b)
{
    return CG_NATIVE(min)(a, b);
}

CG_FN cg_wide cg_max_wide(cg_wide a, cg_wide b)
{
    return CG_NATIVE(max)(a, b);
}

CG_FN cg_wide cg_sqrt(cg_wide x)
{
    return CG_NATIVE(sqrt)(x);
}
#else
// On Arm a vector is one NEON register, whose own minimum and maximum treat NaN otherwise than the engine expects.
CG_FN cg_wide cg_min_wide(cg_wide a, cg_wide b)
{
    return cg_select_wide(a < b, a, b);
}

CG_FN cg_wide cg_max_wide(cg_wide a, cg_wide b)
{
    return cg_select_wide(a > b, a, b);
}

CG_FN cg_wide cg_sqrt(cg_wide x)
{
    return (cg_wide){sqrt(x[0]), sqrt(x[1])};
}
#endif

CG_FN cg_wide cg_abs_wide(cg_wide x)
{
    return (cg_wide)((cg_mask)x & INT64_MAX);
}

CG_FN bool cg_any_set(cg_mask mask)
{
    int64_t any = 0;
    for (int i = 0; i < CG_WIDTH; i++)
        any |= mask[i];
    return any != 0;
}

CG_FN cg_wide cg_exponent_of(cg_wide x)
{
    cg_wide rounder = CG_ROUNDER - (cg_wide){0};
    return (cg_wide)(((cg_bits)x >> 52) + (cg_bits)rounder) - (CG_ROUNDER + 1023.0);
}

CG_FN cg_wide cg_mantissa_of(cg_wide x)
{
    return (cg_wide)(((cg_bits)x & 0xFFFFFFFFFFFFF) | 0x3FF0000000000000);
}

CG_FN cg_wide cg_times_two_to(cg_wide x, cg_wide power)
{
    return (cg_wide)((cg_bits)x + ((cg_bits)(power + CG_ROUNDER) << 52));
}

CG_FN double cg_select_scalar(bool mask, double a, double b)
{
    return mask ? a : b;
}

CG_FN double cg_min_scalar(double a, double b)
{
    return a < b ? a : b;
}

CG_FN double cg_max_scalar(double a, double b)
{
    return a > b ? a : b;
}

// Subtracting a zero vector spreads a scalar, and costs nothing.
#define cg_splat(x) ((x) - (cg_wide){0})
#define CG_EITHER(like, scalar, wide) _Generic((like), double : (scalar), int : (scalar), default : (wide))
#define CG_LIKE(like, x) ((x)-CG_EITHER(like, 0.0, (cg_wide){0}))

#define cg_select(mask, a, b) \
    CG_EITHER(mask, cg_select_scalar, cg_select_wide)(mask, CG_LIKE(mask, a), CG_LIKE(mask, b))
#define cg_min(a, b) CG_EITHER(a, cg_min_scalar, cg_min_wide)(a, CG_LIKE(a, b))
#define cg_max(a, b) CG_EITHER(a, cg_max_scalar, cg_max_wide)(a, CG_LIKE(a, b))
#define cg_clamp(x, low, high) cg_min(cg_max(x, low), high)
#define cg_abs(x) CG_EITHER(x, fabs, cg_abs_wide)(x)
#define cg_nearest(x) (((x) + CG_ROUNDER) - CG_ROUNDER)
#define cg_and(a, b) ((a) & (b))
#define cg_or(a, b) ((a) | (b))
