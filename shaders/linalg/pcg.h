// The part that every conjugate gradient kernel shares. A dot product is left as one partial sum per workgroup, and
// every workgroup of the next kernel adds those up for itself: that needs no atomics and no kernel in between.
#ifndef CG_LINALG_PCG_H
#define CG_LINALG_PCG_H
#include "shaders/linalg/group_sum.h"

layout(std430, binding = CG_PCG_BIND_CONTROL) restrict buffer Control
{
    cg_pcg_control control;
    double history_rr[CG_PCG_HISTORY];        // by iteration, as a ring
    dvec2 residual_sums[CG_PCG_MAX_GROUPS];   // r'r and r'z
    double curvature_sums[CG_PCG_MAX_GROUPS]; // p'Ap
};

// llvmpipe allows an invocation about 65,535 turns of all its loops together, and after that one turn of each.
// So a loop of two turns at the end of a kernel proves that every earlier loop ran in full.
void prove_complete()
{
    int two = control.two;
    int mark = 1;
    for (int turn = 0; turn < two; turn++)
        mark *= 3;
    if (mark != 9)
        control.cut_short = 1;
}

// Two directions lie side by side, so that a product can read the old one while it writes the new.
int direction_start(int iteration)
{
    return (iteration & 1) * control.n;
}

// Totals the latest residual, records it and decides whether to go on. All invocations must call it.
cg_pcg_state judge_residual(out double beta)
{
    cg_pcg_state state = control.before_product;
    dvec2 sums = dvec2(0);
    for (int group = LANE; group < control.vector_groups; group += CG_PCG_GROUP_SIZE)
        sums += residual_sums[group];
    sums = group_sum(sums);

    beta = 0;
    if (state.verdict == CG_PCG_RUNNING) {
        if (FIRST_ROW == 0)
            history_rr[state.iteration % CG_PCG_HISTORY] = sums.x;
        if (!is_finite(sums.x))
            state.verdict = CG_PCG_OVERFLOW;
        else if (sums.x <= control.target_rr)
            state.verdict = CG_PCG_CONVERGED;
        else if (state.iteration > 0)
            beta = sums.y / state.rz;
        state.rz = sums.y;
    }
    if (FIRST_ROW == 0)
        control.before_update = state;
    return state;
}

#endif
