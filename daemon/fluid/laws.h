// The laws in shaders/fluid/, compiled as C.
#pragma once
#include "shaders/fluid/layout.h"

#include <math.h>
#include <stdbool.h>

// A loop works on its own copy of this, so that the compiler knows that no store changes it.
typedef struct cg_fluid_arrays {
    cg_fluid_grid grid;
    int *flags, *counts; // [size]; counts are of markers
    const int *ground;   // [2][size]: the flags that never change, then how strongly markers are evened out
    float *markers;      // [2][marker_count]: x, then y
    double *velocity;    // [2][size]: u, then v
    double *earlier;     // [2][size]: the stage before `velocity` while predicting, and then the prediction
    double *pressure;    // [size], over the density

    // The pressure equation is A impulse = inflow, both in m/s.
    double *inflow, *impulse; // [size]
    const double *residual;   // [size], what the cycle is applied to
    float *weights;           // [CG_WEIGHT_PLANES][coarse_size]
    float *vectors;           // [CG_VECTOR_PLANES][coarse_size]
} cg_fluid_arrays;

typedef const cg_fluid_arrays *cg_fields;

// The loader picks a clone before ThreadSanitizer is ready for it, and an instrumented loop is not vectorised.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__) && !defined(__clang__)
#define CG_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
// Gather instructions pay from Intel's Sapphire Rapids on. On AMD's, and on Intel's with the Downfall microcode, they
// are slower than the separate loads that the compiler otherwise uses.
#define CG_GATHERING __attribute__((target("avx512f,avx512vl,fma,tune=icelake-server,prefer-vector-width=512")))
#define CG_GATHERS_PAY \
    (__builtin_cpu_is("intel") && __builtin_cpu_supports("avx512bf16") && __builtin_cpu_supports("avx512vbmi2"))
#else
#define CG_VECTORISED
#define CG_GATHERING
#define CG_GATHERS_PAY false
#endif

#define CG_LAW static inline __attribute__((always_inline))
#define IN(f, array) (f)->array
#define GRID(f) (f)->grid
#define TO_INT(value) ((int)(value))
#define TO_FLOAT(value) ((float)(value))
#define TO_DOUBLE(value) ((double)(value))
#define cg_abs fabs

CG_LAW double cg_min(double a, double b)
{
    return a < b ? a : b;
}

CG_LAW double cg_max(double a, double b)
{
    return a > b ? a : b;
}

#include "shaders/fluid/cells.h"
#include "shaders/fluid/contact.h"
#include "shaders/fluid/markers.h"
#include "shaders/fluid/momentum.h"
#include "shaders/fluid/multigrid.h"
