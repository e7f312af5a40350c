// The bindings of the kernels that work along the vectors, and how they end.
#ifndef CG_LINALG_VECTORS_H
#define CG_LINALG_VECTORS_H
#include "shaders/linalg/pcg.h"

// Without a preconditioner, z is bound to r.
// clang-format off
layout(std430, binding = CG_PCG_BIND_X) restrict buffer X { double x[]; };
layout(std430, binding = CG_PCG_BIND_R) buffer R { double r[]; };
layout(std430, binding = CG_PCG_BIND_Z) buffer Z { double z[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict buffer P { double p[]; };
layout(std430, binding = CG_PCG_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
// clang-format on

// Takes this invocation's part of r'r and r'z. All invocations must call it.
void store_residual_sums(dvec2 sums)
{
    sums = group_sum(sums);
    if (LANE == 0)
        residual_sums[GROUP] = sums;
    prove_complete();
}

#endif
