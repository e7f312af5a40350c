#version 450
// One stage of panel.h. The columns' elements are interleaved and their number divides the group size, so an
// invocation stays in one pair of columns as it strides along. Binds the control block, the vectors and the inverse
// diagonal.
#include "shaders/linalg/panel.h"

layout(local_size_x = CG_PCG_GROUP_SIZE) in;

layout(std430, binding = CG_PCG_BIND_CONTROL) restrict buffer Control
{
    cg_panel_control control;
    double history_rr[CG_PANEL_HISTORY * CG_MAX_WIDTH];
    dvec2 group_sums[]; // [width][groups]
};
// Without a preconditioner that has kernels of its own, z is bound to r.
// clang-format off
layout(std430, binding = CG_PCG_BIND_X) restrict buffer X { dvec2 x[]; };
layout(std430, binding = CG_PCG_BIND_R) buffer R { dvec2 r[]; };
layout(std430, binding = CG_PCG_BIND_Z) readonly buffer Z { dvec2 z[]; };
layout(std430, binding = CG_PCG_BIND_P) restrict buffer P { dvec2 p[]; };
layout(std430, binding = CG_PCG_BIND_Q) restrict readonly buffer Q { dvec2 q[]; };
layout(std430, binding = CG_PCG_BIND_DIAGONAL) restrict readonly buffer D { double inverse_diagonal[]; };
// clang-format on

layout(location = CG_PANEL_UNIFORM_STAGE) uniform int stage;
layout(location = CG_PANEL_UNIFORM_SLOT) uniform int slot;

#define LANE int(gl_LocalInvocationID.x)
#define GROUP int(gl_WorkGroupID.x)
const int FAN = 16; // no fewer than the pairs of a panel
shared dvec4 lane_sums[CG_PCG_GROUP_SIZE];

// Returns the first sum of both columns, then the second of both.
dvec4 sweep(int column)
{
    dvec2 alpha = dvec2(control.columns[column].alpha, control.columns[column + 1].alpha);
    dvec2 beta = dvec2(control.columns[column].beta, control.columns[column + 1].beta);
    int pair_bits = findLSB(control.width) - 1, end = control.n << pair_bits;
    bool jacobi = control.jacobi != 0;
    dvec4 sums = dvec4(0);
    for (int at = int(gl_GlobalInvocationID.x); at < end; at += int(gl_NumWorkGroups.x) * CG_PCG_GROUP_SIZE) {
        double scale = jacobi ? inverse_diagonal[at >> pair_bits] : 1.0LF;
        if (stage == CG_PANEL_DIRECTION) {
            dvec2 old = p[at], solution = x[at] + alpha * old, direction = scale * z[at] + beta * old;
            x[at] = solution;
            p[at] = direction;
        } else if (stage == CG_PANEL_CURVATURE) {
            sums.xy += p[at] * q[at];
        } else if (stage == CG_PANEL_UPDATE) {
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

// Adds up the invocations that lie `apart`, for each of the first of them. All must call it.
dvec4 fold(dvec4 sums, int apart)
{
    lane_sums[LANE] = sums;
    barrier(); // every invocation's sums are written
    if (LANE < FAN) {
        for (int other = LANE + FAN; other < CG_PCG_GROUP_SIZE; other += FAN)
            sums += lane_sums[other];
        lane_sums[LANE] = sums;
    }
    barrier(); // every fan is summed
    for (int other = LANE + apart; other < FAN; other += apart)
        sums += lane_sums[other];
    return sums;
}

void main()
{
    int pairs = stage < CG_PANEL_STEP ? control.width / 2 : 1, column = 2 * (LANE & (pairs - 1));
    dvec4 sums = stage < CG_PANEL_STEP ? sweep(column) : gather(GROUP);
    if (stage == CG_PANEL_DIRECTION)
        return;
    sums = fold(sums, pairs);
    if (LANE >= pairs)
        return;
    if (stage == CG_PANEL_STEP) {
        control.columns[GROUP] = cg_panel_step(control.columns[GROUP], sums.x);
    } else if (stage == CG_PANEL_TURN) {
        control.columns[GROUP] = cg_panel_turn(control.columns[GROUP], sums.x, sums.y);
        history_rr[slot * CG_MAX_WIDTH + GROUP] = control.columns[GROUP].rr;
    } else {
        group_sums[column * control.groups + GROUP] = sums.xz;
        group_sums[(column + 1) * control.groups + GROUP] = sums.yw;
    }
}
