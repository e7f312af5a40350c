#version 450
// Forms r'r and r'z at the start of a solve, when it also clears x and the old direction, and after a preconditioner
// that has kernels of its own. An invocation takes every ROW_STEP-th row. Binds what pcg_vectors.h does.
#include "shaders/linalg/pcg_vectors.h"

layout(location = CG_PCG_UNIFORM_STARTING) uniform int starting;

void main()
{
    dvec2 sums = dvec2(0);
    for (int row = FIRST_ROW; row < control.n; row += ROW_STEP) {
        if (starting != 0) {
            x[row] = 0;
            p[direction_start(1) + row] = 0;
        }
        if (control.jacobi != 0)
            z[row] = inverse_diagonal[row] * r[row];
        sums += r[row] * dvec2(r[row], z[row]);
    }
    store_residual_sums(sums);
}
