// The first half of an iteration, p = z + beta p and q = A p, for any operator A. The operator's kernel calls
// begin_product, then store_product once for each of its rows, computing it from direction(j), then end_product.
#ifndef CG_LINALG_PRODUCT_H
#define CG_LINALG_PRODUCT_H
#include "shaders/linalg/pcg.h"

// clang-format off
layout(std430, binding = CG_PCG_BIND_Z) restrict readonly buffer Z { double z[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict buffer P { double p[]; };
layout(std430, binding = CG_PCG_BIND_Q) restrict writeonly buffer Q { double q[]; };
// clang-format on

double beta;
double curvature; // this invocation's part of p'Ap
int old_start, new_start;

// Returns the number of rows, or 0 once the solve has ended. All invocations must call it.
int begin_product()
{
    cg_pcg_state state = judge_residual(beta);
    curvature = 0;
    old_start = direction_start(state.iteration + 1);
    new_start = direction_start(state.iteration);
    return state.verdict == CG_PCG_RUNNING ? control.n : 0;
}

// Element j of the new direction. Forming it at each use saves a kernel, and a pass over two vectors.
double direction(int j)
{
    return fma(beta, p[old_start + j], z[j]);
}

void store_product(int row, double product)
{
    double element = direction(row);
    p[new_start + row] = element;
    q[row] = product;
    curvature += element * product;
}

// All invocations must call it.
void end_product()
{
    double sum = group_sum(dvec2(curvature, 0)).x;
    if (LANE == 0)
        curvature_sums[GROUP] = sum;
    prove_complete();
}

#endif
