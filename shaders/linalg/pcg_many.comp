#version 450
// One stage of pcg_many.h. Binds the vectors, the inverse diagonal and what pcg_many_sums.h does.
#include "shaders/linalg/pcg_many_sums.h"

// Without a preconditioner that has kernels of its own, z is bound to r.
// clang-format off
layout(std430, binding = CG_PCG_BIND_X) restrict buffer X { dvec2 x[]; };
layout(std430, binding = CG_PCG_BIND_R) buffer R { dvec2 r[]; };
layout(std430, binding = CG_PCG_BIND_Z) readonly buffer Z { dvec2 z[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict buffer P { dvec2 p[]; };
layout(std430, binding = CG_PCG_BIND_Q) restrict readonly buffer Q { dvec2 q[]; };
layout(std430, binding = CG_PCG_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
// clang-format on

layout(location = CG_PCG_MANY_UNIFORM_STAGE) uniform int stage;
layout(location = CG_PCG_MANY_UNIFORM_SLOT) uniform int slot;

dvec4 sweep(int column)
{
    dvec2 alpha = dvec2(control.columns[column].alpha, control.columns[column + 1].alpha);
    dvec2 beta = dvec2(control.columns[column].beta, control.columns[column + 1].beta);
    int pair_bits = PAIR_BITS, end = control.n << pair_bits;
    bool jacobi = control.jacobi != 0;
    dvec4 sums = dvec4(0);
    for (int step = FIRST_PAIR; step < end; step += PAIR_STEP) {
        int at = swept_pair(step, pair_bits);
        double scale = jacobi ? inverse_diagonal[at >> pair_bits] : 1.0LF;
        if (stage == CG_PCG_MANY_CLEAR) {
            x[at] = p[at] = dvec2(0);
        } else if (stage == CG_PCG_MANY_DIRECTION) {
            dvec2 old = p[at], solution = x[at] + alpha * old, direction = scale * z[at] + beta * old;
            x[at] = solution;
            p[at] = direction;
        } else if (stage == CG_PCG_MANY_CURVATURE) {
            sums.xy += p[at] * q[at];
        } else if (stage == CG_PCG_MANY_UPDATE) {
            dvec2 residual = r[at] - alpha * q[at];
            r[at] = residual;
            sums += residual.xyxy * dvec4(residual, scale * residual);
        } else {
            sums += r[at].xyxy * dvec4(r[at], scale * z[at]);
        }
    }
    return sums;
}

dvec4 gather(int column)
{
    dvec2 sums = dvec2(0);
    for (int group = LANE; group < control.groups; group += CG_PCG_GROUP_SIZE)
        sums += group_sums[column * control.groups + group];
    return dvec4(sums, 0, 0);
}

void main()
{
    if (stage < CG_PCG_MANY_STEP) {
        dvec4 sums = sweep(2 * LANE & (control.width - 1));
        if (stage > CG_PCG_MANY_DIRECTION)
            store_group_sums(sums);
        return;
    }
    dvec2 sums = fold(gather(GROUP), 1).xy;
    if (LANE == 0 && stage == CG_PCG_MANY_STEP) {
        control.columns[GROUP] = cg_pcg_many_step(control.columns[GROUP], sums.x);
    } else if (LANE == 0) {
        control.columns[GROUP] = cg_pcg_many_turn(control.columns[GROUP], sums.x, sums.y);
        history_rr[slot * CG_MAX_VECTORS + GROUP] = control.columns[GROUP].rr;
    }
}
