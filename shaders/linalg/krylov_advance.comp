#version 450
// One workgroup adds up the sums that a stage of krylov.h has left, and moves the scalars on. Binds the control block.
#include "shaders/linalg/krylov_control.h"

void main()
{
    dvec2 sums = dvec2(0);
    for (int group = LANE; group < state.groups; group += CG_PCG_GROUP_SIZE)
        sums += group_sums[group];
    sums = group_sum(sums);
    if (LANE == 0 && state.verdict == CG_PCG_RUNNING) {
        cg_krylov_state next = cg_krylov_advance(state, stage, sums.x, sums.y);
        history_rr[next.iteration % CG_KRYLOV_HISTORY] = next.rr;
        state = next;
    }
}
