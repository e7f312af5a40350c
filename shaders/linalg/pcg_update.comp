#version 450
// The second half of an iteration. For its rows, an invocation does x += alpha p and r -= alpha q, applies the Jacobi
// preconditioner if that is in use, and adds to r'r and r'z. Binds q and what pcg_vectors.h does.
#include "shaders/linalg/pcg_vectors.h"

layout(std430, binding = CG_PCG_BIND_Q) restrict readonly buffer Q { double q[]; };

void main()
{
    cg_pcg_state state = control.before_update;
    double pq = 0;
    for (int group = LANE; group < control.product_groups; group += CG_PCG_GROUP_SIZE)
        pq += curvature_sums[group];
    pq = group_sum(dvec2(pq, 0)).x;

    int start = direction_start(state.iteration);
    if (state.verdict == CG_PCG_RUNNING) {
        if (!is_finite(pq))
            state.verdict = CG_PCG_OVERFLOW;
        else if (pq <= 0)
            state.verdict = CG_PCG_INDEFINITE;
        else
            state.iteration++;
    }
    if (FIRST_ROW == 0)
        control.before_product = state;

    int rows = state.verdict == CG_PCG_RUNNING ? control.n : 0;
    bool jacobi = control.jacobi != 0;
    double alpha = state.rz / pq;
    dvec2 sums = dvec2(0);
    for (int row = FIRST_ROW; row < rows; row += ROW_STEP) {
        // Every read comes before the first write, so that they are in flight together.
        double scale = jacobi ? inverse_diagonal[row] : 1.0LF;
        double solution = x[row] + alpha * p[start + row];
        double residual = r[row] - alpha * q[row];
        x[row] = solution;
        r[row] = residual;
        if (jacobi)
            z[row] = scale * residual;
        sums += residual * dvec2(residual, scale * residual);
    }
    store_residual_sums(sums);
}
