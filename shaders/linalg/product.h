// The first half of an iteration, p = z + beta p and q = A p, for any operator A. The operator's kernel calls
// begin_product, then store_product once for each of its rows, computing it from direction(j), then end_product.
//
// A new GPU operator is one kernel built on this file. An iteration is two kernels: the first forms the new direction
// as it multiplies by A, and the second updates x and r and applies Jacobi. Each leaves a partial sum per workgroup for
// the next to add up. The CPU queues iterations in bursts, sized from the residual's rate of fall, with a time stamp
// after each.
// Sparse matrices are stored as sliced ELL, and a row of over 256 entries gets a workgroup. A matrix is cut by rows
// into parts that fit a storage block, so only its vectors must fit one. Several right-hand sides are interleaved, so
// that one read of an entry serves them all; each has its own scalars, and takes the iterations that it would alone.
// The residual is scaled by a power of two where the units of A and b would cause overflow.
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
